"""Sums over each region's pixels. They add, so a union of regions needs no pixels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..records.arrays import TINY, Array, Table, runs_of, sum_by
from .grid import Grid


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
    (row, starts, runs), ndim = _runs_within(regions), regions.ndim
    begins, steps, value = _pixels_of(signal, starts, runs)
    along, value = np.multiply(steps, grid.step[-1], dtype=np.float32), np.maximum(value, 0)
    parts = value, value * value, (leaning := value * along), leaning * along
    mass, energy, first, second = (np.add.reduceat(p, begins).astype(float) for p in parts)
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


def mean_and_deviation(signal: Array, regions: Array, count: int) -> tuple[Array, Array]:
    """Return the mean and the standard deviation of the signal in regions 1 to `count`."""
    row, starts, runs = _runs_within(regions)
    begins, _, value = _pixels_of(signal, starts, runs)
    value = value.astype(float)
    sums = runs, np.add.reduceat(value, begins), np.add.reduceat(value * value, begins)
    pixels, first, second = (np.bincount(row, x, count) for x in sums)
    mean = first / np.maximum(pixels, 1)
    return mean, np.sqrt(np.maximum(second / np.maximum(pixels, 1) - mean**2, 0))


def _runs_within(regions: Array) -> tuple[Array, Array, Array]:
    """Return the region from 0, the flat start and the length of each run that is no background."""
    starts, runs = runs_of(regions)
    region = regions.ravel()[starts]
    inside = np.flatnonzero(region)
    return region[inside].astype(np.intp) - 1, starts[inside], runs[inside]


def _pixels_of(signal: Array, starts: Array, runs: Array) -> tuple[Array, Array, Array]:
    """Put runs end to end. Return where each begins, and each pixel's step in its run and value."""
    begins = np.cumsum(runs) - runs
    steps = np.arange(runs.sum()) - begins.repeat(runs)
    return begins, steps, signal.ravel().take(steps + starts.repeat(runs))
