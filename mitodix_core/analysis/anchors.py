"""Where the mothers and daughters of the events stand in the table of cells."""

from __future__ import annotations

from collections import defaultdict
from typing import Sequence, Tuple

import numpy as np

from ..records.arrays import Array, best_by, concatenate, length
from ..records.cells import Cells, decimals_for
from ..records.divisions import Cell, Division, table_of

NEAR = 0.5  # radii within which a cell without a label is one of the table's
FILLED = 0.7  # share of a mask that the events' cells must hold to replace it

Key = Tuple[float, ...]  # a frame and a position, as they are written


def row_of(cells: Cells, cell: Cell, aspect: Sequence[float], reach: float) -> int:
    """Return the row with this cell's label or, if it has none, the nearest in reach. Else -1."""
    return rows_of(cells, [cell], aspect, reach)[0]


def rows_of(
    cells: Cells, sought: Sequence[Cell], aspect: Sequence[float], reach: float
) -> list[int]:
    """Return `row_of` each."""
    frames = np.array([cell.frame for cell in sought], int)
    starts, stops = np.searchsorted(cells.frame, [frames, frames + 1]).tolist()
    x, parts = cells.position[:, -1], []
    for cell, start, stop in zip(sought, starts, stops):
        if cell.label:
            possible = cells.label[start:stop] == cell.label
        else:
            possible = ~(abs(x[start:stop] - cell.position[-1]) > reach / aspect[-1])
        parts.append(start + possible.nonzero()[0])
    rows = np.concatenate([frames[:0], *parts])
    owner = np.arange(len(sought)).repeat([len(part) for part in parts])
    where = np.reshape([cell.position for cell in sought], (len(sought), len(aspect)))
    offset = np.nan_to_num((cells.position[rows] - where[owner]) * aspect)  # z may be unknown
    distance = length(offset)
    fits = np.array([bool(cell.label) for cell in sought], bool)[owner] | (distance <= reach)
    return np.append(rows[fits], -1)[best_by(owner[fits], -distance[fits], len(sought))].tolist()


def anchor(
    cells: Cells, events: Sequence[Division], aspect: Sequence[float], radius: float
) -> tuple[Cells, Array, Array]:
    """Give each cell of the events a row of its own, even where masks are shared or missing.

    Return the new table, the new place of each old row, and the rows of each event (event, 3).
    """
    listed = [cell for event in events for cell in event.cells]
    places = np.round([cell.position for cell in listed], decimals_for(radius)).tolist()
    keys = [(cell.frame, *place) for cell, place in zip(listed, places)]
    distinct = dict(zip(keys, listed))
    claims: dict[int, list[Key]] = defaultdict(list)
    for key, row in zip(distinct, rows_of(cells, [*distinct.values()], aspect, NEAR * radius)):
        claims[row].append(key)
    rows: dict[Key, int] = {}
    added: list[Cell] = []
    for row, inside in claims.items():
        if row >= 0 and not sum(distinct[key].size for key in inside) < FILLED * cells.size[row]:
            rows[inside[0]] = row
        for key in inside:
            if key not in rows:
                rows[key] = len(cells) + len(added)
                added.append(distinct[key])
    widths = cells.position.shape[1], cells.channels.shape[1]
    shared = [inside[0] for inside in claims.values() if inside[1:]]
    table = concatenate([cells, table_of(added, *widths)])
    for name, column in vars(table_of([distinct[key] for key in shared], *widths)).items():
        vars(table)[name][[rows[key] for key in shared]] = column
    order = np.argsort(table.frame, kind="stable")
    place = np.argsort(order, kind="stable")  # which is quick where nearly all is in order
    anchors = np.array([rows[key] for key in keys], int)
    return table[order], place[: len(cells)], place[anchors.reshape(-1, 3)]
