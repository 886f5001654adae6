"""Small tools for working on whole columns of cells at once."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, replace
from typing import Any, Sequence, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

Array = NDArray[Any]
AnyTable = TypeVar("AnyTable", bound="Table")

TINY = 1e-30  # keeps 0 / 0 at 0, and is below any intensity in any unit


@dataclass(frozen=True)
class Table:
    """Base for tables whose fields are arrays of equal length."""

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def __getitem__(self: AnyTable, rows: Any) -> AnyTable:
        return replace(self, **{name: column[rows] for name, column in vars(self).items()})


def concatenate(tables: Sequence[AnyTable]) -> AnyTable:
    """Join one or more tables end to end."""
    names = vars(tables[0])
    return replace(tables[0], **{n: np.concatenate([vars(t)[n] for t in tables]) for n in names})


def join_in_place(tables: list[AnyTable]) -> AnyTable:
    """Join tables, and make each a view of the whole, so that its rows are held only once."""
    whole, ends = concatenate(tables), np.cumsum([len(table) for table in tables]).tolist()
    tables[:] = [whole[start:end] for start, end in zip([0, *ends], ends)]
    return whole


def sum_by(groups: Array, values: Array, count: int) -> Array:
    """Add up the rows of `values`, of any shape, within each of `count` groups."""
    columns = values.reshape(len(values), math.prod(values.shape[1:])).T
    sums = np.array([np.bincount(groups, column, count) for column in columns], dtype=float)
    return sums.T.reshape(count, *values.shape[1:])


def best_by(groups: Array, scores: Array, count: int) -> Array:
    """Return the row with the highest score in each group, or -1 for an empty group."""
    most, best = np.full(count, -np.inf), np.full(count, -1)
    np.maximum.at(most, groups, scores.astype(float, copy=False))
    rows = np.flatnonzero(scores == most[groups])[::-1]  # of equals, the first is written last
    best[groups[rows]] = rows
    return best


def nearest(points: Array, others: Array, count: int, reach: float) -> tuple[Array, Array]:
    """Pair each point with its `count` nearest `others` within `reach`, as two index arrays."""
    found = tree_of(others).query(points, count, distance_upper_bound=reach)[1].ravel()
    near = np.flatnonzero(found < len(others))
    return near // count, found[near]


def tree_of(points: Array) -> cKDTree:
    """Return a search tree. It is searched once, so balancing it would not pay."""
    return cKDTree(points, balanced_tree=False, compact_nodes=False)


def length(vectors: Array) -> Array:
    """Return the Euclidean length along the last axis."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def ranked(values: Array, shares: float | Sequence[float]) -> Array:
    """Return quantiles. For some thousand values, `np.quantile` spends most of its time on set-up.

    >>> ranked(np.array([4, 1, 2, 9]), [0, 0.5, 1]).tolist()
    [1.0, 3.0, 9.0]
    """
    ordered, at = np.sort(values, axis=None), np.multiply(shares, values.size - 1)
    below, above = (ordered[way(at).astype(int)] for way in (np.floor, np.ceil))
    return below + (above - below) * (at % 1)


def median_by(groups: Array, values: Array, count: int) -> Array:
    """Return the median in each of `count` groups, or 0 for an empty one.

    >>> median_by(np.array([0, 0, 2]), np.array([4.0, 1.0, 7.0]), 3).tolist()
    [2.5, 0.0, 7.0]
    """
    order, sizes = np.argsort(values), np.bincount(groups, minlength=count)
    ordered = np.append(values[order[np.argsort(groups[order], kind="stable")]], 0)
    last = np.cumsum(sizes) - 1
    return (ordered[last - sizes // 2] + ordered[last - (sizes - 1) // 2]) / 2 * (sizes > 0)


def weighted_median(values: Array, weights: Array) -> float:
    """Return the value with half of the weight on each side."""
    order = np.argsort(values)
    below = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(below, below[-1] / 2)]])


def runs_of(image: Array, *others: Array) -> tuple[Array, Array]:
    """Return the flat start and length of each run along the rows in which no image changes."""
    flat, starts_here = image.ravel(), np.empty(image.size + 1, bool)
    np.not_equal(flat[1:], flat[:-1], out=starts_here[1:-1])
    for flat in map(np.ravel, others):
        starts_here[1:-1] |= flat[1:] != flat[:-1]
    starts_here[:: image.shape[-1]] = True
    starts = np.flatnonzero(starts_here)
    return starts[:-1], starts[1:] - starts[:-1]


def box_around(centre: Array, reach: Array | float, shape: Sequence[int]) -> tuple[slice, ...]:
    """Return the part of an array within `reach` pixels of a point."""
    ends = np.clip([np.floor(centre - reach), np.ceil(centre + reach) + 1], 0, shape).astype(int)
    return tuple(map(slice, *ends.tolist()))


def solved(matrix: Array, values: Array) -> Array:
    """Solve one linear system.

    From about ten unknowns, OpenBLAS's threaded `solve` and `inv` overflow the small stack that
    Java leaves the main thread, which kills CellProfiler.

    >>> solved(np.diag([2.0, 4.0]), np.ones(2)).tolist()
    [0.5, 0.25]
    """
    return np.linalg.lstsq(matrix, values, rcond=None)[0]
