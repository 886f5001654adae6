"""Single files: their containers, their axes and their scale."""

import json
import os
import pickle
from contextlib import nullcontext
from types import SimpleNamespace as Parts

import numpy as np
import pytest
import tifffile
from scipy import ndimage as ndi

from mitodix_core import InputError
from mitodix_core.readers import open_labels, open_movie, vendor
from mitodix_core.readers.scale import Scale

STACK = np.random.default_rng(0).integers(1000, size=(6, 2, 12, 16)).astype(np.uint16)
PLAIN = STACK[:, 0]
GREY = {"photometric": "minisblack"}


def read(path, **options):
    with open_movie(path, **options) as movie:
        return np.array(list(movie))


def test_numpy_files(tmp_path):
    np.save(tmp_path / "m.npy", PLAIN[:, None].astype(">u2"))
    np.savez_compressed(tmp_path / "m.npz", PLAIN)
    np.savez(tmp_path / "two.npz", red=PLAIN[::-1], green=PLAIN)
    assert (read(tmp_path / "m.npy") == PLAIN).all() and (read(tmp_path / "m.npz") == PLAIN).all()
    assert (read(tmp_path / "two.npz", position="green") == PLAIN).all()
    with pytest.raises(InputError, match="2 arrays"):
        read(tmp_path / "two.npz")


def test_cellpose_masks(tmp_path):
    for t, masks in enumerate(PLAIN):
        saved = {"masks": np.asfortranarray(masks), "flows": [masks], "diameter": np.float32(9)}
        np.save(tmp_path / f"t{t}_seg.npy", saved)
    with open_labels(tmp_path) as labels:
        assert (np.array(list(labels)) == PLAIN).all()


