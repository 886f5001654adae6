"""A simulated movie, as the files that a user would have."""

from __future__ import annotations

from pathlib import Path

import tifffile

from ..records.divisions import ROLES
from ..system.atomic import staging
from ..system.columns import columns_of, csv_bytes
from .movie import SimulatedMovie


def save_movie(movie: SimulatedMovie, folder: Path, prefix: str = "") -> None:
    """Write images.tif, labels.tif and the truth, divisions.csv."""
    with staging(folder, replaces=False) as scratch:
        for name, stack in (("images", movie.images), ("labels", movie.labels)):
            metadata = {
                "axes": "T"
                + "C" * (stack.ndim > movie.labels.ndim)
                + "ZYX"[-len(movie.scene.shape) :]
            }
            tifffile.imwrite(scratch / f"{prefix}{name}.tif", stack, imagej=True, metadata=metadata)
        (scratch / f"{prefix}divisions.csv").write_bytes(_truth(movie))


def save_frames(movie: SimulatedMovie, folder: Path, prefix: str = "") -> None:
    """Write t000_image.tif, t000_labels.tif and so on, and divisions.csv."""
    with staging(folder, replaces=False) as scratch:
        for name, stack in (("image", movie.images), ("labels", movie.labels)):
            for t, frame in enumerate(stack):
                tifffile.imwrite(scratch / f"{prefix}t{t:03d}_{name}.tif", frame)
        (scratch / f"{prefix}divisions.csv").write_bytes(_truth(movie))


def _truth(movie: SimulatedMovie) -> bytes:
    axes = "xyz"[: len(movie.scene.shape)]
    columns = ["frame", *(f"{role}_{axis}" for role in ROLES for axis in axes)]
    rows = [
        [division.frame, *(round(at, 2) for cell in division.cells for at in cell.position[::-1])]
        for division in movie.divisions
    ]
    return csv_bytes(columns_of([dict(zip(columns, row)) for row in rows], columns))
