"""The image that trackmate.xml names, opened in real ImageJ as TrackMate opens it."""

import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from helpers import read_csv

pytestmark = pytest.mark.host
IN_MICRONS = {"unit": "micron", "finterval": 30, "tunit": "min"}


def hyperstack(path, stack, resolution=(2, 2), **about):
    about = {"axes": "TZYX" if stack.ndim == 4 else "TYX", **about}
    tifffile.imwrite(path, stack, imagej=True, resolution=resolution, metadata=about)


def image_of(out):
    """Return the XML and its image's path. With no folder, TrackMate looks beside the XML."""
    root = ElementTree.parse(out / "trackmate.xml")
    image = root.find("Settings/ImageData")
    return root, out / image.get("folder") / image.get("filename")


def assert_spots_lie_on_their_cells(IJ, out, pixels):
    root, path = image_of(out)
    image, model = IJ.openImage(str(path)), root.find("Model")
    scale, (frames, *_, height, width) = image.getCalibration(), pixels.shape
    slices = pixels.shape[1] if pixels.ndim == 4 else 1
    assert list(image.getDimensions()) == [width, height, 1, slices, frames]
    assert str(scale.getUnit()).replace("µm", "micron") == model.get("spatialunits")
    assert model.get("timeunits") == (scale.getTimeUnit() if scale.frameInterval else "frame")
    spots, rows = list(root.iter("Spot")), read_csv(out / "tracks.csv")
    assert len(spots) == len(rows) > 0
    steps = scale.pixelWidth, scale.pixelHeight, scale.pixelDepth
    for spot, row in zip(spots, rows):
        at = [float(spot.get(f"POSITION_{a}")) / step for a, step in zip("XYZ", steps)]
        assert at == pytest.approx([float(row.get(axis, 0)) for axis in "xyz"], abs=0.02)
        t, (x, y, z) = int(spot.get("FRAME")), map(round, at)
        assert float(spot.get("POSITION_T")) == pytest.approx(t * (scale.frameInterval or 1))
        plane = image.getStack().getProcessor(image.getStackIndex(1, z + 1, t + 1))
        assert plane.getf(x, y) == pixels[t].reshape(slices, height, width)[z, y, x]


@pytest.mark.parametrize(
    "case",
    [
        "calibrated",
        "--pixel-size",
        "in nanometres",
        "in seconds",
        "time in slices",
        "plain pages",
        "folder",
        "volume",
        "volume in pixels",
        "calibrated volume",
        "masks alone",
    ],
)
def test_calibration_frames_and_spots_agree(IJ, case, movie, volume, mitodix, tmp_path):
    source = volume if "volume" in case else movie
    pixels, path, out = source.images, tmp_path / "é & co.tif", tmp_path / "out"
    hyperstack(tmp_path / "labels.tif", source.labels)
    words = [path, "--labels", tmp_path / "labels.tif"]
    if case in ("calibrated", "calibrated volume", "--pixel-size"):
        hyperstack(path, pixels, **IN_MICRONS, spacing=1)
        words += ["--pixel-size", 0.645] * (case == "--pixel-size")
    elif case == "in nanometres":
        hyperstack(path, pixels, (0.002, 0.002), unit="nm")
    elif case == "in seconds":
        hyperstack(path, pixels, unit="micron", finterval=1800)
    elif case == "time in slices":
        hyperstack(path, pixels, (1, 1), axes="ZYX")
    elif case == "folder":
        (path := tmp_path / "frames").mkdir()
        for t, frame in enumerate(pixels):
            tifffile.imwrite(path / f"t{t:03}.tif", frame)
        words = [path, *words[1:], "--interval", 7.5]
    elif case == "masks alone":
        pixels = source.labels.astype(np.int32)
        tifffile.imwrite(path, pixels, compression="lzw")
        words = ["--labels", path, "--pixel-size", 0.3]
    else:
        tifffile.imwrite(path, pixels, metadata=None if case == "plain pages" else {"axes": "TZYX"})
        words += ["--spacing", "2,1,1"] * ("volume" in case)
        words += ["--pixel-size", 0.4] * (case == "volume")
    mitodix("detect", *words, "--out", out, "--no-report", "--export", "trackmate")
    assert (image_of(out)[1] == path) == case.startswith("calibrated")
    assert (out / "trackmate.tif").exists() != case.startswith("calibrated")
    assert_spots_lie_on_their_cells(IJ, shutil.move(out, tmp_path / "moved"), pixels)


def test_later_and_after_the_movie_has_gone(IJ, words, movie, files, mitodix):
    out = words[-1]
    mitodix(*words, "--pixel-size", 0.3)
    (out / "trackmate.tif").write_text("the user's own")
    assert "trackmate.tif" in mitodix("report", out, "--export", "trackmate", fails=True)
    (out / "trackmate.tif").unlink()
    mitodix("report", out, "--export", "trackmate")
    assert_spots_lie_on_their_cells(IJ, out, movie.images)
    (files / "images.tif").unlink()
    mitodix("report", out, "--export", "trackmate")
    assert image_of(out)[0].find("Settings/ImageData").get("filename") == ""
