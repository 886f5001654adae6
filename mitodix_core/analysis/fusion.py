"""A lineage that exists already, as evidence: another tracker's, or a saved result's."""

from __future__ import annotations

from typing import Mapping

import numpy as np

from ..records.arrays import Array, length
from ..records.cells import Cells, Moves


def moves_along(cells: Cells, track: Array, parents: Mapping[int, int]) -> Moves:
    """Return a lineage's links. Where its division is no event, the nearer daughter continues."""
    order = np.lexsort((cells.frame, track))
    same = track[order[1:]] == track[order[:-1]]
    first, last = (dict(zip(track[rows].tolist(), rows.tolist())) for rows in (order[::-1], order))
    births = [(last[p], first[k]) for k, p in parents.items() if k in first and p in last]
    mother, child = np.array(births, int).reshape(-1, 2).T
    away = length(cells.position[mother] - cells.position[child])
    moves = Moves(
        np.append(order[:-1][same], mother),
        np.append(order[1:][same], child),
        np.append(np.ones(same.sum()), 0.5 / (1 + away)),
    )
    return moves[cells.frame[moves.source] < cells.frame[moves.target]]
