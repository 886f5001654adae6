"""The default method on simulated movies, three of each kind."""

from __future__ import annotations

import math
from dataclasses import replace
from pathlib import Path
from typing import Any, Sequence

import numpy as np

from mitodix_core import detect
from mitodix_core.analysis.evaluation import evaluate
from mitodix_core.records.divisions import Flag
from mitodix_core.simulation import Scene, simulate

from .markdown import print_table

BASE = Scene(shape=(400, 400), frames=30, cells=50)
ERRORS: dict[str, Any] = {"merged": 0.05, "cut": 0.02, "missing": 0.02, "specks": 0.05}
KINDS: dict[str, dict[str, Any]] = {
    "Clean masks": {},
    "Merged, cut and missing masks, and specks": ERRORS,
    "3D, dividing along any axis": {"shape": (32, 160, 160), "z_step": 2, "radius": 8, "cells": 40},
    "Reporter that fades for three frames": {"fading": 89},
    "2 minutes a frame": {"interval": 2, "frames": 80, "cycle": 600},
    "2 minutes a frame, mask errors": {"interval": 2, "frames": 80, "cycle": 600, **ERRORS},
    "60 minutes a frame": {"interval": 60, "frames": 16},
    "Synchronous wave": {"wave": 200, "cycle": 6000, "frames": 14},
    "Three cells in ten fragment": {"dying": 0.3},
    "Three divisions in ten are into three": {"tripolar": 0.3},
    "No division": {"cycle": math.inf},
    "All arrest in mitosis": {"arrested": 1},
    "All fragment": {"dying": 1},
}


def report(movies: Path) -> None:
    """Print the table. It needs no real movie."""
    header = ["Scene", "Divisions", "False", "Missed", "F1"]
    print_table("Simulated", header, (_row(*kind) for kind in KINDS.items()))


def _row(name: str, changes: dict[str, Any]) -> Sequence[object]:
    counts = np.zeros(3, int)
    for seed in (1, 2, 3):
        movie = simulate(replace(BASE, seed=seed, **changes))
        scene, truth = movie.scene, movie.divisions
        events = detect(movie.images, movie.labels, spacing=scene.aspect).events
        if scene.tripolar:  # the truth lists divisions into two alone
            events = [event for event in events if Flag.THREE_DAUGHTERS not in event.flags]
        score = evaluate(events, truth, radius=scene.radius, aspect=scene.aspect)
        counts += len(truth), score.false.sum(), score.missed.sum()
    true, false, missed = counts.tolist()
    f1 = 2 * (true - missed) / (2 * true - missed + false) if true else ""
    return name, true, false, missed, f1
