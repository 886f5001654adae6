"""Where the mothers and daughters of the events stand in the table of cells."""

from __future__ import annotations

from collections import defaultdict
from typing import Sequence

import numpy as np

from ..records.arrays import Array, concatenate, length
from ..records.cells import Cells, decimals_for
from ..records.divisions import Cell, Division, table_of

NEAR = 0.5  # radii within which a cell without a label is one of the table's
FILLED = 0.7  # share of a mask that the events' cells must hold to replace it


def row_of(cells: Cells, cell: Cell, aspect: Sequence[float], reach: float) -> int:
    """Return the row with this cell's label or, if it has none, the nearest in reach. Else -1."""
    rows = cells.rows_in(cell.frame)
    offset = np.nan_to_num((cells.position[rows] - cell.position) * aspect)  # z may be unknown
    distance = length(offset)
    fits = cells.label[rows] == cell.label if cell.label else distance <= reach
    return rows.start + int(np.argmin(np.where(fits, distance, np.inf))) if fits.any() else -1


def anchor(
    cells: Cells, events: Sequence[Division], aspect: Sequence[float], radius: float
) -> tuple[Cells, Array, Array]:
    """Give each cell of the events a row of its own, even where masks are shared or missing.

    Return the new table, the new place of each old row, and the rows of each event (event, 3).
    """
    decimals = decimals_for(radius)

    def key(cell: Cell) -> tuple[float, ...]:
        return cell.frame, *(round(at, decimals) for at in cell.position)

    claims: dict[int, list[Cell]] = defaultdict(list)
    for cell in {key(cell): cell for event in events for cell in event.cells}.values():
        claims[row_of(cells, cell, aspect, NEAR * radius)].append(cell)
    rows: dict[tuple[float, ...], int] = {}
    added: list[Cell] = []
    for row, inside in claims.items():
        if row >= 0 and not sum(cell.size for cell in inside) < FILLED * cells.size[row]:
            rows[key(inside[0])] = row
        for cell in inside:
            if key(cell) not in rows:
                rows[key(cell)] = len(cells) + len(added)
                added.append(cell)
    widths = cells.position.shape[1], cells.channels.shape[1]
    shared = [inside[0] for inside in claims.values() if inside[1:]]
    table = concatenate([cells, table_of(added, *widths)])
    for name, column in vars(table_of(shared, *widths)).items():
        vars(table)[name][[rows[key(cell)] for cell in shared]] = column
    order = np.argsort(table.frame, kind="stable")
    place = np.argsort(order)
    anchors = np.array([[rows[key(cell)] for cell in e.cells] for e in events], int)
    return table[order], place[: len(cells)], place[anchors.reshape(-1, 3)]
