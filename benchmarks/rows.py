"""Each movie with each of its kinds of input, read from its files and scored by its table."""

from __future__ import annotations

import json
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Iterator

import numpy as np

from mitodix_core import Result, detect
from mitodix_core.analysis.evaluation import Score, evaluate
from mitodix_core.readers.divisions import read_divisions
from mitodix_core.readers.files import open_labels, open_movie
from mitodix_core.readers.points import read_points
from mitodix_core.records.divisions import Division

# Movie, folder of images, and folder of masks or table of points.
ROWS = """
hela01/images/curated hela02/images/curated hela01/images/rough hela02/images/rough
hela01/images/ hela02/images/ hela01//curated hela02//curated
sim01/images/curated sim02/images/curated sim01/images/rough sim01/images/ sim02/images/
hacat/images/ hacat/images/rough hacat//rough hacat/geminin/rough hacat/cytoplasm/rough
hacat/phase/rough psc01/images/curated psc01//curated skin1//curated migration//drawn
worm//points.csv ipsc//curated ecoli/images/curated cho/images/curated gowt01/images/rough
"""


@dataclass(frozen=True)
class Row:
    """An input that is not given is empty."""

    movies: Path
    name: str
    images: str
    cells: str

    @property
    def folder(self) -> Path:
        """The movie's own."""
        return self.movies / self.name

    @cached_property
    def facts(self) -> dict[str, Any]:
        """The rules for scoring."""
        return json.loads((self.folder / "movie.json").read_text())

    @property
    def spacing(self) -> list[float] | None:
        """The one fact that Mitodix is given, since a user knows it."""
        return self.facts["scale"][::-1] if "scale" in self.facts else None

    def detect(self) -> Result:
        """Run Mitodix with its defaults."""
        kind = "points" if self.cells.endswith(".csv") else "labels"
        cells: Any = {kind: self.folder / self.cells} if self.cells else {}
        return detect(
            self.folder / self.images if self.images else None, **cells, spacing=self.spacing
        )

    def frames(self) -> Iterator[dict[str, Any]]:
        """Yield the arguments of `Session.add`."""
        if self.cells.endswith(".csv"):
            table = np.asarray(read_points(self.folder / self.cells))
            for t in range(int(table[:, 0].max()) + 1):
                yield {"image": None, "points": table[table[:, 0] == t, 1:]}
            return
        with ExitStack() as files:
            labels = files.enter_context(open_labels(self.folder / self.cells))
            images = self.images and files.enter_context(open_movie(self.folder / self.images))
            for t, frame in enumerate(labels):
                yield {"image": images[t] if images else None, "labels": frame}

    def score(self, events: list[Division]) -> Score:
        """Score events by Eq. 16."""
        facts, table = self.facts, self.folder / "divisions.csv"
        return evaluate(
            events,
            read_divisions(table if table.exists() else self.folder / "truth"),
            radius=facts["radius"],
            aspect=self.spacing,
            border=facts["margin"],
            shape=(facts["height"], facts["width"]),
        )


def rows_in(movies: Path) -> Iterator[Row]:
    """Yield those that the folder has."""
    for name, images, cells in (row.split("/") for row in ROWS.split()):
        if all((movies / name / part).exists() for part in ("movie.json", images, cells)):
            yield Row(movies, name, images, cells)
