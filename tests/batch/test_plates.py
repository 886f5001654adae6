import json
import shutil

import numpy as np
import pytest
import tifffile
from helpers import read_csv

from mitodix_core import InputError, detect, load
from mitodix_core.api import Job
from mitodix_core.batch import running
from mitodix_core.batch.plan import plan
from mitodix_core.readers.plate_map import read_plate_map
from mitodix_core.records.decisions import Decision
from mitodix_core.store.decisions import decisions_bytes, read_decisions
from mitodix_core.system import parallel

pytestmark = pytest.mark.extras


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """Jobs run in this process, which is quick."""
    monkeypatch.chdir(tmp_path)

    def outcomes(jobs, *_):
        return ((i, running.run_one(vars(job), 1)) for i, job in enumerate(jobs))

    monkeypatch.setattr(running, "outcomes", outcomes)


def save(path, frames):
    path.parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(path, frames, photometric="minisblack", metadata={"axes": "TYX"})


def planned(movies, **options):
    return plan(str(movies), Job(None, "out", **options))


def reject_one(mitodix, folder):
    result = load(folder)
    (folder.parent / "d").write_bytes(
        decisions_bytes(result, [Decision("reject", result.events[0])])
    )
    return mitodix("review", folder, folder.parent / "d")


def statuses():
    return {row["name"]: row["status"] for row in read_csv("out/summary.csv")}


@pytest.mark.parametrize("movies", ["m", "m/*.tif"])
def test_masks_go_to_their_own_movies(movie, tmp_path, movies):
    for name in ("m/A01", "m/A02", "m/A03", "seg/A01_masks", "seg/A03_masks"):
        save(tmp_path / f"{name}.tif", movie.labels[:3])
    entries = planned(movies, labels=str(tmp_path / "seg"))
    assert [(e.well, bool(e.fault)) for e in entries] == [("A01", 0), ("A02", 1), ("A03", 0)]


@pytest.mark.parametrize("movies", ["m", "m/*.tif"])
def test_frames_are_not_movies(tmp_path, movies):
    (tmp_path / "m").mkdir()
    for well, site, t in np.ndindex(2, 2, 3):
        tifffile.imwrite(f"m/B0{well + 2}_s{site + 1}_t{t}.tif", np.zeros((8, 8), np.uint8))
    entries = planned(movies)
    assert [(e.well, e.site) for e in entries] == [(w, s) for w in ("B02", "B03") for s in "12"]
    assert {len(entry.files) for entry in entries} == {3}


@pytest.mark.parametrize(
    "text",
    [
        "Plate 7\n\nWell;drug;dose\nB3;a;1\nr02c04;b;2\n",
        "row,column,drug,dose\nB,3,a,1\n2,4,b,2\n",
        "drug,3,4\nA,,\nB,a,b\n\ndose\n,3,4\nB,1,2\n",
    ],
)
def test_a_map_as_a_list_or_as_grids(tmp_path, text):
    (file := tmp_path / "map.csv").write_text(text)
    wells = {"B03": {"drug": "a", "dose": "1"}, "B04": {"drug": "b", "dose": "2"}}
    assert read_plate_map(file) == wells


def test_a_well_has_one_content(tmp_path):
    (file := tmp_path / "map.csv").write_text("well,drug\nB3,a\nB03,b\n")
    with pytest.raises(InputError, match="line 3: B03"):
        read_plate_map(file)


def test_columns_that_mean_ours(tmp_path):
    (table := tmp_path / "t.csv").write_text("images,mask_path,Interval (s),label\na,b.tif,90,x\n")
    (entry,) = planned(table)
    assert (entry.job.labels, entry.job.settings) == (str(tmp_path / "b.tif"), {"interval": 1.5})
    table.write_text("images,frame interval\na,90\n")
    with pytest.raises(InputError, match="minutes"):
        planned(table)


