"""Filters over a few pixels, as whole-array shifts. At this size they beat scipy's severalfold."""

from __future__ import annotations

import math
from itertools import product
from typing import Iterator

import numpy as np

from ..records.arrays import Array


def _shifts(image: Array, axis: int, step: int) -> Iterator[tuple[tuple[slice, ...], ...]]:
    """Yield the indices that pair each pixel with the one `step` on, and with the one back."""
    low, high = ((slice(None),) * axis + (part,) for part in (slice(-step), slice(step, None)))
    yield from ((low, high), (high, low))


def extreme(pick: np.ufunc, image: Array, reach: Array) -> Array:
    """Return the maximum or minimum within `reach` pixels along each axis."""
    far = np.rint(reach).astype(int).tolist()
    padded = np.pad(image, [(one, one) for one in far], "edge")
    flat, spare, known = padded.ravel(), np.empty(padded.size, padded.dtype), padded.size
    # Each pixel gathers from those after it, over a window that doubles at each step.
    for axis, whole in enumerate(2 * one + 1 for one in far):
        width, stride = 1, math.prod(padded.shape[axis + 1 :])
        while step := min(width, whole - width):
            width, known = width + step, known - step * stride
            pick(flat[:known], flat[step * stride :][:known], out=spare[:known])
            flat, spare = spare, flat
    return flat.reshape(padded.shape)[tuple(map(slice, image.shape))].copy()


def blur(image: Array, sigma: Array) -> Array:
    """Smooth by a Gaussian, cut off at 2.5 sigma, with the image mirrored at its edges."""
    for axis, width in enumerate(sigma.tolist()):
        reach, size = int(2.5 * width + 0.5), image.shape[axis]
        weights = np.exp(-((np.arange(reach + 1) / width) ** 2) / 2)
        weights = (weights / (2 * weights.sum() - 1)).tolist()
        padded = np.pad(image, [(reach * (i == axis),) * 2 for i in range(image.ndim)], "symmetric")
        lines = [
            padded[(slice(None),) * axis + (slice(i, i + size),)] for i in range(2 * reach + 1)
        ]
        image, pair = image * weights[0], np.empty_like(image)
        for step in range(1, reach + 1):
            np.add(lines[reach - step], lines[reach + step], out=pair)
            image += np.multiply(pair, weights[step], out=pair)
    return image


def stretch(image: Array, bins: Array, shape: tuple[int, ...]) -> Array:
    """Undo binning by linear interpolation. The outermost pixels reach to the edge of `shape`."""
    for axis in np.flatnonzero(bins > 1)[::-1].tolist():
        times, size, lead = int(bins[axis]), shape[axis], (slice(None),) * axis
        padded = image.take(np.arange(-1, image.shape[axis] + 2), axis, mode="clip")
        rise = np.diff(padded, axis=axis)
        image = np.empty((*image.shape[:axis], size, *image.shape[axis + 1 :]), image.dtype)
        for offset in range(times):
            first, part = divmod((offset + 0.5) / times + 0.5, 1)
            lines = (*lead, slice(int(first), int(first) + len(range(offset, size, times))))
            out = image[(*lead, slice(offset, None, times))]
            np.add(padded[lines], rise[lines] * part, out=out)
    return image


def depth_in(mask: Array, radius: Array, most: float = 1.5) -> Array:
    """Return each pixel's distance from the outside, in radii. It is exact up to `most`."""
    unit = 2**15 / most**2  # squared distances, as 16-bit whole numbers
    squared = mask * np.uint16(2**15 - 1)
    for axis, size in enumerate(radius.tolist()):
        before = squared.copy()
        for step in range(1, min(int(most * size) + 1, mask.shape[axis])):
            cost = min(round(unit * (step / size) ** 2), 2**15)
            if step % 3 == 0 and cost >= squared.max():
                break
            offered = before + np.uint16(cost)
            for here, there in _shifts(mask, axis, step):
                np.minimum(squared[here], offered[there], out=squared[here])
    return np.sqrt(squared / np.float32(unit), dtype=np.float32)


def climb(relief: Array, inside: Array) -> tuple[Array, Array]:
    """Label each inside pixel by the summit that steepest ascent reaches. Also give heights."""
    padded = np.pad(relief * inside, 1)
    flat, at = padded.ravel(), np.flatnonzero(padded > 0)
    strides = np.array(padded.strides) // padded.itemsize
    offsets = np.array(list(product((-1, 0, 1), repeat=relief.ndim))) @ strides
    # A height's bits order like the height, so the lowest ones can say whose it is.
    coded = flat.view(np.int32) & ~31
    best = np.zeros(len(at), np.int32)
    corner = at + offsets[0]
    for code, offset in enumerate(offsets - offsets[0]):
        np.maximum(best, coded[offset:].take(corner) | code, out=best)
    row = np.zeros(len(flat), np.int32)
    row[at] = own = np.arange(len(at))
    up = row.take(at + offsets.take(best & 31)).astype(np.intp)
    summits = np.flatnonzero(up == own)
    while not np.array_equal(higher := up.take(up), up):
        up = higher.take(higher)
    number = np.zeros(len(at), np.int32)
    number[summits] = np.arange(len(summits)) + 1
    row[at] = number.take(up)
    basins = row.reshape(padded.shape)[(slice(1, -1),) * relief.ndim]
    return np.ascontiguousarray(basins), np.append(np.zeros(1), flat[at[summits]])
