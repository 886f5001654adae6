"""Discs that stand in for masks where only the centres are known."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import scipy  # which loads ndimage on first use
from scipy.spatial import cKDTree

from ..records.arrays import Array
from .masks import NO_LABEL, Masks, radius_of

STANDS_OUT = 8  # median deviations of a mean, which is about four standard errors


def radius_between(centres: Array) -> float | None:
    """Return half the median distance to the nearest neighbour, if there is one."""
    if len(centres) < 2:
        return None
    return float(np.median(cKDTree(centres).query(centres, 2)[0][:, 1])) / 2


def radius_around(image: Array, centres: Array, aspect: Array) -> float | None:
    """Return the distance at which the median profile is halfway back to the surroundings.

    The cells may be bright or dark. If they do not stand out at all, return None.
    """
    ndim = image.ndim
    rays = np.array([ray for ray in np.ndindex((3,) * ndim) if ray != (1,) * ndim]) - 1.0
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    distances = np.geomspace(1, max(2, min(image.shape[-2:]) / 4), 60)
    some = centres[:: len(centres) // 300 + 1]
    where = (some[:, None, None] + distances[:, None, None] * rays) / aspect
    values = scipy.ndimage.map_coordinates(image, where.T, output=float, order=0, mode="nearest")
    rings = np.median(values, axis=0)  # (distance, cell)
    rings -= np.median(rings[-len(rings) // 4 :], axis=0)
    profile = np.median(rings, axis=1)
    peak = int(np.argmax(abs(profile)))
    scatter = np.median(abs(rings[peak] - profile[peak])) / np.sqrt(len(some))
    if abs(profile[peak]) <= STANDS_OUT * scatter:
        return None
    profile *= np.sign(profile[peak])
    half = (profile[peak] + profile[peak:].min()) / 2
    outside = peak + int(np.argmax(profile[peak:] <= half))
    pair = [outside, max(outside - 1, 0)]
    return float(np.interp(half, profile[pair], distances[pair]))


def draw_discs(
    shape: tuple[int, ...], centres: Array, radius: float, aspect: Array
) -> tuple[Array, Masks]:
    """Return the key image and table of discs, cut halfway where two would overlap."""
    centres = np.unique(centres, axis=0)
    keys = np.zeros(shape, np.int32)
    reach = np.ceil(radius / aspect).astype(int)
    for index in np.rint(centres / aspect).astype(int):
        keys[tuple(slice(max(i - r, 0), i + r + 1) for i, r in zip(index, reach))] = 1
    pixels = np.argwhere(keys)
    found = cKDTree(centres).query(pixels * aspect, distance_upper_bound=radius)[1]
    keys[tuple(pixels.T)] = (found + 1) % (len(centres) + 1)
    discs, far = discs_at(centres, radius), np.multiply(shape, aspect) - 1 - centres
    return keys, replace(discs, clipped=(np.minimum(centres, far)[:, -2:] < radius).any(axis=1))


def discs_at(centres: Array, radius: float) -> Masks:
    """Return the table of discs around distinct centres, which are in order of position."""
    count, ndim = centres.shape
    size = (radius / radius_of(1.0, ndim)) ** ndim
    return Masks(
        np.arange(count) + 1,
        np.full(count, NO_LABEL),
        centres,
        np.full(count, size),
        np.zeros((count, ndim, ndim), np.float32),  # a disc says nothing of the cell's shape
        np.zeros(count, bool),
    )
