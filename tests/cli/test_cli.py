import json
import os
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from helpers import contents, read_csv

from mitodix_core import __version__, detect


def test_detect_writes_what_python_returns_and_the_same_each_time(movie, words, mitodix, method):
    out, result = words[-1], detect(movie.images, movie.labels, method=method)
    printed = mitodix(*words, "--method", method)
    assert printed == f"{result.summary()}: {out / 'events.csv'}\n"
    rows = read_csv(out / "events.csv")
    assert rows == [
        {key: "" if value is None else str(value) for key, value in row.items()}
        for row in result.table()
    ]
    assert list(rows[0])[:5] == ["event", "frame", "mother_label", "mother_x", "mother_y"]
    assert float(rows[0]["mother_x"]) == pytest.approx(
        result.events[0].mother.position[1], abs=0.01
    )
    run = json.loads((out / "run.json").read_text())
    assert (run["format_version"], run["program_version"]) == (1, __version__)
    assert run["inputs"]["images"]["axes"] == "TYX"
    first = contents(out)
    mitodix(*words, "--method", method)
    assert contents(out) == first


def test_calibrated_columns_in_3d(volume):
    scale = {"spacing": (4, 2, 2), "pixel_size": 0.5, "interval": 10}
    row = detect(volume.images, volume.labels, **scale).table()[0]
    assert row["time_min"] == 10 * row["frame"]
    assert row["mother_x_um"] == pytest.approx(row["mother_x"] / 2, abs=0.01)
    assert row["daughter2_z_um"] == pytest.approx(row["daughter2_z"], abs=0.01)


def test_points_from_a_file(movie, words, mitodix, tmp_path):
    np.savetxt(tmp_path / "p.csv", movie.points, delimiter=",", header="frame,y,x", comments="")
    mitodix(*words[:2], "--points", tmp_path / "p.csv", *words[4:])
    rows = read_csv(words[-1] / "events.csv")
    assert len(rows) == len(detect(movie.images, points=movie.points).events) > 0
    assert rows[0]["mother_label"] == ""


def test_a_one_frame_movie_gives_a_header_alone(movie, words, mitodix):
    tifffile.imwrite(words[1], movie.images[0])
    tifffile.imwrite(words[3], movie.labels[0])
    assert mitodix(*words).startswith("0 divisions in 1 frame")
    assert (words[-1] / "events.csv").read_text().count("\n") == 1


@pytest.mark.parametrize("cut", [np.s_[1:], np.s_[:, 1:]], ids=["frames", "shape"])
def test_a_mismatch_names_both_files(movie, words, mitodix, cut):
    tifffile.imwrite(words[3], movie.labels[cut])
    error = mitodix(*words, fails=True)
    assert str(words[1]) in error
    assert str(words[3]) in error


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal(words):
    import fcntl
    import termios

    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, np.uint16([24, 80, 0, 0]).tobytes())
    subprocess.run([sys.executable, "-m", "mitodix_core", *words], stderr=terminal, check=True)
    os.write(terminal, b"end")
    assert b"0/16" in os.read(screen, 10_000)


def test_help_does_not_load_numpy():
    code = "import sys, mitodix_core.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_masks_alone_import_no_report_export_or_other_reader(files):
    code = (
        "import sys, mitodix_core.cli as cli; assert not cli.program(); print(*sys.modules); "
        "import numpy.testing; numpy.testing.assert_equal(1, 1)"  # put off, but still there
    )
    words = "detect", "--labels", files / "labels.tif", "--no-report", "--out", files / "out"
    printed = subprocess.check_output([sys.executable, "-c", code, *words], text=True)
    loaded = printed.splitlines()[-1].split()
    assert "mitodix_core.context.method" in loaded
    ours = "report", "exports.", "batch", "forest", "published", "simulation", "hosts"
    libraries = "PIL", "skimage", "sklearn", "matplotlib", "h5py", "zarr", "openpyxl", "tqdm"
    parts = "scipy.ndimage", "scipy.optimize", "scipy.stats", "numpy.f2py.", "numpy.testing."
    unused = *(f"mitodix_core.{name}" for name in ours), *libraries, *parts
    assert [name for name in loaded if name.startswith(unused)] == []


def test_without_masks_it_segments_and_saves_masks_that_give_the_same_events(files, mitodix):
    first, second = files / "first", files / "second"
    mitodix("detect", files / "images.tif", "--out", first)
    labels = first / "mitodix-labels.tif"
    mitodix("detect", files / "images.tif", "--labels", labels, "--out", second)
    assert read_csv(first / "events.csv") == read_csv(second / "events.csv") != []


def test_near_misses_are_listed_with_a_reason(words, mitodix):
    mitodix(*words, "--threshold", 1)
    rows = read_csv(words[-1] / "candidates.csv")
    assert rows and all(row["reason"] for row in rows)
