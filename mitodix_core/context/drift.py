"""What changes for all cells together between two frames: the stage and the light."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from ..records.arrays import Array, length, nearest
from . import constants as c
from .hypotheses import Hypotheses


def common_change(before: Hypotheses, now: Hypotheses, radius: float) -> tuple[Array, float]:
    """Return the shift and the gain that most masks share, or none where too few agree."""
    shift = _jump(before, now, radius)
    cell, other = _alike(before, now, shift, 1, radius)
    if len(cell) < max(c.FEWEST_AGREEING, len(before) / 4):  # a wave, or a handful of cells
        return _colony_shift(before, now, shift, radius), 1.0
    shift = np.median(now.centre[other] - before.centre[cell], axis=0)
    gain = float(np.median(now.intensity[other] / before.intensity[cell]))
    return _colony_shift(before, now, shift, radius), gain


def _colony_shift(before: Hypotheses, now: Hypotheses, shift: Array, radius: float) -> Array:
    """Return the shift of the centre of a colony, if that lays its masks better on each other.

    Divisions do not move that centre, so it holds when every cell divides at once.
    """
    if not (len(before) and len(now) and before.covariance.any()):
        return shift
    early, late = (np.average(one.centre, 0, one.size) for one in (before, now))
    packed = len(before) ** (1 / len(shift)) * radius  # the radius of a colony of these cells
    scattered = length(before.centre - early).mean() > c.COLONY * packed
    if scattered or length(late - early - shift) < c.AGREEMENT * radius:
        return shift

    def overlap(moved: Array) -> float:
        """Of the masks, taken as Gaussians."""
        i, j = nearest(before.centre + moved, now.centre, c.PARTS_TRIED, c.REACH * radius)
        spread = before.covariance[i] + now.covariance[j] + np.eye(len(moved))
        off = now.centre[j] - before.centre[i] - moved
        away = (off * np.linalg.solve(spread, off[:, :, None])[:, :, 0]).sum(axis=1)
        return (
            before.size[i] * now.size[j] * np.exp(-away / 2) / np.sqrt(np.linalg.det(spread))
        ).sum()

    return max(shift, late - early, key=overlap)


def _alike(
    before: Hypotheses, now: Hypotheses, shift: Array, count: int, reach: float
) -> tuple[Array, Array]:
    cell, other = nearest(before.centre + shift, now.centre, count, reach)
    alike = abs(np.log(now.size[other] / before.size[cell])) < c.ALIKE
    return cell[alike], other[alike]


def _jump(before: Hypotheses, now: Hypotheses, radius: float) -> Array:
    """Let cells vote for every displacement that would take them to a cell of their size."""
    still, voters = np.zeros(before.centre.shape[1]), before[:: len(before) // c.VOTERS + 1]
    cell, other = _alike(voters, now, still, 50, c.LARGEST_JUMP * radius)
    votes = now.centre[other] - voters.centre[cell]
    staying = (length(votes) < c.AGREEMENT * radius).sum()
    if not len(votes) or staying > len(voters) / 2:
        return still
    support = cKDTree(votes).query_ball_point(votes, c.AGREEMENT * radius, return_length=True)
    if support.max() < max(3, len(voters) / 3, 2 * staying):
        return still
    return votes[length(votes - votes[support.argmax()]) < c.AGREEMENT * radius].mean(axis=0)