def test_a_pickle_that_names_anything_else_is_refused_unrun(tmp_path):
    class Folder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    np.save(tmp_path / "m_seg.npy", {"masks": PLAIN, "more": Folder()})
    np.savez(tmp_path / "m.npz", np.array([Folder()]))
    (tmp_path / "m.zarr").mkdir()
    about = {"zarr_format": 2, "shape": PLAIN.shape, "chunks": PLAIN.shape, "dtype": "<u2"}
    about.update(order="C", compressor={"id": "pickle"}, filters=None, fill_value=0)
    (tmp_path / "m.zarr/.zarray").write_text(json.dumps(about))
    (tmp_path / "m.zarr/0.0.0").write_bytes(pickle.dumps(Folder()))
    for name, cause in (("m_seg.npy", "mkdir"), ("m.npz", "pickle"), ("m.zarr", "codec")):
        with pytest.raises(InputError, match=cause):
            read(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_ilastik_names_its_axes(tmp_path):
    import h5py

    with h5py.File(tmp_path / "m.h5", "w") as file:
        file["a/data"] = STACK.transpose(0, 3, 2, 1)[:, :, :, None]
        file["a/data"].attrs["axistags"] = json.dumps({"axes": [{"key": k} for k in "txyzc"]})
    assert (read(tmp_path / "m.h5", channel=0) == PLAIN).all()


def test_plain_zarr(tmp_path):
    import zarr

    zarr.save(str(tmp_path / "m.zarr"), PLAIN)
    assert (read(tmp_path / "m.zarr") == PLAIN).all()


@pytest.mark.extras
@pytest.mark.parametrize("images", [("0", "1"), ("B/2/0", "B/2/1")])
def test_the_root_of_a_collection_or_plate(tmp_path, images):
    import zarr

    root = zarr.open_group(tmp_path / "m.zarr", mode="w", zarr_format=2)
    axes = [{"name": n, "type": "time" if n == "t" else "space"} for n in "tyx"]
    level = {"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [1, 1, 1]}]}
    for name, data in zip(images, STACK.swapaxes(0, 1)):
        image = root.create_group(name)
        image.create_array("0", data=data)
        image.attrs["multiscales"] = [{"version": "0.4", "axes": axes, "datasets": [level]}]
    root.attrs["bioformats2raw.layout"] = 3
    if "B" in root:
        root.attrs["plate"] = {"wells": [{"path": "B/2"}]}
        root["B/2"].attrs["well"] = {"images": [{"path": "0"}, {"path": "1"}]}
    assert (read(tmp_path / "m.zarr", position=images[1]) == STACK[:, 1]).all()
    with pytest.raises(InputError, match="2 positions"):
        read(tmp_path / "m.zarr")


def test_thumbnails_are_left_out(tmp_path):
    for frame in PLAIN:
        for page in (frame[:3, :5], frame):
            tifffile.imwrite(tmp_path / "m.tif", page, append=True, metadata=None)
    assert (read(tmp_path / "m.tif") == PLAIN).all()


def test_positions_are_not_slices(tmp_path):
    tifffile.imwrite(tmp_path / "m.tif", STACK, metadata={"axes": "TRYX"})
    assert (read(tmp_path / "m.tif", position=1) == STACK[:, 1]).all()
    with pytest.raises(InputError, match=r"2 positions.*`position`"):
        read(tmp_path / "m.tif")


def ome(inside):
    return f'<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">{inside}</OME>'


def image(frames, data):
    sizes = f'SizeX="16" SizeY="12" SizeZ="1" SizeC="2" SizeT="{frames}"'
    pixels = f'<Pixels DimensionOrder="XYCZT" Type="uint16" {sizes}>{data}</Pixels>'
    return ome(f"<Image>{pixels}</Image>")


def test_a_companion_file(tmp_path):
    data, pointer = "", ome('<BinaryOnly MetadataFile="m.companion.ome"/>')
    for t, frame in enumerate(STACK):
        tifffile.imwrite(tmp_path / f"{t}.ome.tif", frame, description=pointer, metadata=None)
        named = f'<UUID FileName="{t}.ome.tif">urn:uuid:{t}</UUID>'
        data += f'<TiffData FirstT="{t}" IFD="0" PlaneCount="2">{named}</TiffData>'
    (tmp_path / "m.companion.ome").write_text(image(6, data))
    for name in ("m.companion.ome", "2.ome.tif", ""):
        assert (read(tmp_path / name, channel=0) == PLAIN).all()
    (tmp_path / "5.ome.tif").unlink()
    with pytest.raises(InputError, match=r"5\.ome\.tif is missing"):
        read(tmp_path / "m.companion.ome", channel=0)


def test_a_master_file(tmp_path):
    named = [f'<UUID FileName="{t}.ome.tif">urn:uuid:{t}</UUID>' for t in range(6)]
    data = [f'<TiffData FirstT="{t}" PlaneCount="2">{named[t]}</TiffData>' for t in range(6)]
    master = image(6, "".join(data)).replace("<OME ", '<OME UUID="urn:uuid:0" ')
    for t, frame in enumerate(STACK):
        xml = ome('<BinaryOnly MetadataFile="0.ome.tif"/>') if t else master
        xml = xml.replace("<OME ", f'<OME UUID="urn:uuid:{t}" ') if t else xml
        tifffile.imwrite(tmp_path / f"{t}.ome.tif", frame, description=xml, metadata=None)
    assert (read(tmp_path / "3.ome.tif", channel=0) == PLAIN).all()


def test_an_acquisition_that_stopped_is_read_but_a_cut_copy_is_not(tmp_path):
    path, planned = tmp_path / "m.ome.tif", image(20, '<TiffData IFD="0" PlaneCount="11"/>')
    tifffile.imwrite(path, STACK.reshape(-1, 12, 16)[:11], description=planned, metadata=None)
    np.testing.assert_array_equal(read(path, channel=0), PLAIN[:5])
    path.write_bytes(path.read_bytes()[:-600])
    with pytest.raises(InputError):
        read(path, channel=0)


def test_interleaved_channels(tmp_path, movie):
    other = ndi.gaussian_filter(movie.images, (0, 9, 9))
    pages = np.stack([other, movie.images], 1).reshape(-1, *other.shape[1:])
    tifffile.imwrite(tmp_path / "m.tif", pages)
    with pytest.raises(InputError, match=r"rounds of 2.*`axes=TCYX`"):
        read(tmp_path / "m.tif")
    assert (read(tmp_path / "m.tif", axes="TCYX", channel=1) == movie.images).all()
    assert len(read(tmp_path / "m.tif", axes="TYX")) == len(pages)


def test_interleaved_slices_and_a_single_stack(tmp_path, movie):
    focus = np.exp(-(np.linspace(-2, 2.5, 9) ** 2))[:, None, None]
    volumes = (movie.images[:, None] * focus).astype(np.uint16)
    tifffile.imwrite(tmp_path / "m.tif", np.concatenate(volumes))
    with pytest.raises(InputError, match="rounds of 9"):
        read(tmp_path / "m.tif")
    assert (read(tmp_path / "m.tif", axes="TZYX") == volumes).all()
    tifffile.imwrite(tmp_path / "m.tif", volumes[0])
    with pytest.raises(InputError, match="one z-stack"):
        read(tmp_path / "m.tif")


def test_a_page_for_each_channel_in_each_file(tmp_path):
    for t, frame in enumerate(STACK):
        tifffile.imwrite(tmp_path / f"t{t}.tif", frame, **GREY)
    with pytest.raises(InputError, match="`axes=TCYX`"):
        read(tmp_path)
    assert (read(tmp_path, axes="TCYX", channel=0) == PLAIN).all()


def test_a_frame_needs_y_and_x(tmp_path):
    tifffile.imwrite(tmp_path / "m.tif", PLAIN, metadata={"axes": "TZX"})
    with pytest.raises(InputError, match="needs Y and X"):
        read(tmp_path / "m.tif")


def test_imagej_gives_z_a_unit_of_its_own(tmp_path):
    about = {"axes": "TZYX", "unit": "um", "zunit": "nm", "spacing": 2000}
    tifffile.imwrite(tmp_path / "m.tif", STACK, imagej=True, metadata=about, resolution=(2, 2))
    with open_movie(tmp_path / "m.tif") as movie:
        assert movie.scale["spacing"] == (2, 0.5, 0.5)


def test_metamorph_keeps_all_planes_behind_one_page(tmp_path):
    for name, step in (("times.stk", 0), ("slices.stk", 2)):
        planes = [n for t in range(6) for n in (step, 1, 2460000, 1000 * t, 2460000, 0)]
        tags = [(33628, 4, 2, (0, 0), True), (33629, 5, 18, planes, True)]
        path = tmp_path / name
        tifffile.imwrite(path, PLAIN, truncate=True, extratags=tags)
        with tifffile.TiffFile(path) as file:
            counts = [file.pages[0].tags[code].offset + 4 for code in (33628, 33629)]
            description = file.pages[0].tags[270].valueoffset
        data = bytearray(path.read_bytes())
        data[counts[0]], data[counts[1]], data[description] = 1, 6, ord(" ")  # it counts planes
        path.write_bytes(data)
    np.testing.assert_array_equal(read(tmp_path / "times.stk"), PLAIN)
    with pytest.raises(InputError, match="one z-stack"):
        read(tmp_path / "slices.stk")


def library(monkeypatch, **parts):
    """Stand in for a maker's reader: nothing writes their formats."""
    opener = lambda path: nullcontext(Parts(**parts))  # noqa: E731
    monkeypatch.setattr(vendor, "require", lambda *_: Parts(LifFile=opener, ND2File=opener))


def test_lif_times_and_sweeps(monkeypatch):
    scans = [Parts(name="a", sizes=axes, coords={"T": [0, 90, 180]}) for axes in ("TYX", "TEYX")]
    library(monkeypatch, images=scans)
    assert vendor._lif_interval("m.lif", 0) == 1.5
    with pytest.raises(InputError, match="sweep"):
        vendor._lif_interval("m.lif", 1)


def test_nd2_without_a_calibration_and_slower_than_planned(monkeypatch):
    library(
        monkeypatch,
        is_legacy=False,
        metadata=Parts(channels=[Parts(volume=Parts(axesCalibrated=(False,) * 3))]),
        attributes=Parts(sequenceCount=6),
        loop_indices=[{"T": t, "P": p} for t in range(3) for p in range(2)],
        frame_metadata=lambda n: Parts(channels=[Parts(time=Parts(relativeTimeMs=n * 60_000))]),
    )
    scale = vendor._nd2_scale("m.nd2", Scale(1, 1, 1, "um", 0.5))
    assert scale.settings(deep=True) == {"interval": 2}
