"""A reviewer's decisions. They name frames and places, so they outlast a rerun."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Iterable, Union

from .divisions import Cell, Division, FateDecision

ACCEPT, UNDECIDED = "accept", "undecided"
REJECT = "reject"
VERDICTS = ACCEPT, REJECT, UNDECIDED


@dataclass(frozen=True)
class Click(Cell):
    """A cell that stays where the reviewer put her."""

    mask: tuple[float, ...] | None = None  # the centre of that under her: a rerun renumbers labels


@dataclass(frozen=True)
class Decision:
    """A verdict on a division that was shown, or that the reviewer added."""

    verdict: str
    about: Division
    corrected: Division | None = None  # to take its place
    added: bool = False  # it is about no listed division, however near one lies
    changed: int = 0  # milliseconds since 1970. Of two on one division, the later stands.
    chosen: int = 0  # likewise, of two rivals. An undo brings back the earlier value.


AnyDecision = Union[Decision, FateDecision]


def by_kind(decisions: Iterable[AnyDecision]) -> tuple[list[Decision], list[FateDecision]]:
    """Return those about divisions, and those about mitoses."""
    listed = list(decisions)
    return (
        [one for one in listed if isinstance(one, Decision)],
        [one for one in listed if isinstance(one, FateDecision)],
    )


def spot(frame: int, position: Iterable[float], decimals: int) -> dict[str, Any]:
    """Return the frame and (x, y[, z]) that the file and the page know a mitosis by."""
    return {"frame": int(frame), "place": [round(float(at), decimals) for at in position][::-1]}


def as_record(decision: Decision, decimals: int) -> dict[str, Any]:
    """Return a decision as the file and the page have it."""
    corrected = decision.corrected and placed(decision.corrected, decimals)
    return {
        "verdict": decision.verdict,
        "about": placed(decision.about, decimals),
        "corrected": corrected,
        "added": decision.added,
        "changed": decision.changed,
        "chosen": decision.chosen,
    }


def placed(division: Division, decimals: int) -> dict[str, Any]:
    """Return frames and (x, y[, z]) of mother and daughters. A z that was not seen is null."""

    def place(position: tuple[float, ...]) -> list[float | None]:
        return [None if math.isnan(at) else round(at, decimals) for at in position[::-1]]

    cells = [place(cell.position) for cell in division.cells]
    record = {"frame": division.frame, "mother_frame": division.mother.frame, "cells": cells}
    masks = [c.mask and place(c.mask) for c in division.cells if isinstance(c, Click)]
    return {**record, "masks": masks} if masks else record
