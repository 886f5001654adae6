"""What changes for all cells together between two frames: the stage and the light."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from ..records.arrays import Array, length, median_by, nearest, sum_by
from . import constants as c
from .edges import Places
from .hypotheses import Hypotheses


def common_changes(masks: Hypotheses, radii: Array) -> tuple[Array, Array]:
    """Return the shift and the gain into each frame that most masks share, if enough agree."""
    count, frame = len(radii), masks.frame
    totals = np.bincount(frame, minlength=count)
    ends = np.cumsum(totals).tolist()
    rows, shifts = list(map(slice, [0, *ends], ends)), np.zeros((count, masks.centre.shape[1]))
    cell, other = _kept(masks, shifts, radii)
    steps = masks.centre[other] - masks.centre[cell]
    staying = np.bincount(frame[other], length(steps) < c.AGREEMENT * radii[frame[other]], count)
    for t in np.flatnonzero(staying[1:] <= totals[:-1] / 2) + 1:
        shifts[t] = _jump(masks[rows[t - 1]], masks[rows[t]], radii[t])
    if shifts.any():
        cell, other = _kept(masks, shifts, radii)
        steps = masks.centre[other] - masks.centre[cell]
    # Too few agree in a wave, or among a handful of cells.
    agreed = np.bincount(frame[other], minlength=count) >= np.maximum(
        c.FEWEST_AGREEING, np.roll(totals, 1) / 4
    )
    medians = np.transpose([median_by(frame[other], along, count) for along in steps.T])
    shifts[agreed] = medians[agreed]
    gains = median_by(frame[other], masks.intensity[other] / masks.intensity[cell], count)
    for t in np.flatnonzero(_are_colonies(masks, radii)[:-1] & (totals[1:] > 0)) + 1:
        shifts[t] = _colony_shift(masks[rows[t - 1]], masks[rows[t]], shifts[t], radii[t])
    return shifts, np.where(agreed, gains, 1)


def across_frames(masks: Hypotheses, shifts: Array, radii: Array) -> tuple[Places, Places]:
    """Return the masks as the shifts take them into the next frame, and as they are."""
    rows, size = (
        np.arange(len(masks), dtype=np.int32),
        np.where(masks.covariance[:, 0, 0], masks.size, np.nan),
    )
    now = Places(rows, masks.frame, masks.centre / radii[masks.frame, None], size)
    rows = rows[masks.frame < len(radii) - 1]
    then = masks.frame[rows] + 1
    moved = (masks.centre[rows] + shifts[then]) / radii[then, None]
    return Places(rows, then, moved, size[rows]), now


def _kept(masks: Hypotheses, shifts: Array, radii: Array) -> tuple[Array, Array]:
    """Pair masks with the nearest of the next frame, if that is within a radius and alike."""
    before, now = across_frames(masks, shifts, radii)
    return _alike(masks, masks, *nearest(before.spacetime(), now.spacetime(), 1, 1))


def _alike(before: Hypotheses, now: Hypotheses, cell: Array, other: Array) -> tuple[Array, Array]:
    alike = abs(np.log(now.size[other] / before.size[cell])) < c.ALIKE
    return cell[alike], other[alike]


def _are_colonies(masks: Hypotheses, radii: Array) -> Array:
    """Say in which frames the masks have outlines, and lie packed around their centre."""
    count, frame = len(radii), masks.frame
    totals, area = (np.bincount(frame, weights, count) for weights in (None, masks.size))
    centre = sum_by(frame, masks.centre * (masks.size / area[frame])[:, None], count)
    away = np.bincount(frame, length(masks.centre - centre[frame]), count)
    packed = totals ** (1 / centre.shape[1]) * radii  # the radius of a colony of these cells
    return (away < c.COLONY * packed * totals) & masks.covariance.any()


def _colony_shift(before: Hypotheses, now: Hypotheses, shift: Array, radius: float) -> Array:
    """Return the shift of the centre of a colony, if that lays its masks better on each other.

    Divisions do not move that centre, so it holds when every cell divides at once.
    """
    early, late = (np.average(one.centre, 0, one.size) for one in (before, now))
    if length(late - early - shift) < c.AGREEMENT * radius:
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


def _jump(before: Hypotheses, now: Hypotheses, radius: float) -> Array:
    """Let cells vote for every displacement that would take them to a cell of their size."""
    still, voters = np.zeros(before.centre.shape[1]), before[:: len(before) // c.VOTERS + 1]
    cell, other = _alike(
        voters, now, *nearest(voters.centre, now.centre, 50, c.LARGEST_JUMP * radius)
    )
    votes = now.centre[other] - voters.centre[cell]
    staying = (length(votes) < c.AGREEMENT * radius).sum()
    if not len(votes) or staying > len(voters) / 2:
        return still
    support = cKDTree(votes).query_ball_point(votes, c.AGREEMENT * radius, return_length=True)
    if support.max() < max(3, len(voters) / 3, 2 * staying):
        return still
    return votes[length(votes - votes[support.argmax()]) < c.AGREEMENT * radius].mean(axis=0)
