"""What users' computers do to a folder: other commands, other programs, other people."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from helpers import contents, read_csv

from mitodix_core import detect, load
from mitodix_core.records.files import NOT_SAVED

# Stops when it has begun its report, until it reads a line.
PAUSING = """
import sys
from mitodix_core.cli import program
def pause(event, arguments):
    if event == "open" and str(arguments[0]).endswith("report.html") and "w" in str(arguments[1]):
        print("writing", flush=True)
        input()
sys.addaudithook(pause)
raise SystemExit(program())"""


def start(*words):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, *map(str, words)], text=True, **pipes)


@pytest.mark.parametrize("killed", [False, True])
def test_two_commands_take_turns_in_one_folder(words, mitodix, tmp_path, killed):
    with start("-c", PAUSING, *words, "--export", "ctc") as first:
        assert first.stdout.readline() == "writing\n"
        with start("-m", "mitodix_core", *words, "--interval", 5) as second:
            said = second.stderr.readline()
            first.kill() if killed else first.communicate("\n")
            second.communicate()
    assert (bool(first.returncode), second.returncode) == (killed, 0)
    assert "waiting for another" in said
    mitodix(*words[:-1], tmp_path / "alone", "--interval", 5)
    assert contents(words[-1]) == contents(tmp_path / "alone")


@contextmanager
def open_in_excel(path):
    """Windows moves no open file, nor a folder that holds one. Elsewhere, that is imitated."""

    def refusing(move):
        def checked(source, target):
            if {Path(source), Path(target)} & {path, *path.parents}:
                raise PermissionError(13, "Access is denied", str(source))
            move(source, target)

        return checked

    with path.open("rb"), pytest.MonkeyPatch.context() as patch:
        for name in ("rename", "replace") * (sys.platform != "win32"):
            patch.setattr(os, name, refusing(getattr(os, name)))
        yield


@pytest.mark.parametrize("name", ["tracks.csv", "run.json", "ctc/res_track.txt"])
def test_an_open_file_is_named_before_anything_is_replaced(words, mitodix, name):
    mitodix(*words, "--export", "ctc")
    before, table = contents(words[-1]), words[-1] / name
    with open_in_excel(table):
        assert f"{table} is open in another program" in mitodix(*words, "--interval", 5, fails=True)
    assert contents(words[-1]) == before


def test_an_open_table_is_named_before_the_work(words, mitodix, monkeypatch):
    mitodix(*words)
    monkeypatch.setattr("mitodix_core.api.job.detect", None)
    with open_in_excel(words[-1] / "events.csv"):
        assert "events.csv is open" in mitodix(*words, fails=True)


@pytest.mark.skipif(sys.platform == "win32", reason="reads POSIX modes")
def test_nothing_is_made_for_its_maker_alone(words, mitodix, tmp_path, monkeypatch):
    """On Windows, a file keeps the access rights of the private folder that it was made in."""
    modes, make = [], os.mkdir

    def noting(path, mode=0o777, **more):
        modes.append(mode)
        make(path, mode, **more)

    private = tmp_path / "core"  # as installed under a strict umask
    private.mkdir(0o700)
    (private / "module.py").touch(0o600)
    (tmp_path / "usual").touch()
    monkeypatch.setattr("mitodix_core.hosts.cellprofiler.CORE", private)
    monkeypatch.setattr(os, "mkdir", noting)
    mitodix(*words, "--export", "ctc")
    mitodix("install", "cellprofiler", words[-1] / "plugins")
    assert set(modes) <= {0o777}
    usual = (tmp_path / "usual").stat().st_mode & 0o666
    assert {path.stat().st_mode & 0o666 for path in words[-1].rglob("*")} == {usual}


@pytest.fixture
def broken_export(monkeypatch):
    def write(result, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("mitodix_core.exports.movie.write", write)


def test_a_failed_export_costs_the_command_nothing_else(words, mitodix, request, monkeypatch):
    out, words = words[-1], [*words, "--export", "movie,ctc"]
    mitodix(*words)
    request.getfixturevalue("broken_export")
    said = mitodix(*words, "--interval", 5, fails=True)
    assert "is saved" in said and "movie export" in said and "No space left" in said
    assert load(out).settings.interval == 5 and (out / "ctc").is_dir()
    assert "movie export" in (out / NOT_SAVED).read_text()
    assert not (out / "annotated.tif").exists()  # neither half of it, nor the earlier result's
    assert "No space left" in mitodix("report", out, "--export", "movie", fails=True)
    monkeypatch.undo()
    mitodix(*words)
    assert not (out / NOT_SAVED).exists()


def test_a_failed_export_is_a_warning_in_python(movie, tmp_path, broken_export, caplog):
    result = detect(movie.images, movie.labels)
    result.save(tmp_path, report=False, export=["movie"])
    assert len(load(tmp_path).events) == len(result.events) > 0
    assert "movie export" in caplog.text


def test_a_batch_counts_a_movie_whose_export_failed(files, mitodix, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys; sys.modules['mitodix_core.exports.movie'] = None"
    )
    out = tmp_path / "out"
    words = "batch", files / "images.tif", "--out", out, "--no-report", "--export", "movie"
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
        assert NOT_SAVED in mitodix(*words, fails=True)
    assert read_csv(out / "events.csv")
    assert "0 done before" in mitodix(*words)
    assert (out / "images" / "annotated.tif").exists()
