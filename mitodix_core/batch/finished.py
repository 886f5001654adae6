"""What a batch reads of each movie's result folder, and which results are suspect."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Dict, List

import numpy as np

from ..readers.tables import number
from ..records.arrays import Array
from ..records.files import REVIEWED, RUN
from ..store.ownership import read_record
from ..store.tables import saved_table
from .plan import Entry

Rows = List[Dict[str, str]]
ODD_SIZE = 2  # times the batch's usual radius, or its inverse: a drug seldom does that much
FEWEST = 4  # movies that show what is usual


@dataclass
class Finished:
    """One movie's tables: the reviewed ones, if it has any."""

    entry: Entry
    status: str
    error: str = ""
    suspect: str = ""  # why it is left out of comparisons, if it is
    summary: dict[str, str] = field(default_factory=dict)
    events: Rows = field(default_factory=list)
    frames: Rows = field(default_factory=list)
    mitoses: Rows = field(default_factory=list)
    interval: float = math.nan  # minutes
    radius: float = math.nan  # pixels
    pixel_size: float = math.nan

    def figure(self, name: str) -> float:
        """Return a figure of summary.csv, or NaN."""
        return number(self.summary.get(name, ""))


def column(rows: Rows, name: str) -> Array:
    """Return numbers. An older result lacks some columns, which are then NaN."""
    return np.array([number(text) if (text := row.get(name)) else math.nan for row in rows], float)


def read_finished(entry: Entry, error: str) -> Finished:
    """Read a result folder, unless its movie failed."""
    if error:
        return Finished(entry, "failed", error)
    home = Path(entry.job.out)
    tables = home / REVIEWED if (home / REVIEWED).is_dir() else home
    run = read_record(tables / RUN)
    settings = run.get("settings", {})
    return Finished(
        entry,
        "done" if tables == home else "reviewed",
        summary=_rows(tables, "summary")[0],
        events=_rows(tables, "events"),
        frames=_rows(tables, "frames"),
        mitoses=_rows(tables, "mitoses") if (tables / "mitoses.csv").exists() else [],
        interval=settings.get("interval") or math.nan,
        radius=run.get("estimated", {}).get("radius") or math.nan,
        pixel_size=settings.get("pixel_size") or math.nan,
    )


def _rows(folder: Path, name: str) -> Rows:
    sheet = saved_table(folder, name)
    return [dict(zip(sheet.header, row)) for _, row in sheet.rows]


def mark_suspects(movies: list[Finished]) -> None:
    """Say why a result should not pass for a rate."""
    sound = []
    for movie in (one for one in movies if not one.error):
        cells = column(movie.frames, "cells")
        if not cells.any():
            movie.suspect = "no cells were counted"
        elif len(cells) < 2:
            movie.suspect = "it has only one frame"
        elif (cells > 0).mean() <= 0.5:
            movie.suspect = f"no cells in {(cells == 0).sum()} of {len(cells)} frames"
        elif movie.radius > 0:
            sound.append(movie)
    if len(sound) >= FEWEST:
        scaled = all(movie.pixel_size > 0 for movie in sound)
        radii = np.array([one.radius * (one.pixel_size if scaled else 1) for one in sound])
        for movie, times in zip(sound, radii / np.median(radii)):
            if not 1 / ODD_SIZE < times < ODD_SIZE:
                movie.suspect = f"its cells' radius is {times:.2g} times the batch's usual one"