@pytest.mark.parametrize("movies", ["m", "m/*/*.tif"])
def test_a_review_outlives_new_movies_an_offset_and_a_move(movie, mitodix, tmp_path, movies):
    images, words = movie.images + 100, ["batch", movies, "--out", "out", "--no-report"]
    save(tmp_path / "m/day1/A01.tif", images)
    mitodix(*words)
    (name,) = statuses()
    assert "updated" in reject_one(mitodix, tmp_path / "out" / name)
    assert statuses() == {name: "reviewed"}
    save(tmp_path / "m/day2/A01.tif", images[:8, ::-1])
    save(tmp_path / "m/day1/A01.tif", images - 100)
    mitodix(*words)
    both = {name: "reviewed", "day2_A01": "done"}
    assert statuses() == both
    shutil.move("m/day1", "away")
    assert "files are gone" in mitodix(*words)
    assert statuses() == both
    save(tmp_path / "m/day1/A01.tif", images[:, :, ::-1])
    assert f"not in the totals: {name}" in mitodix(*words)


def test_a_table_whose_movies_have_moved_or_are_renamed(files, mitodix, tmp_path):
    words = ["batch", "t.csv", "--out", "out", "--no-report"]
    (tmp_path / "t.csv").write_text("name,labels\na,movie/labels.tif\n")
    mitodix(*words)
    reject_one(mitodix, tmp_path / "out/a")
    (tmp_path / "t.csv").write_text("name,labels\nb,movie/labels.tif\n")
    assert "not in the totals" not in mitodix(*words)
    shutil.move(files, "away")
    assert "files are gone" in mitodix(*words)
    assert "does not exist" in mitodix(*words, "--threshold", 0.9, fails=True)
    assert statuses() == {"b": "reviewed"}


def test_a_blank_first_frame_tells_no_movie(movie, tmp_path):
    labels = movie.labels.copy()
    labels[0] = 0
    one, other = detect(None, labels, name="a"), detect(None, labels[:, ::-1], name="b")
    record = json.loads(decisions_bytes(one, [Decision("reject", one.events[0])]))
    for identity in (
        one.identity,
        f"{one.fingerprint[:8]}-256x256",
    ):  # the second as 0.1.0 would have it
        (file := tmp_path / "d.json").write_text(json.dumps({**record, "movie": identity}))
        assert read_decisions(file, one)
        with pytest.raises(InputError, match="another movie"):
            read_decisions(file, other)


def test_results_of_other_programs_take_a_map(movie, mitodix, tmp_path):
    result = detect(None, movie.labels)
    for home in ("B03/1", "B03/2", "B04/1"):
        result.save(f"cp/{home}", report=False)
    (tmp_path / "map.csv").write_text("well,drug\nB3,x\nB4,y\nB5,z\n")
    said = mitodix("batch", "cp", "--out", "out", "--plate-map", "map.csv", "--control", "drug=x")
    assert "without a movie: B05" in said
    assert [row["drug"] for row in read_csv("out/summary.csv")] == ["x", "x", "y"]
    assert len(read_csv("out/events.csv")) == 3 * len(result.events)


def test_threads_bind_the_report_and_exports(words, mitodix, monkeypatch):
    sizes, pool = [], parallel.ThreadPoolExecutor
    monkeypatch.setattr(parallel, "cores", lambda: 4)
    monkeypatch.setattr(parallel, "ThreadPoolExecutor", lambda n: sizes.append(n) or pool(n))
    mitodix(*words, "--threads", 1, "--export", "ctc")
    assert set(sizes) == {1}


@pytest.mark.parametrize("layout", [[], ["--multi-page"]])
def test_the_simulated_movies_run_as_a_batch_each_with_its_own_masks(mitodix, tmp_path, layout):
    """Their names end in image and labels, and tell no well."""
    mitodix("simulate", "movies", *layout)
    mitodix("batch", "movies", "--out", "out", "--workers", 1, "--no-report")
    for name in ("first", "second"):
        (folder,) = (tmp_path / "out").glob(f"{name}_image*")
        true = read_csv(tmp_path / "movies" / f"{name}_divisions.csv")
        assert len(read_csv(folder / "events.csv")) == len(true) > 0
        assert not (folder / "mitodix-labels.tif").exists()
