"""The outline of a cell at a place that the forest voted for."""

from __future__ import annotations

import numpy as np
from scipy import ndimage as ndi
from skimage.segmentation import watershed

from ..records.arrays import Array, box_around, length
from ..records.cells import elongation

EDGE = 0.45  # share of a cell's level, over its surroundings, at its outline
FARTHEST = 1.6  # radii from the vote


def outline(
    plane: Array, places: Array, radius: float, sign: float, taken: Array
) -> list[tuple[tuple[Array, ...], Array, tuple[float, float, float]]]:
    """Return pixels, centre and (size, intensity, elongation) for a mother, or for two sisters.

    With `sign` -1 cells are dark, as within a membrane. `taken` pixels belong to other cells.
    """
    box = box_around(places.mean(axis=0), np.ptp(places, axis=0) / 2 + 2.2 * radius, plane.shape)
    corner, raw = np.array([side.start for side in box]), plane[box].astype(float)
    smooth, pixels = ndi.gaussian_filter(sign * raw, radius / 10), np.moveaxis(np.mgrid[box], 0, -1)
    away = np.array([length(pixels - place) for place in places])
    low, seeds = np.percentile(smooth, 10), np.zeros(raw.shape, int)
    # Other summits keep their own slopes, so that a touching neighbour is left out.
    seeds[(smooth == ndi.maximum_filter(smooth, int(radius) | 1)) & (away.min(axis=0) > radius)] = 3
    levels = []
    for i, distance in enumerate(away):
        near = (distance <= max(0.4 * radius, distance.min())) & (distance <= away.min(axis=0))
        levels.append(np.percentile(smooth[near], 75) if near.any() else low)
        seeds[near & (smooth >= levels[-1])] = i + 1
    basins, found = watershed(-smooth, seeds, mask=smooth >= low + EDGE * (min(levels) - low)), []
    for i, (distance, level) in enumerate(zip(away, levels)):
        own = (
            (basins == i + 1)
            & (smooth >= low + EDGE * (level - low))
            & (distance < FARTHEST * radius)
        )
        own = ndi.binary_fill_holes(own) & ~taken[box]
        if own.sum() < 0.1 * radius**2:  # the image shows no outline here
            own = (distance <= max(0.6 * radius, distance.min())) & (
                distance <= away.min(axis=0) + 1e-9
            )
        at = np.argwhere(own) + corner
        spread = (
            np.atleast_2d(np.cov(at.T, bias=True)) + np.eye(2) / 12 if len(at) > 1 else np.eye(2)
        )
        light = np.maximum(raw[own] - np.percentile(raw, 10), 1e-9).sum()
        centre = at.mean(axis=0) if len(at) else places[i]
        found.append(
            (tuple(at.T), centre, (float(len(at)), float(light), float(elongation(spread))))
        )
    return found
