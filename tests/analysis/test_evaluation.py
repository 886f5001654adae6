import json

import numpy as np
import pytest
import tifffile
from helpers import read_csv
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import average_precision_score, roc_auc_score

from mitodix_core.analysis.curves import Curve
from mitodix_core.analysis.evaluation import evaluate
from mitodix_core.records.divisions import Cell, Division


def division(frame=5, mother=(50, 50), first=(50, 35), second=(50, 65), probability=1.0):
    return Division(Cell(frame - 1, mother), Cell(frame, first), Cell(frame, second), probability)


@pytest.mark.parametrize(
    ("found", "counts"),
    [
        pytest.param([division(frame=4)], (1, 0, 0), id="one frame early"),
        pytest.param([division(frame=7)], (0, 1, 1), id="two frames late"),
        pytest.param([division(first=(50, 65), second=(50, 35))], (1, 0, 0), id="swapped"),
        pytest.param([division(second=(61, 65))], (0, 1, 1), id="wrong daughter"),
        pytest.param([division(mother=(56, 58))], (1, 0, 0), id="one radius off"),
        pytest.param([division(), division(frame=6)], (1, 1, 0), id="reported twice"),
        pytest.param([division(mother=(50, 190))], (0, 0, 1), id="in the border"),
        pytest.param([], (0, 0, 1), id="nothing"),
    ],
)
def test_equation_16(found, counts):
    figures = evaluate(found, [division()], radius=10, border=20, shape=(100, 200)).figures()
    assert (figures["tp"], figures["fp"], figures["fn"]) == counts


def test_depth_is_measured_in_pixel_widths():
    true, found = (division(5, (z, 50, 50), (z, 50, 35), (z, 50, 65)) for z in (4, 8))
    assert evaluate([found], [true], radius=10).f1 == 1
    assert evaluate([found], [true], radius=10, aspect=(3, 1, 1)).f1 == 0


@pytest.mark.parametrize("seed", range(5))
def test_the_matching_is_the_largest_at_every_threshold(seed):
    rng = np.random.default_rng(seed)
    ours, true = rng.uniform(0, 100, (2, 15))
    ours = [division(mother=(x, 0), probability=1 - i / 20) for i, x in enumerate(ours)]
    curve = evaluate(ours, [division(mother=(x, 0)) for x in true], radius=8).curve
    fits = abs(np.array([d.mother.position[0] for d in ours])[:, None] - true) <= 8
    most = [fits[linear_sum_assignment(fits[:n], maximize=True)].sum() for n in range(1, 16)]
    assert curve.tp.tolist() == most


def test_areas_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    true = rng.random(300) < 0.2
    scores = (true + rng.normal(size=300)).round(1)
    curve = Curve.from_scores(scores, true, true.sum(), (~true).sum())
    assert curve.roc_auc == pytest.approx(roc_auc_score(true, scores))
    assert curve.pr_auc == pytest.approx(average_precision_score(true, scores))
    best = max(2 * true[scores >= s].sum() / ((scores >= s).sum() + true.sum()) for s in scores)
    assert curve.max_f1 == pytest.approx(best)


def test_a_tra_folder_and_a_table_give_the_same_score(movie, files, tmp_path, mitodix):
    tra, out = tmp_path / "TRA", tmp_path / "out"
    tra.mkdir()
    for t, frame in enumerate(movie.tracks):
        tifffile.imwrite(tra / f"man_track{t:03d}.tif", frame.astype(np.uint16))
    tracks, parents = movie.lineage.tracks, movie.lineage.parents
    rows = [(k, cells[0].frame, cells[-1].frame, parents[k]) for k, cells in tracks.items()]
    np.savetxt(tra / "man_track.txt", rows, fmt="%d")
    mitodix("detect", files / "images.tif", "--labels", files / "labels.tif", "--out", out)
    by_folder, by_table = (
        json.loads(mitodix("evaluate", out / "events.csv", "--truth", t, "--json", "--out", out))
        for t in (tra, files / "divisions.csv")
    )
    assert by_folder == by_table == json.loads((out / "score.json").read_text())
    assert (by_table["tp"], by_table["roc_auc"]) == (len(movie.divisions), 1)
    assert read_csv(out / "curves.csv")[-1]["recall"] == "1.0"
    assert (out / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_another_tools_table_needs_a_radius(files, mitodix):
    words = ["evaluate", files / "divisions.csv", "--truth", files / "divisions.csv"]
    assert "--radius" in mitodix(*words, fails=True)
    assert "--size" in mitodix(*words, "--radius", 5, "--border", 9, fails=True)
    assert mitodix(*words, "--radius", 5).startswith("F1 1.000")
