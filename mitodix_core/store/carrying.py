"""Keeping a review when a movie's pixels have changed, but its cells have not."""

from __future__ import annotations

import logging
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..analysis.outcome import Outcome
from ..records.arrays import nearest
from ..records.decisions import AnyDecision
from ..records.errors import InputError
from ..records.files import DECISIONS
from .decisions import read_decisions, saved_decisions
from .loading import read_result

SAME_PLACE = 0.25  # radii; by chance, under a tenth of another movie's cells lie so near
SAME_SHARE = 0.7


def carried_over(folder: Path, result: Outcome) -> list[AnyDecision]:
    """Return the decisions on the folder's last result, if the new one shows the same cells."""
    if not (folder / DECISIONS).exists():
        return []
    with suppress(InputError):
        earlier = read_result(folder)
        if saved_decisions(folder, earlier) and _same_cells(earlier, result):
            return read_decisions(folder / DECISIONS, result, any_movie=True)
    logging.getLogger("mitodix").warning(
        "%s is left unused, since it was made on other pixels and cells: if it does belong to "
        "this movie, give it to mitodix review with --skip-checks",
        folder / DECISIONS,
    )
    return []


def _same_cells(earlier: Outcome, result: Outcome) -> bool:
    frames = len(earlier.cells_per_frame)
    if (earlier.shape, frames) != (result.shape, len(result.cells_per_frame)):
        return False
    same = 0
    for t in range(frames):
        old, new = (
            one.cells.position[one.cells.rows_in(t)] * np.array(result.aspect)
            for one in (earlier, result)
        )
        if len(old) and len(new):
            same += len(nearest(old, new, 1, SAME_PLACE * result.radius)[0])
    return same > SAME_SHARE * max(len(earlier.cells), len(result.cells))
