"""The user's masks: their labels, centres and sizes."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from ..records.arrays import Array, Table, runs_of, weighted_median

NO_LABEL = 0
# Sizes over the typical one. The small daughter of a 5 to 1 division is born at about a tenth.
SPECK = 0.04
GIANT = 4.0  # radii over the typical one
RESOLVED = 20  # pixels that an outline needs to have a shape


@dataclass(frozen=True)
class Masks(Table):
    """A row per mask, in order of position, so that label numbers cannot sway a result."""

    key: Array  # the value that marks it in the key image
    label: Array  # the user's label
    centre: Array  # in pixel widths
    size: Array  # area or volume, in pixel widths
    covariance: Array  # (mask, axis, axis), of the positions within it
    clipped: Array  # it touches the edge of the frame in x or y

    def in_order(self) -> Masks:
        """Return the rows sorted by position."""
        return self[np.lexsort((self.size, *self.centre.T[::-1]))]

    def typical_radius(self, pixel: float = 1.0) -> float:
        """Return the median radius of the masks that are no specks beside a typical pixel's.

        Among several masks, the largest weighs no more than the next. `pixel` is the size of one.
        """
        resolved = np.count_nonzero(self.size >= RESOLVED * pixel)
        most = np.sort(self.size)[-1 - (resolved >= 3) - resolved // 50]
        size = weighted_median(self.size, np.minimum(self.size, most))
        # Masks that merge are few but large, so count the others once each.
        whole = np.sort(self.size[self.size >= size / 6])
        size = whole[(len(whole) - 1) // 2]
        return float(radius_of(size, self.centre.shape[1]))

    def cells(self, radius: float | None = None, pixel: float = 1.0) -> Masks:
        """Return all but specks and giants. What a given `radius` makes plausible stays too."""
        if not len(self):
            return self
        typical, ndim = self.typical_radius(pixel), self.centre.shape[1]
        small, large = sorted([typical, radius or typical])
        radii = radius_of(self.size, ndim)
        return self[(radii >= SPECK ** (1 / ndim) * small) & (radii <= GIANT * large)]

    def rows(self, keys: Array) -> Array:
        """Turn a key image into an image of row numbers from 1, with 0 for the background."""
        return recode(keys, self.key, np.arange(len(self)) + 1)


def narrow(numbers: Array) -> Array:
    """Return labels in 16 bits if they fit, which halves the work on an image of them."""
    return numbers.astype(np.uint16 if numbers.max() < 2**16 else np.uint32)


def recode(image: Array, old: Array, new: Array) -> Array:
    """Return a label image with each `old` value as its `new` one, and any other as 0."""
    old, new = np.append(0, old), narrow(np.append(0, new).astype(int))
    order, (starts, runs) = np.argsort(old), runs_of(image)
    values = image.ravel()[starts].astype(np.int64)
    at = order[np.searchsorted(old[order], values) % len(old)]
    return np.repeat(new[at] * (old[at] == values), runs).reshape(image.shape)


def radius_of(size: Array | float, ndim: int) -> Array:
    """Return the radius of a disc or ball of this area or volume."""
    return np.power(size / (np.pi if ndim == 2 else 4 / 3 * np.pi), 1 / ndim)


def measure_masks(labels: Array, aspect: Array) -> Masks:
    """Return the table of a label image."""
    starts, runs = runs_of(labels)
    values = labels.ravel()[starts]
    starts, runs, values = (column[values != 0] for column in (starts, runs, values))
    keys, row = np.unique(values.astype(np.int64), return_inverse=True)
    where = np.array(np.unravel_index(starts, labels.shape))
    return Masks(keys, keys, *measure_runs(row, where, runs, labels.shape, aspect)).in_order()


def measure_runs(
    row: Array, where: Array, runs: Array, shape: tuple[int, ...], aspect: Array
) -> tuple[Array, Array, Array, Array]:
    """Return the columns of `Masks` from `centre` on. Runs are far fewer than pixels.

    `row` has each run's mask, and `where` (axis, run) its first pixel.
    """
    ndim, middles, lengths = len(shape), where.astype(float), runs.astype(float)
    middles[-1] += (lengths - 1) / 2
    pixels = np.bincount(row, lengths)
    centre = np.array([np.bincount(row, lengths * along) for along in middles]) / pixels
    middles -= centre.take(row, axis=1)
    second = np.empty((len(pixels), ndim, ndim))
    for i, j in combinations_with_replacement(range(ndim), 2):
        # A pixel has a width of its own, so a mask one slice thick still has a spread in z.
        own = 0 if i != j else lengths**2 / 12 if i == ndim - 1 else 1 / 12
        second[:, i, j] = second[:, j, i] = np.bincount(
            row, lengths * (middles[i] * middles[j] + own)
        )
    y, x = where[-2:]
    clipped = np.zeros(len(pixels), bool)
    clipped[row[(y == 0) | (x == 0) | (y == shape[-2] - 1) | (x + runs == shape[-1])]] = True
    covariance = second / pixels[:, None, None] * (aspect[:, None] * aspect)
    return centre.T * aspect, pixels * aspect.prod(), covariance.astype(np.float32), clipped
