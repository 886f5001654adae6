"""A reviewer's decisions. They name frames and places, so they outlast a rerun."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from .divisions import Division

ACCEPT, UNDECIDED = "accept", "undecided"
VERDICTS = ACCEPT, "reject", UNDECIDED


@dataclass(frozen=True)
class Decision:
    """A verdict on a division that was shown, or that the reviewer added."""

    verdict: str
    about: Division
    corrected: Division | None = None  # to take its place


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
