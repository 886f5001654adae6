"""Divisions from a table such as events.csv, or from a Cell Tracking Challenge TRA folder."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ..errors import InputError
from ..lineage import Lineage
from ..result import ROLES, Cell, Division
from .movie import open_movie
from .tables import read_sheet


def read_divisions(path: Path) -> list[Division]:
    """Read a divisions table or a TRA folder. Without a probability, a division has 1."""
    return _from_tracks(path) if path.is_dir() else _from_table(path)


def _from_table(path: Path) -> list[Division]:
    sheet = read_sheet(path, ["frame", *(f"{role}_{axis}" for role in ROLES for axis in "xy")])
    axes = "zyx" if "mother_z" in sheet.columns else "yx"
    where = [sheet.numbers([f"{role}_{axis}" for axis in axes]).tolist() for role in ROLES]
    scored = "probability" in sheet.columns
    probabilities = sheet.numbers(["probability"])[:, 0] if scored else np.ones(len(sheet.rows))
    return [
        Division(Cell(t - 1, tuple(m)), Cell(t, tuple(a)), Cell(t, tuple(b)), p)
        for t, m, a, b, p in zip(sheet.frames().tolist(), *where, probabilities.tolist())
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
