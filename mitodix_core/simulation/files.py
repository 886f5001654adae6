"""A simulated movie, as the files that a user would have."""

from __future__ import annotations

from pathlib import Path

import tifffile

from ..result import ROLES
from ..writers.atomic import staging
from ..writers.events import csv_text
from .movie import SimulatedMovie


def save_movie(movie: SimulatedMovie, folder: Path) -> None:
    """Write images.tif, labels.tif and the truth, divisions.csv."""
    axes = "xyz"[: len(movie.scene.shape)]
    columns = ["frame", *(f"{role}_{axis}" for role in ROLES for axis in axes)]
    rows = [
        [division.frame, *(round(at, 2) for cell in division.cells for at in cell.position[::-1])]
        for division in movie.divisions
    ]
    with staging(folder) as scratch:
        for name, stack in (("images", movie.images), ("labels", movie.labels)):
            metadata = {"axes": "T" + axes[::-1].upper()}
            tifffile.imwrite(scratch / f"{name}.tif", stack, imagej=True, metadata=metadata)
        table = csv_text(columns, (dict(zip(columns, row)) for row in rows))
        (scratch / "divisions.csv").write_text(table)
