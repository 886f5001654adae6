"""Where regions of a label image meet."""

from __future__ import annotations

import math

import numpy as np

from ..records.arrays import Array


def borders(regions: Array) -> tuple[Array, Array, Array]:
    """Find the faces between pixels of two different regions.

    Return the distinct pairs of regions (pair, 2), each face's pair, and each face's two pixels
    (face, 2) as flat indices.
    """
    flat, faces = regions.ravel(), []
    inside = flat > 0
    for axis, size in enumerate(regions.shape):
        stride = math.prod(regions.shape[axis + 1 :])
        at = np.flatnonzero((flat[:-stride] != flat[stride:]) & inside[:-stride] & inside[stride:])
        at = at[at // stride % size < size - 1]
        faces.append(np.column_stack([at, at + stride]))
    pixels = np.concatenate(faces)
    sides, base = np.sort(flat[pixels], axis=1).astype(np.int64), int(flat.max()) + 1
    codes, pair = np.unique(sides[:, 0] * base + sides[:, 1], return_inverse=True)
    return np.column_stack(np.divmod(codes, base)), pair, pixels


def widen(regions: Array, steps: Array) -> Array:
    """Grow regions into the background, by so many pixels along each axis."""
    for step in range(int(steps.max())):
        for axis in np.flatnonzero(steps > step):
            lines = np.moveaxis(regions, axis, 0)
            beside = np.zeros_like(lines)
            beside[1:] = lines[:-1]
            np.maximum(beside[:-1], lines[1:], out=beside[:-1])
            beside *= lines == 0
            regions = np.moveaxis(np.add(beside, lines, out=beside), 0, axis)
    return regions
