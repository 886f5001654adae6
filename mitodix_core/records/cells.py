"""All the cells of a movie, and the evidence that links them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from .arrays import TINY, Array, Table

CHANNEL_MEASURES = ("channel", "signal", "ring")  # the first includes the background


@dataclass(frozen=True)
class Cells(Table):
    """A row per cell, in order of frame. What was not measured is NaN."""

    frame: Array
    label: Array  # the user's own, or 0
    position: Array  # pixel indices in array order
    size: Array  # area or volume, in pixel widths
    intensity: Array  # total, over the background
    elongation: Array  # longest axis over shortest
    brightness: Array  # the mean within the mask, over the background
    texture: Array  # the standard deviation there
    channels: Array  # (cell, channel, measure): each other channel, by `CHANNEL_MEASURES`

    @classmethod
    def of(cls, *first: Array, channels: int = 0) -> Cells:
        """Return a table from its columns up to `elongation`."""
        count = len(first[0])
        rest = (
            np.full(count, np.nan),
            np.full(count, np.nan),
            np.full((count, channels, len(CHANNEL_MEASURES)), np.nan),
        )
        return cls(*(*first, *rest))

    @property
    def signal(self) -> Array:
        """(cell, channel): the mean in the mask, over the background."""
        return self.channels[:, :, 1]

    @property
    def ring(self) -> Array:
        """(cell, channel): the mean in a ring around the mask, over the background."""
        return self.channels[:, :, 2]

    def rows_in(self, frame: int) -> slice:
        """Return the rows of one frame."""
        return slice(*np.searchsorted(self.frame, [frame, frame + 1]).tolist())


@dataclass(frozen=True)
class Moves(Table):
    """Evidence that a row of `Cells` continues as a later one. Rivals are settled by weight."""

    source: Array
    target: Array
    weight: Array


NO_MOVES = Moves(np.zeros(0, int), np.zeros(0, int), np.zeros(0))


def decimals_for(radius: float) -> int:
    """Return the decimals that positions are written with. Points alone may be in any unit."""
    return 2 + max(-math.floor(math.log10(radius)), 0)


def elongation(spread: Array) -> Array:
    """Return the ratio of the longest axis to the shortest, given covariances."""
    variances = np.maximum(np.linalg.eigvalsh(spread), TINY)
    return np.sqrt(variances[..., -1] / variances[..., 0])
