"""Fragments of a dying cell look like daughters at first, but do not regrow."""

from __future__ import annotations

import numpy as np
from scipy.special import expit, logit

from ..records.arrays import Array
from . import constants as c
from .densities import rate
from .graph import Graph
from .tracks import Direction


def regrowth(
    graph: Graph, splits: Array, past: Direction, future: Direction, divisions: Array
) -> Array:
    """Return the log of the size that the two parts reach, over the most that their mother had.

    It is NaN until they have been followed for longer than this movie's newborns take to regrow.
    """
    cells, mother, parts = graph.cells, splits[:, 0], splits[:, 1:].T
    was = np.where(past.step != np.arange(len(graph)), past.greatest(cells.size), np.nan)[mother]
    likely = divisions > 0.5
    trail = future.follow(parts[:, likely], c.LONGEST_REGROWTH)
    regrown = np.log(cells.size[trail].sum(axis=1) / was[likely]) > c.REGROWTH[0][1]
    needed = regrown.argmax(axis=0)[regrown.any(axis=0)]
    patience = max(2 * np.median(needed) if len(needed) else 0, c.SOON)
    seen_out = cells.frame[future.end] - cells.frame >= patience
    return np.log(np.where(seen_out, future.greatest(cells.size), np.nan)[parts].sum(axis=0) / was)


def dying(regrown: Array, divisions: Array) -> Array:
    """Return each split's chance of being a death, with the movie's share of those fitted."""
    ratio, share = np.nan_to_num(np.interp(regrown, *c.REGROWTH)), c.DEATH_SHARE
    for _ in range(10):
        chance = expit(ratio + logit(share))
        share = float(
            rate(divisions @ chance, divisions.sum(), c.DEATH_SHARE, c.PRIOR_EVENTS * c.DEATH_SHARE)
        )
    return chance
