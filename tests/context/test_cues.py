"""For each part of the method, a scene whose answer differs without it."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import score
from test_any_cells import f1, tissue

from benchmarks.without import CUES, without
from mitodix_core import detect
from mitodix_core.simulation import Scene, simulate

BASE = Scene((320, 320), frames=20, cells=36)
MERGED = {"merged": 0.3, "cells": 60}


def errors(movie, images=True):
    found = score(detect(movie.images if images else None, movie.labels), movie)
    return found.false.sum() + found.missed.sum()


@pytest.mark.parametrize(
    ("part", "changes", "images"),
    [
        ("regrowth", {"dying": 1, "wave": 150, "cycle": 1e5}, True),
        ("gaps", {"fading": 89}, True),
        ("merges that vouch", MERGED, False),
    ],
)
def test_a_simulated_movie_has_more_errors_without(part, changes, images):
    movie = simulate(replace(BASE, **changes))
    usual = errors(movie, images)
    with without(part):
        assert errors(movie, images) >= usual + 2


@pytest.mark.parametrize(("cue", "roles"), [("mother", [0]), ("newborns", [1, 2])])
def test_a_division_that_lacks_the_look_of_all_others_is_doubted(cue, roles):
    movie = simulate(replace(BASE, cycle=900))
    images, odd = np.random.default_rng(0).normal(500, 20, movie.images.shape), movie.divisions[5]
    for cell in (one.cells[role] for one in movie.divisions if one != odd for role in roles):
        images[cell.frame][movie.tracks[cell.frame] == cell.label] += 200

    def lead():
        """Of the others over the odd one, in log odds."""
        events = detect(images, movie.labels, threshold=0.01).events
        odds = {e.mother.position: np.log(e.probability / (1 - e.probability)) for e in events}
        own = min(odds, key=lambda place: np.hypot(*np.subtract(place, odd.mother.position)))
        return np.median(list(odds.values())) - odds[own]

    usual = lead()
    with without(cue):
        assert usual > lead() + 0.5


def test_fast_flow_needs_the_forecast():
    labels, _, truth = tissue(0.04, flow=0.22)
    assert f1(detect(None, labels), truth) > 0.9
    with without("forecast"):
        assert f1(detect(None, labels), truth) < 0.8


@pytest.mark.parametrize("cue", ["condensation", "valley", "oversize"])
def test_two_nuclei_that_overlapped_from_the_start_are_no_sisters(movie, cue):
    """They slide apart. Each of a marker's cues casts doubt alone."""
    images, labels = (
        np.pad(x, [(0, 0), (0, 0), (0, 80)], "wrap") for x in (movie.images, movie.labels)
    )
    images[..., 256:], labels[..., 256:] = (
        np.random.default_rng(0).normal(400, 35, (16, 256, 80)),
        0,
    )
    y, x = np.indices(labels.shape[1:])
    for t, side in np.ndindex(16, 2):
        near = (y - 128) ** 2 + (x - 296) ** 2 < 16**2
        own = (
            (y - 128 - (2 * side - 1) * 12) ** 2 + (x - 296) ** 2 < 11.5**2
            if t >= 8
            else near * side > 0
        )
        images[t][own] += 1000
        labels[t][own] = 500 + side

    def probability(*off):
        with without(*off):
            events = detect(images, labels, threshold=0.01).events
        return max((e.probability for e in events if e.mother.position[1] > 256), default=0)

    assert probability(*CUES) > 0.5 > probability()
    assert probability(*set(CUES) - {cue}) < probability(*CUES) - 0.04
