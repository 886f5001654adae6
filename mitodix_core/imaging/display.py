"""Pixels as grey levels to look at."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from ..records.arrays import TINY, Array
from ..records.record import Record

DOT = 0.55  # radii
GAMMA = 0.6  # dim nuclei must show beside condensed ones
SHADES = 2**14  # between black and white: enough for each grey, even the darkest


def shown(result: Record, t: int) -> Array:
    """Return a frame, with any channels added up. With no image, its masks, from 0 to 1."""
    if result.images is None:
        assert result.labels is not None
        return outlined(np.asarray(result.labels[t]))
    frame = np.asarray(result.images[t])
    return frame.sum(axis=0, dtype=np.float32) if frame.ndim > len(result.shape) else frame


def outline_of(labels: Array) -> Array:
    """Return the pixels of masks that touch another value along y or x."""
    outline = np.zeros(labels.shape, bool)
    for lines, marks in ((labels, outline), (labels.swapaxes(-1, -2), outline.swapaxes(-1, -2))):
        differs = lines[..., 1:] != lines[..., :-1]
        marks[..., 1:] |= differs
        marks[..., :-1] |= differs
    return outline & (labels != 0)


def outlined(labels: Array) -> Array:
    """Draw masks grey with bright outlines. A volume's are dimmer the lower they lie."""
    inside, outline = labels != 0, outline_of(labels)
    if labels.ndim == 3:  # outlines would fill the projection
        return (inside & ~outline) * np.linspace(0.2, 1, len(labels), dtype="f")[:, None, None]
    return (inside + outline * np.uint8(3)).astype(np.float32) / 4


def dots(where: Array, radius: float, corner: Array, step: float, shape: tuple[int, int]) -> Array:
    """Draw points as soft dots from 0 to 1, on pixels of side `step` from the (y, x) `corner`."""
    at, size = (where[:, -2:] - corner) / step - 0.5, max(DOT * radius / step, 1)
    at = at[((at > -size) & (at < np.add(shape, size))).all(axis=1)]
    around = np.arange(-math.ceil(size), math.ceil(size) + 1)
    y, x = (np.rint(line).astype(int)[:, None] + around for line in at.T)
    down, across = (
        np.where((line >= 0) & (line < side), (line - centre[:, None]) ** 2, np.inf)
        for line, centre, side in zip((y, x), at.T, shape)
    )
    squared = down[:, :, None] + across[:, None]
    seen, picture = squared < size**2, np.zeros(shape, np.float32)
    pixels = ((y * shape[1])[:, :, None] + x[:, None])[seen]
    np.maximum.at(picture.ravel(), pixels, (1 - squared[seen] / size**2).astype(np.float32))
    return picture


def levels_of(pixels: Array, result: Record) -> Array:
    """Return the values to draw as black and as white."""
    if result.images is None:
        return np.array([0, 1], np.float32)
    return stretch_of(pixels)


def stretch_of(pixels: Array, one_in: int = 20) -> Array:
    """Return the values of an image to draw as black, as a pixel in `one_in` is, and as white."""
    ranked = np.sort(pixels.ravel()[:: pixels.size // 5000 | 1].astype(np.float32))  # sorts fastest
    return ranked[[len(ranked) // one_in, -1 - len(ranked) // 1000]]


def to_bytes(pixels: Array, levels: Array) -> Array:
    """Return 8-bit grey."""
    scaled = np.subtract(pixels, levels[0], dtype=np.float32)
    scaled /= np.float32(levels[1] - levels[0] + TINY)
    scaled.clip(0, 1, out=scaled)
    scaled *= SHADES - 1
    return _greys().take(scaled.astype(np.intp), mode="clip")


@lru_cache(None)
def _greys() -> Array:
    """To look a power up takes a fraction of the time to work it out."""
    return (255 * np.linspace(0, 1, SHADES) ** GAMMA).astype(np.uint8)
