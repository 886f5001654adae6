"""What the trees look at: integral images of each channel, on a scale that all movies share."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage as ndi

from ..imaging.frame import checked_aspect
from ..imaging.grid import Grid
from ..records.arrays import TINY, Array
from ..records.errors import InputError
from ..records.settings import Settings

KINDS = 2  # planes for each channel: its level, and its edges
REACH, WIDEST = 3.0, 1.0  # radii: how far a box may lie from its pixel, and its greatest half side
STRETCH = 1.12  # the most by which training scales a sample
RANGE = 60  # a nucleus this much dimmer than a typical one still looks the same
QUANTUM = 256  # steps in a unit of log intensity


@dataclass(frozen=True)
class Layout:
    """How the frames of one movie are laid out for the trees."""

    grid: Grid
    radius: float  # in working pixels
    channels: int

    @classmethod
    def of(cls, shape: tuple[int, ...], radius: float, channels: int) -> Layout:
        """Return the layout for planes of this shape, with nuclei of this radius in pixels."""
        grid = Grid.for_radius(shape[-2:], np.ones(2), radius)
        return cls(grid, radius / float(grid.bins.max()), channels)

    @property
    def shape(self) -> tuple[int, ...]:
        """Of a plane, in working pixels."""
        return tuple((self.grid.shape // self.grid.bins).tolist())

    @property
    def margin(self) -> int:
        """The padding that keeps every box inside."""
        return math.ceil((REACH + WIDEST) * STRETCH * self.radius) + 2

    @property
    def strides(self) -> tuple[int, int]:
        """Steps along y and x in the flat integral images."""
        planes = KINDS * self.channels
        return (self.shape[1] + 2 * self.margin) * planes, planes

    @property
    def size(self) -> int:
        """Of the flat integral images of one slice."""
        return self.strides[0] * (self.shape[0] + 2 * self.margin)

    def address(self, y: Array, x: Array) -> Array:
        """Return the flat place of working pixels."""
        return (y + self.margin) * self.strides[0] + (x + self.margin) * self.strides[1]

    def nearest(self, places: Array) -> Array:
        """Return the flat place of the working pixels nearest to full-frame places (..., 2)."""
        at = np.rint((places - self.grid.origin) / self.grid.step)
        at = np.clip(at, 0, np.subtract(self.shape, 1)).astype(np.int64)
        return self.address(at[..., 0], at[..., 1])

    def integrals(self, channels: Array) -> Array:
        """Return the flat (y, x, plane) integral images of a slice (channel, y, x).

        They wrap around, which leaves the sum over any box exact.
        """
        planes = []
        for channel in channels:
            level = np.log1p(RANGE * relative(self.grid.average(channel), self.radius))
            planes += [level, np.hypot(*np.gradient(level)) * (self.radius / 3)]
        whole = (np.stack(planes, axis=-1) * QUANTUM).astype(np.uint32)
        padded = np.pad(whole, [(self.margin, self.margin)] * 2 + [(0, 0)], mode="edge")
        return padded.cumsum(axis=0, dtype=np.uint32).cumsum(axis=1, dtype=np.uint32).ravel()


def relative(plane: Array, radius: float) -> Array:
    """Return the signal over the background, in units of the mean of its brighter part."""
    smooth = ndi.gaussian_filter(plane - plane.min(), radius / 12)
    some = smooth.ravel()[::7]
    low = np.percentile(some, 10)
    bright = some[some >= min(some.mean(), some.max())].mean() - low
    return np.maximum(smooth - low, 0) / np.float32(max(bright, np.ptp(some) / 1e3) + TINY)


def slices_of(frame: object, channels: int, t: int) -> Array:
    """Return a frame as (z, channel, y, x). With several channels, those come first in it."""
    stack = np.asarray(frame)
    if channels > 1 and (stack.ndim < 3 or len(stack) != channels):
        raise InputError(
            f"frame {t} has shape {stack.shape}, but the model needs {channels} channels, "
            "on the first axis"
        )
    stack = stack if channels > 1 else stack[None]
    for channel in stack:
        checked_aspect(t, channel, Settings())
    return stack.reshape(channels, -1, *stack.shape[-2:]).swapaxes(0, 1)
