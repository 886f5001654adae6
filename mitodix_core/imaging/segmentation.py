"""The built-in segmentation of a whole movie."""

from __future__ import annotations

import numpy as np

from ..records.arrays import Array, runs_of
from .background import background, haze, imaged
from .borders import widen
from .filters import blur, extreme, stretch
from .grid import Grid
from .masks import narrow, radius_of
from .nuclei import LARGEST, NOISE_MARGIN, find_nuclei, smoothed

CLIPPED = 0.1  # share of the pixels at the least value, from which the camera has clipped them


def segment(image: Array, radius: float, aspect: Array) -> Array:
    """Return a label image of the nuclei, which have about this radius in pixel widths."""
    grid = Grid.for_radius(image.shape, aspect, radius)
    binned, in_pixels = grid.average(image), radius / grid.step
    box = imaged(binned)
    shape, binned = binned.shape, binned[box] - binned[box].min()
    # The background needs far fewer pixels than the nuclei do.
    bins = np.clip(np.rint(in_pixels / 3).astype(int), 1, binned.shape)
    coarse, reach = Grid(binned.shape, aspect, bins), in_pixels / bins
    blurred = blur(coarse.average(binned), reach / 6)
    light, wide = haze(blurred, reach)
    under = light + wide
    under += _noise_level(blurred - under, reach)
    signal = binned - stretch(under, bins, binned.shape)
    smooth, floor = smoothed(signal, in_pixels)
    if np.mean(binned.ravel()[::7] == 0) > CLIPPED and np.mean(light + wide > 0) > CLIPPED:
        floor = max(floor, _floor_in_haze(coarse.pick(smooth), light + wide))
    found = find_nuclei(smooth, floor, in_pixels, fine=False)

    regions = np.zeros(shape, found.dtype)
    keep = _are_nuclei(found, signal, in_pixels)
    keep &= ~_are_fringes(coarse.pick(found), blurred - under, wide, reach, len(keep))
    regions[box] = narrow(np.cumsum(keep) * keep).take(found)
    return _enlarged(regions, grid)


def _noise_level(residue: Array, radius: Array) -> Array:
    """Return how far the background lies above the haze, which runs below its noise."""
    # The darker half is background even in a crowd; it finds the rest of the background.
    free = residue <= np.median(residue.ravel()[::3])
    for _ in range(2):
        above = residue - background(residue, free, radius)
        free = above <= max(-4 * np.percentile(above[free][::3], 10), 0)
    return background(residue, free, radius)


def _floor_in_haze(smooth: Array, wide: Array) -> float:
    """Return the least level of a nucleus. Under a clipped background, only haze shows noise."""
    low, middle, bright = np.percentile(smooth[wide >= np.median(wide[wide > 0])], [10, 50, 99])
    return float(min(middle + NOISE_MARGIN * (middle - low), bright / 5))  # a crowd is no noise


def _are_nuclei(regions: Array, signal: Array, radius: Array) -> Array:
    """Say which labels are neither too large, nor the shot noise of bright haze.

    Such noise is rougher from pixel to pixel, beyond the background's grain, than it is bright.
    """
    starts, runs = runs_of(regions)
    own, flat = regions.ravel()[starts], signal.ravel()
    pixels = np.maximum(np.bincount(own, runs), 1)
    level, grain = (
        np.bincount(own, np.add.reduceat(x, starts)) / pixels
        for x in (flat, abs(np.diff(flat, 2, prepend=flat[0], append=flat[-1])))
    )
    keep = radius_of(pixels / radius.prod(), regions.ndim) < LARGEST
    keep[0] = False
    return keep & (level > grain - grain[0])


def _are_fringes(regions: Array, signal: Array, wide: Array, radius: Array, count: int) -> Array:
    """Say which labels are the fringe of something wide: the haze steps up by more beside them."""
    reach = radius * (np.arange(wide.ndim) >= wide.ndim - 2)
    step = extreme(np.maximum, wide, reach) + extreme(np.minimum, wide, reach) - 2 * wide
    inside = regions > 0
    return np.bincount(regions[inside], (abs(step) - signal)[inside], count) > 0


def _enlarged(regions: Array, grid: Grid) -> Array:
    """Return to the full frame, with outlines smoothed over the working pixels."""
    if (grid.bins == 1).all():
        return regions
    labels = widen(regions, np.ones(regions.ndim, int))
    for axis in reversed(range(regions.ndim)):
        times = np.full(regions.shape[axis], grid.bins[axis])
        times[-1] += grid.shape[axis] - times.sum()
        labels = labels.repeat(times, axis)
    labels *= stretch((regions > 0).astype(np.float32), grid.bins, grid.shape) >= 0.5
    return labels
