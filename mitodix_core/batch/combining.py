"""The files of the whole batch: all events, a summary for each movie, and the overview."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any, Collection, Mapping
from urllib.parse import quote

import numpy as np
from scipy.special import stdtrit

from ..readers.tables import number
from ..records.files import REPORT, REVIEWED
from ..report.html import page_bytes
from ..store.ownership import claim, hand_over, json_bytes
from ..store.tables import saved_table
from ..system.atomic import staging
from ..system.columns import columns_of, csv_bytes, rows_of
from .plan import OWN_FILES, Entry

EVENTS, SUMMARY, OVERVIEW, RECORD = OWN_FILES[:4]


def claim_batch(folder: Path, inputs: Collection[Path]) -> dict[str, str]:
    """Fail now, not after the work, unless the batch's own files may be written."""
    return claim(folder, OWN_FILES, inputs, RECORD)


def combine(
    entries: list[Entry], errors: Mapping[str, str], folder: Path, control: str | None = None
) -> int:
    """Write the files, from each movie's reviewed tables if it has any. Return the divisions."""
    events, summary, shown = [], [], []
    for entry in entries:
        home, error = Path(entry.job.out), errors.get(entry.name, "")
        tables = home / REVIEWED if (home / REVIEWED).is_dir() else home
        figures = {} if error else _rows(tables, "summary")[0]
        status = "failed" if error else "done" if tables == home else "reviewed"
        summary.append(_joined(entry, {"status": status, **figures, "error": error}))
        events += [_joined(entry, row) for row in ([] if error else _rows(tables, "events"))]
        link = f"{quote(home.name)}/{REPORT}" if not error and (home / REPORT).exists() else None
        shown.append(
            {
                "name": entry.name,
                "columns": entry.columns,
                "link": link,
                "status": status,
                "error": error,
                "figures": figures,
            }
        )
    files = {
        EVENTS: csv_bytes(columns_of(events, [] if events else ["name", "event", "frame"])),
        SUMMARY: csv_bytes(columns_of(summary)),
        OVERVIEW: page_bytes(
            "overview.html", ("plots.js", "overview.js"), _overview(shown, folder)
        ),
    }
    earlier = claim_batch(folder, ())
    with staging(folder) as scratch:
        for name, content in files.items():
            (scratch / name).write_bytes(content)
        written = hand_over(folder, scratch, earlier)
        (scratch / RECORD).write_bytes(json_bytes({"files": written}))
    return len(events)


def _rows(folder: Path, name: str) -> list[dict[str, str]]:
    sheet = saved_table(folder, name)
    return [dict(zip(sheet.header, row)) for _, row in sheet.rows]


def _joined(entry: Entry, row: dict[str, str]) -> dict[str, str]:
    """A user's column that has the name of one of ours is kept as user_<name>."""
    own = {f"user_{name}" if name in row else name: text for name, text in entry.columns.items()}
    return {
        "name": entry.name,
        **own,
        **{name: text for name, text in row.items() if name != "name"},
    }


def _overview(movies: list[dict[str, Any]], folder: Path) -> dict[str, Any]:
    """Rates are per hour only if every movie has its interval."""
    rated = [movie["figures"] for movie in movies if movie["figures"].get("rate_per_frame")]
    unit = "hour" if rated and all(figures["rate_per_hour"] for figures in rated) else "frame"
    for movie in movies:
        figures, names = (
            movie.pop("figures"),
            {"divisions": "divisions", "rate": f"rate_per_{unit}"},
        )
        names.update(
            low=f"rate_per_{unit}_low", high=f"rate_per_{unit}_high", asymmetric="asymmetric_share"
        )
        movie.update(
            rows_of({key: [number(figures.get(name, ""))] for key, name in names.items()})[0]
        )
    groups = {}
    for column in movies[0]["columns"]:
        members: dict[str, list[int]] = {}
        for i, movie in enumerate(movies):
            if movie["rate"] is not None:
                members.setdefault(movie["columns"][column], []).append(i)
        groups[column] = [
            {"value": value, "movies": rows, **_pooled([movies[i] for i in rows])}
            for value, rows in members.items()
        ]
    return {
        "name": folder.resolve().name,
        "unit": unit,
        "movies": movies,
        "groups": list(groups.items()),
    }


def _pooled(movies: list[dict[str, Any]]) -> dict[str, float]:
    """Movies are the replicates: their mean, with Student's interval. One alone keeps its own."""
    if len(movies) == 1:
        return {name: movies[0][name] for name in ("rate", "low", "high")}
    rates = np.array([movie["rate"] for movie in movies], float)
    half = float(stdtrit(len(rates) - 1, 0.975) * rates.std(ddof=1) / math.sqrt(len(rates)))
    return {"rate": rates.mean(), "low": max(rates.mean() - half, 0), "high": rates.mean() + half}
