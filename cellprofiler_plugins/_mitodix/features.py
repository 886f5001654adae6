"""A result as CellProfiler's measurements."""

from __future__ import annotations

from typing import Any, Iterator

import numpy as np
from cellprofiler_core.constants.measurement import COLTYPE_FLOAT, COLTYPE_INTEGER

from mitodix_core import Result

from .movie import Movie

MOTHER, DAUGHTER = 1, 2
OF_OBJECTS = {
    "Role": COLTYPE_INTEGER,
    "Event": COLTYPE_INTEGER,
    "Probability": COLTYPE_FLOAT,
    "MotherImageNumber": COLTYPE_INTEGER,
    "MotherObjectNumber": COLTYPE_INTEGER,
    "SisterObjectNumber": COLTYPE_INTEGER,
}
OF_IMAGES = {"DivisionCount": COLTYPE_INTEGER, "DivisionRate": COLTYPE_FLOAT}


def no_divisions(objects: int) -> dict[str, Any]:
    """Return the features of an image set in which nothing divides."""
    kinds = {COLTYPE_INTEGER: int, COLTYPE_FLOAT: float}
    return {
        **{name: np.zeros(objects, kinds[kind]) for name, kind in OF_OBJECTS.items()},
        **{name: kinds[kind]() for name, kind in OF_IMAGES.items()},
    }


def features(result: Result, movie: Movie) -> list[dict[str, Any]]:
    """Return the features of each frame."""
    frames = [no_divisions(movie.object_counts[number]) for number in movie.seen]
    for number, event in enumerate(result.events, 1):
        mother, first, second = event.cells
        frames[event.frame]["DivisionCount"] += 1
        frames[event.frame]["DivisionRate"] += 1 / max(result.cells_per_frame[event.frame - 1], 1)
        for cell, sister in ((mother, None), (first, second), (second, first)):
            values = {"Role": MOTHER, "Event": number, "Probability": event.probability}
            if sister:
                values.update(
                    Role=DAUGHTER,
                    MotherImageNumber=movie.seen[mother.frame],
                    MotherObjectNumber=mother.label or 0,
                    SisterObjectNumber=sister.label or 0,
                )
            for name, value in values.items():
                if cell.label:
                    frames[cell.frame][name][cell.label - 1] = value
    return frames


def relationships(result: Result, movie: Movie) -> Iterator[tuple[int, int, int, int]]:
    """Yield the image and object number of a mother, then of a daughter."""
    for mother, *daughters in (event.cells for event in result.events):
        for frame, label in dict.fromkeys((cell.frame, cell.label) for cell in daughters):
            if mother.label and label:
                yield movie.seen[mother.frame], mother.label, movie.seen[frame], label
