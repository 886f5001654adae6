"""The default method, on a small simulated movie for each kind of trouble."""

import math
from dataclasses import replace

import numpy as np
import pytest
from helpers import score
from scipy import ndimage as ndi
from skimage.morphology import convex_hull_image

from mitodix_core import detect
from mitodix_core.records.divisions import Doubt, Flag
from mitodix_core.simulation import Scene, simulate

BASE = Scene(frames=16, cells=24, seed=3)


def run(**changes):
    movie = simulate(replace(BASE, **changes))
    return movie, detect(movie.images, movie.labels)


@pytest.mark.parametrize(
    "changes",
    [
        {"merged": 0.1, "cut": 0.03, "missing": 0.03, "specks": 0.1},
        {"interval": 2, "frames": 60, "cycle": 500},
        {"interval": 60, "frames": 10},
        {"wave": 200, "cycle": 6000},
        {"jumps": 3, "bleaching": 0.33},
        {"fading": 89},
        {"asymmetry": 0.4},
        {"cells": 2, "wave": 200, "cycle": 6000},
    ],
    ids=lambda changes: "-".join(changes),
)
def test_each_division_is_found_once(changes):
    movie, result = run(**changes)
    assert movie.divisions
    assert score(result, movie).f1 >= 0.9


@pytest.mark.parametrize(
    "changes",
    [{"cycle": math.inf}, {"arrested": 1}, {"dying": 1, "wave": 150, "cycle": 1e5}],
    ids=str,
)
def test_a_movie_without_division_gives_none(changes):
    assert run(**changes)[1].events == []


def test_unequal_daughters_among_equal_ones_are_found():
    movie, result = run(asymmetry=0.5, asymmetric=0.3)
    assert score(result, movie).f1 == 1
    assert 0 < result.biology["asymmetric"].mean() < 0.6


def test_fragments_are_near_misses_that_say_so():
    assert Doubt.DEATH in {miss.reason for miss in run(dying=1)[1].near_misses}


def test_divisions_into_three_are_flagged_and_no_others():
    movie, result = run(tripolar=0.5)
    flagged = [Flag.THREE_DAUGHTERS in event.flags for event in result.events]
    assert 0 < sum(flagged) < len(flagged)
    assert flagged == score(result, movie).false.tolist()


def merge_daughters(labels, tracks, division):
    t, first, second = division.frame, division.daughter1.label, division.daughter2.label
    both = np.isin(tracks[t], [first, second])
    between = convex_hull_image(both) & (tracks[t] == 0)
    labels[t][both | between] = labels[t][tracks[t] == first][0]


def cut_mother(labels, tracks, division):
    t, (y, _) = division.mother.frame, division.mother.position
    labels[t, : round(y)][tracks[t, : round(y)] == division.mother.label] = 999


def drop(role):
    def spoil(labels, tracks, division):
        cell = getattr(division, role)
        labels[cell.frame][tracks[cell.frame] == cell.label] = 0

    return spoil


@pytest.mark.parametrize(
    ("spoil", "flag"),
    [
        (merge_daughters, Flag.SHARED_MASK),
        (cut_mother, Flag.CUT_MOTHER),
        (drop("mother"), Flag.MISSING_MOTHER),
        (drop("daughter1"), Flag.NO_MASK),
    ],
)
def test_a_mask_error_at_the_division_is_overcome_and_flagged(movie, spoil, flag):
    labels, division = movie.labels.copy(), movie.divisions[2]
    spoil(labels, movie.tracks, division)
    result = detect(movie.images, labels)
    assert score(result, movie).f1 == 1
    assert [(e.frame, e.flags) for e in result.events if e.flags] == [(division.frame, (flag,))]


def test_the_threshold_moves_events_to_the_near_misses(movie):
    usual, strict = (detect(movie.images, movie.labels, threshold=p) for p in (0.5, 1))
    assert strict.events == []
    assert {e.cells for e in usual.events} <= {m.division.cells for m in strict.near_misses}


@pytest.mark.parametrize("name", ["movie", "volume"])
def test_the_built_in_segmentation_finds_the_nuclei_and_divisions(name, request):
    movie = request.getfixturevalue(name)
    result = detect(movie.images, spacing=movie.scene.aspect)
    assert score(result, movie).f1 >= 0.85
    assert result.estimated["radius"] == pytest.approx(movie.scene.radius, rel=0.25)
    assert result.labels[0].max() == pytest.approx(movie.scene.cells, abs=2)
    for cell in (event.mother for event in result.events if not event.flags):
        centre = ndi.center_of_mass(result.labels[cell.frame] == cell.label)
        assert cell.position == pytest.approx(centre)


def test_the_black_margin_of_a_registered_movie_is_ignored(movie):
    padded = np.pad(movie.images + 30000, [(0, 0), (0, 40), (0, 40)])
    assert score(detect(padded), movie).f1 >= score(detect(movie.images), movie).f1 > 0.85
