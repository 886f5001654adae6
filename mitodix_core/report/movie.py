"""What the report's player draws over the frames: outlines and tracks."""

from __future__ import annotations

import io
import zipfile
from base64 import b64encode
from typing import Any

import numpy as np
from PIL import Image

from ..analysis.outcome import Outcome
from ..imaging.display import outline_of
from ..records.arrays import Array

MOST_CELLS = 500_000  # beyond which tracks are left out: they take 11 bytes a cell
LEVELS = 2**16 - 1  # of a position, along each side of the field
PALETTE = 0, 0, 0, 110, 255, 130  # the first is transparent


def outline_picture(labels: Array) -> bytes:
    """Return a frame's outlines as a PNG file."""
    flat = _from_above(labels) if labels.ndim == 3 else labels
    picture, file = Image.fromarray(outline_of(flat).view(np.uint8)), io.BytesIO()
    picture.putpalette(PALETTE)
    picture.save(file, "PNG", bits=1, transparency=0, compress_level=2)
    return file.getvalue()


def _from_above(labels: Array) -> Array:
    return np.take_along_axis(labels, (labels != 0).argmax(axis=0)[None], axis=0)[0]


def player_data(result: Outcome, archive: zipfile.ZipFile) -> dict[str, Any]:
    """Return the outlines that the zip holds, and the tracks."""
    names = (name for name in archive.namelist() if name.startswith("outlines-"))
    outlines = [b64encode(archive.read(name)).decode() for name in names]
    return {"outlines": outlines, "tracks": _tracks(result)}


def _tracks(result: Outcome) -> dict[str, Any] | None:
    """Return each frame's first row, and for each row its (y, x) and the row that it came from."""
    cells, previous, (low, high) = result.tracks.cells, result.tracks.previous, result.bounds
    if len(cells) > MOST_CELLS or not (previous >= 0).any():
        return None
    places = np.rint(LEVELS * np.clip((cells.position[:, -2:] - low) / (high - low), 0, 1))
    return {
        "starts": np.searchsorted(cells.frame, range(len(result.cells_per_frame) + 1)).tolist(),
        "places": b64encode(places.astype("<u2").tobytes()).decode(),
        "previous": b64encode(previous.astype("<i4").tobytes()).decode(),
        "levels": LEVELS,
    }
