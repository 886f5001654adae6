"""Nuclei of any brightness, each outlined against its own level."""

from __future__ import annotations

import numpy as np
from scipy import ndimage as ndi
from skimage.segmentation import watershed

from ..arrays import TINY, Array, best_by
from ..frames.borders import borders
from ..frames.masks import radius_of

PEAK_EDGE, PLATEAU_EDGE = 0.4, 0.3  # share of a nucleus's level at its outline
NOISE_MARGIN = 5  # standard deviations above the background
DIMMEST = 0.03  # share of the bright nuclei's level; it binds where the camera clips the noise
NECK = 0.8  # two lobes are two nuclei if the relief between them falls below this share
SMALLEST = 0.3  # in radii


def smoothed(signal: Array, radius: Array) -> tuple[Array, float]:
    """Return the signal, smoothed as its noise requires, and the least level of a nucleus."""
    for share in (1 / 8, 1 / 5, 1 / 3):
        smooth = ndi.gaussian_filter(signal, radius * share, truncate=2.5)
        some = smooth.ravel()[::7]
        low, bright = np.percentile(some, [10, 99])
        floor = max(NOISE_MARGIN * -low, DIMMEST * bright, TINY)
        if NOISE_MARGIN * -low < np.median(some[some >= min(floor, bright)]) / 3:
            break
    return smooth, float(floor)


def find_nuclei(smooth: Array, floor: float, radius: Array, *, fine: bool) -> Array:
    """Label the nuclei in the output of `smoothed`. `radius` is in pixels along each axis.

    A `fine` outline follows the nearest peak, which parts anaphase plates but may cut a spotted
    nucleus. Otherwise it follows the nucleus's plateau, and ignores spots.
    """
    if fine:
        level = ndi.maximum_filter(smooth, _window(0.5 * radius))
        inside = (smooth > PEAK_EDGE * level) & (level > floor)
    else:
        plateau = ndi.minimum_filter(smooth, _window(0.3 * radius))
        level = ndi.maximum_filter(plateau, _window(0.7 * radius))
        inside = (smooth > PLATEAU_EDGE * level) & (level > floor / 2)
    inside = _filled(inside & (smooth > floor / 2))
    # Both a neck in the outline and a dark valley part two nuclei.
    depth = ndi.distance_transform_edt(inside, 1 / radius).astype(np.float32)
    relief = depth * np.clip(smooth / np.maximum(level, floor), 0, 1) if fine else depth
    labels = _basins(ndi.gaussian_filter(relief, radius / 10, truncate=2.5), inside)
    size = np.bincount(labels.ravel()) / radius.prod()
    keep = (radius_of(size, smooth.ndim) >= SMALLEST) & (np.arange(len(size)) > 0)
    return (np.cumsum(keep) * keep).astype(np.int32)[labels]


def _window(reach: Array) -> Array:
    return 2 * np.rint(reach).astype(int) + 1


def _filled(mask: Array) -> Array:
    """Fill holes such as nucleoli, but not the courtyards within a ring of nuclei."""
    gaps = ndi.label(~mask)[0]
    typical = np.bincount(ndi.label(mask)[0].ravel())[1:]
    small = np.bincount(gaps.ravel()) < (np.median(typical) if len(typical) else 0) / 2
    return mask | small[gaps]


def _basins(relief: Array, inside: Array) -> Array:
    """Split by watershed, and join again the lobes that no deep neck parts."""
    tops = (relief == ndi.maximum_filter(relief, 3)) & inside
    seeds, count = ndi.label(tops, np.ones((3,) * relief.ndim))
    basins = watershed(-relief, seeds, mask=inside)
    height = np.zeros(count + 1)
    height[seeds[tops]] = relief[tops]
    pairs, pair, pixels = borders(basins)
    passes = relief.ravel()[pixels].min(axis=1)
    saddle = passes[best_by(pair, passes, len(pairs))]
    joined = list(range(count + 1))

    def summit(lobe: int) -> int:
        while joined[lobe] != lobe:
            lobe = joined[lobe]
        return lobe

    for index in np.argsort(-saddle):
        lower, higher = sorted(map(summit, pairs[index]), key=height.__getitem__)
        if saddle[index] > NECK * height[lower]:
            joined[lower] = higher
    return np.array([summit(lobe) for lobe in joined])[basins]
