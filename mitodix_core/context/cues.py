"""What the frames around a link show: measurements alone, with no judgement."""

from __future__ import annotations

import numpy as np

from ..records.arrays import Array, length
from .bodies import Bodies
from .tracks import FORKS, JOINS, OPEN, VANISHES, Direction, steps_in

RECENT = 6  # frames
DISTANT = 40  # frames: longer than mitosis at two minutes a frame
POINT = 1e-4  # the variance of a body without light


class Context:
    """The cues of one pass. Most are log ratios; NaN means that the tracks do not show one."""

    def __init__(self, bodies: Bodies, past: Direction, future: Direction) -> None:
        self.bodies, self.past, self.future = bodies, past, future
        self._level = level = np.log(bodies.brightness)
        before, after = (way.follow(np.arange(len(bodies)), RECENT) for way in (past, future))
        age, life = steps_in(before), steps_in(after)
        self._origin = np.where(age < RECENT, past.stop[before[-1]], OPEN)
        self._fate = np.where(life < RECENT, future.stop[after[-1]], OPEN)
        self._last_link = future.link[after[-1]]
        self._peak = level[before].max(axis=0)
        self._resting = np.where(age >= 2, _lowest(level, past), np.nan)
        self._was = np.where(age >= 1, -_lowest(-bodies.size, past), np.nan)
        seen_out = (life == RECENT) | (self._fate == VANISHES)
        self._becomes = np.where(seen_out, -_lowest(-bodies.size, future), np.nan)

    def far_from_forks(self, moves: Array) -> Array:
        """Say which moves show what cells do when they are not dividing."""
        return (self._origin[moves[:, 0]] != FORKS) & (self._fate[moves[:, 1]] != FORKS)

    def history(self, links: Array) -> dict[str, Array]:
        """Return the cues that forks and moves both have, so that moves can be the control."""
        mother, daughters = links[:, 0], links[:, 1:].T
        level = self._level[daughters]
        peak = np.maximum(self._peak[mother], level.mean(axis=0))
        fate, one_link = self._fate[daughters], np.ptp(self._last_link[daughters], axis=0) == 0
        fates = {
            JOINS: (fate == JOINS).all(axis=0) & one_link,
            VANISHES: (fate == VANISHES).any(axis=0),
        }
        return {
            "fate": np.select(list(fates.values()), list(fates), OPEN),
            "condensation": peak - self._resting[mother],
            "regrowth": np.log(self._becomes[daughters].sum(axis=0) / self._was[mother]),
            "origin": self._origin[mother],
        }

    def parting(self, forks: Array) -> dict[str, Array]:
        """Return the cues that tell sisters that part from a pair that a mask merely splits."""
        bodies, pairs = self.bodies, self.future.follow(forks[:, 1:].T, 2)
        between = bodies.centre[pairs[:, 0]] - bodies.centre[pairs[:, 1]]
        together = bodies.frame[pairs[:, 0]] == bodies.frame[pairs[:, 1]]
        apart = np.maximum(length(between) * together, 0.01)
        axis = between[0] / apart[0, :, None]
        along = axis[:, :, None] * axis[:, None]

        def variance(rows: Array) -> Array:
            """Of the light along the axis of division."""
            return np.maximum(np.einsum("...nij,nij->...n", bodies.spread[rows], along), POINT)

        own, farthest = variance(pairs[0]), apart.max(axis=0)
        share = bodies.mass[pairs[0]] / bodies.mass[pairs[0]].sum(axis=0)
        pair = (share * own).sum(axis=0) + share.prod(axis=0) * farthest**2
        return {
            "stretch": np.log(pair / variance(self.past.follow(forks[:, 0], 4)).min(axis=0)) / 2,
            "valley": np.log(farthest / np.sqrt(own).sum(axis=0)),
            "contrast": np.log(bodies.contrast[forks].max(axis=1)),
            "symmetry": self._symmetry(pairs[0], along),
        }

    def _symmetry(self, sisters: Array, along: Array) -> Array:
        """The paper's mirror test, on moments: a Bhattacharyya distance, and one of brightness."""
        identity = np.eye(along.shape[-1])
        first, second = self.bodies.spread[sisters] + POINT * identity
        # Shape alone: their sizes have been weighed already.
        first, second = (
            s / np.linalg.det(s)[:, None, None] ** (1 / len(identity)) for s in (first, second)
        )
        second = (identity - 2 * along) @ second @ (identity - 2 * along)
        both, *each = np.log(np.linalg.det([(first + second) / 2, first, second]))
        unlike = both - np.mean(each, axis=0) + np.subtract(*self._level[sisters]) ** 2 / 4
        return -np.log(np.maximum(unlike, 0) + 1e-3) / 4


def _lowest(values: Array, way: Direction) -> Array:
    """Return the least value along each track, as far as `DISTANT`."""
    lowest = values
    for _ in range(DISTANT):
        lowest = np.minimum(values, lowest[way.step])
    return lowest
