"""A second, small forest that judges a whole candidate, turned onto its axis of division.

A voting pixel knows neither the axis nor the other cells. This forest knows all three, so a single
feature can compare sister with sister, or a daughter with what lay there a frame before.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..records.arrays import Array
from .growing import MOTHER, Forest, Growth, Samples, grow_tree
from .haar import own_responses, turns_of
from .planes import STRETCH, Layout

STEPS = (-2, -1, 0, 1)  # the frames that it sees, from the daughters' first
# Each view's frame, as an index of those, and its cell: the mother, either daughter, their middle.
VIEWS = np.array([(0, 0), (1, 0), (2, 0), (1, 1), (2, 1), (3, 1), (1, 2), (2, 2), (3, 2), (2, 3)])


def views_of(
    layout: Layout,
    starts: Array,
    triplets: Array,
    pose: Array,
    rng: np.random.Generator | None = None,
) -> Samples:
    """Return candidates (n, 3, 2) as samples. `starts` (n, step) is where their frames begin.

    `pose`, from 0 to 3, swaps the sisters and mirrors. With `rng`, all is jittered, for training.
    """
    count, full = len(triplets), layout.radius * layout.grid.step.max()
    cells = np.where((pose % 2 == 1)[:, None, None], triplets[:, [0, 2, 1]], triplets)
    cells = cells + (rng.normal(0, 0.1 * full, cells.shape) if rng else 0)
    cells, axis = np.append(cells, cells[:, 1:].mean(axis=1)[:, None], 1), cells[:, 2] - cells[:, 1]
    scale = layout.radius * (STRETCH ** rng.uniform(-1, 1, count) if rng else np.ones(count))
    turn = turns_of(np.arctan2(axis[:, 1], axis[:, 0]), np.where(pose < 2, 1, -1), scale)
    addresses = starts[:, VIEWS[:, 0]] + layout.nearest(cells)[:, VIEWS[:, 1]]
    place = np.column_stack([addresses, np.tile(layout.strides, (count, 1))])
    return Samples(place, turn, np.zeros(count, int), np.zeros((count, 4), np.float32))


def grow_judge(
    integrals: Array, samples: Samples, growth: Growth, rng: np.random.Generator
) -> Forest:
    """Return one tree. True candidates have the kind `MOTHER`."""
    tree = grow_tree(integrals, samples, replace(growth, vote_splits=False), rng)
    return replace(tree, first_vote=0 * tree.first_vote, votes=tree.votes[:0])


def verdicts(
    judge: Forest, integrals: Array, layout: Layout, starts: Array, triplets: Array
) -> Array:
    """Return the mean probability of each candidate, over the trees and its four poses."""
    pose = np.tile(np.arange(4), len(triplets))
    seen = views_of(layout, starts.repeat(4, axis=0), triplets.repeat(4, axis=0), pose)
    nodes, trees = np.tile(judge.roots, len(seen)), len(judge.roots)
    walking = np.flatnonzero(judge.child[nodes])
    while len(walking):
        at = nodes[walking]
        values = own_responses(
            integrals, seen.place, seen.turn, walking // trees, judge.feature, at
        )
        nodes[walking] = at = judge.child[at] + (values > judge.threshold[at])
        walking = walking[judge.child[at] > 0]
    return judge.probability[nodes, MOTHER].reshape(len(triplets), 4 * trees).mean(axis=1)
