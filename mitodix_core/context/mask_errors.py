"""How often the masks come apart of their own accord, and where.

An error of the masks is undone: what a mask merged comes apart again, and what it cut is joined
again. So merges vouch for false splits, and masks that seldom merge have earned trust.
"""

from __future__ import annotations

import numpy as np

from ..records.arrays import TINY, Array, length
from . import constants as c
from .beliefs import Beliefs
from .densities import rate
from .edges import Edges
from .graph import Graph
from .tracks import MERGES, Direction


def false_split_rates(
    graph: Graph, edges: Edges, beliefs: Beliefs, past: Direction, future: Direction
) -> tuple[float, Array]:
    """Return the rate of false splits for each cell and frame, and each split's log ratio to it."""
    cells, splits, used, real = graph.cells, edges.splits, beliefs.edges[1], beliefs.real
    first, second = ends = future.end[splits[:, 1:].T]
    rejoined = (future.stop[ends] == MERGES).all(axis=0) & (
        future.edge[first] == future.edge[second]
    )
    rejoined &= cells.frame[first] - cells.frame[splits[:, 1]] < c.SOON
    rejoined[rejoined] = _alike(graph, splits[rejoined], edges.merges[future.edge[first[rejoined]]])
    # A merge that mends a cut holds one cell, not two.
    mended = np.isin(past.edge, future.edge[first[rejoined & (used > 0.5)]])
    merged = ((past.stop == MERGES) & ~mended)[past.end]
    after_merge = merged[splits[:, 0]]
    undoing = after_merge & ~rejoined
    undoing[undoing] = _alike(
        graph, splits[undoing], edges.merges[past.edge[past.end[splits[undoing, 0]]]]
    )
    # Divisions fall into these classes by chance too, above all where cells leave a sheet.
    exposure = np.array([beliefs.edges[2].sum(), real @ merged]) / real.sum()
    chance = np.clip(exposure * [1, c.ALIKE_BY_CHANCE], 1e-3, 0.5)
    counts = np.maximum([used @ rejoined, used @ undoing] - used.sum() * chance, 0)
    shares = np.append((counts + 0.5) / (counts.sum() + 1), c.UNPAIRED) / (1 + c.UNPAIRED)
    ratios = shares / np.append(np.maximum(chance, [c.SISTERS_REJOIN, 0]), 1)
    ratio = np.select(
        [rejoined, undoing, after_merge],
        [*ratios[:2], ratios[2] + c.UNPAIRED * ratios[1] * c.ALIKE_BY_CHANCE],
        ratios[2],
    )
    return float(rate((1 + c.UNPAIRED) * counts.sum(), real.sum(), c.SPLIT_RATE)), np.log(ratio)


def _alike(graph: Graph, splits: Array, merges: Array) -> Array:
    """Say where a split's parts lie as a merge's did, and share the whole in the same way."""
    (one, ratio), (other, other_ratio) = (
        (
            np.subtract(*graph.cells.centre[own[:, 1:].T]),
            np.log(np.divide(*graph.cells.size[own[:, 1:].T])),
        )
        for own in (splits, merges)
    )
    cosine = (one * other).sum(axis=1) / (length(one) * length(other) + TINY)
    return (abs(cosine) > c.SAME_AXIS) & (abs(ratio - np.sign(cosine) * other_ratio) < c.SAME_SHARE)
