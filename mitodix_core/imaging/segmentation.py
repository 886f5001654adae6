"""The built-in segmentation of a whole movie."""

from __future__ import annotations

import numpy as np
from scipy import ndimage as ndi

from ..records.arrays import Array
from .background import background, imaged
from .borders import widen
from .grid import Grid
from .masks import narrow
from .nuclei import find_nuclei, smoothed


def segment(image: Array, radius: float, aspect: Array) -> Array:
    """Return a label image of the nuclei, which have about this radius in pixel widths."""
    grid = Grid.for_radius(image.shape, aspect, radius)
    binned, in_pixels = grid.average(image), radius / grid.step
    box = imaged(binned)
    regions, binned = np.zeros(binned.shape, np.int32), binned[box] - binned[box].min()
    # The darker half is background even in a crowd; it finds the rest of the background.
    blurred = ndi.uniform_filter(binned, np.maximum(in_pixels // 2, 1).astype(int))
    free = blurred <= np.median(blurred)
    for _ in range(2):
        residue = blurred - background(blurred, free, in_pixels)
        free = residue <= -4 * np.percentile(residue[free], 10)
    smooth, floor = smoothed(binned - background(binned, free, in_pixels), in_pixels)
    regions[box] = find_nuclei(smooth, floor, in_pixels, fine=False)
    return _enlarged(narrow(regions), grid)


def _enlarged(regions: Array, grid: Grid) -> Array:
    """Return to the full frame, with outlines smoothed over the working pixels."""
    if (grid.bins == 1).all():
        return regions
    inside, labels = (regions > 0).astype(np.float32), widen(regions, np.ones(regions.ndim, int))
    for axis, (size, bins) in enumerate(zip(grid.shape, grid.bins)):
        at = np.clip((np.arange(size) + 0.5) / bins - 0.5, 0, regions.shape[axis] - 1)
        low, high = np.floor(at).astype(int), np.ceil(at).astype(int)
        part = np.expand_dims((at - low).astype(np.float32), tuple(range(1, regions.ndim - axis)))
        inside = inside.take(low, axis) * (1 - part) + inside.take(high, axis) * part
        labels = labels.take(np.rint(at).astype(int), axis)
    return labels * (inside >= 0.5)
