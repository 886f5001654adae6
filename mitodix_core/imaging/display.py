"""Pixels as grey levels to look at."""

from __future__ import annotations

import numpy as np

from ..records.arrays import TINY, Array
from ..records.record import Record

GAMMA = 0.6  # dim nuclei must show beside condensed ones


def shown(result: Record, t: int) -> Array:
    """Return a frame, with any channels added up."""
    assert result.images is not None
    frame = np.asarray(result.images[t])
    return frame.sum(axis=0, dtype=np.float32) if frame.ndim > len(result.shape) else frame


def levels_of(pixels: Array) -> Array:
    """Return the values to draw as black and as white."""
    ranked = np.sort(pixels.ravel()[:: pixels.size // 5000 | 1])
    return ranked[[len(ranked) // 20, -1 - len(ranked) // 1000]].astype(np.float32)


def to_bytes(pixels: Array, levels: Array) -> Array:
    """Return 8-bit grey."""
    scaled = (pixels.astype(np.float32) - levels[0]) / np.float32(levels[1] - levels[0] + TINY)
    return (255 * np.clip(scaled, 0, 1) ** np.float32(GAMMA)).astype(np.uint8)
