"""The rows of events.csv and candidates.csv."""

from __future__ import annotations

import csv
import io
import math
from typing import Any, Iterable, Sequence

from ..result import ROLES, Division, Result


def event_columns(result: Result) -> list[str]:
    """Return the header, which a table with no events has too."""
    axes, settings = "xyz"[: len(result.shape)], result.settings
    return [
        "event",
        "frame",
        *(f"{role}_{name}" for role in ROLES for name in ("label", *axes)),
        "mother_frame",
        "probability",
        "flags",
        *result.cue_names,
        *(["time_min"] if settings.interval else []),
        *(f"{role}_{axis}_um" for role in ROLES for axis in axes if settings.pixel_size),
    ]


def event_rows(result: Result) -> list[dict[str, Any]]:
    """Return a row for each event, numbered from 1."""
    columns = event_columns(result)
    return [
        dict(zip(columns, [number, *_values(event, result)]))
        for number, event in enumerate(result.events, 1)
    ]


def candidate_columns(result: Result) -> list[str]:
    """Return the header of candidates.csv."""
    return ["candidate", "reason", *event_columns(result)[1:]]


def candidate_rows(result: Result) -> list[dict[str, Any]]:
    """Return a row for each near miss, numbered from 1."""
    columns = candidate_columns(result)
    return [
        dict(zip(columns, [number, miss.reason, *_values(miss.division, result)]))
        for number, miss in enumerate(result.near_misses, 1)
    ]


def csv_text(columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> str:
    """Return a table as CSV."""
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _values(event: Division, result: Result) -> list[Any]:
    settings = result.settings
    values: list[Any] = [event.frame]
    for cell in event.cells:
        values += [cell.label, *(round(at, 2) for at in cell.position[::-1])]
    values += [event.mother.frame, round(event.probability, 4), ";".join(event.flags)]
    cues = (float(event.cues.get(name, math.nan)) for name in result.cue_names)
    values += [round(cue, 4) if math.isfinite(cue) else None for cue in cues]
    if settings.interval:
        values.append(round(event.frame * settings.interval, 4))
    if settings.pixel_size:
        steps = [settings.pixel_size * step for step in settings.aspect(len(result.shape))]
        for cell in event.cells:
            values += [round(at * step, 3) for at, step in zip(cell.position, steps)][::-1]
    return values
