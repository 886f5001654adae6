"""The file of review decisions. They name frames and places, so they outlast a rerun."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..result import Cell, Division, Result
from ..writers.ownership import json_bytes, read_record

DECISIONS = "decisions.json"
ACCEPT, UNDECIDED = "accept", "undecided"
VERDICTS = ACCEPT, "reject", UNDECIDED


@dataclass(frozen=True)
class Decision:
    """A verdict on a division that was shown, or that the reviewer added."""

    verdict: str
    about: Division
    corrected: Division | None = None  # to take its place


class OtherMovie(InputError):
    """The decisions were made on different pixels."""


def identity(result: Result) -> str:
    """Return what a decisions file knows its movie by."""
    return f"{result.fingerprint}-{'x'.join(map(str, result.shape))}"


def read_decisions(path: Path, result: Result, *, any_movie: bool = False) -> list[Decision]:
    """Read a file that the report saved."""
    record = read_record(path)
    try:
        if record["movie"] != identity(result) and not any_movie:
            raise OtherMovie(
                f"{path} was made for another movie or channel ({record.get('name')}): "
                "move it away or, if it does belong here, give it to mitodix review --skip-checks"
            )
        return [
            Decision(
                VERDICTS[VERDICTS.index(one["verdict"])],
                _division(one["about"], result),
                _division(one["corrected"], result) if one.get("corrected") else None,
            )
            for one in record["decisions"]
        ]
    except OtherMovie:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} holds no decisions that fit this movie: {error}") from error


def saved_decisions(folder: Path, result: Result) -> list[Decision]:
    """Return those in a result folder. Another movie's are left alone."""
    try:
        return read_decisions(folder / DECISIONS, result) if (folder / DECISIONS).exists() else []
    except OtherMovie:
        return []


def decisions_bytes(result: Result, decisions: list[Decision]) -> bytes:
    """Return the file."""
    listed = [as_record(decision) for decision in decisions]
    return json_bytes({"movie": identity(result), "name": result.name, "decisions": listed})


def as_record(decision: Decision) -> dict[str, Any]:
    """Return a decision as the file and the page have it."""
    corrected = decision.corrected and placed(decision.corrected)
    return {"verdict": decision.verdict, "about": placed(decision.about), "corrected": corrected}


def placed(division: Division) -> dict[str, Any]:
    """Return frames and (x, y[, z]) of mother and daughters. A z that was not seen is null."""
    cells = [
        [None if math.isnan(at) else round(at, 2) for at in c.position[::-1]]
        for c in division.cells
    ]
    return {"frame": division.frame, "mother_frame": division.mother.frame, "cells": cells}


def _division(record: dict[str, Any], result: Result) -> Division:
    frames = [int(record["mother_frame"]), *[int(record["frame"])] * 2]
    if not 0 <= frames[0] < frames[1] < len(result.cells_per_frame):
        raise ValueError(f"it has no frames {frames[0]} and {frames[1]}")
    cells = []
    for frame, (x, y, *z) in zip(frames, record["cells"]):
        position = (*(math.nan if at is None else float(at) for at in z), float(y), float(x))
        inside = all(-1 <= at <= size for at, size in zip(position[-2:], result.shape[-2:]))
        if len(position) != len(result.shape) or not inside:
            raise ValueError(f"it has no place x={x}, y={y}")
        cells.append(Cell(frame, position))
    mother, first, second = cells
    if first == second:
        raise ValueError(f"both daughters in frame {first.frame} are in one place")
    return Division(mother, first, second, 1.0)
