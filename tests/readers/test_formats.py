"""One movie, saved in every lossless way, gives the same events."""

import json

import imagecodecs
import numpy as np
import pytest
import tifffile
from helpers import assert_same_tables
from PIL import Image

from mitodix_core import detect

SCALE = {"pixel_size": 0.5, "interval": 30}
OME = {"PhysicalSizeX": 500, "PhysicalSizeXUnit": "nm", "TimeIncrement": 1800}


@pytest.fixture(scope="module")
def expected(movie, tmp_path_factory):
    folder = tmp_path_factory.mktemp("expected")
    detect(movie.images, movie.labels).save(folder, report=False)
    return folder / "events.csv"


def tiff(change=np.asarray, **options):
    def write(stack, home):
        tifffile.imwrite(home / "movie.TIF", change(stack), **options)
        return [home / "movie.TIF"]

    return write


def frames(name, save, change=np.asarray):
    def write(stack, home):
        for t, frame in enumerate(change(stack), 1):
            save(home / name.format(t), frame)
        for stray in (".DS_Store", "Thumbs.db", f"._{name.format(1)}", "notes.txt"):
            (home / stray).write_text("stray")
        return [home]

    return write


def pattern(stack, home):
    frames("w1_s7_t{}.tif", tifffile.imwrite)(stack, home)
    frames("w2_s7_t{}.tif", tifffile.imwrite)(stack[::-1], home)
    return [home / "w1_s7_t*.tif"]


def stamped(stack, home):
    for t, frame in enumerate(stack):
        tifffile.imwrite(home / f"VID1_A1_00d{t // 2:02d}h{t % 2 * 30:02d}m.tif", frame)
    return [home]


def two_channels(stack):
    return np.stack([stack[::-1], stack], axis=1)


def positions(stack, home):
    about = {"axes": "TCYX", "Channel": {"Name": ["RFP", "H2B"]}, **OME}
    with tifffile.TiffWriter(home / "m.ome.tif") as file:
        for name, own in (("A1", stack[:3]), ("B2", stack)):
            file.write(two_channels(own), metadata={**about, "Name": name})
    return [home / "m.ome.tif", "--position", "b2", "--channel", "H2B"]


def ome_zarr(stack, home):
    import zarr

    group = zarr.open_group(home / "m.zarr", mode="w", zarr_format=2)
    group.create_array("0", data=two_channels(stack), chunks=(1, 1, 128, 128))
    axes = [{"name": "t", "type": "time", "unit": "second"}, {"name": "c", "type": "channel"}]
    axes += [{"name": name, "type": "space", "unit": "nanometer"} for name in "yx"]
    level = {
        "path": "0",
        "coordinateTransformations": [{"type": "scale", "scale": [1800, 1, 500, 500]}],
    }
    group.attrs["multiscales"] = [{"version": "0.4", "axes": axes, "datasets": [level]}]
    group.attrs["omero"] = {"channels": [{"label": "RFP"}, {"label": "H2B"}]}
    return [home / "m.zarr", "--channel", "h2b"]


def czi(stack, home):
    from pylibCZIrw import czi

    with czi.create_czi(str(home / "m.czi")) as file:
        for (t, c), _ in np.ndenumerate(np.zeros((len(stack), 2))):
            file.write(two_channels(stack)[t, c][..., None], plane={"T": t, "C": c, "Z": 0})
        file.write_metadata(channel_names={0: "RFP", 1: "H2B"}, scale_x=5e-7, scale_y=5e-7)
    return [home / "m.czi", "--channel", "1"]


def png(path, frame):
    path.write_bytes(imagecodecs.png_encode(frame))


def palette_png(path, frame):
    image = Image.fromarray(frame.astype(np.uint8))
    image.putpalette(np.random.default_rng(0).integers(256, size=768).tolist())
    image.save(path)


def coloured(*colour):
    return lambda stack: stack[..., None] * np.array(colour, np.uint16)


