"""The files of the whole batch: the movies' tables joined, their comparison, and the overview."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Collection, Iterable, Mapping

from ..report.html import page_bytes
from ..store.ownership import claim, hand_over, json_bytes
from ..system.atomic import staging
from ..system.columns import columns_of, csv_bytes
from .conditions import Comparison
from .finished import Finished, mark_suspects, read_finished
from .layout import control_of, groupings
from .overview import compact, grouping_data, relative, well_data
from .plan import OWN_FILES, Entry
from .tidy import Row, condition_rows, curve_rows, dose_rows, labelled, unit_of, well_row
from .wells import Clock, wells_of

EVENTS, SUMMARY, OVERVIEW, RECORD = OWN_FILES[:4]


def claim_batch(folder: Path, inputs: Collection[Path]) -> dict[str, str]:
    """Fail now, not after the work, unless the batch's own files may be written."""
    return claim(folder, OWN_FILES, inputs, RECORD)


def combine(
    entries: list[Entry], errors: Mapping[str, str], folder: Path, control: str | None = None
) -> int:
    """Write the files, from each movie's reviewed tables if it has any. Return the divisions."""
    movies = [read_finished(entry, errors.get(entry.name, "")) for entry in entries]
    mark_suspects(movies)
    files = {**_joined(movies), **_compared(movies, folder, control)}
    listed = [
        {
            "name": entry.name,
            "well": entry.well,
            "site": entry.site,
            "columns": entry.columns,
            "folder": relative(Path(entry.job.out), folder),
        }
        for entry in entries
    ]
    earlier = claim_batch(folder, ())
    with staging(folder) as scratch:
        for name, content in files.items():
            (scratch / name).write_bytes(content)
        record = {"files": hand_over(folder, scratch, earlier), "control": control}
        (scratch / RECORD).write_bytes(json_bytes({**record, "movies": listed}))
    return sum(len(movie.events) for movie in movies)


def _table(rows: Iterable[Row], *if_empty: str) -> bytes:
    listed = list(rows)
    return csv_bytes(columns_of(listed, () if listed else if_empty))


def _joined(movies: list[Finished]) -> dict[str, bytes]:
    on_plate = any(movie.entry.well for movie in movies)

    def named(movie: Finished, row: Row) -> Row:
        entry = movie.entry
        place = {"well": entry.well, "site": entry.site} if on_plate else {}
        return labelled({"name": entry.name, **place}, entry.columns, row)

    summary = (
        named(
            one, {"status": one.status, **one.summary, "error": one.error, "suspect": one.suspect}
        )
        for one in movies
    )
    least = {"events": ("event", "frame"), "frames": ("frame",), "mitoses": ("mitosis", "fate")}
    return {
        SUMMARY: _table(summary),
        **{
            f"{name}.csv": _table(
                (named(one, row) for one in movies for row in getattr(one, name)), "name", *columns
            )
            for name, columns in least.items()
        },
    }


def _compared(movies: list[Finished], folder: Path, asked: str | None) -> dict[str, bytes]:
    clock = Clock([one for one in movies if not (one.error or one.suspect)])
    wells = wells_of(movies, clock)
    labels, figures = [well.columns for well in wells], [well.figures() for well in wells]
    control = control_of(labels, asked)
    compared = [Comparison(wells, columns, control) for columns in groupings(labels)]
    series = compared[0].dose_series()  # a coarser grouping would mix drugs in one curve
    data: dict[str, Any] = {
        "name": folder.resolve().name,
        "unit": clock.unit,
        "units": {name: unit_of(name, clock.unit) for name in (*figures[0], "growth")},
        "control": list(control.items()),
        "asked": bool(asked),
        "wells": well_data(wells, figures, folder),
        "groupings": [grouping_data(one, wells) for one in compared],
        "series": series,
    }
    return {
        "wells.csv": _table(map(well_row, wells, figures)),
        "conditions.csv": _table(row for one in compared for row in condition_rows(one)),
        "curves.csv": _table((row for one in compared for row in curve_rows(one)), "figure"),
        "doses.csv": _table(dose_rows(series), "figure", "ec50"),
        OVERVIEW: page_bytes(
            "overview.html", ("plots.js", "exporting.js", "overview.js"), compact(data)
        ),
    }
