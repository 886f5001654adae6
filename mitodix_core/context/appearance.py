"""What mothers and newborns look like in this movie: geometry teaches appearance.

A logistic regression predicts, from a track's past alone, whether it divides, and another, from
its future alone, whether it was just born. The last pass's beliefs are the labels. A look that
teaches nothing keeps a coefficient near 0, and so weighs nothing.
"""

from __future__ import annotations

import numpy as np
from scipy.special import logit

from ..records.arrays import TINY, Array, length, ranked
from . import constants as c
from .densities import log_odds, rate
from .graph import Graph
from .tracks import MERGES, SPLITS, VANISHES, Direction


def looks_of(graph: Graph) -> dict[str, Array]:
    """Return what can be seen of each hypothesis."""
    cells = graph.cells
    looks: dict[str, Array] = {}
    if graph.amounts:
        looks.update(size=graph.relative_size, elongation=length(graph.shape))
    if graph.evidence.marker:
        looks["brightness"] = np.log(cells.brightness)
    elif graph.evidence.image:
        looks.update(brightness=cells.level, texture=cells.texture)
    return looks


def learn(
    graph: Graph, way: Direction, chance: Array, real: Array
) -> tuple[Array, dict[str, float]]:
    """Return the log of each hypothesis's rate over the mean rate, and each look's weight.

    `chance` is the probability of the event for each, and `real` that of the hypothesis itself.
    """
    cells, looks = graph.cells, looks_of(graph)
    age, stop = abs(cells.frame[way.end] - cells.frame), way.stop[way.end]
    base = rate(chance.sum(), real.sum(), c.DIVISION_RATE)
    # Each cue's kind, its values, and its coefficient's prior mean and standard deviation.
    cues: list[tuple[str, Array, float, float]] = [
        ("base", np.ones(len(graph)), logit(min(base, 0.5)), 2 * c.WIDE_SCALE),
        ("unsteady", (age < c.SOON) & np.isin(stop, (VANISHES, MERGES)), c.UNSTEADY, c.WIDE_SCALE),
        ("clipped", cells.clipped, 0, c.WIDE_SCALE),
    ]
    for memory in c.MEMORIES:
        cues.append(("age", np.exp(-age / memory / 2) * (stop == SPLITS), c.NEWBORN, c.WIDE_SCALE))
    keep = 1 - 1 / np.array(c.MEMORIES, np.float32)
    table = np.array([*looks.values()], np.float32).reshape(len(looks), len(graph))
    averages = way.average(table.T.repeat(len(keep), axis=1), np.tile(keep, len(looks)))
    averages = averages.take(way.step, 0).T.reshape(len(looks), len(keep), len(graph))
    for name, values, own in zip(looks, table, averages):  # against all cells, and its own track
        changes = values - np.vstack([np.full_like(values, ranked(values, 0.5)), own])
        changes = _arcsinh(changes / (1.25 * abs(changes).mean(axis=1, keepdims=True) + TINY))
        prior = c.CONDENSING * (graph.evidence.marker and name == "brightness")
        cues += [(name, row, prior * (i > 0), c.CUE_SCALE) for i, row in enumerate(changes)]
    kinds, rows, priors, scales = zip(*cues)
    design, is_age = np.array(rows, np.float32), np.array(kinds) == "age"
    outcome = np.where(real > c.LEAST_WEIGHT, chance / (real + TINY), 0).clip(0, 1)
    odds, fit = log_odds(design.T, outcome, real, np.array(priors), np.array(scales))
    # A division need not look like the others, but must still have had time for its cycle.
    floor = np.log(c.NEVER_REQUIRED) + np.minimum(fit[is_age] @ design[is_age], 0)
    ratio = np.log(np.exp(np.minimum(odds, 1)) / base + np.exp(floor))
    return ratio, {name: float(fit[np.array(kinds) == name].sum()) for name in looks}


def _arcsinh(values: Array) -> Array:
    """numpy's own takes five times as long."""
    return np.copysign(np.log(abs(values) + np.sqrt(values * values + 1)), values)
