"""What to mark in each frame, for everything that draws events."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..records.arrays import Array
from .outcome import Outcome


class Mark(NamedTuple):
    """A mother or a daughter."""

    event: int  # from 0
    role: int
    value: int  # in the frame that `paint` gives
    position: Array


def marked(result: Outcome) -> dict[int, list[Mark]]:
    """Return the marks of each frame that has any."""
    cells, marks = result.tracks.cells, defaultdict(list)
    for (event, role), row in np.ndenumerate(result.tracks.anchors):
        t = int(cells.frame[row])
        marks[t].append(Mark(event, role, row - cells.rows_in(t).start + 1, cells.position[row]))
    return dict(marks)
