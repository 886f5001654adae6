import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from mitodix_core import Settings
from mitodix_core.analysis.decision import decide
from mitodix_core.analysis.programme import choose, each_once, frame_caps
from mitodix_core.published.mixture import mitotic_posterior
from mitodix_core.records.divisions import Cell, Division, NearMiss


@pytest.mark.parametrize("seed", range(12))
def test_the_programme_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    triplets = np.array([rng.choice(16, 3, replace=False) for _ in range(10)])
    likelihood, frames = rng.random(10), rng.integers(2, size=10)
    cap = 1 if seed % 2 else 10

    def allowed(q):
        return len(set(triplets[q].ravel())) == 3 * q.sum() and all(np.bincount(frames[q]) <= cap)

    subsets = filter(allowed, map(np.array, product([False, True], repeat=10)))
    limits = each_once(triplets.tolist()) + frame_caps(frames, [10 * cap] * 2, 10)
    np.testing.assert_array_equal(choose(likelihood, limits), max(subsets, key=likelihood.dot))


def test_no_cell_is_a_daughter_and_at_once_a_mother():
    likelihood = np.array([0.7, 0.9])
    assert choose(likelihood, each_once([(0, 1, 2), (5, 3, 4)])).tolist() == [True, True]
    assert choose(likelihood, each_once([(0, 1, 2), (2, 3, 4)])).tolist() == [False, True]


def test_simple_rivals_load_no_solver():
    code = """
import sys, numpy
from mitodix_core import Settings
from mitodix_core.analysis.decision import decide
from mitodix_core.records.divisions import Cell, Division, NearMiss
from mitodix_core.analysis.programme import choose, each_once
claims = [(0, 1, 2), (0, 3, 4), (5, 6, 7), (8, 9, 10), (11, 9, 12)]
assert choose(numpy.ones(5), each_once(claims)).tolist() == [True, False, True, True, False]
assert "scipy.optimize" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("seed", "expected"),
    [
        (0, [3, 5, 10, 16, 17, 18, 20, 22, 23, 38, 42, 43]),
        (6, [0, 1, 5, 6, 12, 14, 20, 22, 24, 37, 49, 58]),  # the solver's first answer is another
    ],
)
def test_ties_are_settled_alike_by_every_scipy(seed, expected):
    """bin/test runs this on the oldest scipy too."""
    rng = np.random.RandomState(seed)
    limits = each_once(rng.choice(40, 3, replace=False).tolist() for _ in range(60))
    assert np.flatnonzero(choose(np.ones(60), limits)).tolist() == expected


def test_the_solver_needs_no_temporary_folder_and_no_program(monkeypatch, tmp_path):
    for name in ("TMPDIR", "TMP", "TEMP", "PATH"):
        monkeypatch.setenv(name, str(tmp_path / "Zoë Smith"))
    (tmp_path / "Zoë Smith").mkdir()
    monkeypatch.setattr(subprocess, "Popen", None)
    chain = each_once([(0, 1), (1, 2), (2, 3)])
    assert choose(np.array([0.6, 0.9, 0.6]), chain).tolist() == [True, False, True]


def test_the_mitotic_cluster_is_the_more_symmetric_one():
    rng = np.random.default_rng(0)
    features = np.r_[rng.normal((0.95, 0.3), 0.02, (40, 2)), rng.normal(0.5, 0.1, (160, 2))]
    posterior = mitotic_posterior(*features.T, seed=0)
    assert posterior[:40].min() > 0.9
    assert posterior[40:].max() < 0.1
    assert mitotic_posterior(*features[:99].T, seed=0).min() == 1


@pytest.mark.parametrize("symmetries", [(0.2, 0.9), (0.9, 0.2)])
def test_of_equally_likely_rivals_the_more_symmetric_wins(symmetries):
    mother, first = Cell(0, (5.0, 5.0)), Cell(1, (0.0, 5.0))
    rivals = [
        NearMiss(Division(mother, first, Cell(1, (9.0, x)), 1.0, (), {"symmetry": s}), "")
        for x, s in zip((1.0, 8.0), symmetries)
    ]
    (event,), _ = decide(rivals, Settings(), [1, 3])
    assert event.cues["symmetry"] == 0.9
