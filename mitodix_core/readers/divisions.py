"""Divisions from a table such as events.csv, or from a Cell Tracking Challenge TRA folder."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ..imaging.lineage import Lineage
from ..records.divisions import ROLES, Cell, Division
from ..records.errors import InputError
from ..records.settings import Settings
from .files import open_movie
from .points import in_pixels
from .tables import read_sheet


def read_divisions(
    path: Path,
    *,
    frame_base: int | None = None,
    units: str | None = None,
    settings: Settings | None = None,
    lone_mothers: bool = False,
) -> list[Division]:
    """Read a divisions table or a TRA folder. Without a probability, a division has 1.

    With `lone_mothers`, daughters may be left blank: their positions are then NaN.
    """
    if path.is_dir():
        return _from_tracks(path)
    sheet = read_sheet(path, ["frame", *(f"{role}_{axis}" for role in ROLES for axis in "xy")])
    sheet, stated = sheet.below_headers("frame", "mother_x")
    axes = "zyx" if "mother_z" in sheet.columns else "yx"
    where = np.stack(
        [
            sheet.numbers([f"{role}_{axis}" for axis in axes], blanks=lone_mothers and i > 0)
            for i, role in enumerate(ROLES)
        ],
        axis=1,
    )
    where = in_pixels(where, units or stated, settings or Settings(), path).tolist()
    frames, chances = sheet.frames("frame", frame_base or 0), np.ones(len(sheet.rows))
    before = frames - 1
    if "mother_frame" in sheet.columns:
        before = sheet.frames("mother_frame", frame_base or 0)
    if "probability" in sheet.columns:
        chances = np.nan_to_num(sheet.numbers(["probability"], blanks=True)[:, 0], nan=1)
    return [
        Division(Cell(s, tuple(m)), Cell(t, tuple(a)), Cell(t, tuple(b)), p)
        for s, t, (m, a, b), p in zip(before.tolist(), frames.tolist(), where, chances.tolist())
    ]


def read_parents(folder: Path) -> dict[int, int]:
    """Return the parent of each track of a TRA folder."""
    table = next(iter(sorted(folder.glob("*_track.txt"))), None)
    if table is None:
        raise InputError(f"{folder} is not a TRA folder: it has no man_track.txt")
    try:
        rows = [[int(n) for n in line.split()] for line in table.read_text().splitlines()]
        return {track: parent for track, _, _, parent in filter(None, rows)}
    except ValueError as error:
        raise InputError(f"{table} must have four whole numbers on each line") from error


def _from_tracks(folder: Path) -> list[Division]:
    parents = read_parents(folder)
    with open_movie(folder) as markers:
        lineage = Lineage.from_frames(markers, parents)
    for track in parents.keys() - lineage.tracks.keys():
        raise InputError(f"{folder} lists track {track}, but no frame there has a marker for it")
    return lineage.divisions()
