"""A reviewer's decisions. They name frames and places, so they outlast a rerun."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Iterable, Union

from .divisions import Division, FateDecision

ACCEPT, UNDECIDED = "accept", "undecided"
REJECT = "reject"
VERDICTS = ACCEPT, REJECT, UNDECIDED


@dataclass(frozen=True)
class Decision:
    """A verdict on a division that was shown, or that the reviewer added."""

    verdict: str
    about: Division
    corrected: Division | None = None  # to take its place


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
    }


def placed(division: Division, decimals: int) -> dict[str, Any]:
    """Return frames and (x, y[, z]) of mother and daughters. A z that was not seen is null."""
    cells = [
        [None if math.isnan(at) else round(at, decimals) for at in c.position[::-1]]
        for c in division.cells
    ]
    return {"frame": division.frame, "mother_frame": division.mother.frame, "cells": cells}
