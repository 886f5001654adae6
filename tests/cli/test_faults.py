"""Each fault gives one line and a non-zero exit, and leaves the earlier result as it was."""

import signal
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from helpers import contents

from mitodix_core import InputError, detect, load

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


@pytest.fixture
def words(words, mitodix):
    """The command has run once already."""
    mitodix(*words)
    return words


@pytest.fixture
def refused(words, mitodix):
    def run(*changed):
        before = contents(words[-1])
        error = mitodix(*(changed or words), fails=True)
        assert contents(words[-1]) == before
        return error

    return run


def process(words, before=""):
    code = f"{before}\nfrom mitodix_core.cli import program; raise SystemExit(program())"
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, words)], capture_output=True, text=True
    )


@pytest.mark.parametrize(
    "options",
    [
        {"metadata": None},
        {"compression": "zlib"},
        {"imagej": True, "metadata": {"axes": "TYX"}},
        {"ome": True},
    ],
)
@pytest.mark.parametrize("share", [0, 0.5, 0.9])
def test_a_truncated_movie(words, refused, movie, options, share):
    tifffile.imwrite(words[1], movie.images, **options)
    words[1].write_bytes(words[1].read_bytes()[: int(share * words[1].stat().st_size)])
    assert str(words[1]) in refused(*words[:2], *words[4:])


def test_a_truncated_frame_and_nan_pixels_name_their_file(words, refused, movie, tmp_path):
    for t, frame in enumerate(movie.images):
        tifffile.imwrite(tmp_path / f"t{t}.tif", frame.astype("f"), compression="zlib")
    (tmp_path / "t9.tif").write_bytes((tmp_path / "t9.tif").read_bytes()[:-4000])
    assert "t9.tif" in refused("detect", tmp_path, *words[2:])
    tifffile.imwrite(tmp_path / "t9.tif", np.where(movie.labels[9] == 1, np.nan, 1))
    error = refused("detect", tmp_path, *words[2:])
    assert "t9.tif" in error and "NaN" in error


def test_swapped_and_shifted_labels(words, refused, movie, mitodix):
    assert "swapped" in refused("detect", words[3], "--labels", words[1], *words[4:])
    tifffile.imwrite(words[1], movie.images[1:])
    tifffile.imwrite(words[3], movie.labels[:-1])
    assert "out of step" in refused()
    mitodix(*words, "--skip-checks")


def test_strong_vignetting_is_no_bright_field(movie):
    y, x = np.indices(movie.images.shape[1:]) - 128
    assert detect(movie.images + 4000 * np.exp(-(y**2 + x**2) / 2e4), radius=10).cells_per_frame[0]


def test_bright_field_needs_masks(words, refused, movie, mitodix):
    tifffile.imwrite(words[1], 9000 - movie.images)
    assert "bright-field" in refused(*words[:2], *words[4:])
    mitodix(*words)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda p: p[:, [0, 2, 1]], "swapped"),
        (lambda p: p * [1, 0.3, 0.3], "--units"),
        (lambda p: p + np.array([1, 0, 0]), "--frame-base"),
        (lambda p: (p + np.array([1, 0, 0]))[p[:, 0] < 15], "--frame-base"),
    ],
)
def test_points_that_miss_the_cells(words, refused, movie, tmp_path, change, cause):
    np.savetxt(
        tmp_path / "p.csv", change(movie.points), delimiter=",", header="frame,y,x", comments=""
    )
    assert cause in refused(*words[:2], "--points", tmp_path / "p.csv", *words[4:])


def test_a_background_that_is_labelled_and_too_many_cells(words, refused, movie):
    tifffile.imwrite(words[3], np.uint8(movie.labels == 0))
    assert "background" in refused()
    specks = np.zeros((1, 1000, 2000), bool)
    specks[:, ::2] = np.arange(2000) % 4 > 0
    with pytest.raises(InputError, match="limit"):
        detect(specks, specks)


@posix
def test_a_frame_past_the_limit_is_refused_under_a_memory_cap(words):
    tifffile.imwrite(words[1], shape=(2, 40_000, 40_000), dtype="u1", bigtiff=True)  # a sparse file
    done = process(words, "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))")
    assert (done.returncode, done.stderr.count("\n"), "the limit is" in done.stderr) == (1, 1, True)


@posix
def test_a_full_disk(words):
    before = contents(words[-1])
    done = process(
        [*words, "--interval", 5],
        "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (50_000,) * 2)",
    )
    assert (done.returncode, done.stderr) == (
        1,
        f"mitodix: cannot write to {words[-1]}: File too large\n",
    )
    assert contents(words[-1]) == before


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize(("event", "nth"), [("open", 3), ("os.rename", 1), ("os.rename", 4)])
def test_a_signal_at_any_moment_leaves_one_whole_result(words, mitodix, name, event, nth):
    hook = f"""
import os, sys
seen = []
def hook(event, arguments):
    if event == {event!r} and ".mitodix-" in str(arguments[0]):
        seen.append(1)
        if len(seen) == {nth}:
            os.kill(os.getpid(), {int(getattr(signal, name))})
sys.addaudithook(hook)"""
    old = contents(words[-1])
    done = process([*words, "--interval", 5], hook)
    assert done.returncode and done.stderr == (
        "" if name == "SIGKILL" else "mitodix: interrupted\n"
    )
    if name == "SIGKILL":
        load(words[-1])  # any command that opens the folder
    left = {path: data for path, data in contents(words[-1]).items() if not path.startswith(".")}
    mitodix(*words, "--interval", 5)
    assert left == (contents(words[-1]) if nth == 4 else old)


def test_inputs_and_strangers_are_never_replaced(words, refused, mitodix, movie):
    out = words[-1]
    mitodix(*words, "--export", "ctc,trackmate")
    assert "is an input" in refused(*words[:2], "--lineage", out / "ctc", *words[4:])
    assert "is an input" in refused(*words[:2], "--points", out / "tracks.csv", *words[4:])
    (out / "RoiSet.zip").write_text("the user's own")
    assert "not from an earlier result" in refused(*words, "--export", "rois")
    mitodix(*words[:2], "--labels", out / "ctc", *words[4:], "--no-report")
    names = {path.name for path in out.iterdir()}
    assert {"ctc", "RoiSet.zip"} <= names and not {"trackmate.xml", "report.html"} & names


def test_an_unwritable_output_is_found_before_the_work(words, mitodix, movie):
    tifffile.imwrite(words[1], movie.images * np.nan)  # the work would fail otherwise
    assert f"cannot write to {words[1]}" in mitodix(*words[:-1], words[1] / "o", fails=True)


def test_what_the_user_edited_is_kept(words, mitodix):
    out = words[-1]
    mitodix(*words[:2], *words[4:], "--export", "ctc")
    edited = ("events.csv", "mitodix-labels.tif", "ctc/notes.txt")
    for name in edited:
        (out / name).write_text("by hand")
    mitodix(*words, "--export", "ctc")
    kept = {name for name, data in contents(out).items() if data == b"by hand"}
    assert kept == {"edited-1-events.csv", "mitodix-labels.tif", "edited-1-ctc/notes.txt"}


def test_flipped_masks_are_refused_now_and_for_later_exports(words, refused, movie):
    tifffile.imwrite(words[3], movie.labels[:, ::-1])
    assert "flipped" in refused()
    assert "has changed" in refused("report", words[-1], "--export", "ctc")
