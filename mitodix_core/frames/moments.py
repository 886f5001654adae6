"""Sums over each region's pixels. They add, so a union of regions needs no pixels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import TINY, Array, Table, sum_by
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
    inside = np.flatnonzero(regions > 0)
    row = regions.ravel()[inside].astype(np.intp) - 1
    value = np.maximum(signal.ravel()[inside], 0).astype(float)
    axes = np.unravel_index(inside, regions.shape)
    where = [index * step + origin for index, step, origin in zip(axes, grid.step, grid.origin)]
    weighted = [value * along for along in where]
    pixel, ndim = grid.step.prod(), regions.ndim
    mass = sum_by(row, value, count) * pixel
    # A pixel has a width of its own, so a region one slice thick still has a spread in z.
    second = mass[:, None, None] * np.diag(grid.step**2 / 12)
    for i, j in zip(*np.triu_indices(ndim)):
        second[:, i, j] += sum_by(row, weighted[i] * where[j], count) * pixel
        second[:, j, i] = second[:, i, j]
    return Moments(
        size=np.bincount(row, minlength=count) * pixel,
        mass=mass,
        energy=sum_by(row, value**2, count) * pixel,
        first=np.column_stack([sum_by(row, along, count) for along in weighted]) * pixel,
        second=second,
    )
