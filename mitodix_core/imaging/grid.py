"""The working grid: a frame binned until a nucleus is about a dozen pixels across."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..records.arrays import Array

# Enough to resolve two anaphase plates. Finer pixels add noise and time, not evidence.
# A volume has many more of them in each nucleus.
PIXELS_PER_RADIUS = {2: 6.5, 3: 4.5}


@dataclass(frozen=True)
class Grid:
    """How working pixels lie in a frame. Positions are in pixel widths along every axis."""

    shape: tuple[int, ...]  # of the full frame
    aspect: Array  # size of a full pixel
    bins: Array  # full pixels in a working pixel, along each axis

    @classmethod
    def for_radius(cls, shape: tuple[int, ...], aspect: Array, radius: float) -> Grid:
        """Return the grid for nuclei of this radius."""
        bins = np.rint(radius / PIXELS_PER_RADIUS[len(shape)] / aspect).astype(int)
        return cls(shape, aspect, np.clip(bins, 1, shape))

    @property
    def step(self) -> Array:
        """The size of a working pixel."""
        return self.bins * self.aspect

    @property
    def origin(self) -> Array:
        """The position of the first working pixel."""
        return (self.bins - 1) / 2 * self.aspect

    def average(self, image: Array) -> Array:
        """Bin an image by its block means."""
        for axis, size in enumerate(self.bins.tolist()):
            end = image.shape[axis] // size * size
            first, *others = (
                image[(slice(None),) * axis + (slice(i, end, size),)] for i in range(size)
            )
            image = np.add(first, others.pop(), dtype=np.float32) if others else first
            for part in others:
                image += part
        return np.multiply(image, 1 / self.bins.prod(), dtype=np.float32, order="C")

    def pick(self, labels: Array) -> Array:
        """Bin a label image by the middle pixel of each block."""
        return labels[tuple(slice(b // 2, n // b * b, b) for n, b in zip(self.shape, self.bins))]

    def indices(self, positions: Array) -> Array:
        """Turn positions (axis, ...) into fractional indices of the working grid."""
        column = (-1,) + (1,) * (positions.ndim - 1)
        origin, step = (v.reshape(column).astype(positions.dtype) for v in (self.origin, self.step))
        return (positions - origin) / step
