"""The bridge, against real ImageJ in this process."""

import runpy
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from helpers import ROOT, assert_same_events, read_csv
from imagej_cases import (
    KINDS,
    assert_same_results,
    by_command_line,
    save_case,
    with_z_in_nanometres,
)

import imagej_bridge
from imagej_bridge.java import java
from mitodix_core import InputError, detect

pytestmark = pytest.mark.host
MANAGER, IMAGES = "ij.plugin.frame.RoiManager", ("images", "labels")


def outlines(labels, deep):
    """Return a ROI for each label in each plane, as StarDist or Analyze Particles leave them."""
    from jpype import JFloat

    found = []
    for t, frame in enumerate(labels):
        for z, plane in enumerate(frame if deep else [frame]):
            pixels = java("ij.process.FloatProcessor")(*plane.shape[::-1])
            pixels.setPixels(JFloat[:](plane.ravel().astype("f")))
            for label in np.unique(plane)[1:].tolist():
                pixels.setThreshold(label, label, 2)
                roi = java("ij.plugin.filter.ThresholdToSelection")().convert(pixels)
                roi.setName(f"{t}-{label}")
                if deep:
                    roi.setPosition(1, z + 1, t + 1)
                else:  # even where the movie has channels
                    roi.setPosition(t + 1)
                found.append(roi)
    return found


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_image_equals_the_command_line(IJ, kind, movie, volume, mitodix, tmp_path):
    images, labels, channel = save_case(kind, movie, volume, tmp_path)
    expected = by_command_line(mitodix, images, labels, channel, tmp_path / "cli")
    for opener in (IJ.openImage, IJ.openVirtual):
        result = imagej_bridge.detect(opener(str(images)), opener(str(labels)), channel=channel)
        result.save(tmp_path / "out", report=False)
        assert_same_results(tmp_path / "out", expected)
    scale = result.settings.pixel_size, result.settings.interval
    assert scale == ((None, None) if kind == "plain" else (0.5, 30))


@pytest.mark.parametrize("kind", ["plain", "3D"])
def test_masks_alone(IJ, kind, movie, volume, mitodix, tmp_path):
    images, labels, _ = save_case(kind, movie, volume, tmp_path)
    mitodix("detect", "--labels", labels, "--out", tmp_path / "cli", "--no-report")
    result = imagej_bridge.detect(None, IJ.openImage(str(labels)))
    result.save(tmp_path / "out", report=False)
    assert_same_results(tmp_path / "out", tmp_path / "cli")
    assert len(result.rois()) == 3 * len(result.events)
    rois = outlines(tifffile.imread(labels), kind == "3D")
    result = imagej_bridge.detect(IJ.openImage(str(images)), rois, use_image=False)
    result.save(tmp_path / "out", report=False)
    assert_same_results(tmp_path / "out", tmp_path / "cli", labels=False)


def test_a_second_run_takes_no_outline_or_track_for_a_cell(IJ, movie, files):
    image, manager = IJ.openImage(str(files / "images.tif")), java(MANAGER)(True)
    cells = outlines(movie.labels, False)
    for roi in cells:
        manager.add(roi, -1)
    first = imagej_bridge.detect(image, manager)
    first.add_to_roi_manager(manager)
    for labels in (manager, [*cells, *first.overlay(tracks=True).toArray()]):
        second = imagej_bridge.detect(image, labels)
        assert second.table() == first.table()
    second.add_to_roi_manager(manager)
    assert manager.getCount() == len(cells) + 3 * len(first.events)


def test_tracks_and_mitoses(IJ, files):
    result = imagej_bridge.detect(*(IJ.openImage(str(files / f"{n}.tif")) for n in IMAGES))
    result.save(files / "out", report=False)
    lines = {str(roi.getName()): roi for roi in result.overlay(tracks=True).toArray()}
    places, parents = {}, {}
    for row in read_csv(files / "out" / "tracks.csv"):
        places.setdefault(row["track"], []).append([float(row["x"]), float(row["y"])])
        parents[row["track"]] = row["parent"]
    assert set(parents.values()) != {"0"}
    for track, parent in parents.items():
        if len(expected := places.get(parent, [])[-1:] + places[track]) > 1:
            line = lines[f"Mitodix track {track}"]
            drawn = line.getFloatPolygon()
            assert line.isLine() and line.getPosition() == 0
            np.testing.assert_allclose(np.c_[drawn.xpoints, drawn.ypoints], expected, atol=0.02)
            assert (
                line.getStrokeColor() == lines.get(f"Mitodix track {parent}", line).getStrokeColor()
            )
    table, rows = result.results_table("mitoses"), read_csv(files / "out" / "mitoses.csv")
    assert [table.getStringValue("fate", i) for i in range(table.size())] == [
        r["fate"] for r in rows
    ]
    entries = [float(row["entry_frame"] or "nan") for row in rows]
    np.testing.assert_array_equal(table.getColumn("entry_frame"), entries)
    assert rows


def test_z_in_a_unit_of_its_own(IJ, volume, tmp_path):
    image = IJ.openImage(str(with_z_in_nanometres(volume, tmp_path / "nm.tif")))
    labels = IJ.openImage(str(save_case("3D", None, volume, tmp_path)[1]))
    assert imagej_bridge.detect(image, labels).settings.spacing == (1, 0.5, 0.5)


