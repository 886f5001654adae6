"""Nuclei of any brightness, each outlined against its own level."""

from __future__ import annotations

import numpy as np
import scipy  # which loads ndimage on first use

from ..records.arrays import TINY, Array, ranked, runs_of
from .borders import borders
from .filters import blur, climb, depth_in, extreme
from .masks import narrow, radius_of

PEAK_EDGE, PLATEAU_EDGE = 0.4, 0.3  # share of a nucleus's level at its outline
NOISE_MARGIN = 5  # standard deviations above the background
DIMMEST = 0.03  # share of the bright nuclei's level; it binds where the camera clips the noise
NECK = 0.8  # two lobes are two nuclei if the relief between them falls below this share
WAIST = 0.85  # the same for the outline alone, where the light has already parted them
SPOT = 0.6  # in radii: a smaller lobe needs a waist to be a nucleus of its own
SPOTTED = 0.15  # lobes without a waist for each nucleus of a frame, from which they are spots
FAINTEST_EDGE = 0.35  # share of its level that a nucleus loses at its outline; haze loses less
LARGEST = 3.0  # in radii; more is a colony, dirt, a fibre or a well's rim
SMALLEST, HOLE = 0.3, 0.65  # in radii: the least nucleus, and the greatest hole in one


def smoothed(signal: Array, radius: Array) -> tuple[Array, float]:
    """Return the signal, smoothed as its noise requires, and the least level of a nucleus."""
    for share in (1 / 8, 1 / 5, 1 / 3):
        smooth = blur(signal, radius * share)
        some = smooth.ravel()[:: max(smooth.size // 50_000, 7) | 1]
        low, bright = ranked(some, [0.1, 0.99])
        floor = max(NOISE_MARGIN * -low, DIMMEST * bright, TINY)
        if NOISE_MARGIN * -low < ranked(some[some >= min(floor, bright)], 0.5) / 3:
            break
    return smooth, float(floor)


def find_nuclei(smooth: Array, floor: float, radius: Array, *, fine: bool) -> Array:
    """Label the nuclei in the output of `smoothed`. `radius` is in pixels along each axis.

    A `fine` outline follows the nearest peak, which parts anaphase plates but may cut a spotted
    nucleus. Otherwise it follows the nucleus's plateau, and ignores spots.
    """
    peak = extreme(np.maximum, smooth, 0.5 * radius)
    if fine:
        lit = (smooth > PEAK_EDGE * peak) & (peak > floor)
    else:
        plateau = extreme(np.maximum, extreme(np.minimum, smooth, 0.3 * radius), 0.7 * radius)
        lit = (smooth > PLATEAU_EDGE * plateau) & (plateau > floor / 2)
    inside = _filled(lit & (smooth > floor / 2), radius)
    # The relief sinks at a neck in the outline, in a dark valley, and below a step in brightness.
    depth, share = depth_in(inside, radius), np.clip(smooth / np.maximum(peak, floor), 0, 1)
    relief = blur(depth * share, radius / 10)
    basins, height = climb(relief, inside)
    starts, runs = runs_of(basins)
    own = basins.ravel()[starts]
    size = np.bincount(own, runs, len(height)) / radius.prod()
    pairs, pair, pixels = borders(basins)
    passes = (_greatest(pair, x.ravel()[pixels].min(axis=1), len(pairs)) for x in (relief, depth))
    lobe_of = _joined(pairs, next(passes), height, NECK)
    if not fine:
        deepest = _greatest(lobe_of[own], np.maximum.reduceat(depth.ravel(), starts), len(size))
        lobes = radius_of(np.bincount(lobe_of, size, len(size)), smooth.ndim)
        lobe_of = _without_spots(lobe_of[pairs], next(passes), deepest, lobes, smooth.ndim)[lobe_of]
    keep = radius_of(np.bincount(lobe_of, size, len(size)), smooth.ndim) >= SMALLEST
    light = np.bincount(lobe_of[own], np.add.reduceat(smooth.ravel(), starts), len(size))
    level = light / np.maximum(np.bincount(lobe_of[own], runs, len(size)), 1)
    edge = _edge_height(basins, lobe_of, smooth, radius)
    keep &= edge > np.maximum(FAINTEST_EDGE * level, floor / 2)
    keep[0] = False
    return narrow(np.cumsum(keep) * keep)[lobe_of[own]].repeat(runs).reshape(basins.shape)


def _edge_height(regions: Array, owner: Array, light: Array, radius: Array) -> Array:
    """Return the mean fall of the light across each owner's outline, in x and y.

    `owner` has an entry for each label. One that others enclose has no outline, and gets inf.
    """
    inside, flat = (regions > 0).ravel(), light.ravel()
    lost, faces = np.zeros((2, len(owner)))
    for axis, stride in ((-1, 1), (-2, regions.shape[-1])):
        at = np.flatnonzero(inside[:-stride] != inside[stride:])
        length, reach = regions.shape[axis], max(round(0.2 * radius[axis]), 1)
        line = at // stride % length
        at, line = at[line < length - 1], line[line < length - 1]
        before = flat[at - stride * np.minimum(reach, line)]
        after = flat[at + stride * np.minimum(reach + 1, length - 1 - line)]
        leaving = inside[at]
        whose = owner[regions.ravel()[np.where(leaving, at, at + stride)]]
        lost += np.bincount(whose, np.where(leaving, before - after, after - before), len(owner))
        faces += np.bincount(whose, minlength=len(owner))
    return np.where(faces > 0, lost / np.maximum(faces, 1), np.inf)


def _without_spots(pairs: Array, passes: Array, depth: Array, size: Array, ndim: int) -> Array:
    """Join the lobes that only light has parted, where they are likely spots in one nucleus.

    A speck is a spot. So is every such lobe if many nuclei have them, since few nuclei touch with
    no neck between them. `size` is each lobe's radius, in radii.
    """
    whole = _joined(pairs, passes, depth, WAIST)
    joint = np.bincount(whole, size**ndim) ** (1 / ndim)
    cuts = np.bincount(whole, size > 0)[(joint >= SPOT) & (joint < LARGEST)] - 1
    specks = size[pairs].min(axis=1) < SPOT
    if np.minimum(cuts, 2).sum() > 2 + SPOTTED * len(cuts):
        specks |= joint[whole[pairs]].max(axis=1) < LARGEST
    return _joined(pairs[specks], passes[specks], depth, WAIST)


def _filled(mask: Array, radius: Array) -> Array:
    """Fill holes such as nucleoli, but not the courtyards within a ring of nuclei."""
    gaps = scipy.ndimage.label(~mask)[0]
    starts, runs = runs_of(gaps)
    own = gaps.ravel()[starts]
    small = radius_of(np.bincount(own, runs) / radius.prod(), mask.ndim) < HOLE
    return (small[own] | (own == 0)).repeat(runs).reshape(mask.shape)


def _greatest(groups: Array, values: Array, count: int) -> Array:
    """Return the greatest value in each group, or 0."""
    most = np.zeros(count, values.dtype)
    np.maximum.at(most, groups, values)
    return most


def _joined(pairs: Array, saddle: Array, height: Array, neck: float) -> Array:
    """Return the highest lobe that each is joined to, by saddles above the share `neck`."""
    joined, heights = list(range(len(height))), height.tolist()

    def summit(lobe: int) -> int:
        while joined[lobe] != lobe:
            lobe = joined[lobe]
        return lobe

    order = np.argsort(-saddle)
    order = order[saddle[order] > neck * height[pairs[order]].min(axis=1)]
    for sides, level in zip(pairs[order].tolist(), saddle[order].tolist()):
        lower, higher = sorted(map(summit, sides), key=heights.__getitem__)
        if level > neck * heights[lower]:
            joined[lower] = higher
    return np.array([summit(lobe) for lobe in joined])
