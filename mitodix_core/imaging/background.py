"""The background under the nuclei: camera offset and uneven light."""

from __future__ import annotations

import numpy as np

from ..records.arrays import Array

TILE_RADII = 10  # wide enough to hold free pixels in a crowd, narrow enough to follow vignetting


def imaged(image: Array) -> tuple[slice, ...]:
    """Return the box within any constant margin, such as registration leaves."""
    box = [slice(None)] * image.ndim
    for axis in (-2, -1):
        lines = np.moveaxis(image, axis, 0)
        if not (np.ptp(lines[0]) and np.ptp(lines[-1])):
            varied = np.flatnonzero(np.ptp(lines, axis=tuple(range(1, image.ndim))))
            if len(varied) > len(lines) / 4:  # and one line more, which binning may have mixed
                last = varied[-1] + (varied[-1] == len(lines) - 1)
                box[axis] = slice(varied[0] + (varied[0] > 0), last)
    return tuple(box)


def less_background(image: Array, free: Array, radius: Array) -> Array:
    """Return the image less its background, and 0 in a constant margin."""
    signal, box = np.zeros_like(image), imaged(image)
    inner = image[box] - image[box].min()  # a camera offset would use up the digits of float32
    signal[box] = inner - background(inner, free[box], radius)
    return signal


def background(image: Array, free: Array, radius: Array) -> Array:
    """Interpolate the medians of `free` pixels in tiles. `radius` is in pixels along each axis."""
    stride = np.maximum(radius // 3, 1).astype(int)
    # Centred samples, so that a flipped frame gets nearly the same background.
    sampled = tuple(slice((n - 1) % s // 2, None, s) for n, s in zip(image.shape, stride))
    values = np.where(free[sampled], image[sampled], np.nan)
    if np.isnan(values).mean() > 0.98:  # masks cover the frame
        return np.full(image.shape, np.percentile(image, 1), np.float32)
    tiles = np.maximum(np.rint(image.shape / (TILE_RADII * radius)), 1).astype(int)
    level = _tile_medians(values, np.minimum(tiles, values.shape))
    level[np.isnan(level)] = np.nanmedian(level)
    for size in image.shape:
        level = np.tensordot(level, _interpolator(len(level), size), axes=(0, 0))
    return level


def _tile_medians(values: Array, tiles: Array) -> Array:
    """Return each tile's median, leaving out NaN."""
    for axis, count in enumerate(tiles):
        size = values.shape[2 * axis]
        starts = np.rint(np.linspace(0, size - size // count, count)).astype(int)
        values = values.take(starts[:, None] + np.arange(size // count), axis=2 * axis)
    order = [*range(0, values.ndim, 2), *range(1, values.ndim, 2)]
    ranked = np.sort(values.transpose(order).reshape(*tiles, -1), axis=-1)
    middle = (~np.isnan(ranked)).sum(axis=-1, keepdims=True) // 2
    return np.take_along_axis(ranked, middle, axis=-1)[..., 0]


def _interpolator(tiles: int, pixels: int) -> Array:
    """Return the (tiles, pixels) matrix of linear interpolation between tile centres."""
    where = np.clip((np.arange(pixels) + 0.5) * tiles / pixels - 0.5, 0, tiles - 1)
    return np.maximum(1 - abs(where - np.arange(tiles)[:, None]), 0).astype(np.float32)
