"""The columns of each table of a result."""

from __future__ import annotations

import math
from typing import Any, Callable, Sequence

import numpy as np

from ..records.cells import CHANNEL_MEASURES
from ..records.divisions import ROLES, Division
from ..system.columns import Columns, columns_of
from .outcome import Outcome
from .states import DEAD, MITOTIC
from .summary import frame_times, of_frames, of_movie
from .traces import trace_columns


def event_columns(result: Outcome) -> Columns:
    """Return a row for each event, numbered from 1."""
    numbers = np.arange(len(result.events)) + 1
    return {"event": numbers, **_described(result.events, result), **result.biology}


def candidate_columns(result: Outcome) -> Columns:
    """Return a row for each near miss, numbered from 1."""
    misses = result.near_misses
    return {
        "candidate": np.arange(len(misses)) + 1,
        "reason": [miss.reason for miss in misses],
        **_described([miss.division for miss in misses], result),
    }


def track_columns(result: Outcome) -> Columns:
    """Return a row for each cell in each frame."""
    tracks, cells = result.tracks, result.tracks.cells
    return {
        "frame": cells.frame,
        "label": cells.label if cells.label.all() else np.where(cells.label, cells.label, np.nan),
        **dict(zip("xyz", cells.position.T[::-1].round(result.decimals))),
        "track": tracks.track,
        "parent": tracks.parent,
        "size": cells.size.round(1),
        "intensity": cells.intensity,
        "elongation": cells.elongation.round(2),
        "brightness": cells.brightness,
        "texture": cells.texture,
        "mitotic": (result.course.state == MITOTIC) * (np.nan if result.course.hidden else 1.0),
        "dead": (result.course.state == DEAD) * (np.nan if result.course.hidden else 1.0),
        **{
            f"{measure}_{name}": cells.channels[:, i, j]
            for j, measure in enumerate(CHANNEL_MEASURES)
            for i, name in enumerate(result.channel_names)
        },
    }


def _described(divisions: Sequence[Division], result: Outcome) -> dict[str, Any]:
    settings, frames = result.settings, np.array([one.frame for one in divisions], int)
    where = np.reshape(
        [[c.position for c in d.cells] for d in divisions], (-1, 3, len(result.shape))
    )
    columns: dict[str, Any] = {"frame": frames}
    for i, role in enumerate(ROLES):
        columns[f"{role}_label"] = [one.cells[i].label for one in divisions]
        columns.update(
            (f"{role}_{a}", at) for a, at in zip("xyz", where[:, i].T[::-1].round(result.decimals))
        )
    columns["mother_frame"] = np.array([one.mother.frame for one in divisions], int)
    columns["probability"] = np.round([one.probability for one in divisions], 4)
    columns["flags"] = [";".join(one.flags) for one in divisions]
    for name in result.cue_names:
        columns[name] = np.round([one.cues.get(name, math.nan) for one in divisions], 4)
    if settings.interval:
        columns["time_min"] = frame_times(result)[frames]
    if settings.pixel_size:
        scaled = (where * result.aspect * settings.pixel_size).round(3)
        for i, role in enumerate(ROLES):
            columns.update((f"{role}_{a}_um", at) for a, at in zip("xyz", scaled[:, i].T[::-1]))
    return columns


def mitosis_columns(result: Outcome) -> Columns:
    """Return a row for each entry into mitosis, numbered from 1."""
    listed, short = result.course.mitoses, result.biology["short_cycle"]
    where = np.reshape([one.position for one in listed], (-1, len(result.shape)))
    frames = np.array([one.duration for one in listed], float)
    return {
        "mitosis": np.arange(len(listed)) + 1,
        "track": [one.track for one in listed],
        "entry_frame": [one.entry for one in listed],
        "exit_frame": [one.exit for one in listed],
        **dict(zip("xyz", where.T[::-1].round(result.decimals))),
        "duration_frames": frames,
        "duration_min": frames * (result.settings.interval or np.nan),
        "fate": [one.fate for one in listed],
        "event": [None if one.event is None else one.event + 1 for one in listed],
        "flags": [
            ";".join(
                [
                    *one.flags,
                    *["short_cycle"] * int(one.event is not None and short[one.event] == 1),
                ]
            )
            for one in listed
        ],
        "first_frame": [one.first_frame for one in listed],
        "last_frame": [one.frame for one in listed],
    }


def summary_columns(result: Outcome) -> Columns:
    """Return the movie's figures, as one row."""
    return columns_of([{"name": result.name, **of_movie(result)}])


TABLES: dict[str, Callable[[Outcome], Columns]] = {
    "events": event_columns,
    "candidates": candidate_columns,
    "tracks": track_columns,
    "frames": of_frames,
    "summary": summary_columns,
    "mitoses": mitosis_columns,
    "traces": trace_columns,
}
