"""The movie in colour, with each division marked. 3D is shown as its brightest projection."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

import numpy as np
import tifffile

from ..analysis.marks import marked
from ..analysis.outcome import Outcome
from ..imaging.display import levels_of, shown, to_bytes
from ..records.arrays import Array
from ..records.files import COLOURS
from .drawing import ring, text


def write(result: Outcome, path: Path) -> None:
    """Write an RGB stack that Fiji plays, and can save as AVI."""
    interval = result.settings.interval
    tifffile.imwrite(
        path,
        _frames(result),
        shape=(len(result.cells_per_frame), *result.shape[-2:], 3),
        dtype=np.uint8,
        photometric="rgb",
        imagej=True,
        metadata={"axes": "TYXS", **({"finterval": 60 * interval} if interval else {})},
    )


def _frames(result: Outcome) -> Iterator[Array]:
    marks, reach = marked(result), 1.2 * result.radius
    for t in range(len(result.cells_per_frame)):
        frame = shown(result, t)
        frame = frame.max(axis=0) if frame.ndim == 3 else frame
        picture = np.dstack([to_bytes(frame, levels_of(frame, result))] * 3)
        for event, role, _, position in marks.get(t, ()):
            y, x = position[-2:]
            ring(picture, y, x, reach, COLOURS[role])
            text(picture, y - reach - 4, x + reach, str(event + 1), COLOURS[role])
        text(picture, 4, 4, f"frame {t}", (255, 255, 255))
        yield picture
