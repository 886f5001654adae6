"""The report decodes no frame that it need not."""

import json
import zipfile
from collections import Counter
from dataclasses import replace

import pytest

from mitodix_core import detect, load
from mitodix_core.api import Job, job
from mitodix_core.readers.movie import SourceMovie
from mitodix_core.report import pictures


def run(files):
    return Job(str(files / "images.tif"), str(files / "out"), str(files / "labels.tif")).run(1)


def pictures_in(folder):
    with zipfile.ZipFile(folder / "pictures.zip") as archive:
        index = json.loads(archive.read("index.json"))
        drawn = {n: archive.read(n) for n in archive.namelist() if not n.endswith(".json")}
    return index["strips"], drawn


def test_frames_that_fit_in_memory_are_decoded_once_for_the_same_report(files, monkeypatch):
    reads, decode = Counter(), SourceMovie._decoded

    def counted(movie, t):
        reads[movie.source.name, t] += 1
        return decode(movie, t)

    monkeypatch.setattr(SourceMovie, "_decoded", counted)
    run(files)
    page, last = (files / "out/report.html").read_bytes(), (str(files / "images.tif"), 5)
    assert reads.pop(last) == 1
    monkeypatch.setattr(job, "KEPT_BYTES", 1000)
    run(files)
    assert reads[last] > 1
    assert (files / "out/report.html").read_bytes() == page


@pytest.mark.parametrize("damaged", [False, True])
def test_a_loaded_result_takes_over_its_pictures_under_their_new_names(files, monkeypatch, damaged):
    whole = detect(files / "images.tif", files / "labels.tif")
    replace(whole, events=whole.events[1:-1]).save(files / "out")
    if damaged:
        (files / "out/pictures.zip").write_bytes(b"PK")
    drawn, shown = [], pictures.shown
    monkeypatch.setattr(pictures, "shown", lambda result, t: drawn.append(t) or shown(result, t))
    loaded = load(files / "out")
    loaded.save(files / "same")
    assert len(drawn) == len(whole.cells_per_frame) * damaged
    replace(loaded, events=[whole.events[0], *loaded.events]).save(files / "more")
    replace(whole, events=whole.events[:-1]).save(files / "anew")
    (strips, made), (all_strips, expected) = (pictures_in(files / n) for n in ("more", "anew"))
    assert len(strips) > 2 and strips == all_strips and made == expected
