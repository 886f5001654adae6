"""Discs that stand in for masks where only the centres are known."""

from __future__ import annotations

import numpy as np
from scipy import ndimage as ndi
from scipy.spatial import cKDTree

from ..records.arrays import Array
from .masks import NO_LABEL, Masks, radius_of


def radius_around(image: Array, centres: Array, aspect: Array) -> float:
    """Return the distance from the centres at which the median profile falls by half."""
    ndim = image.ndim
    rays = np.array([ray for ray in np.ndindex((3,) * ndim) if ray != (1,) * ndim]) - 1.0
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    distances = np.geomspace(1, max(2, min(image.shape[-2:]) / 4), 60)
    some = centres[:: len(centres) // 300 + 1]
    where = (some[:, None, None] + distances[:, None, None] * rays) / aspect
    values = ndi.map_coordinates(image, where.T, output=float, order=0, mode="nearest")
    profile = np.median(np.median(values, axis=0), axis=1)
    peak = int(np.argmax(profile))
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
    size = (radius / radius_of(1.0, len(shape))) ** len(shape)
    count = len(centres)
    return keys, Masks(
        np.arange(count) + 1, np.full(count, NO_LABEL), centres, np.full(count, size)
    )
