"""Times to an event, allowing for the cells in which it was not seen."""

from __future__ import annotations

import math

import numpy as np

from ..records.arrays import Array


def kaplan_meier(times: Array, ended: Array) -> tuple[Array, Array]:
    """Return the distinct times, and the share that is still waiting after each.

    Where `ended` is false, the cell was only seen to be still waiting at that time.

    >>> kaplan_meier(np.array([1, 2, 3, 4]), np.array([True, False, True, True]))[1]
    array([0.75 , 0.75 , 0.375, 0.   ])
    """
    distinct, which, counts = np.unique(times, return_inverse=True, return_counts=True)
    at_risk = len(times) - np.cumsum(counts) + counts
    return distinct, np.cumprod(1 - np.bincount(which, ended, len(distinct)) / at_risk)


def median_time(times: Array, ended: Array) -> float:
    """Return the time by which half have ended, or NaN if most were never seen to."""
    distinct, waiting = kaplan_meier(times, ended)
    half = distinct[waiting <= 0.5 + 1e-9]
    return float(half[0]) if len(half) else math.nan
