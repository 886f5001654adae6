"""What the masks and the image of a movie can be asked."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..records.arrays import TINY, Array, best_by, length, weighted_median
from . import constants as c
from .hypotheses import MASK, Hypotheses


class Evidence(NamedTuple):
    """Position always counts."""

    outlines: bool  # size and shape
    image: bool  # how cells look, as far as this movie's own divisions teach it
    marker: bool  # its light is the cell's own: it is conserved, and can outline the cell


def is_marker(cells: Hypotheses, moves: Array) -> bool:
    """Say whether the light shows the cells, outlines them, and goes with them.

    It goes with them if it hardly changes between frames, or stays when their size changes.
    """
    masks, closeness = cells[cells.kind == MASK], -length(np.subtract(*cells.centre[moves.T]))
    early, late = moves[mutual_best(moves, closeness, len(cells))].T
    whole = cells.size[early] > weighted_median(masks.size, masks.size) / 2
    early, late = early[whole], late[whole]
    stands_out = masks.level * masks.contrast > masks.brightness / 2
    # By area, so that debris does not outvote the cells.
    visible, outlined = (masks.size @ x / masks.size.sum() for x in (stands_out, masks.confirmed))
    if not len(late) or visible < c.MARKER_VISIBLE or outlined < c.MARKER_OUTLINED:
        return False
    extent = np.sqrt(cells.size * cells.intensity / cells.brightness)
    light, size = (abs(np.log(x[late] / x[early])) for x in (cells.intensity, extent))
    reshaped = size >= np.quantile(size, c.RESHAPED)
    followed = np.median(light[reshaped] / (size[reshaped] + TINY))
    return bool(np.median(light) < c.MARKER_STEADY or followed < c.MARKER_FOLLOWS)


def has_outlines(cells: Hypotheses) -> bool:
    """Say whether the masks have the cells' own sizes. Spots drawn as equal discs do not."""
    sizes = np.log(cells.size[cells.kind == MASK])
    return bool((abs(sizes - np.median(sizes)) < c.SAME_SIZE).mean() < c.STAMPED)


def mutual_best(moves: Array, score: Array, count: int) -> Array:
    """Say which moves are the best of both their ends."""
    first, second = (best_by(ends, score, count)[ends] for ends in moves.T)
    return first == second
