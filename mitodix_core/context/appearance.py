"""What mothers and newborns look like in this movie: geometry teaches appearance.

A logistic regression predicts, from a track's past alone, whether it divides, and another, from
its future alone, whether it was just born. The last pass's beliefs are the labels. A look that
teaches nothing keeps a coefficient near 0, and so weighs nothing.
"""

from __future__ import annotations

import numpy as np
from scipy.special import logit

from ..records.arrays import TINY, Array, length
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
    for name, values in looks.items():  # against all cells, and against the track's own averages
        averages = way.average(np.tile(values.astype(np.float32)[:, None], len(keep)), keep)
        changes = np.vstack([values - np.median(values), values - averages[way.step].T])
        changes = np.arcsinh(changes / (1.25 * abs(changes).mean(axis=1, keepdims=True) + TINY))
        prior = c.CONDENSING * (graph.evidence.marker and name == "brightness")
        cues += [(name, row, prior * (i > 0), c.CUE_SCALE) for i, row in enumerate(changes)]
    kinds, design, priors, scales = map(np.array, zip(*cues))
    outcome = np.where(real > c.LEAST_WEIGHT, chance / (real + TINY), 0).clip(0, 1)
    odds, fit = log_odds(design.T, outcome, real, priors, scales)
    # A division need not look like the others, but must still have had time for its cycle.
    floor = np.log(c.NEVER_REQUIRED) + np.minimum(fit[kinds == "age"] @ design[kinds == "age"], 0)
    ratio = np.logaddexp(np.minimum(odds, 1) - np.log(base), floor)
    return ratio, {name: float(fit[kinds == name].sum()) for name in looks}
