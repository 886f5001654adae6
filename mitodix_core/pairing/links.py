"""The ways in which bodies of one frame may continue in another. Generous: selection decides."""

from __future__ import annotations

import numpy as np

from ..arrays import Array, length, nearest
from ..candidates.bodies import MASK, Bodies

REACH = 4.5  # radii
MOVES, FORKS = 5, 9  # nearest bodies tried


def find_moves(before: Bodies, now: Bodies, radius: float) -> Array:
    """Return rows of (earlier body, later body)."""
    source, target = nearest(before.centre, now.centre, MOVES, REACH * radius)
    return np.column_stack([source, target])


def find_forks(whole: Bodies, parts: Bodies, radius: float) -> Array:
    """Return rows of (body, part, part) where the parts' place and mass could be the body's."""
    body, part = nearest(whole.centre, parts.centre, FORKS, REACH * radius)
    # Neither part can be far heavier than the whole.
    lighter = parts.mass[part] < 2 * whole.mass[body]
    body, part = body[lighter], part[lighter]
    found = []
    for apart in range(1, FORKS):
        first = np.flatnonzero(body[:-apart] == body[apart:])
        found.append(
            np.column_stack([body[first], np.sort([part[first], part[first + apart]], 0).T])
        )
    forks = np.concatenate(found)
    body, pair = forks[:, 0], forks[:, 1:]
    mass = parts.mass[pair]
    off_centre = length(parts.centre[pair].mean(axis=1) - whole.centre[body])
    return forks[
        (off_centre < 2.5 * radius)
        & (abs(np.log(mass.sum(axis=1) / whole.mass[body])) < np.log(3))
        & (mass.max(axis=1) < 12 * mass.min(axis=1))
    ]


def halvings(before: Bodies, now: Bodies, forks: Array, radius: float) -> Array:
    """Return the forks of masks that look like divisions from these two frames alone."""
    mother, pair = forks[:, 0], forks[:, 1:]
    return forks[
        (before.kind[mother] == MASK)
        & (now.kind[pair] == MASK).all(axis=1)
        & (abs(now.mass[pair] / before.mass[mother, None] - 0.5) < 0.15).all(axis=1)
        & (length(now.centre[pair].mean(axis=1) - before.centre[mother]) < radius)
    ]
