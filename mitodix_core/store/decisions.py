"""The file of review decisions."""

from __future__ import annotations

import math
import re
from pathlib import Path
from typing import Any

from ..analysis.outcome import Outcome
from ..records.decisions import (
    UNDECIDED,
    VERDICTS,
    AnyDecision,
    Click,
    Decision,
    as_record,
    by_kind,
    spot,
)
from ..records.divisions import Cell, Division, Fate, FateDecision
from ..records.errors import InputError
from ..records.files import DECISIONS, DECISIONS_VERSION
from .ownership import json_bytes, read_record


class OtherMovie(InputError):
    """The decisions were made on different pixels."""


def read_decisions(path: Path, result: Outcome, *, any_movie: bool = False) -> list[AnyDecision]:
    """Read a file that the report saved."""
    record = read_record(path, DECISIONS_VERSION)
    # Format 1 has no times. A download is as old as its file, and a folder's own is the oldest.
    written = 0 if path.name == DECISIONS else int(1000 * path.stat().st_mtime)
    try:
        if not (any_movie or _is_for(record, result)):
            raise OtherMovie(
                f"{path} was made for another movie or channel ({record.get('name')}): "
                "move it away or, if it does belong here, review it again with `skip_checks`"
            )
        divisions = [
            Decision(
                VERDICTS[VERDICTS.index(one["verdict"])],
                _division(one["about"], result),
                _division(one["corrected"], result) if one.get("corrected") else None,
                bool(one.get("added")),
                int(one.get("changed", written)),
                int(one.get("chosen", written)),
            )
            for one in record["decisions"]
        ]
        return [*divisions, *(_fate(one, result, written) for one in record.get("fates", ()))]
    except OtherMovie:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} holds no decisions that fit this movie: {error}") from error


def _is_for(record: dict[str, Any], result: Outcome) -> bool:
    """Release 0.1.0 knew a movie by its first frame, even a blank one. Then the name must agree."""
    released = re.sub(r"\.\w+", "", result.identity)
    return bool(
        record["movie"] == result.identity
        or (record["movie"] == released and record.get("name") == result.name)
    )


def saved_decisions(folder: Path, result: Outcome) -> list[AnyDecision]:
    """Return those in a result folder. Another movie's are left alone."""
    try:
        return read_decisions(folder / DECISIONS, result) if (folder / DECISIONS).exists() else []
    except OtherMovie:
        return []


def decisions_bytes(result: Outcome, decisions: list[AnyDecision]) -> bytes:
    """Return the file."""
    divisions, fates = by_kind(decisions)
    return json_bytes(
        {
            "format_version": DECISIONS_VERSION,
            "movie": result.identity,
            "name": result.name,
            "decisions": [as_record(one, result.decimals) for one in divisions],
            "fates": [
                {**spot(f.frame, f.position, result.decimals), "fate": f.fate, "changed": f.changed}
                for f in fates
            ],
        }
    )


def _fate(record: dict[str, Any], result: Outcome, written: int) -> FateDecision:
    frame, fate = int(record["frame"]), record["fate"]
    if fate not in (*Fate.ALL, Fate.REJECTED, UNDECIDED):
        raise ValueError(f"{fate!r} is no fate")
    if not 0 <= frame < len(result.cells_per_frame):
        raise ValueError(f"it has no frame {frame}")
    position = _position([float(at) for at in record["place"]], result)
    return FateDecision(frame, position, fate, int(record.get("changed", written)))


def _position(place: list[Any], result: Outcome) -> tuple[float, ...]:
    (x, y, *z), (low, high) = place, result.bounds
    position = (*(math.nan if at is None else float(at) for at in z), float(y), float(x))
    inside = all(a - 0.5 <= at <= b + 0.5 for at, a, b in zip(position[-2:], low, high))
    if len(position) != len(result.shape) or not inside:
        raise ValueError(f"it has no place x={x}, y={y}")
    return position


def _division(record: dict[str, Any], result: Outcome) -> Division:
    frames = [int(record["mother_frame"]), *[int(record["frame"])] * 2]
    if not 0 <= frames[0] < frames[1] < len(result.cells_per_frame):
        raise ValueError(f"it has no frames {frames[0]} and {frames[1]}")
    mother, first, second = (
        Cell(frame, _position(place, result)) for frame, place in zip(frames, record["cells"])
    )
    if first == second:
        raise ValueError(f"both daughters in frame {first.frame} are in one place")
    if "masks" in record:
        mother, first, second = (
            Click(cell.frame, cell.position, mask=_position(mask, result) if mask else None)
            for cell, mask in zip((mother, first, second), record["masks"])
        )
    return Division(mother, first, second, 1.0)
