"""Outlines of mothers and daughters, as ImageJ's ROIs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from roifile import ImagejRoi, roiwrite
from skimage.measure import find_contours

from ..analysis.marks import Mark, marked
from ..analysis.outcome import Outcome
from ..analysis.painting import paint
from ..imaging.meaning import INSTANCES
from ..records.arrays import Array, box_around
from ..records.divisions import ROLES
from ..records.files import COLOURS


def write(result: Outcome, path: Path) -> None:
    """Write a RoiSet.zip."""
    roiwrite(path, event_rois(result), mode="w")


def event_rois(result: Outcome) -> list[ImagejRoi]:
    """Return three ROIs for each event, in order. In 3D each lies in its cell's middle slice."""
    rois = {}
    for t, marks in marked(result).items():
        painted, values = _painted(result, t, marks)
        for (event, role, _, position), value in zip(marks, values):
            z = int(np.clip(round(position[0]), 0, len(painted) - 1)) if painted.ndim == 3 else 0
            plane = painted[z] if painted.ndim == 3 else painted
            roi = rois[event, role] = ImagejRoi.frompoints(
                _outline(plane, value, position[-2:], result.radius),
                name=f"event {event + 1} {ROLES[role]}",
                **_place(result, t, z),
            )
            roi.stroke_color = bytes([255, *COLOURS[role]])
    return [rois[key] for key in sorted(rois)]


def _painted(result: Outcome, t: int, marks: list[Mark]) -> tuple[Array, list[int]]:
    """Return an image, and each mark's value in it. Cells with labels of their own need no more."""
    values, cells = [mark.value for mark in marks], result.tracks.cells
    labels = cells.label[cells.rows_in(t)]
    own = labels[np.subtract(values, 1)]
    alone = own.all() and np.isin(labels, own).sum() == len(np.unique(own)) == len(own)
    numbered = result.segmented or result.estimated.get("masks") == INSTANCES
    if alone and numbered and result.labels is not None:
        return np.asarray(result.labels[t]), own.tolist()
    return paint(result, t), values


def _place(result: Outcome, t: int, z: int) -> dict[str, Any]:
    """Return a frame and slice as ImageJ knows them."""
    movie, source = result.images or result.labels, next(iter(result.inputs.values()), None)
    known = source if isinstance(source, dict) else {}
    channels, channel = known.get("channels", 1), known.get("channel")
    if len(result.shape) == 2:
        if channels == 1:  # ImageJ's ROI Manager then goes by the plane's number alone
            return {"position": t}
        if "Z" in getattr(getattr(movie, "source", None), "axes", ""):  # time is in the slices
            t, z = 0, t
    return {"c": channel if channels > 1 and isinstance(channel, int) else 0, "z": z, "t": t}


def _outline(plane: Array, value: int, centre: Array, radius: float) -> Array:
    """Return (x, y) points that enclose exactly the pixel centres, which ImageJ has at + 0.5."""
    box = box_around(centre, 6 * radius, plane.shape)
    inside = plane[box] == value
    rows, columns = (np.flatnonzero(inside.any(axis=axis)) for axis in (1, 0))
    if not len(rows):  # it has no pixel in this slice
        return centre[::-1] + 0.5 + np.array([[-1, 0], [0, 1], [1, 0], [0, -1]])
    inside = np.pad(inside[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], 1)
    contour = max(find_contours(inside, 0.5, fully_connected="high"), key=len)[:-1]
    corner = np.array([box[0].start + rows[0], box[1].start + columns[0]])
    return (contour + corner - 0.5)[:, ::-1]
