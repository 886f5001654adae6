"""Nuclei of any brightness, each outlined against its own level."""

from __future__ import annotations

import numpy as np
from scipy import ndimage as ndi

from ..records.arrays import TINY, Array, best_by
from .borders import borders
from .filters import blur, climb, depth_in, extreme
from .masks import narrow, radius_of, runs_of

PEAK_EDGE, PLATEAU_EDGE = 0.4, 0.3  # share of a nucleus's level at its outline
NOISE_MARGIN = 5  # standard deviations above the background
DIMMEST = 0.03  # share of the bright nuclei's level; it binds where the camera clips the noise
NECK = 0.8  # two lobes are two nuclei if the relief between them falls below this share
SMALLEST, HOLE = 0.3, 0.65  # in radii: the least nucleus, and the greatest hole in one


def smoothed(signal: Array, radius: Array) -> tuple[Array, float]:
    """Return the signal, smoothed as its noise requires, and the least level of a nucleus."""
    for share in (1 / 8, 1 / 5, 1 / 3):
        smooth = blur(signal, radius * share)
        some = smooth.ravel()[:: max(smooth.size // 50_000, 7) | 1]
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
        level = extreme(np.maximum, smooth, 0.5 * radius)
        inside = (smooth > PEAK_EDGE * level) & (level > floor)
    else:
        plateau = extreme(np.minimum, smooth, 0.3 * radius)
        level = extreme(np.maximum, plateau, 0.7 * radius)
        inside = (smooth > PLATEAU_EDGE * level) & (level > floor / 2)
    inside = _filled(inside & (smooth > floor / 2), radius)
    # Both a neck in the outline and a dark valley part two nuclei.
    depth = depth_in(inside, radius)
    relief = depth * np.clip(smooth / np.maximum(level, floor), 0, 1) if fine else depth
    relief = blur(relief, radius / 10)
    basins, height = climb(relief, inside)
    lobe_of = _joined(basins, height, relief)
    starts, runs = runs_of(basins)
    lobes = lobe_of[basins.ravel()[starts]]
    size = np.bincount(lobes, runs) / radius.prod()
    keep = (radius_of(size, smooth.ndim) >= SMALLEST) & (np.arange(len(size)) > 0)
    return narrow(np.cumsum(keep) * keep)[lobes].repeat(runs).reshape(basins.shape)


def _filled(mask: Array, radius: Array) -> Array:
    """Fill holes such as nucleoli, but not the courtyards within a ring of nuclei."""
    gaps = ndi.label(~mask)[0]
    starts, runs = runs_of(gaps)
    own = gaps.ravel()[starts]
    small = radius_of(np.bincount(own, runs) / radius.prod(), mask.ndim) < HOLE
    return (small[own] | (own == 0)).repeat(runs).reshape(mask.shape)


def _joined(basins: Array, height: Array, relief: Array) -> Array:
    """Return the highest lobe that each basin is joined to, with no deep neck between them."""
    pairs, pair, pixels = borders(basins)
    passes = relief.ravel()[pixels].min(axis=1)
    saddle = passes[best_by(pair, passes, len(pairs))]
    joined, heights = list(range(len(height))), height.tolist()

    def summit(lobe: int) -> int:
        while joined[lobe] != lobe:
            lobe = joined[lobe]
        return lobe

    order = np.argsort(-saddle)
    order = order[saddle[order] > NECK * height[pairs[order]].min(axis=1)]
    for sides, level in zip(pairs[order].tolist(), saddle[order].tolist()):
        lower, higher = sorted(map(summit, sides), key=heights.__getitem__)
        if level > NECK * heights[lower]:
            joined[lower] = higher
    return np.array([summit(lobe) for lobe in joined])
