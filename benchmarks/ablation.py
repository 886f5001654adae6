"""What each part of the default method is worth: the errors without it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Callable, Iterable

import numpy as np

from mitodix_core import Session
from mitodix_core.analysis.evaluation import Score, evaluate
from mitodix_core.records.arrays import Array
from mitodix_core.records.divisions import Division
from mitodix_core.simulation import simulate

from .markdown import print_table
from .rows import rows_in
from .simulated import BASE, KINDS
from .without import PARTS, without


def report(movies: Path) -> None:
    """Print false plus missed events, summed over the movies of each kind. Pixels are read once."""
    sums: dict[str, Any] = defaultdict(int)
    for row in rows_in(movies):
        if row.cells:
            kind = "Nuclear marker" if row.name.startswith("hela") and row.images else "Other real"
            sums[kind] += _errors(row.frames(), row.spacing, row.score)
    for scene in (replace(BASE, seed=1, **kind) for kind in KINDS.values()):
        if not scene.tripolar:
            movie = simulate(scene)
            score = partial(
                evaluate, truth=movie.divisions, radius=scene.radius, aspect=scene.aspect
            )
            frames = ({"image": a, "labels": b} for a, b in zip(movie.images, movie.labels))
            sums["Simulated"] += _errors(frames, scene.aspect, score)
    print_table("Ablation", ["Without", *sums], zip(["nothing", *PARTS], *sums.values()))


def _errors(
    frames: Iterable[dict[str, Any]], spacing: Any, score: Callable[[list[Division]], Score]
) -> Array:
    session, errors = Session(keep_frames=False, spacing=spacing), []
    for frame in frames:
        session.add(**frame)
    for part in ("", *PARTS):
        with without(part):
            found = score(session.result().events)
        errors.append(found.false.sum() + found.missed.sum())
    return np.array(errors)
