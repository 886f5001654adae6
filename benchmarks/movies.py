"""A benchmark movie in memory, with its truth."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable, Iterator

import numpy as np

from mitodix_core import Result, detect
from mitodix_core.arrays import Array
from mitodix_core.evaluation import Score, evaluate
from mitodix_core.lineage import Lineage
from mitodix_core.readers import open_movie
from mitodix_core.readers.divisions import read_parents
from mitodix_core.result import Division

CURATED = ("hela01", "hela02", "sim01", "sim02")


@dataclass(frozen=True)
class Benchmark:
    """Arrays have time first."""

    name: str
    images: Array
    labels: Array | None
    lineage: Lineage
    radius: float  # the matching tolerance
    border: float  # the width that the data set's annotators left out

    def detect(self, **settings: Any) -> Result:
        """Run Mitodix, which never sees the truth or the radius."""
        return detect(self.images, self.labels, **settings)

    def score(self, events: list[Division], cells: int | None = None) -> Score:
        """Score events by Eq. 16."""
        truth, shape = self.lineage.divisions(), self.images.shape[1:]
        return evaluate(
            events, truth, radius=self.radius, border=self.border, shape=shape, cells=cells
        )

    def f1(self, **settings: Any) -> float:
        """Detect and score."""
        return self.score(self.detect(**settings).events).f1


def load(folder: Path, masks: str | None) -> Benchmark:
    """Read a movie with its `curated` or `rough` masks, or with none."""
    facts = json.loads((folder / "movie.json").read_text())
    return Benchmark(
        folder.name,
        _read(folder / "images"),
        _read(folder / masks) if masks else None,
        Lineage.from_frames(_read(folder / "truth"), read_parents(folder / "truth")),
        facts["radius"],
        facts["margin"],
    )


def each(movies: Path, names: Iterable[str], masks: str | None) -> Iterator[Benchmark]:
    """Load, one at a time, those of the named movies that the folder has."""
    for name in names:
        if (movies / name / (masks or "images")).is_dir():
            yield load(movies / name, masks)


def _read(folder: Path) -> Array:
    with open_movie(folder) as movie:
        return np.array(list(movie))
