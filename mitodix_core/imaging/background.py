"""The background under the nuclei: camera offset and uneven light."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.polynomial.legendre import legvander

from ..records.arrays import TINY, Array, ranked, solved
from .filters import extreme

TILE_RADII = 10  # wide enough to hold free pixels in a crowd, narrow enough to follow vignetting
LAMP_DEGREE, LAMP_SAMPLES = 6, 30  # of the polynomial for uneven light; along x and along y
LAMP_TERMS = np.add.outer(*[np.arange(LAMP_DEGREE + 1)] * 2) <= LAMP_DEGREE
HAZE_RADII = 2.5  # half the side of a square that no nucleus fills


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
    # A camera offset would use up the digits of float32.
    inner = np.subtract(image[box], image[box].min(), out=signal[box])
    if (light := lamp(inner, free[box])).ndim:
        inner -= light
    inner -= background(inner, free[box], radius)
    return signal


def lamp(image: Array, free: Array) -> Array:
    """Return a smooth surface in x and y, if one accounts for the `free` pixels, and else 0.

    Tiles and openings cannot follow light that changes by as much as a nucleus within a few radii.
    """
    none = np.zeros((), np.float32)
    if min(image.shape[-2:]) < LAMP_SAMPLES:
        return none
    rows, columns, down, across, terms = _polynomials(*image.shape[-2:])
    some = (*(n // 2 for n in image.shape[:-2]), rows[:, None], columns)
    known = free[some]
    if known.mean() < 0.3:
        return none
    values, terms = image[some][known].astype(float), terms[known]
    weights, factors = np.ones(len(values)), np.zeros(LAMP_TERMS.shape, np.float32)
    for _ in range(4):  # dirt and unmasked cells lose their say
        weighted = terms.T * weights
        fit = solved(weighted @ terms + 1e-6 * np.eye(len(weighted)), weighted @ values)
        misses = abs(terms @ fit - values)
        weights = 1 / (1 + (misses / (3 * ranked(misses, 0.5) + TINY)) ** 2)
    if ranked(misses, 0.8) >= 0.1 * np.ptp(ranked(values, [0.25, 0.75])):
        return none  # an edge would leave ripples
    factors[LAMP_TERMS] = fit
    return down @ factors @ across.T


@lru_cache(maxsize=4)
def _polynomials(height: int, width: int) -> tuple[Array, ...]:
    """Return the sampled rows and columns, the polynomials along each, and their terms there."""
    rows, columns = (np.linspace(0, n - 1, LAMP_SAMPLES).astype(int) for n in (height, width))
    down, across = (legvander(np.linspace(-1, 1, n), LAMP_DEGREE) for n in (height, width))
    terms = np.einsum("yi,xj->yxij", down[rows], across[columns])[..., LAMP_TERMS]
    return rows, columns, down.astype(np.float32), across.astype(np.float32), terms


def haze(blurred: Array, radius: Array) -> tuple[Array, Array]:
    """Return the light that is wider in x and y than any nucleus: the lamp's, and the rest."""
    opened = _opened(blurred, radius)
    light = lamp(opened, np.ones(opened.shape, bool))
    return light, _opened(blurred - light, radius) if light.ndim else opened


def _opened(blurred: Array, radius: Array) -> Array:
    """Return the morphological opening by a square."""
    reach = np.rint(HAZE_RADII * radius).astype(int)
    reach[:-2] = 0
    # The margin lets it follow light that rises towards the edge of the frame.
    padded = np.pad(blurred, np.column_stack([reach, reach]), "edge")
    opened = extreme(np.maximum, extreme(np.minimum, padded, reach), reach)
    return opened[tuple(slice(r, r + n) for r, n in zip(reach, blurred.shape))]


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
    ordered = np.sort(values.transpose(order).reshape(*tiles, -1), axis=-1)
    middle = (~np.isnan(ordered)).sum(axis=-1, keepdims=True) // 2
    return np.take_along_axis(ordered, middle, axis=-1)[..., 0]


@lru_cache(maxsize=16)
def _interpolator(tiles: int, pixels: int) -> Array:
    """Return the (tiles, pixels) matrix of linear interpolation between tile centres."""
    where = np.clip((np.arange(pixels) + 0.5) * tiles / pixels - 0.5, 0, tiles - 1)
    return np.maximum(1 - abs(where - np.arange(tiles)[:, None]), 0).astype(np.float32)
