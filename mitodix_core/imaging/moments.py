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


def measure(signal: Array | None, regions: Array, count: int, grid: Grid) -> Moments:
    """Return the moments of regions 1 to `count` of a working-grid label image.

    With no signal they are those of the regions painted flat.
    """
    # Sums along the runs first: within one, only x varies.
    starts, runs = runs_of(regions) if regions.size else np.zeros((2, 0), int)
    row, ndim, step = regions.ravel()[starts], len(grid.shape), grid.step[-1]
    value = None if signal is None else np.maximum(signal.ravel()[(row > 0).repeat(runs)], 0)
    starts, runs, row = starts[row > 0], runs[row > 0], row[row > 0].astype(np.intp) - 1
    if value is None:
        mass, energy, first = runs, runs, step * runs * (runs - 1) / 2
        second = step * first * (2 * runs - 1) / 3
    else:
        begins = np.cumsum(runs) - runs
        steps = np.arange(len(value), dtype=np.int32) - begins.astype(np.int32).repeat(runs)
        along = np.multiply(steps, step, dtype=np.float32)
        parts = value, value * value, (leaning := value * along), leaning * along
        mass, energy, first, second = (np.add.reduceat(p, begins).astype(float) for p in parts)
    where = (
        np.transpose(np.unravel_index(starts, regions.shape if regions.size else grid.shape))
        * grid.step
        + grid.origin
    )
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


def mean_and_deviation(signal: Array, regions: Array, count: int) -> tuple[Array, Array]:
    """Return the mean and the standard deviation of the signal in regions 1 to `count`."""
    starts, runs = runs_of(regions)
    sums = (
        runs,
        *(np.add.reduceat(x, starts, dtype=float) for x in (signal.ravel(), signal.ravel() ** 2)),
    )
    pixels, first, second = (np.bincount(regions.ravel()[starts], x, count + 1)[1:] for x in sums)
    mean = first / np.maximum(pixels, 1)
    return mean, np.sqrt(np.maximum(second / np.maximum(pixels, 1) - mean**2, 0))
