"""From forks to divisions: one for each mitosis, however many ways there are to draw it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree
from scipy.special import expit, logit

from ..records.arrays import Array, length
from .bodies import REDRAWN
from .inference import Inference
from .remarks import doubts_of, flags_of

SAME_FRAMES, SAME_PLACE = 2, 1.0  # two forks this near, in frames and radii, are one division
APART = 1.4  # radii at which two plates are plainly two cells
LISTED = 1e-4  # the least belief of a near miss
# The model takes its measurements for independent, and so counts the same evidence about thrice.
OVERCOUNTING = 3.0


@dataclass(frozen=True)
class Episode:
    """A possible division."""

    fork: int  # the likeliest way to draw it
    probability: float  # of all ways together
    claims: frozenset[int]  # the bodies that no other division may use
    flags: tuple[str, ...]
    doubt: str  # the likeliest reason that it is no division


def find_episodes(found: Inference) -> list[Episode]:
    """Return the divisions and the near misses, the likeliest first."""
    graph, chance = found.model.graph, found.beliefs.links[1] * found.no_split
    listed = np.flatnonzero(chance > LISTED)
    listed = listed[np.argsort(-chance[listed], kind="stable")]
    where, frame = (
        graph.bodies.centre[graph.forks[listed]],
        graph.bodies.frame[graph.forks[listed, 1]],
    )
    points = np.column_stack([where[:, 0] / SAME_PLACE, frame / SAME_FRAMES])
    taken, heads, beliefs = np.zeros(len(listed), bool), [], []
    for i, near in enumerate(
        map(np.array, cKDTree(points).query_ball_point(points, 1.001, p=np.inf))
    ):
        if not taken[i]:
            off = length(where[near][:, [[1, 2], [2, 1]]] - where[i, 1:]).max(axis=2).min(axis=1)
            same = near[~taken[near] & (off < 1.5 * SAME_PLACE)]
            taken[same] = True
            heads.append(listed[i])
            ways = listed[same]  # they exclude each other, so their beliefs add up
            beliefs.append(chance[ways].sum() / max(found.beliefs.links[1][ways].sum(), 1))
    forks = np.array(heads, int)
    probability = expit(logit(np.clip(beliefs, 1e-9, 1 - 1e-6)) / OVERCOUNTING)
    probability *= 1 - found.dying[forks]
    cells = graph.forks[forks].T
    trails = np.concatenate([found.past.follow(cells[0], 1), *found.future.follow(cells[1:], 3)])
    claims = map(frozenset, trails.T.tolist())
    drawn = _backdated(found, forks)
    columns = (
        drawn.tolist(),
        probability.tolist(),
        claims,
        flags_of(found, drawn),
        doubts_of(found, forks),
    )
    return [Episode(*row) for row in zip(*columns)]


def _backdated(found: Inference, forks: Array) -> Array:
    """Where a mother's last mask already holds two anaphase plates, they are the daughters.

    Plates that lie close, and have hardly parted since, are left until each has its own mask.
    """
    graph, bodies, drawn = found.model.graph, found.model.graph.bodies, forks.copy()
    inside = np.flatnonzero((bodies.kind[graph.forks[:, 1:]] == REDRAWN).all(axis=1))
    for i in np.flatnonzero(bodies.lobed[graph.forks[forks, 0]]):
        mother, *daughters = graph.forks[forks[i]]
        axis = np.subtract(*bodies.centre[daughters])
        for fork in inside[graph.forks[inside, 0] == found.past.step[mother]]:
            plates = bodies[graph.forks[fork, 1:]]
            own = (plates.mask == bodies.mask[mother]) & (plates.frame == bodies.frame[mother])
            between = np.subtract(*plates.centre)
            along = abs(between @ axis) > 0.7 * length(between) * length(axis)
            parted = length(between) > APART or length(axis) > 1.7 * length(between)
            halves = plates.mass.min() > 0.4 * bodies.mass[mother]
            if own.all() and along and parted and halves:
                drawn[i] = fork
    return drawn
