import math
from dataclasses import replace

import numpy as np
import pytest

from mitodix_core.simulation import Scene, simulate

SMALL = Scene((128, 128), frames=6, cells=16, cycle=400)


def test_a_seed_fixes_the_movie():
    first, again, other = (simulate(replace(SMALL, seed=seed)) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.images, again.images)
    np.testing.assert_array_equal(first.labels, again.labels)
    assert not np.array_equal(first.tracks, other.tracks)


def test_daughters_replace_their_mother_and_share_her_marker(movie):
    assert len(movie.divisions) >= 5
    for division in movie.divisions:
        assert division.mother.frame == division.frame - 1
        assert division.mother.label not in movie.tracks[division.frame]
        mother, *daughters = (
            (movie.images[c.frame] - 400.0)[movie.tracks[c.frame] == c.label].sum()
            for c in division.cells
        )
        assert daughters == pytest.approx([mother / 2] * 2, rel=0.3)


def test_an_endless_cycle_has_no_division():
    assert simulate(replace(SMALL, cycle=math.inf)).divisions == []


@pytest.mark.parametrize(
    ("error", "sign"), [("merged", -1), ("missing", -1), ("cut", 1), ("specks", 1)]
)
def test_mask_errors_change_the_masks_alone(error, sign):
    clean, spoilt = simulate(SMALL), simulate(replace(SMALL, **{error: 0.5}))
    np.testing.assert_array_equal(clean.images, spoilt.images)
    counts = [int(movie.labels.max(axis=(1, 2)).sum()) for movie in (clean, spoilt)]
    assert np.sign(counts[1] - counts[0]) == sign
