"""What the masks and the image of a movie can be asked."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..records.arrays import TINY, Array, best_by, length, weighted_median
from . import constants as c
from .hypotheses import Hypotheses
from .links import Links
from .outlines import MASK


class Evidence(NamedTuple):
    """Position always counts."""

    outlines: bool  # size and shape
    image: bool  # how cells look, as far as this movie's own divisions teach it
    marker: bool  # its light is the cell's own: it is conserved, and can outline the cell


def follows_cells(links: Links) -> bool:
    """Say whether the light shows the cells, and goes with them, as a marker does.

    It goes with them if it hardly changes between frames, or stays when their size changes.
    """
    cells, moves = links.masks, links.edges.moves
    closeness = -length(np.subtract(*cells.centre.take(moves.T, 0)))
    early, late = moves[mutual_best(moves, closeness, len(cells))].T
    if not len(late):
        return False
    whole = cells.size[early] > weighted_median(cells.size, cells.size) / 2
    early, late = early[whole], late[whole]
    stands_out = cells.level * cells.contrast > cells.brightness / 2
    # By area, so that debris does not outvote the cells.
    if not len(late) or np.average(stands_out, weights=cells.size) < c.MARKER_VISIBLE:
        return False
    extent = np.sqrt(cells.size * cells.intensity / cells.brightness)
    light, size = (abs(np.log(x[late] / x[early])) for x in (cells.intensity, extent))
    reshaped = size >= np.quantile(size, c.RESHAPED)
    followed = np.median(light[reshaped] / (size[reshaped] + TINY))
    return bool(np.median(light) < c.MARKER_STEADY or followed < c.MARKER_FOLLOWS)


def outlines_cells(found: Hypotheses) -> bool:
    """Say whether the light alone outlines the cells as the masks do. `found` has rivals."""
    masks = found[found.kind == MASK]
    return bool(np.average(masks.confirmed, weights=masks.size) >= c.MARKER_OUTLINED)


def has_outlines(cells: Hypotheses) -> bool:
    """Say whether the masks have the cells' own sizes. Spots drawn as equal discs do not."""
    sizes = np.log(cells.size[cells.kind == MASK])
    return bool((abs(sizes - np.median(sizes)) < c.SAME_SIZE).mean() < c.STAMPED)


def mutual_best(moves: Array, score: Array, count: int) -> Array:
    """Say which moves are the best of both their ends."""
    first, second = (best_by(ends, score, count)[ends] for ends in moves.T)
    return first == second
