"""Cells and images unlike bright nuclei. The scenes are drawn here, apart from the simulator."""

import numpy as np
import pytest
from helpers import assert_same_events, score
from scipy.spatial import cKDTree

from mitodix_core import detect
from mitodix_core.analysis.evaluation import evaluate
from mitodix_core.records.divisions import Cell, Division
from mitodix_core.simulation import Scene, simulate


def tissue(rate, *, flow=0.0, grows=True, frames=12, seed=0):
    """Return the masks and centres of whole cells that push each other, and the truth."""
    rng, pixels = np.random.default_rng(seed), np.moveaxis(np.indices((300, 300)), 0, -1)
    grid = pixels[10::20, 10::20].reshape(-1, 2) + rng.normal(0, 3, (225, 2))
    centres = grid[np.hypot(*(grid - 150).T) < 75]
    reach, age = np.full(len(centres), 11.0), rng.integers(3, 9, len(centres))
    labels, points, truth, mothers = [], [], [], []
    for t in range(frames):
        for _ in range(8):
            apart = centres[:, None] - centres
            distance = np.linalg.norm(apart, axis=-1) + 1e-9
            overlap = np.maximum(0.85 * (reach[:, None] + reach) - distance, 0)
            centres = centres + 0.1 * (apart * (overlap / distance)[..., None]).sum(axis=1)
        distance, near = cKDTree(centres).query(pixels, 3)
        depth = distance / reach[near]
        own = np.take_along_axis(near, depth.argmin(axis=-1)[..., None], -1)[..., 0]
        labels.append(
            np.where(depth.min(axis=-1) < 1.15, rng.permutation(len(centres))[own] + 1, 0)
        )
        points += [(t, *centre) for centre in centres]
        for was, *rows in mothers:
            truth.append(Division(Cell(t - 1, was), *(Cell(t, tuple(centres[i])) for i in rows), 1))
        dividing = np.flatnonzero((age > 3) & (rng.random(len(centres)) < rate))
        mothers = [(tuple(centres[i]), i, len(centres) + n) for n, i in enumerate(dividing)]
        angle = rng.uniform(0, np.pi, len(dividing))
        half = 0.55 * reach[dividing, None] * np.column_stack([np.sin(angle), np.cos(angle)])
        reach[dividing], age[dividing] = reach[dividing] / np.sqrt(2), 0
        centres = np.vstack([centres, centres[dividing] - half])
        centres[dividing] += half
        reach, age = np.append(reach, reach[dividing]), np.append(age, age[dividing]) + 1
        reach = np.minimum(reach + 0.6 * grows, 11)
        centres += rng.normal(0, 0.5, centres.shape) + flow * (centres - 150)[:, ::-1] * [1, -1]
    return np.array(labels), points, truth


def f1(result, truth, radius=10):
    return evaluate(result.events, truth, radius=radius).f1


@pytest.mark.parametrize(
    "kind",
    [{"rate": 0.15}, {"rate": 0.04, "flow": 0.07}, {"rate": 0.12, "grows": False}],
    ids=["one in ten divides", "flowing", "shrinking"],
)
def test_a_confluent_sheet_from_masks_or_points(kind):
    labels, points, truth = tissue(**kind)
    assert len(truth) > 15
    assert f1(detect(None, labels), truth) > 0.9
    assert f1(detect(None, points=points), truth) > 0.85


def test_rods_that_drift_and_all_divide_at_once():
    labels, truth = np.zeros((8, 160, 260), int), []
    for t, row in np.ndindex(8, 5):
        y, x, half = 40 + 13 * row + 2 * t, 60 + 14 * t + 5 * (row % 2), round(20 * 1.07**t)
        labels[t, y - 5 : y + 6, x - half : x + half + 1] = row + 1
        labels[t, y - 5 : y + 6, x : x + half + 1] += 10 * (t >= 4)
        if t == 4:
            sisters = (Cell(t, (y, x + side * half / 2)) for side in (-1, 1))
            truth.append(Division(Cell(3, (y - 2, x - 14)), *sisters, 1))
    assert f1(detect(None, labels), truth, radius=5) == 1


def test_the_unit_and_origin_of_points_do_not_matter(movie):
    usual = detect(None, points=movie.points)
    scaled = detect(None, points=movie.points * [1, 0.01, 0.01] + [0, -7, 3])
    probabilities = ([event.probability for event in r.events] for r in (usual, scaled))
    np.testing.assert_allclose(*probabilities, atol=0.01)
    assert score(usual, movie).f1 > 0.8


@pytest.mark.parametrize("kind", ["noise", "dark cells", "edges", "half are dark"])
def test_an_image_that_is_no_marker_does_no_harm(movie, kind):
    images = {
        "noise": np.random.default_rng(0).normal(500, 50, movie.images.shape),
        "dark cells": 9000.0 - movie.images,
        "edges": np.gradient(movie.images.astype(float), axis=-1),
        "half are dark": np.where(movie.tracks % 2, movie.images, 400 + movie.images % 50),
    }[kind]
    found = detect(images, movie.labels)
    assert found.estimated["evidence"] == {"outlines": True, "image": True, "marker": False}
    assert score(found, movie).f1 == score(detect(None, movie.labels), movie).f1 == 1


def test_the_movie_teaches_what_a_mother_looks_like():
    movie = simulate(Scene((320, 320), frames=20, cells=40, cycle=900))
    images = np.random.default_rng(0).normal(500, 20, movie.images.shape)
    untaught = detect(images, movie.labels).estimated["taught"]["mothers"]["brightness"]
    for mother in (division.mother for division in movie.divisions):
        images[mother.frame][movie.tracks[mother.frame] == mother.label] -= 100
    taught = detect(images, movie.labels).estimated["taught"]["mothers"]["brightness"]
    assert taught < -1 < -abs(untaught)


def test_at_two_minutes_a_frame_the_last_divisions_are_no_deaths():
    movie = simulate(Scene(frames=24, cells=10, interval=2, wave=28, cycle=6000, seed=1))
    assert len(movie.divisions) >= 8
    assert score(detect(movie.images, movie.labels), movie).f1 == 1


def test_five_to_one_divisions():
    movie = simulate(Scene((320, 320), frames=20, cells=36, asymmetry=2 / 3, asymmetric=0.3))
    assert score(detect(movie.images, movie.labels), movie).f1 == 1


def test_shuffled_masks_alone_change_nothing(movie):
    numbers = np.append(0, np.random.default_rng(0).permutation(500) + 1)
    assert_same_events(detect(None, movie.labels), detect(None, numbers[movie.labels]))


def test_clear_divisions_pass_a_threshold_above_99_percent(movie):
    found = score(detect(movie.images, movie.labels, threshold=0.992), movie)
    assert found.correct.all() and found.correct.sum() >= 3


def test_spots_drawn_as_equal_discs_count_as_points(movie):
    labels, (y, x) = np.zeros_like(movie.labels), np.indices(movie.labels.shape[1:])
    for number, (t, *centre) in enumerate(movie.points, 1):
        labels[int(t)][np.hypot(y - centre[0], x - centre[1]) < 8] = number
    found = detect(None, labels)
    assert not found.estimated["evidence"]["outlines"]
    assert score(found, movie).f1 > 0.85
