"""The other channels: in each mask, and in a ring around it."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from ..records.arrays import Array
from ..records.cells import CHANNEL_MEASURES
from .background import less_background
from .borders import widen
from .filters import extreme
from .frame import Frame

RING = 0.15, 0.6  # radii from the mask: past its blur, and still within the cytoplasm
CLEAR = 1.5  # radii from every mask, beyond which a pixel is taken for background


def measure_channels(frame: Frame, channels: Sequence[Array]) -> Array:
    """Return (mask, channel, measure): the plain mean, and those over the background.

    A pixel of the ring belongs to the nearest mask. Where cells touch, the ring is NaN.
    """
    count, grid = len(frame.masks), frame.grid
    found = np.full((count, len(channels), len(CHANNEL_MEASURES)), np.nan)
    if not (count and channels):
        return found
    frame = frame.painted()
    radius, rows = frame.radius / grid.step, frame.masks.rows(frame.keys)
    inner, outer = (np.rint(share * radius) for share in RING)
    near = widen(frame.regions, inner)
    ring = widen(near, outer - inner) * (near == 0)
    free = ~extreme(np.maximum, frame.regions > 0, CLEAR * radius)

    def means(values: Array, regions: Array) -> Array:
        pixels = np.bincount(regions.ravel(), minlength=count + 1)[1:]
        return np.bincount(regions.ravel(), values.ravel(), count + 1)[1:] / np.where(
            pixels, pixels, np.nan
        )

    for i, channel in enumerate(map(np.asarray, channels)):
        binned, plain = grid.average(channel), means(channel, rows)
        signal = less_background(binned, free, radius)
        found[:, i].T[:] = plain, plain - means(binned - signal, frame.regions), means(signal, ring)
    return found
