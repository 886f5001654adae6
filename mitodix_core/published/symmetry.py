"""The mirror symmetry of two daughters (Section 3.5 of the paper, Eq. 9-10)."""

from __future__ import annotations

import numpy as np

from ..imaging.frame import Frame
from ..records.arrays import TINY, Array, length
from .patches import REACH, SIDE, lattice, place, sample, soft_mask_of
from .similarity import similarity

MOST_SHIFT = 0.5  # in radii: a quarter of the cell's length
MOST_TURN = np.radians(15)
STEPS = 3


def mirror_similarity(frame: Frame, pairs: Array, radius: float) -> Array:
    """Return Eq. 5 between each first daughter and her sister's mirror image.

    The mirror starts halfway between the centres, square to the line that joins them.
    """
    if not len(pairs):
        return np.zeros(0)
    centres = frame.masks.centre[pairs]
    count, _, ndim = centres.shape
    offsets = lattice(ndim, radius)
    axes = axes_along(centres[:, 1] - centres[:, 0])
    mirrored = axes * np.append(-1, np.ones(ndim - 1))

    def positions(transform: Array) -> tuple[Array, Array]:
        """Each daughter takes half of the transform."""
        return (
            place(centres[:, 0], axes, _moved(offsets, transform / 2)),
            place(centres[:, 1], mirrored, _moved(offsets, -transform / 2)),
        )

    def union(first: Array, second: Array) -> Array:
        return np.maximum(
            soft_mask_of(frame, pairs[:, :1], first, radius),
            soft_mask_of(frame, pairs[:, 1:], second, radius),
        )

    turns = ndim * (ndim - 1) // 2
    bounds = np.repeat([MOST_SHIFT * radius, MOST_TURN], [ndim, turns])
    best = trial = np.zeros((count, ndim + turns))
    weights, least = union(*positions(best)), np.full(count, np.inf)
    for step in range(STEPS + 1):
        first, second = (sample(frame, where) for where in positions(trial))
        loss = (weights * (first - second) ** 2).sum(axis=1)  # Eq. 9
        best, least = np.where((loss < least)[:, None], trial, best), np.minimum(loss, least)
        if step < STEPS:
            change = _gauss_newton(first, second, weights, offsets, radius)
            trial = np.clip(trial + change, -bounds, bounds)
    where = np.stack(positions(best), axis=1)
    first, second = sample(frame, where, order=3)
    return similarity(first, second, union(where[:, 0], where[:, 1]))


def axes_along(directions: Array) -> Array:
    """Return orthonormal axes, as columns, of which the first lies along each direction."""
    ndim = directions.shape[1]
    unit = directions / (length(directions)[:, None] + TINY)
    # A Householder reflection; its sign is chosen to stay well conditioned.
    sign = np.where(unit[:, :1] < 0, -1.0, 1.0)
    normal = unit + sign * np.eye(ndim)[0]
    normal /= length(normal)[:, None]
    return (2 * normal[:, :, None] * normal[:, None] - np.eye(ndim)) * sign[:, :, None]


def _moved(offsets: Array, transform: Array) -> Array:
    """Shift and turn a lattice, once for each row of (shifts, angles)."""
    ndim = len(offsets)
    i, j = np.triu_indices(ndim, 1)
    skew = np.zeros((len(transform), ndim, ndim))
    skew[:, i, j], skew[:, j, i] = transform[:, ndim:] / 2, -transform[:, ndim:] / 2
    rotation = np.linalg.solve(np.eye(ndim) - skew, np.eye(ndim) + skew)  # Cayley's formula
    return rotation.astype(np.float32) @ offsets + transform[:, :ndim, None].astype(np.float32)


def _gauss_newton(
    first: Array, second: Array, weights: Array, offsets: Array, radius: float
) -> Array:
    """Return the change of transform that lowers Eq. 9, for all pairs in one solve."""
    ndim, count = len(offsets), len(first)
    mean = ((first + second) / 2).reshape(count, *[SIDE[ndim]] * ndim)
    step = 2 * REACH * radius / (SIDE[ndim] - 1)
    slope = [g.reshape(count, -1) for g in np.gradient(mean, step, axis=tuple(range(1, ndim + 1)))]
    turning = [
        slope[i] * offsets[j] - slope[j] * offsets[i] for i, j in zip(*np.triu_indices(ndim, 1))
    ]
    jacobian = np.stack(slope + turning, axis=1).astype(float)
    weighted = jacobian * weights[:, None]
    hessian = weighted @ jacobian.transpose(0, 2, 1)
    damped = hessian + np.eye(hessian.shape[1]) * (hessian / 100 + TINY)
    return np.linalg.solve(damped, weighted @ (second - first)[:, :, None])[:, :, 0]
