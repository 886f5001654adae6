"""The cells that a reviewer's clicks stand for."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

import numpy as np

from ..records.decisions import Click
from ..records.divisions import Cell, Division, Flag, cells_at
from .anchors import row_of
from .outcome import Outcome


def with_cells(division: Division, result: Outcome, own: Sequence[Cell] = ()) -> Division:
    """Give each place its mask, and flag what the masks lack. Those of `own` stay as they are."""
    cells: list[Cell] = []
    for cell in division.cells:
        near = _unchanged(cell, own, result) or _mask_of(cell, result)
        depth = near or (cells[0] if cells else None)
        z = depth.position[0] if depth else result.shape[0] / 2
        bare = Cell(cell.frame, tuple(np.nan_to_num(cell.position, nan=z).tolist()))
        if near and isinstance(cell, Click) and not _unchanged(cell, own, result):
            near = replace(near, position=bare.position)
        if near and near in cells:  # format 1 moves both daughters to their one mask's centre
            first = np.nan_to_num(division.daughter1.position, nan=z)
            cells[1] = Cell(cell.frame, tuple(first.tolist()), near.label)
            near = replace(bare, label=near.label)
        cells.append(near or bare)
    mother, *sisters = cells
    shared = bool(sisters[0].label) and sisters[0].label == sisters[1].label
    if shared:  # the mask's size is neither's
        sisters = [c if c in own else Cell(c.frame, c.position, c.label) for c in sisters]
    masked = result.cells.label.any()
    flags = {
        Flag.SHARED_MASK: shared,
        Flag.NO_MASK: masked and not all(cell.label for cell in sisters),
        Flag.MISSING_MOTHER: masked and not mother.label,
    }
    found = tuple(flag for flag, applies in flags.items() if applies)
    return Division(mother, sisters[0], sisters[1], division.probability, found)


def _unchanged(cell: Cell, own: Sequence[Cell], result: Outcome) -> Cell | None:
    rounding = 0.6 / 10**result.decimals
    same = (c for c in own if np.allclose(c.position, cell.position, 0, rounding))
    return next((c for c in same if c.frame == cell.frame), None)


def _mask_of(cell: Cell, result: Outcome) -> Cell | None:
    """Return the mask that the page showed or, if the masks have changed, the nearest in reach."""
    table, row = result.cells, -1
    if isinstance(cell, Click):
        if cell.mask is None:
            return None
        table = result.tracks.cells  # as the page has them
        row = row_of(table, Cell(cell.frame, cell.mask), result.aspect, 0.05 * result.radius)
    if row < 0:
        row = row_of(table, cell, result.aspect, result.radius)
    return cells_at(table, np.array([row]))[0] if row >= 0 else None