def test_three_channels_of_8_bits_are_not_rgb(IJ, movie):
    import xarray

    small = (movie.images // 20).clip(0, 255).astype(np.uint8)
    dims = ("t", "row", "col", "ch")
    image = xarray.DataArray(np.stack([small // 2, small, small // 3], axis=-1), dims=dims)
    labels = xarray.DataArray(movie.labels, dims=dims[:3])
    with pytest.raises(InputError, match="has 3 channels"):
        imagej_bridge.detect(image, labels)
    result = imagej_bridge.detect(image, labels, channel=1)
    assert_same_events(result, detect(small, movie.labels))
    mother = result.rois()[0]
    assert (mother.getCPosition(), mother.getTPosition()) == (2, result.events[0].frame)


@pytest.mark.parametrize("kind", ["plain", "hyperstack", "3D"])
@pytest.mark.parametrize("cells", ["mask", "rois", "none"])
def test_each_kind_of_segmentation(IJ, kind, cells, movie, volume, mitodix, tmp_path):
    images, labels, channel = save_case(kind, movie, volume, tmp_path)
    image, true, given = IJ.openImage(str(images)), tifffile.imread(labels), None
    if cells == "mask":
        tifffile.imwrite(
            labels,
            np.uint8(255) * (true > 0),
            imagej=True,
            metadata={"axes": "TZYX" if kind == "3D" else "ZYX"},
        )
        given = IJ.openImage(str(labels))
    elif cells == "rois":
        given = java(MANAGER)(True)
        for roi in outlines(true, kind == "3D"):
            given.add(roi, -1)
    imagej_bridge.detect(image, given, channel=channel).save(tmp_path / "out", report=False)
    expected = by_command_line(mitodix, images, given and labels, channel, tmp_path / "cli")
    assert_same_results(tmp_path / "out", expected, labels=cells != "rois")


@pytest.mark.parametrize("kind", ["plain", "8-bit", "hyperstack", "channels and slices", "3D"])
def test_outlines_fall_on_their_cells_as_imagej_measures_them(IJ, kind, movie, volume, tmp_path):
    images, labels, channel = save_case(kind, movie, volume, tmp_path)
    image, masks = IJ.openImage(str(images)), tifffile.imread(labels)
    result = imagej_bridge.detect(image, IJ.openImage(str(labels)), channel=channel)
    image.show()
    manager = result.add_to_roi_manager(java(MANAGER)(True))
    cells = [cell for event in result.events for cell in event.cells]
    assert manager.getCount() == result.overlay().size() == len(cells) > 0
    assert result.results_table().getValue("frame", 0) == result.events[0].frame
    for i, cell in enumerate(cells):
        manager.select(image, i)
        pixels, own = tifffile.imread(images)[cell.frame], masks[cell.frame] == cell.label
        pixels = pixels[channel] if channel else pixels
        if kind == "3D":
            pixels, own = (stack[round(cell.position[0])] for stack in (pixels, own))
        measured = image.getRawStatistics()
        assert (measured.pixelCount, measured.mean) == (
            own.sum(),
            pytest.approx(pixels[own].mean()),
        )
    image.close()


def test_an_xarray_goes_by_the_names_of_its_axes(volume):
    import xarray

    def wrapped(stack):
        coords = {"t": np.zeros(len(stack)), "pln": np.arange(stack.shape[1]) * 3.0}
        coords.update({name: np.arange(112) * 1.5 for name in ("row", "col")})
        return xarray.DataArray(stack, coords, ("t", "pln", "row", "col"))

    both = xarray.concat([wrapped(volume.images[::-1]), wrapped(volume.images)], "ch")
    image = both.transpose("t", "pln", "row", "col", "ch")
    found = imagej_bridge.detect(image, wrapped(volume.labels).transpose("col", ...), channel=1)
    assert_same_events(found, detect(volume.images, volume.labels, spacing=(2, 1, 1)))


def test_no_event_and_bad_input(IJ, movie, files):
    image = IJ.createImage("empty", "16-bit black", 64, 64, 5)
    result = imagej_bridge.detect(image)
    assert result.results_table().size() == result.overlay().size() == 0
    with pytest.raises(InputError, match="on no frame"):
        imagej_bridge.detect(image, [java("ij.gui.Roi")(1, 1, 9, 9)])


def test_the_examples(IJ, files, movie, capsys):
    examples, image = ROOT / "imagej_bridge" / "examples", IJ.openImage(str(files / "images.tif"))
    runpy.run_path(examples / "python_mode.py", {"imp": image})
    found = detect(movie.images)
    assert image.getOverlay().size() == 3 * len(found.events) + len(found.track_lines()) > 0
    find = runpy.run_path(examples / "with_pyimagej.py")["find_divisions"]
    find(IJ, str(files / "images.tif"), str(files / "labels.tif"), str(files / "out"))
    assert (files / "out" / "RoiSet.zip").exists()
    assert f"{len(movie.divisions)} divisions" in capsys.readouterr().out


def test_it_never_starts_a_jvm():
    code = "from imagej_bridge.java import java; java('ij.IJ')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "ImageJ is not running" in done.stderr
