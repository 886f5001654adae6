"""The installed menu script in Jython, and the macro, in real ImageJ."""

import json
import os
import subprocess
import sysconfig
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from helpers import ROOT, contents, need, read_csv
from imagej_cases import (
    IJ_JAR,
    JYTHON_JAR,
    assert_same_results,
    by_command_line,
    save_case,
    start_display,
    with_z_in_nanometres,
)

from mitodix_core import load

pytestmark = pytest.mark.host
LABELS, ROIS, NONE = "Label image or mask", "ROI Manager", "Segment them for me"


@pytest.fixture
def java(tmp_path):
    (temporary := tmp_path / "Zoë Müller").mkdir()
    server, display = start_display()

    def run(*words):
        path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
        env = {**os.environ, "DISPLAY": display, "LC_ALL": "C.UTF-8", "PATH": path}
        env["TMPDIR"] = str(temporary)
        jars = os.pathsep.join(str(need(jar)) for jar in (IJ_JAR, JYTHON_JAR))
        done = subprocess.run(
            ["java", f"-Djava.io.tmpdir={temporary}", "-cp", jars, *words],
            env=env,
            capture_output=True,
            encoding="utf-8",
            timeout=240,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    with server:
        yield run
        server.terminate()


@pytest.fixture
def menu(java, mitodix, tmp_path):
    (tmp_path / "Fiji.app" / "jars").mkdir(parents=True)
    assert "Plugins > Mitodix" in mitodix("install", "fiji", tmp_path / "Fiji.app")
    script = tmp_path / "Fiji.app/scripts/Plugins/Mitodix/Detect_Divisions.py"

    def run(images, labels, dialog, **case):
        case.update(script=script, images=images, labels=labels, dialog={"folder": "", **dialog})
        (tmp_path / "case.json").write_text(json.dumps(case, default=str))
        screen = f"-Djava.awt.headless={str('headless' in case).lower()}"
        driver = ROOT / "tests" / "hosts" / "run_menu_script.jy"
        printed = java(screen, "org.python.util.jython", driver, tmp_path / "case.json")
        seen = json.loads(printed.splitlines()[-1])
        assert seen["unchanged"]
        return seen

    return run


@pytest.mark.parametrize(
    ("kind", "nuclei", "case"),
    [
        ("plain", ROIS, {"runs": 2}),
        ("hyperstack", ROIS, {"first": "imp.changes = True"}),
        ("3D", ROIS, {}),
        ("3D", LABELS, {"virtual": True}),
        ("rgb", LABELS, {"first": "imp.changes = True"}),
        ("signed", LABELS, {"first": "imp.changes = True"}),
        ("8-bit", NONE, {}),
        ("32-bit", LABELS, {"headless": True}),
    ],
)
def test_it_equals_the_command_line(menu, kind, nuclei, case, movie, volume, mitodix, tmp_path):
    images, labels, channel = save_case(kind, movie, volume, tmp_path)
    source = labels if "headless" in case else labels.name
    dialog = {"nuclei": nuclei, "source": source, "channel": 0 if channel is None else channel + 1}
    seen = menu(images, labels, dialog, **case)
    expected = by_command_line(
        mitodix, images, nuclei != NONE and labels, channel, tmp_path / "cli"
    )
    out = images.with_name("cellule é_mitodix")
    assert_same_results(out, expected, labels=nuclei != ROIS)
    assert (load(out).paths["images"] == images) == ("first" not in case)
    assert len(list(out.glob("mitodix-m*"))) == ("first" in case) + (nuclei == ROIS)
    if "headless" not in case:
        assert_shown(seen, out)


def assert_shown(seen, out):
    events, mitoses = read_csv(out / "events.csv"), read_csv(out / "mitoses.csv")
    assert (seen["rows"], seen["outlines"]) == (len(events), 3 * len(events))
    assert seen["frame"] == int(events[-1]["frame"]) + 1
    assert seen["tracks"] == len(load(out).track_lines()) > len(events)
    assert seen["mitoses"] == [[row["entry_frame"] or "NaN", row["fate"]] for row in mitoses]
    assert not mitoses or seen["mitosis frame"] == int(mitoses[-1]["last_frame"]) + 1


@pytest.mark.parametrize("nuclei", ["This image is the labels", f"{ROIS}, without the image"])
def test_masks_alone(menu, nuclei, movie, volume, mitodix, tmp_path):
    images, labels, _ = save_case("hyperstack", movie, volume, tmp_path)
    front = images if ROIS in nuclei else labels
    seen, out = menu(front, labels, {"nuclei": nuclei}), front.with_name(f"{front.stem}_mitodix")
    mitodix("detect", "--labels", labels, "--out", tmp_path / "cli", "--no-report")
    assert_same_results(out, tmp_path / "cli", labels=front == labels)
    assert_shown(seen, out)
    mitodix("report", out)


@pytest.mark.parametrize(
    "first",
    [
        "imp.getStack().getProcessor(9).set(5, 5, 777)",  # ImageJ does not mark it as changed
        "imp.getStack().getProcessor(9).set(5, 5, 777); imp.setFileInfo(None)",  # never saved
    ],
)
def test_the_result_keeps_the_movie_as_it_was_seen(menu, first, movie, files, mitodix):
    dialog = {"nuclei": LABELS, "source": "labels.tif", "folder": files / "é"}
    menu(files / "images.tif", files / "labels.tif", dialog, first=first)
    (files / "images.tif").unlink()
    out, expected = files / "é" / "images_mitodix", movie.images.copy()
    expected[8, 5, 5] = 777
    np.testing.assert_array_equal(tifffile.imread(load(out).paths["images"]), expected)
    mitodix("report", out, "--export", "trackmate")
    image = ElementTree.parse(out / "trackmate.xml").find("Settings/ImageData")
    named = out / image.get("folder") / image.get("filename")
    np.testing.assert_array_equal(tifffile.imread(named), expected)


def test_a_new_calibration_counts_and_a_failed_run_loses_nothing(menu, volume, tmp_path):
    labels = save_case("3D", None, volume, tmp_path)[1]
    images, out = with_z_in_nanometres(volume, tmp_path / "nm.tif"), tmp_path / "else where"
    dialog = {"nuclei": LABELS, "source": labels, "options": f'--out "{out}"'}
    case = {"first": "imp.getCalibration().frameInterval = 120", "headless": True}
    menu(images, labels, dialog, **case)
    assert (load(out).settings.spacing, load(out).settings.interval) == ((1, 0.5, 0.5), 2)
    before = contents(out)
    assert "no channel 4" in menu(images, labels, {**dialog, "channel": 5}, **case)["error"]
    assert contents(out) == before


def test_a_trained_model(menu, files, mitodix):
    words = [files / "images.tif", "--divisions", files / "divisions.csv", "--out", files / "m"]
    mitodix("train", *words, "--trees", 2, "--features", 20)
    mitodix("detect", files / "images.tif", "--model", files / "m", "--out", files / "cli")
    dialog = {"nuclei": "Trained model", "source": files / "m"}
    assert menu(files / "images.tif", files / "labels.tif", dialog)["outlines"]
    assert_same_results(files / "images_mitodix", files / "cli")


def test_no_event(menu, movie, files):
    tifffile.imwrite(
        files / "still.tif",
        np.tile(movie.images[0], (5, 1, 1)),
        imagej=True,
        metadata={"axes": "TYX"},
    )
    seen = menu(files / "still.tif", files / "labels.tif", {"nuclei": NONE})
    assert seen["log"].startswith("0 divisions")
    assert not seen.get("rows")


def test_a_failure_shows_the_real_message(menu, movie, volume, tmp_path):
    images, labels, _ = save_case("hyperstack", movie, volume, tmp_path)
    seen = menu(images, labels, {"nuclei": NONE})
    assert "has 2 channels" in seen["error"]
    assert "has 2 channels" in seen["log"]


def test_escape_cancels(menu, files):
    seen = menu(files / "images.tif", files / "labels.tif", {"nuclei": NONE}, cancel=True)
    assert "cancelled" in seen["log"]
    assert not list(files.glob("*/events.csv"))


def test_the_macro_over_a_folder(java, files, mitodix, tmp_path):
    (files / "labels.tif").write_text("no movie")
    macro = ROOT / "imagej_bridge" / "examples" / "folder_of_movies.ijm"
    printed = java("ij.ImageJ", "-port0", "-batch", macro, files)
    assert "labels.tif: failed" in printed
    expected = by_command_line(mitodix, files / "images.tif", None, None, tmp_path / "cli")
    assert_same_results(files / "images_mitodix", expected)
