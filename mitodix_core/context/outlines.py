"""What is known of a hypothesis before its light is measured."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..records.arrays import Array, Table

# A user's mask; two of them; the second segmentation's, over a mask; and where there is none.
MASK, UNION, REDRAWN, UNMASKED = KINDS = range(4)


@dataclass(frozen=True)
class Outlines(Table):
    """A row for each region that may be one cell."""

    kind: Array
    mask: Array  # row of the user's mask that holds most of it, or -1
    centre: Array  # (n, axis)
    size: Array
    clipped: Array  # it touches the edge of the frame
    coverage: Array  # how many of the user's masks it accounts for
    bare: Array  # from 0, if the user's masks cover it, to 1, if they all but miss it
    cut: Array  # it holds two or more of the user's masks


@dataclass(frozen=True)
class Conflicts(Table):
    """A row for each member of a conflict set. At most one of a set is real."""

    hypothesis: Array
    conflict_set: Array


NO_CONFLICTS = Conflicts(np.zeros(0, int), np.zeros(0, int))
