"""What changes for all cells together between two frames: the stage and the light."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from ..records.arrays import Array, length, nearest
from .bodies import Bodies

LARGEST_JUMP = 12.0  # radii
AGREEMENT = 0.5  # radii within which two displacements agree
VOTERS = 60


def common_change(before: Bodies, now: Bodies, radius: float) -> tuple[Array, float]:
    """Return the shift and the gain that most cells share, or none where too few agree."""
    shift = _jump(before, now, radius)
    cell, other = _alike(before, now, shift, 1, radius)
    if len(cell) < max(5, len(before) / 4):  # a wave, or a handful of cells
        return shift, 1.0
    shift = np.median(now.centre[other] - before.centre[cell], axis=0)
    return shift, float(np.median(now.mass[other] / before.mass[cell]))


def _alike(
    before: Bodies, now: Bodies, shift: Array, count: int, reach: float
) -> tuple[Array, Array]:
    cell, other = nearest(before.centre + shift, now.centre, count, reach)
    alike = abs(np.log(now.size[other] / before.size[cell])) < 0.3
    return cell[alike], other[alike]


def _jump(before: Bodies, now: Bodies, radius: float) -> Array:
    """Let cells vote for every displacement that would take them to a cell of their size."""
    still, voters = np.zeros(before.centre.shape[1]), before[:: len(before) // VOTERS + 1]
    cell, other = _alike(voters, now, still, 50, LARGEST_JUMP * radius)
    votes = now.centre[other] - voters.centre[cell]
    staying = (length(votes) < AGREEMENT * radius).sum()
    if not len(votes) or staying > len(voters) / 2:
        return still
    support = cKDTree(votes).query_ball_point(votes, AGREEMENT * radius, return_length=True)
    if support.max() < max(3, len(voters) / 3, 2 * staying):
        return still
    return votes[length(votes - votes[support.argmax()]) < AGREEMENT * radius].mean(axis=0)
