"""The size of the nuclei, from an image alone.

Every round, bright blob has a size at which a difference of Gaussians responds to it most. The
blobs vote, so a speck of dirt, a colony or a lamp's hot spot is outvoted, however bright it is.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator

import numpy as np
import scipy  # which loads ndimage on first use
from scipy.spatial import cKDTree

from ..records.arrays import Array, Table, concatenate, weighted_median
from ..records.movie import Frames
from ..records.settings import Settings
from ..system.parallel import in_threads, thread_count
from .background import imaged
from .filters import blur, extreme
from .frame import checked_aspect
from .grid import Grid
from .masks import radius_of
from .segmentation import segment

SMALLEST_RADIUS = 2.5  # pixel widths
STEP = 2 ** (1 / 3)  # from one size to the next
NOISE_MARGIN = 4  # standard deviations
LEAN = 0.5  # responses count by this power of their size, or a spot would hide its nucleus
OUTLIERS = 3  # the greatest votes, up to so many or a fifth of all, count like the next one
COLONY = 1.5  # strength times radius, summed over a blob's parts, against its own
LOOSE = 1.45  # the most that an outline exceeds its own blob in radius
FLATTEST = 6  # the ratio of a blob's two curvatures; a ridge or an edge has more


def movie_radius(images: Frames, settings: Settings) -> float:
    """Return the radius of the nuclei, from a few frames from all through the movie."""

    def radius_in(t: int) -> float | None:
        image = np.asarray(images[t])
        aspect = checked_aspect(t, image, settings)
        radius = blob_radius(image, aspect)
        return radius and _outgrown(radius, image, aspect)

    times = np.unique(np.linspace(0, len(images) - 1, 5).astype(int)).tolist()
    found = in_threads(radius_in, times, thread_count(None, np.shape(images[0])))
    radii = [radius for radius in found if radius]
    # In whole steps, which are all that it can tell apart: like movies then get one radius.
    steps = np.log(np.median(radii or SMALLEST_RADIUS) / SMALLEST_RADIUS) / np.log(STEP)
    return float(SMALLEST_RADIUS * STEP ** max(round(steps), 0))


def _outgrown(radius: float, image: Array, aspect: Array) -> float:
    """Blobs may be spots in the nuclei. Outlines then enclose far more, and give the size."""
    labels = segment(image, radius, aspect)
    size = np.bincount(labels[labels > 0])[1:] * aspect.prod()
    if not len(size):
        return radius
    outlined = float(radius_of(weighted_median(size, _capped(size, len(size))), image.ndim))
    return outlined if outlined > LOOSE * radius else radius


def blob_radius(image: Array, aspect: Array) -> float | None:
    """Return the radius that the blobs vote for, or None if there is no blob."""
    blobs = _find_blobs(image[imaged(image)], aspect)
    if not len(blobs):
        return None
    # Faint, small blobs are many: grain, and the texture of nuclei.
    votes = blobs.strength**3 * blobs.radius**4 * ~_are_colonies(blobs)
    votes = _capped(votes, int(blobs.clear.sum()))
    sizes, size = np.unique(blobs.radius, return_inverse=True)
    radii = sizes[0] * STEP ** np.arange(0, np.log(sizes[-1] / sizes[0]) / np.log(STEP) + 0.1, 0.25)
    apart = np.log(radii[:, None] / sizes) / np.log(STEP)
    return float(radii[np.argmax(np.exp(-(apart**2) / 2) @ np.bincount(size, votes))])


def _capped(votes: Array, voters: int) -> Array:
    """Let the few greatest votes count like the next one."""
    return np.minimum(votes, np.sort(votes)[-min(voters // 5 + 1, OUTLIERS)])


@dataclass(frozen=True)
class _Blobs(Table):
    """A row for each peak over place and size."""

    centre: Array  # in pixel widths
    radius: Array
    strength: Array  # above what noise reaches
    clear: Array  # it is twice what noise reaches


def _find_blobs(image: Array, aspect: Array) -> _Blobs:
    layers = _layers(image, aspect)
    finer, layer = next(layers), next(layers)
    found, lean = [], STEP**LEAN
    for coarser in layers:
        at = layer.peaks()
        strength = layer.response[tuple(at)].astype(float)
        where = at * layer.grid.step[:, None] + layer.grid.origin[:, None]
        best = strength > np.maximum(finer.at(where) / lean, coarser.at(where) * lean)
        radius = np.full(len(best), layer.radius * np.sqrt(1 - LEAN / 2))  # undo the lean
        blobs = _Blobs(where.T, radius, strength - layer.floor, strength > 2 * layer.floor)
        found.append(blobs[best])
        finer, layer = layer, coarser
    return concatenate(found)


def _are_colonies(blobs: _Blobs) -> Array:
    """Say which blobs are made of many smaller ones."""
    colony, parts = np.zeros(len(blobs), bool), blobs[blobs.clear]
    for radius in np.unique(parts.radius):
        rows = np.flatnonzero(blobs.clear & (blobs.radius == radius))
        small = parts[(parts.radius < radius / 2) & (parts.radius > radius / 12)]
        if len(small):
            tree = cKDTree(blobs.centre[rows])
            home = tree.query(small.centre, distance_upper_bound=radius)[1]
            held = np.bincount(home, small.strength * small.radius, len(rows) + 1)[:-1]
            colony[rows] = held > COLONY * radius * blobs.strength[rows]
    return colony


@dataclass(frozen=True)
class _Layer:
    """The difference of Gaussians at one size."""

    radius: float
    grid: Grid
    response: Array
    floor: float  # what noise alone reaches

    def at(self, positions: Array) -> Array:
        """Return the response at positions (axis, point)."""
        at = self.grid.indices(positions)
        return scipy.ndimage.map_coordinates(self.response, at, order=1, mode="nearest")

    def peaks(self) -> Array:
        """Return the indices (axis, peak) of the peaks that are round in x and y."""
        response = self.response
        highest = extreme(np.maximum, response, np.ones(response.ndim))
        *z, y, x = np.nonzero(((response == highest) & (response > self.floor))[..., 1:-1, 1:-1])
        near = [[response[(*z, y + i, x + j)].astype(float) for j in range(3)] for i in range(3)]
        yy, xx = near[0][1] + near[2][1] - 2 * near[1][1], near[1][0] + near[1][2] - 2 * near[1][1]
        xy = (near[0][0] + near[2][2] - near[0][2] - near[2][0]) / 4
        rounded = (xx + yy) ** 2 * FLATTEST < (FLATTEST + 1) ** 2 * (xx * yy - xy**2)
        return np.array([*z, y + 1, x + 1])[:, rounded]


def _layers(image: Array, aspect: Array) -> Iterator[_Layer]:
    """Yield a layer for each size, and one more at either end."""
    largest = max(min(image.shape[-2:]) / 4, 2 * SMALLEST_RADIUS)
    image = np.subtract(image, image.min(), dtype=np.float32)
    rows = image.reshape(-1, image.shape[-1])[:: max(image.size // 50_000, 1)]
    noise = 1.05 * np.median(abs(np.diff(rows))) + 1e-5 * image.max()  # or float32's rounding
    bins, binned = np.ones(image.ndim, int), image
    for step in range(-1, int(np.log(largest / SMALLEST_RADIUS) / np.log(STEP)) + 2):
        radius = SMALLEST_RADIUS * STEP**step
        sigma = radius / np.sqrt(image.ndim)
        halve = 1 + ((sigma / aspect / bins > 3) & (np.array(binned.shape) > 1))
        binned, bins = Grid(binned.shape, aspect, halve).average(binned), bins * halve
        grid = Grid(image.shape, aspect, bins)
        inner, outer = (blur(binned, sigma / grid.step * factor) for factor in (0.8, 1.25))
        # The filter averages white noise over so many pixels.
        pixels = np.clip(2 * np.sqrt(np.pi) * sigma / aspect, 1, image.shape).prod()
        yield _Layer(radius, grid, inner - outer, NOISE_MARGIN * 0.65 * noise / np.sqrt(pixels))
