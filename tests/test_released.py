"""What release 0.1.0 stored still opens whole, and the programs in its manual still run.

`released/0.1.0/` was written by commit 12c347c, from the simulated movie that lies with it.
Its paths were then made relative. Never write it again.
"""

import json
import shutil

import pytest
from helpers import ROOT, read_csv

import mitodix_core

# Derived columns that 0.1.0 got wrong, and that are worked out anew when a result is saved.
CORRECTED = {"mitosis_frames", "mitosis_min"}


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests" / "released" / "0.1.0", tmp_path / "old"))
    return tmp_path / "old"


def assert_holds(new, old, names=None):
    """Each value of the old table is in the new one."""
    assert len(new) == len(old) > 0
    for ours, theirs in zip(new, old):
        for name in names or theirs.keys() - CORRECTED:
            if ours[name] != theirs[name]:
                assert float(ours[name]) == pytest.approx(float(theirs[name]), rel=0.01), name


@pytest.mark.parametrize("folder", ["result", "result/reviewed", "batch/a"])
def test_a_result_opens_whole(old, folder):
    mitodix_core.load(folder).save("again", report=False)
    for name in ("events", "tracks", "frames"):
        assert_holds(*(read_csv(f"{home}/{name}.csv") for home in ("again", folder)))


def test_its_near_misses_can_still_be_counted(old):
    result = mitodix_core.load("result")
    assert len(result.near_misses) == len(read_csv("result/candidates.csv")) > 0
    assert len(result.with_threshold(0.5).events) > len(result.events)


def test_its_report_and_exports_are_written_again(old, mitodix):
    mitodix("report", "result", "--export", "ctc")
    assert len(list(old.glob("result/ctc/*.tif"))) == 10
    assert not list(old.glob("result/edited*"))


def test_decisions_apply_again_and_to_a_new_run(old, mitodix):
    before, names = read_csv("result/reviewed/events.csv"), ["frame", "mother_x", "mother_label"]
    shutil.rmtree("result/reviewed")
    mitodix("review", "result", "result/decisions.json")
    assert_holds(read_csv("result/reviewed/events.csv"), before, [*names, "flags"])
    mitodix("detect", "movie.tif", "--labels", "masks.tif", "--out", "result")
    rejected = json.loads((old / "result/decisions.json").read_text())["decisions"][0]["about"]
    for folder, count in (("result", 1), ("result/reviewed", 0)):
        places = [float(row["mother_x"]) for row in read_csv(f"{folder}/events.csv")]
        assert sum(abs(x - rejected["cells"][0][0]) < 0.5 for x in places) == count


def test_a_batch_runs_again_and_keeps_its_review(old, mitodix):
    before = read_csv("batch/summary.csv")
    mitodix("batch", "movies.csv", "--out", "batch")
    assert_holds(read_csv("batch/summary.csv"), before, ["name", "dose", "status", "divisions"])
    assert before[0]["status"] == "reviewed"


@pytest.mark.extras
def test_a_model_finds_what_it_found(old, mitodix):
    mitodix("detect", "movie.tif", "--model", "forest.model", "--out", "new")
    names = ["frame", "mother_x", "daughter1_y", "probability"]
    assert_holds(read_csv("new/events.csv"), read_csv("forest-events.csv"), names)


def test_the_python_example_of_its_manual(old):
    from mitodix_core.readers import open_labels, open_movie
    from mitodix_core.simulation import Scene, simulate

    with open_movie("movie.tif") as images, open_labels("masks.tif") as labels:
        result = mitodix_core.detect(images, labels, pixel_size=0.5)
        result.save("results", export=["ctc"])
    seen = [(e.frame, e.mother.label, e.daughter1.position, e.probability) for e in result.events]
    assert [row["frame"] for row in result.table()] == [one[0] for one in seen] != []
    assert simulate(Scene(frames=2)).images.shape == (2, 256, 256)
    with pytest.raises(mitodix_core.InputError):
        mitodix_core.detect([])


@pytest.mark.extras
def test_the_commands_of_its_manual(old, mitodix):
    for line in (
        "detect movie.tif --labels masks.tif --out results --export ctc,rois",
        "detect movie.tif --out own --method published --threshold 0.4 --radius 8 --seed 1",
        "detect movie.tif --points results/tracks.csv --frame-base 0 --units pixels --out points",
        "detect movie.tif --lineage results/ctc --out fused --no-report --threads 1 --axes TYX",
        "evaluate results/events.csv --truth divisions.csv --border 2 --out score",
        "review results result/decisions.json --skip-checks --export ctc",
        "simulate simulated --multi-page",
    ):
        assert mitodix(*line.split())
