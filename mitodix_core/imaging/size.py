"""The size of the nuclei, from an image alone."""

from __future__ import annotations

import numpy as np
from scipy import ndimage as ndi

from ..records.arrays import Array
from ..records.movie import Frames
from ..records.settings import Settings
from .background import imaged
from .frame import checked_aspect
from .grid import Grid

SMALLEST_RADIUS = 2.5  # pixel widths


def movie_radius(images: Frames, settings: Settings) -> float:
    """Return the median of `blob_radius` over a few frames from all through the movie."""
    times = np.unique(np.linspace(0, len(images) - 1, 5).astype(int))
    some = ((t, np.asarray(images[t])) for t in times.tolist())
    return float(np.median([blob_radius(x, checked_aspect(t, x, settings)) for t, x in some]))


def blob_radius(image: Array, aspect: Array) -> float:
    """Return the radius at which the difference of Gaussians responds most strongly."""
    image = image[imaged(image)]
    largest = max(min(image.shape[-2:]) / 6, 2 * SMALLEST_RADIUS)
    radii = SMALLEST_RADIUS * 2 ** np.arange(0, np.log2(largest / SMALLEST_RADIUS), 1 / 3)
    strengths = []
    for radius in radii:
        grid = Grid.for_radius(image.shape, aspect, 2 * radius)
        binned, sigma = grid.average(image), radius / np.sqrt(image.ndim) / grid.step
        inner, outer = (ndi.gaussian_filter(binned, sigma * factor) for factor in (0.8, 1.25))
        # The strongest hundredth: nuclei count, however few they are, and noise does not.
        strengths.append(np.percentile(inner - outer, 99))
    return float(radii[np.argmax(strengths)])
