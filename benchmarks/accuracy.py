"""The default method on the benchmark movies and their variants, and its reliability."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator, Sequence

import numpy as np

from mitodix_core import Result, detect
from mitodix_core.records.divisions import Doubt

from .markdown import print_table
from .movies import CURATED, brief, each
from .rows import Row, rows_in
from .variants import (
    crops_without_division,
    jumps_and_bleaching,
    lower_frame_rate,
    lower_resolution,
)

BINS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 1)


def report(movies: Path) -> None:
    """Print the tables."""
    judged: list[tuple[float, bool]] = []
    print_table(
        "Accuracy", ["Movie", "Images", "Cells", "F1 (false, missed)"], _accuracy(movies, judged)
    )
    print_table("Reliability", ["Probability", "Candidates", "Mean", "Share true"], _bins(judged))
    variants = ["Half resolution", "Jumps and bleaching", "Every second frame", "Quiet crops"]
    print_table("Variants", ["Movie", "Masks", *variants], _variants(movies))


def _accuracy(movies: Path, judged: list[tuple[float, bool]]) -> Iterator[Sequence[object]]:
    for row in rows_in(movies):
        result = row.detect()
        yield row.name, row.images or "none", row.cells or "none", brief(row.score(result.events))
        if row.cells:
            judged += _judge(row, result)
    for movie in each(movies, CURATED, "curated"):
        result = detect(movie.images, points=movie.centres())
        yield movie.name, "images", "centres", movie.outcome(result.events)


def _judge(movie: Row, result: Result) -> list[tuple[float, bool]]:
    """Return the probability and truth of each candidate that a threshold of 0 could report."""
    barred = (Doubt.EDGE, Doubt.RIVAL)
    listed = result.events + [m.division for m in result.near_misses if m.reason not in barred]
    score = movie.score(listed)
    rows = zip(listed, score.correct, score.false)
    return [(one.probability, right) for one, right, wrong in rows if right or wrong]


def _bins(judged: list[tuple[float, bool]]) -> Iterator[Sequence[object]]:
    table = np.array(judged, float)
    for low, high in zip(BINS, BINS[1:]):
        rows = table[(table[:, 0] > low) & (table[:, 0] <= high)]
        if len(rows):
            yield f"{low} to {high}", len(rows), *(f"{mean:.2f}" for mean in rows.mean(axis=0))


def _variants(movies: Path) -> Iterator[Sequence[object]]:
    for masks in ("curated", "rough"):
        for movie in each(movies, ("hela01", "hela02", "sim01"), masks):
            quiet = [len(crop.detect().events) for crop in crops_without_division(movie)]
            yield (
                movie.name,
                masks,
                lower_resolution(movie, 2).outcome(),
                jumps_and_bleaching(movie).outcome(),
                lower_frame_rate(movie, 2).outcome(),
                f"{sum(quiet)} events in {len(quiet)}",
            )
