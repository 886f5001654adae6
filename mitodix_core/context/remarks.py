"""What to tell the user about a fork: its flags, and why it may be no division."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from ..records.arrays import Array
from ..records.divisions import Doubt, Flag
from .bodies import UNMASKED
from .inference import Inference
from .tracks import FORKS, OPEN

EDGE = 2.5  # radii


def flags_of(found: Inference, forks: Array) -> list[tuple[str, ...]]:
    """Return what is unusual about each fork."""
    mother, first, second = (found.model.graph.bodies[r] for r in found.model.graph.forks[forks].T)
    tests = {
        Flag.NO_MASK: (first.mask < 0) | (second.mask < 0),
        Flag.SHARED_MASK: (first.mask == second.mask) & (first.mask >= 0),
        Flag.CUT_MOTHER: mother.cut,
        Flag.MISSING_MOTHER: (mother.mask < 0) | (first.frame - mother.frame > 1),
        Flag.THREE_DAUGHTERS: _tripolar(found, forks),
    }
    return [tuple(flag for flag, test in tests.items() if test[i]) for i in range(len(forks))]


def _tripolar(found: Inference, forks: Array) -> Array:
    """Look for a third sister: beside the pair, or still within one of them."""
    graph, bodies = found.model.graph, found.model.graph.bodies
    mother, daughters = graph.forks[forks, 0], graph.forks[forks, 1:].T
    lighter = bodies.mass[daughters].min(axis=0)
    ends = found.future.follow(daughters, 2)[-1]
    again = np.where(found.future.stop[ends] == FORKS, found.future.link[ends], forks)
    parts = bodies.mass[graph.forks[again, 1:]].min(axis=-1)
    within = (again != forks) & (found.no_split[again] > 0.1) & (parts > lighter / 2)
    # A newcomer that holds what the pair lacks of their mother.
    new = np.flatnonzero((found.past.stop != OPEN) & (found.beliefs.real > 0.5))
    spacetime = np.column_stack([bodies.centre, 100 * bodies.frame])
    middles = np.column_stack([bodies.centre[mother], spacetime[daughters[0], -1]])
    beside = np.zeros(len(forks), bool)
    for i, near in enumerate(cKDTree(spacetime[new]).query_ball_point(middles, 3.0)):
        third = bodies.mass[np.setdiff1d(new[near], daughters[:, i])]
        lack = bodies.mass[mother[i]] - bodies.mass[daughters[:, i]].sum()
        beside[i] = ((third > lighter[i] / 2) & (abs(lack - third) < lack)).any()
    return within.any(axis=0) | beside


def doubts_of(found: Inference, forks: Array) -> list[str]:
    """Return, for each fork, the likeliest reason that it is no division."""
    bodies, cells = found.model.graph.bodies, found.model.graph.forks[forks].T
    trails = np.concatenate([found.past.follow(cells[:1], 3), found.future.follow(cells[1:], 3)], 1)
    # Many pipelines drop the nuclei at the edge on purpose, so those are not brought back.
    dropped = (bodies.kind[trails] == UNMASKED).all(axis=0) & (bodies.margin[trails] < EDGE).any(
        axis=0
    )
    fork, real = found.beliefs.links[1][forks], found.beliefs.real[cells].min(axis=0)
    chances = {
        Doubt.EDGE: 2.0 * dropped.any(axis=0),
        Doubt.DEATH: fork * found.no_split[forks] * found.dying[forks],
        Doubt.SPLIT: fork * (1 - found.no_split[forks]),
        Doubt.NO_NUCLEUS: 1 - real,
        Doubt.MOVED: real - fork,
    }
    return [list(chances)[i] for i in np.argmax(list(chances.values()), axis=0)]
