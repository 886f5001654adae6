"""The ways in which bodies of one frame may continue in another. Generous: selection decides."""

from __future__ import annotations

import numpy as np

from ..records.arrays import Array, length, nearest
from .bodies import MASK, Bodies

REACH = 4.5  # radii
MOVES, FORKS = 5, 9  # nearest bodies tried


def find_links(whole: Bodies, parts: Bodies, radius: float) -> tuple[Array, Array]:
    """Return rows of (body, other body), and of (body, part, part) that could add up to it."""
    body, part = nearest(whole.centre, parts.centre, FORKS, REACH * radius)
    rank = np.arange(len(body)) - np.searchsorted(body, body)
    moves = np.column_stack([body, part])[rank < MOVES]
    share, offset = (
        parts.mass[part] / whole.mass[body],
        (parts.centre[part] - whole.centre[body]) / radius,
    )
    # Most bodies are plainly there again. Against that, only a fork that fits well has a chance.
    settled = np.zeros(len(whole), bool)
    settled[body[(abs(share - 1) < 0.12) & (length(offset) < 0.7)]] = True
    settled = settled[body]
    lighter = np.flatnonzero(share < np.where(settled, 0.9, 2))
    left = body[lighter]
    steps = [np.flatnonzero(left[:-apart] == left[apart:]) for apart in range(1, FORKS)]
    first = lighter[np.concatenate(steps)]
    second = lighter[np.concatenate([rows + apart for apart, rows in enumerate(steps, 1)])]
    strict, one, other = settled[first], share[first], share[second]
    fits = (
        (length(offset[first] + offset[second]) / 2 < np.where(strict, 1.2, 2.5))
        & (abs(np.log(one + other)) < np.where(strict, 0.3, np.log(3)))
        & (abs(np.log(one / other)) < np.log(12))
    )
    first, second = first[fits], second[fits]
    return moves, np.column_stack([body[first], np.sort([part[first], part[second]], 0).T])


def halvings(before: Bodies, now: Bodies, forks: Array, radius: float) -> Array:
    """Return the forks of masks that look like divisions from these two frames alone."""
    mother, pair = forks[:, 0], forks[:, 1:]
    return forks[
        (before.kind[mother] == MASK)
        & (now.kind[pair] == MASK).all(axis=1)
        & (abs(now.mass[pair] / before.mass[mother, None] - 0.5) < 0.15).all(axis=1)
        & (length(now.centre[pair].mean(axis=1) - before.centre[mother]) < radius)
    ]
