"""Sums over each region's pixels. They add, so a union of regions needs no pixels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..records.arrays import TINY, Array, Table, sum_by
from .grid import Grid
from .masks import runs_of


@dataclass(frozen=True)
class Moments(Table):
    """Integrals over regions of the signal s, with x the position."""

    size: Array  # of 1
    mass: Array  # of s
    energy: Array  # of s squared
    first: Array  # of s x
    second: Array  # of s x x'

    def __add__(self, other: Moments) -> Moments:
        return Moments(*(a + b for a, b in zip(vars(self).values(), vars(other).values())))

    @property
    def centre(self) -> Array:
        """The centre of mass."""
        return self.first / (self.mass[:, None] + TINY)

    @property
    def spread(self) -> Array:
        """The covariance of the signal about its centre."""
        centre = self.centre
        return (
            self.second / (self.mass[:, None, None] + TINY) - centre[:, :, None] * centre[:, None]
        )


def measure(signal: Array, regions: Array, count: int, grid: Grid) -> Moments:
    """Return the moments of regions 1 to `count` of a working-grid label image."""
    # Sums along the runs first: within one, only x varies.
    starts, runs = runs_of(regions)
    row, value, ndim = regions.ravel()[starts], signal.ravel(), regions.ndim
    value = np.maximum(value[(row > 0).repeat(runs)], 0)
    starts, runs, row = starts[row > 0], runs[row > 0], row[row > 0].astype(np.intp) - 1
    begins = np.cumsum(runs) - runs
    steps = np.arange(len(value), dtype=np.int32) - begins.astype(np.int32).repeat(runs)
    along = np.multiply(steps, grid.step[-1], dtype=np.float32)
    parts = value, value * value, (leaning := value * along), leaning * along
    mass, energy, first, second = (np.add.reduceat(part, begins).astype(float) for part in parts)
    where = np.transpose(np.unravel_index(starts, regions.shape)) * grid.step + grid.origin
    firsts = mass[:, None] * where
    firsts[:, -1] += first
    seconds = firsts[:, :, None] * where[:, None]
    seconds[:, :, -1] += first[:, None] * where
    seconds[:, -1, -1] += second
    # A pixel has a width of its own, so a region one slice thick still has a spread in z.
    seconds[:, range(ndim), range(ndim)] += mass[:, None] * grid.step**2 / 12
    return Moments(
        *(
            sum_by(row, part, count) * grid.step.prod()
            for part in (runs, mass, energy, firsts, seconds)
        )
    )
