"""The bridge, against real ImageJ in this process."""

import os
import runpy
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from helpers import ROOT, assert_same_events, assert_same_tables, need
from imagej_cases import IJ_JAR, KINDS, by_command_line, save_case, start_display

import imagej_bridge
from imagej_bridge.java import java
from mitodix_core import InputError, detect

pytestmark = pytest.mark.host


@pytest.fixture(scope="module")
def IJ():
    import jpype.config

    jpype.config.destroy_jvm = False  # its window thread would keep the tests from ending
    os.environ["DISPLAY"] = start_display()[1]
    jpype.startJVM(classpath=[str(need(IJ_JAR))])
    java("java.awt.Toolkit").getDefaultToolkit()
    return java("ij.IJ")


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
        assert_same_tables(tmp_path / "out" / "events.csv", expected)
    scale = result.settings.pixel_size, result.settings.interval
    assert scale == ((None, None) if kind == "plain" else (0.5, 30))


@pytest.mark.parametrize("kind", ["plain", "3D"])
def test_masks_alone(IJ, kind, movie, volume, tmp_path):
    labels = save_case(kind, movie, volume, tmp_path)[1]
    result = imagej_bridge.detect(None, IJ.openImage(str(labels)))
    assert_same_events(result, detect(None, labels))
    assert len(result.rois()) == 3 * len(result.events)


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
        given = java("ij.plugin.frame.RoiManager")(True)
        for roi in outlines(true, kind == "3D"):
            given.add(roi, -1)
    imagej_bridge.detect(image, given, channel=channel).save(tmp_path / "out", report=False)
    expected = by_command_line(mitodix, images, given and labels, channel, tmp_path / "cli")
    assert_same_tables(tmp_path / "out" / "events.csv", expected, labels=cells != "rois")


@pytest.mark.parametrize("kind", ["plain", "8-bit", "hyperstack", "3D"])
def test_outlines_fall_on_their_cells_as_imagej_measures_them(IJ, kind, movie, volume, tmp_path):
    images, labels, channel = save_case(kind, movie, volume, tmp_path)
    image, masks = IJ.openImage(str(images)), tifffile.imread(labels)
    result = imagej_bridge.detect(image, IJ.openImage(str(labels)), channel=channel)
    image.show()
    manager = result.add_to_roi_manager(java("ij.plugin.frame.RoiManager")(True))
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
    assert image.getOverlay().size() == 3 * len(detect(movie.images).events) > 0
    find = runpy.run_path(examples / "with_pyimagej.py")["find_divisions"]
    find(IJ, str(files / "images.tif"), str(files / "labels.tif"), str(files / "out"))
    assert (files / "out" / "RoiSet.zip").exists()
    assert f"{len(movie.divisions)} divisions" in capsys.readouterr().out


def test_it_never_starts_a_jvm():
    code = "from imagej_bridge.java import java; java('ij.IJ')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "ImageJ is not running" in done.stderr
