"""What a marker shows of a division, in any movie: it condenses, and the sisters part."""

from __future__ import annotations

import numpy as np

from ..records.arrays import TINY, Array, length
from . import constants as c
from .densities import Student, rate
from .graph import Graph
from .outlines import MASK
from .tracks import OPEN, Direction


def condensation(graph: Graph, splits: Array, past: Direction, future: Direction) -> Array:
    """Return the log of the brightness at each split, over the least before it or after it."""
    level, mother, frame = np.log(graph.cells.brightness), splits[:, 0], graph.cells.frame
    peak = np.maximum(level[past.follow(mother, 2)].max(axis=0), level[splits[:, 1:]].mean(axis=1))
    resting = -past.greatest(-level)[mother]
    # A mother that was never seen before her last moments may have been condensed all along.
    later = -future.greatest(-level)[splits[:, 1:]].mean(axis=1)
    resting = np.where(past.stop[past.end[mother]] == OPEN, np.minimum(resting, later), resting)
    return np.where(frame[mother] - frame[past.end[mother]] >= 2, peak - resting, np.nan)


def weigh_condensation(values: Array, divisions: Array) -> Array:
    """A split that does not condense is as likely as this movie's divisions that do not."""
    shown, known = np.nan_to_num(np.interp(values, c.CONDENSED, [0, 1]), nan=1), np.isfinite(values)
    share = rate(
        divisions @ (1 - shown), divisions @ known, c.UNCONDENSED, c.PRIOR_EVENTS * c.UNCONDENSED
    )
    return c.CONDENSATION_WEIGHT * np.log(shown + (1 - shown) * share)


def valley(graph: Graph, splits: Array, future: Direction) -> Array:
    """Return the log of the parts' greatest distance soon after, over their thickness."""
    cells = graph.cells
    step = np.median(length(cells.centre[future.step] - cells.centre)[cells.kind == MASK])
    pairs = future.follow(splits[:, 1:].T, round(np.clip(c.PARTING / (step + TINY), 2, 2 * c.SOON)))
    between = cells.centre[pairs[:, 0]] - cells.centre[pairs[:, 1]]
    together = cells.frame[pairs[:, 0]] == cells.frame[pairs[:, 1]]
    apart = np.maximum(length(between) * together, 0.01)
    axis = between[0] / apart[0, :, None]
    variance = np.einsum("knij,ni,nj->kn", cells.covariance[pairs[0]], axis, axis)
    return np.log(apart.max(axis=0) / np.sqrt(variance.clip(1e-4)).sum(axis=0))


def weigh_valley(values: Array, divisions: Array, false_splits: Array) -> Array:
    """Return the log ratio of each valley for sisters, over that for the parts of a mask."""
    sisters, parts = (
        Student(*p).fitted(values, w) for p, w in zip(c.VALLEY, (divisions, false_splits))
    )
    values = values.clip(parts.centre, max(sisters.centre, parts.centre))  # or tails would cross
    return c.VALLEY_WEIGHT * (sisters.log_density(values) - parts.log_density(values))