HYPERSTACK = {"axes": "TYX", "unit": "\\u00B5m", "finterval": 0.5, "tunit": "hr"}
IMAGES = {
    "hyperstack": (tiff(imagej=True, metadata=HYPERSTACK, resolution=(2, 2)), SCALE),
    "slices": (tiff(imagej=True, metadata={"axes": "ZYX"}), {}),
    "bigtiff": (tiff(bigtiff=True, metadata=None, byteorder=">"), {}),
    "lzw tiles": (tiff(compression="lzw", tile=(64, 64), predictor=True), {}),
    "zstd": (tiff(compression="zstd"), {}),
    "float": (tiff(lambda stack: stack / 65535.0), {}),
    "signed": (tiff(lambda stack: (stack.astype(int) - 9000).astype(np.int16)), {}),
    "offset": (tiff(lambda stack: stack + np.uint16(32768)), {}),
    "green": (tiff(coloured(0, 1, 0), photometric="rgb"), {}),
    "cyan": (tiff(coloured(0, 2, 1), photometric="rgb"), {}),
    "folder": (frames("Frame {}.TIFF", tifffile.imwrite), {}),
    "png": (frames("w1_s7_t{}.PNG", png), {}),
    "grey rgb png": (frames("{}.png", png, coloured(1, 1, 1)), {}),
    "time stamps": (stamped, {"interval": 30}),
    "pattern": (pattern, {}),
    "ome": (positions, SCALE),
    "zarr": (ome_zarr, SCALE),
    "czi": (czi, {"pixel_size": 0.5}),
}
LABELS = {
    "float": tiff(lambda stack: stack.astype(np.float32)),
    "signed": tiff(lambda stack: stack.astype(np.int8)),
    "above 65535": tiff(lambda stack: (stack + np.uint32(70_000)) * (stack > 0)),
    "huge and sparse": tiff(lambda stack: stack * np.uint64(2**55)),
    "palette png": frames("mask{}.png", palette_png),
    "colours": tiff(
        lambda s: np.stack([s % 4, s // 4, 0 * s], -1).astype(np.uint8), photometric="rgb"
    ),
}


@pytest.mark.extras
@pytest.mark.parametrize(
    "way", [pytest.param(way, marks=pytest.mark.czi if way == "czi" else ()) for way in IMAGES]
)
def test_images(way, movie, files, expected, mitodix, tmp_path):
    (write, scale), home = IMAGES[way], tmp_path / "día [1]"
    home.mkdir()
    mitodix(
        "detect", *write(movie.images, home), "--labels", files / "labels.tif", "--out", files / "o"
    )
    assert_same_tables(files / "o" / "events.csv", expected)
    settings = json.loads((files / "o" / "run.json").read_text())["settings"]
    assert {name: settings[name] for name in SCALE if settings[name]} == scale
    mitodix("report", files / "o", "--export", "ctc")


@pytest.mark.extras
@pytest.mark.parametrize("way", LABELS)
def test_labels(way, movie, files, expected, mitodix, tmp_path):
    labels = LABELS[way](movie.labels, tmp_path)
    mitodix(
        "detect", files / "images.tif", "--labels", *labels, "--out", files / "o", "--export", "ctc"
    )
    assert_same_tables(
        files / "o" / "events.csv", expected, labels=way in ("float", "signed", "palette png")
    )


def test_the_z_step_comes_from_the_file_and_an_option_overrides_it(volume, mitodix, tmp_path):
    about = {"axes": "TZYX", "unit": "um", "spacing": 1.0}
    tifffile.imwrite(
        tmp_path / "m.tif", volume.images, imagej=True, metadata=about, resolution=(2, 2)
    )
    (tmp_path / "labels").mkdir()
    for (t, z), _ in np.ndenumerate(volume.labels[..., 0, 0]):
        tifffile.imwrite(tmp_path / "labels" / f"z{z}_t{t}.tif", volume.labels[t, z])
    detect(volume.images, volume.labels, spacing=(2, 1, 1)).save(tmp_path / "true", report=False)
    words = ["detect", tmp_path / "m.tif", "--labels", tmp_path / "labels", "--out", tmp_path / "o"]
    mitodix(*words)
    assert_same_tables(tmp_path / "o" / "events.csv", tmp_path / "true" / "events.csv")
    mitodix(*words, "--spacing", "3,1,1")
    assert json.loads((tmp_path / "o" / "run.json").read_text())["settings"]["spacing"] == [3, 1, 1]


TABLES = {
    "Excel": ("\ufeffFrame;X (px);Y (px)\r\n;;\r\n", "{t};{x};{y}\r\n", 0, 1, 0),
    "Fiji": (" ,Area,X,Y,Slice\n", "1,99,{x},{y},{t}\n", 1, 0.5, 0.5),
    "TrackMate": (
        "LABEL,POSITION_X,POSITION_Y,POSITION_Z,POSITION_T,FRAME\nLabel,X,Y,Z,T,Frame\n"
        "Label,X,Y,Z,T,Frame\n,(micron),(micron),(micron),(sec),\n",
        "ID1,{x},{y},0.0,9.5,{t}\n",
        0,
        0.5,
        0,
    ),
    "CellProfiler": (
        "Image,Nuclei,Nuclei,Nuclei\nImageNumber,Location_Center_X,Location_Center_Y,Location_Center_Z\n",
        "{t},{x},{y},0\n",
        1,
        1,
        0,
    ),
}


@pytest.mark.parametrize("tool", TABLES)
def test_points_follow_the_tool_that_wrote_them(tool, movie, files, mitodix):
    header, line, base, size, centre = TABLES[tool]
    rows = "".join(
        line.format(t=int(t) + base, x=(x + centre) * size, y=(y + centre) * size)
        for t, y, x in movie.points
    )
    (files / "p.csv").write_bytes(
        (header + (rows.replace(".", ",") if tool == "Excel" else rows)).encode()
    )
    mitodix(
        "detect",
        files / "images.tif",
        "--points",
        files / "p.csv",
        "--pixel-size",
        0.5,
        "--out",
        files / "o",
    )
    detect(movie.images, points=movie.points).save(files / "true", report=False)
    assert_same_tables(files / "o" / "events.csv", files / "true" / "events.csv")
