"""What to tell the user about a split: its flags, and why it may be no division."""

from __future__ import annotations

from itertools import chain

import numpy as np

from ..records.arrays import Array, length, tree_of
from ..records.divisions import Doubt, Flag
from . import constants as c
from .inference import Inference
from .outlines import UNMASKED
from .tracks import OPEN, SPLITS, VANISHES


def flags_of(found: Inference, chosen: Array) -> list[tuple[str, ...]]:
    """Return what is unusual about each split."""
    mother, first, second = (found.model.graph.cells[r] for r in found.model.edges.splits[chosen].T)
    tests = {
        Flag.NO_MASK: (first.mask < 0) | (second.mask < 0),
        Flag.SHARED_MASK: (first.mask == second.mask) & (first.mask >= 0),
        Flag.CUT_MOTHER: mother.cut,
        Flag.MISSING_MOTHER: (mother.mask < 0) | (first.frame - mother.frame > 1),
        Flag.THREE_DAUGHTERS: _tripolar(found, chosen),
    }
    return [tuple(flag for flag, test in tests.items() if test[i]) for i in range(len(chosen))]


def _tripolar(found: Inference, chosen: Array) -> Array:
    """Look for a third sister: beside the pair, or still within one of them."""
    splits, cells = found.model.edges.splits, found.model.graph.cells
    graph = found.model.graph
    amount, typical = np.nan_to_num(graph.amount, nan=1), found.model.likelihood.division
    # What three daughters add up to: outlines are not conserved, and points have no size.
    total = amount * np.exp(typical[[*graph.amounts][-1]].centre) if graph.amounts else 3 * amount
    mother, daughters = splits[chosen, 0], splits[chosen, 1:].T
    lighter = amount[daughters].min(axis=0)
    ends = found.future.follow(daughters, 2)[-1]
    again = np.where(found.future.stop[ends] == SPLITS, found.future.edge[ends], chosen)
    parts = amount[splits[again, 1:]].min(axis=-1)
    within = (again != chosen) & (found.genuine[again] > 0.1) & (parts > lighter / 2)
    within &= graph.evidence.marker  # without one, that is more often a mask that comes apart
    # A newcomer that holds what the pair lacks of their mother.
    newcomer = found.past.stop != OPEN if graph.amounts else found.past.stop == VANISHES
    new = np.flatnonzero(newcomer & (found.beliefs.real > 0.5))
    spacetime = graph.places().spacetime()
    middles = np.column_stack([cells.centre[mother], spacetime[daughters[0], -1]])
    slack = 1 if graph.evidence.marker else c.THIRD_SLACK
    near = tree_of(spacetime[new]).query_ball_point(middles, c.THIRD_REACH)
    split, third = np.arange(len(near)).repeat([*map(len, near)]), new[[*chain(*near)]]
    trio = np.vstack([daughters[:, split], third])
    away = length(cells.centre[trio] - cells.centre[mother[split]])
    lack = total[mother[split]] - amount[trio[:2]].sum(axis=0)
    fits = (
        (trio[:2] != third).all(axis=0)
        & (graph.evidence.marker | (away[2] < c.THIRD_AWAY * away[:2].max(axis=0)))
        & (amount[third] > lighter[split] / 2)
        & (abs(lack - amount[third]) < slack * lack)
    )
    beside = np.bincount(split[fits], minlength=len(chosen)) > 0
    return within.any(axis=0) | beside


def doubts_of(found: Inference, chosen: Array) -> list[str]:
    """Return, for each split, the likeliest reason that it is no division."""
    cells, rows = found.model.graph.cells, found.model.edges.splits[chosen].T
    trails = np.concatenate([found.past.follow(rows[:1], 3), found.future.follow(rows[1:], 3)], 1)
    # Many pipelines drop the nuclei at the edge on purpose, so those are not brought back.
    dropped = (cells.kind[trails] == UNMASKED).all(axis=0) & (cells.margin[trails] < c.EDGE).any(
        axis=0
    )
    split, real = found.beliefs.edges[1][chosen], found.beliefs.real[rows].min(axis=0)
    chances = {
        Doubt.EDGE: 2.0 * dropped.any(axis=0),
        Doubt.DEATH: split * found.genuine[chosen] * found.dying[chosen],
        Doubt.SPLIT: split * (1 - found.genuine[chosen]),
        Doubt.NO_NUCLEUS: 1 - real,
        Doubt.MOVED: real - split,
    }
    return [list(chances)[i] for i in np.argmax(list(chances.values()), axis=0)]
