"""What to mark in each frame, for everything that draws events."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..result import Result

COLOURS = (255, 176, 0), (0, 200, 255), (0, 200, 255)  # by role; apart in colour blindness too


class Mark(NamedTuple):
    """A mother or a daughter."""

    event: int  # from 0
    role: int
    value: int  # in the frame that `paint` gives
    position: Array


def marked(result: Result) -> dict[int, list[Mark]]:
    """Return the marks of each frame that has any."""
    cells, marks = result.tracks.cells, defaultdict(list)
    for (event, role), row in np.ndenumerate(result.tracks.anchors):
        t = int(cells.frame[row])
        marks[t].append(Mark(event, role, row - cells.rows_in(t).start + 1, cells.position[row]))
    return dict(marks)
