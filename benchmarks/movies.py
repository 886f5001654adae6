"""A benchmark movie in memory, with its truth."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable, Iterator

import numpy as np

from mitodix_core import Result, detect
from mitodix_core.analysis.evaluation import Score, evaluate
from mitodix_core.imaging.lineage import Lineage
from mitodix_core.imaging.masks import measure_masks
from mitodix_core.readers import open_movie
from mitodix_core.readers.divisions import read_parents
from mitodix_core.records.arrays import Array
from mitodix_core.records.divisions import Division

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

    def centres(self) -> list[tuple[float, ...]]:
        """Return the masks' centres, as the `points` of `detect`."""
        assert self.labels is not None
        found = (measure_masks(frame, np.ones(frame.ndim)).centre for frame in self.labels)
        return [(t, *centre) for t, frame in enumerate(found) for centre in frame]

    def score(self, events: list[Division], cells: int | None = None) -> Score:
        """Score events by Eq. 16."""
        truth, shape = self.lineage.divisions(), self.images.shape[1:]
        return evaluate(
            events, truth, radius=self.radius, border=self.border, shape=shape, cells=cells
        )

    def outcome(self, events: list[Division] | None = None) -> str:
        """Return F1, with the false and the missed events, of these events or the default's."""
        return brief(self.score(self.detect().events if events is None else events))


def brief(score: Score) -> str:
    """Return "F1 (false, missed)"."""
    return f"{score.f1:.3f} ({score.false.sum()}, {score.missed.sum()})"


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
