"""The mistakes of a segmentation, made on purpose."""

from __future__ import annotations

import numpy as np
from scipy import ndimage as ndi

from ..records.arrays import Array
from .scene import Scene


def spoil(tracks: Array, scene: Scene, rng: np.random.Generator) -> Array:
    """Return labels with the scene's mask errors, numbered at random."""
    labels, spare = tracks.copy(), int(tracks.max()) + 1
    gap = np.ceil(0.3 * scene.radius / np.array(scene.aspect)).astype(int)
    for track, tight in enumerate(ndi.find_objects(tracks), 1):
        if tight is None:
            continue
        box = tuple(slice(max(s.start - g, 0), s.stop + g) for s, g in zip(tight, gap))
        near, own = labels[box], tracks[box] == track
        missing, cut, merged, speck = rng.random(4)
        if missing < scene.missing:
            near[own] = 0
        elif cut < scene.cut:
            pixels = np.argwhere(own)
            side = (pixels - pixels.mean(axis=0)) * scene.aspect @ rng.normal(size=tracks.ndim)
            near[tuple(pixels[side > 0].T)], spare = spare, spare + 1
        elif merged < scene.merged:
            others = near[ndi.maximum_filter(own, 2 * gap + 1) & ~own & (near > 0)]
            if len(others):
                reach = [ndi.maximum_filter(one, 2 * gap + 1) for one in (own, near == others[0])]
                near[own | (reach[0] & reach[1] & (near == 0))] = others[0]
        if speck < scene.specks:
            spot = labels[tuple(slice(i, i + g) for i, g in zip(rng.integers(tracks.shape), gap))]
            spot[spot == 0], spare = spare, spare + 1
    return shuffle_labels(labels, rng)


def shuffle_labels(labels: Array, rng: np.random.Generator) -> Array:
    """Renumber at random from 1, so that a label says nothing about a cell's track."""
    present = np.flatnonzero(np.bincount(labels.ravel())[1:]) + 1
    number = np.zeros(int(labels.max()) + 1, np.uint16 if len(present) < 2**16 else np.uint32)
    number[present] = rng.permutation(len(present)) + 1
    return number[labels]
