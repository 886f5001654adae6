"""The tracks as lines for ImageJ's overlay. Each shows whole on every frame and slice."""

from __future__ import annotations

from colorsys import hsv_to_rgb
from pathlib import Path

import numpy as np
from roifile import ROI_TYPE, ImagejRoi, roiwrite

from ..analysis.outcome import Outcome

GOLDEN = 0.618034  # of a turn: hues in a row lie far apart


def write(result: Outcome, path: Path) -> None:
    """Write a zip of ROIs."""
    roiwrite(path, track_rois(result), mode="w")


def track_rois(result: Outcome) -> list[ImagejRoi]:
    """Return a line for each track of two places or more. A daughter's starts at her mother."""
    tracks, rois = result.tracks, []
    points = tracks.cells.position[:, :-3:-1]  # unlike areas, ImageJ's lines need no half pixel
    order = np.argsort(tracks.track, kind="stable")
    numbers, starts = np.unique(tracks.track[order], return_index=True)
    founder: dict[int, int] = {}  # mothers have the lower numbers
    for number, rows in zip(numbers.tolist(), np.split(order, starts[1:])):
        founder[number] = founder.get(int(tracks.parent[rows[0]]), number)
        mother = tracks.previous[rows[0]]
        line = points[rows if mother < 0 else np.append(mother, rows)]
        if len(line) > 1:
            roi = ImagejRoi.frompoints(line, name=f"Mitodix track {number}")
            colour = hsv_to_rgb(founder[number] * GOLDEN % 1, 0.6, 255)
            roi.roitype, roi.stroke_color = ROI_TYPE.POLYLINE, bytes([255, *map(int, colour)])
            rois.append(roi)
    return rois
