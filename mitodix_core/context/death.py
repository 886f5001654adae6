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

    This movie's newborns set the time that it takes. It is NaN where it is too soon to tell.
    """
    cells, mother, parts = graph.cells, splits[:, 0], splits[:, 1:].T
    was = np.where(past.step != np.arange(len(graph)), past.greatest(cells.size), np.nan)[mother]
    trail = future.follow(parts[:, divisions > 0.5], c.LONGEST_REGROWTH)
    curves = np.log(cells.size[trail].sum(axis=1) / was[divisions > 0.5])
    regrown = curves > c.REGROWTH[0][1]
    needed = regrown.argmax(axis=0)[regrown.any(axis=0)]
    seen = (cells.frame[future.end] - cells.frame)[parts].min(axis=0)
    reached = np.log(future.greatest(cells.size)[parts].sum(axis=0) / was)
    if len(needed) < c.FEWEST_REGROWN:
        return np.where(seen >= max(2 * needed.max(initial=0), c.SOON), reached, np.nan)
    # Where the movie ends first, allow for what its newborns still lack at that age.
    lacking = np.minimum(
        np.median(np.maximum.accumulate(curves[:, regrown.any(axis=0)]), axis=1), 0
    )
    return np.where(seen >= 2, reached - lacking[np.minimum(seen, c.LONGEST_REGROWTH)], np.nan)


def dying(regrown: Array, divisions: Array) -> Array:
    """Return each split's chance of being a death, with the movie's share of those fitted."""
    ratio, share = np.nan_to_num(np.interp(regrown, *c.REGROWTH)), c.DEATH_SHARE
    for _ in range(10):
        chance = expit(ratio + logit(share))
        share = float(
            rate(divisions @ chance, divisions.sum(), c.DEATH_SHARE, c.PRIOR_EVENTS * c.DEATH_SHARE)
        )
    return chance
