"""Outlines of mothers and daughters, as ImageJ's ROIs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from roifile import ImagejRoi, roiwrite
from skimage.measure import find_contours

from ..analysis.marks import marked
from ..analysis.outcome import Outcome
from ..analysis.painting import paint
from ..records.arrays import Array, box_around
from ..records.divisions import ROLES
from ..records.files import COLOURS


def write(result: Outcome, path: Path) -> None:
    """Write a RoiSet.zip."""
    roiwrite(path, event_rois(result), mode="w")


def event_rois(result: Outcome) -> list[ImagejRoi]:
    """Return three ROIs for each event, in order. In 3D each lies in its cell's middle slice."""
    rois, source = {}, result.inputs.get("images")
    known = source if isinstance(source, dict) else {}
    channels, channel = known.get("channels", 1), known.get("channel")
    channel = channel if channels > 1 and isinstance(channel, int) else 0
    # In a stack with one axis, ImageJ's ROI Manager goes by the plane's number alone.
    plain = channels == 1 and len(result.shape) == 2
    for t, marks in marked(result).items():
        painted = paint(result, t)
        for event, role, value, position in marks:
            z = int(np.clip(round(position[0]), 0, len(painted) - 1)) if painted.ndim == 3 else 0
            plane = painted[z] if painted.ndim == 3 else painted
            place: Any = {"position": t} if plain else {"c": channel, "z": z, "t": t}
            roi = rois[event, role] = ImagejRoi.frompoints(
                _outline(plane, value, position[-2:], result.radius),
                name=f"event {event + 1} {ROLES[role]}",
                **place,
            )
            roi.stroke_color = bytes([255, *COLOURS[role]])
    return [rois[key] for key in sorted(rois)]


def _outline(plane: Array, value: int, centre: Array, radius: float) -> Array:
    """Return (x, y) points that enclose exactly the pixel centres, which ImageJ has at + 0.5."""
    box = box_around(centre, 6 * radius, plane.shape)
    contours = find_contours(np.pad(plane[box] == value, 1), 0.5, fully_connected="high")
    if not contours:  # it has no pixel in this slice
        return centre[::-1] + 0.5 + np.array([[-1, 0], [0, 1], [1, 0], [0, -1]])
    return (max(contours, key=len)[:-1] + [side.start for side in box] - 0.5)[:, ::-1]
