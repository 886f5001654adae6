"""The connected pieces of a label image, and which of them touch. All of it works on runs."""

from __future__ import annotations

from copy import copy

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from ..records.arrays import Array, runs_of
from .masks import Masks, measure_runs, narrow


def joined(count: int, first: Array, second: Array) -> Array:
    """Number the groups that these pairs make of `count` things."""
    order = np.argsort(first, kind="stable")
    starts = np.append(0, np.bincount(first, minlength=count).cumsum()).astype(np.int32)
    graph = csr_matrix((np.ones(len(first)), second[order].astype(np.int32), starts), (count,) * 2)
    return connected_components(graph, directed=False)[1]


class Pieces:
    """Pixels of one value that share sides. Lengths and sizes are in pixels."""

    def __init__(self, labels: Array) -> None:
        self.shape = labels.shape
        starts, self._all_runs = runs_of(labels)
        values = labels.ravel()[starts].astype(np.int64)
        self._inside = values != 0
        self.starts, self.runs = starts[self._inside], self._all_runs[self._inside]
        self._values = values[self._inside]
        self.where = np.array(np.unravel_index(self.starts, self.shape))  # (axis, run)
        # For each axis, the runs that touch along it, and over how many pixels.
        self._contacts = [self._touching(axis) for axis in range(labels.ndim)]
        self._connect(slice(None))

    def _connect(self, axes: slice) -> None:
        values, (first, second, _) = self._values, np.concatenate(self._contacts[axes], axis=1)
        same = values[first] == values[second]
        self.of_run = joined(len(values), first[same], second[same])
        self.size = np.bincount(self.of_run, self.runs)
        self.value = np.zeros(len(self.size), np.int64)
        self.value[self.of_run] = values

    def __len__(self) -> int:
        return len(self.size)

    def _touching(self, axis: int) -> Array:
        ends = self.starts + self.runs
        if axis == len(self.shape) - 1:
            first = np.flatnonzero((ends[:-1] == self.starts[1:]) & (self.where[-1, 1:] > 0))
            return np.array([first, first + 1, np.ones_like(first)])
        step = int(np.prod(self.shape[axis + 1 :]))
        low = np.searchsorted(ends, self.starts + step, "right")
        count = np.searchsorted(self.starts, ends + step) - low
        count[self.where[axis] == self.shape[axis] - 1] = 0
        first = np.repeat(np.arange(len(ends)), count)
        second = np.arange(len(first)) + np.repeat(low + count - np.cumsum(count), count)
        begin = np.maximum(self.starts[first] + step, self.starts[second])
        return np.array([first, second, np.minimum(ends[first] + step, ends[second]) - begin])

    def by_slice(self) -> Pieces:
        """Return the pieces that each slice of a volume has by itself."""
        flat = copy(self)
        flat._connect(slice(1, None))
        return flat

    def gap(self, piece: int, others: Array) -> float:
        """Return the distance from a piece to the nearest of the others, by their runs' ends."""
        first, last = self.where.T, self.where.T.copy()
        last[:, -1] += self.runs - 1
        own = self.of_run == piece
        ours, theirs = (
            np.concatenate([first[runs], last[runs]])
            for runs in (own, np.isin(self.of_run, others) & ~own)
        )
        return float(cKDTree(theirs).query(ours)[0].min())

    def contacts(self, axes: slice) -> tuple[Array, Array, Array]:
        """Return the pairs of pieces that touch along these axes, both ways, and the area."""
        first, second, area = np.concatenate(self._contacts[axes], axis=1)
        first, second = self.of_run[first].astype(np.int64), self.of_run[second].astype(np.int64)
        apart = first != second
        codes = np.append((first * len(self) + second)[apart], (second * len(self) + first)[apart])
        codes, pair = np.unique(codes, return_inverse=True)
        return codes // len(self), codes % len(self), np.bincount(pair, np.tile(area[apart], 2))

    def outline(self) -> Array:
        """Return how many sides of each piece's pixels face something else within their plane."""
        first, second, area = self._contacts[-2]
        own = self.of_run[first] == self.of_run[second]
        hidden = np.bincount(self.of_run[first[own]], area[own], len(self))
        return 2 * (np.bincount(self.of_run) + self.size - hidden)

    def table(self, cell: Array, aspect: Array) -> Masks:
        """Return the masks, given a number for each piece's. The largest piece gives the label."""
        row = np.unique(cell, return_inverse=True)[1]
        keys, label = np.zeros((2, row.max(initial=-1) + 1), np.int64)
        order = np.argsort(self.size, kind="stable")
        keys[row], label[row[order]] = cell, self.value[order]
        measured = measure_runs(row[self.of_run], self.where, self.runs, self.shape, aspect)
        return Masks(keys, label, *measured)

    def image(self, keys: Array) -> Array:
        """Return the image in which each piece has its key."""
        values = np.zeros(len(self._inside), np.int64)
        values[self._inside] = keys[self.of_run]
        return np.repeat(narrow(values), self._all_runs).reshape(self.shape)
