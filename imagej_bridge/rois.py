"""ROIs as a label movie. ImageJ itself says which pixels each one holds."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, Sequence

import numpy as np

from mitodix_core import InputError
from mitodix_core.arrays import Array
from mitodix_core.readers import Movie

from .java import java


def rois_in(labels: Any) -> list[Any] | None:
    """Return the ROIs of a ROI Manager, an Overlay or a list; None for anything else."""
    if hasattr(labels, "getRoisAsArray"):
        return list(labels.getRoisAsArray())
    if hasattr(labels, "toArray"):
        return list(labels.toArray())
    return list(labels) if isinstance(labels, (list, tuple)) else None


class RoiLabels:
    """Each ROI is one cell, labelled by its place in the list. In 3D, ROIs of one name are one."""

    def __init__(self, rois: Sequence[Any], movie: Movie) -> None:
        if not rois:
            raise InputError("there are no ROIs")
        self._shape, self._length, self._rois = movie.shape, len(movie), defaultdict(list)
        deep = len(movie.shape) == 3
        numbers: dict[tuple[int, object], int] = {}
        for number, roi in enumerate(rois, 1):
            if not roi.isArea():
                raise InputError(f"ROI {number} is a line or a point, not an outline")
            t, z = _place(roi, movie)
            if not (0 <= t < len(movie) and 0 <= z < (movie.shape[0] if deep else 1)):
                raise InputError(f"ROI {number} is on no frame or slice of {movie.source.name}")
            name = str(roi.getName() or number) if deep else number
            self._rois[t].append((numbers.setdefault((t, name), number), z, roi))
        self._solid = deep and len(numbers) == len(rois)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, t: int) -> Array:
        """In 3D, outlines that share no name are joined where they overlap, as in a mask."""
        height, width = self._shape[-2:]
        planes: dict[int, Any] = defaultdict(
            lambda: java("ij.process.FloatProcessor")(width, height)
        )
        for number, z, roi in self._rois.get(t, ()):
            planes[z].setValue(1 if self._solid else number)
            planes[z].fill(roi)
        labels = np.zeros(self._shape, np.uint32)
        for z, plane in planes.items():
            labels.reshape(-1, height * width)[z] = np.asarray(memoryview(plane.getPixels()))
        return labels


def _place(roi: Any, movie: Movie) -> tuple[int, int]:
    """Return the frame and slice from 0, whether the ROI has those or a plane's number."""
    own = {a: n for a, n in zip(movie.source.axes, movie.source.shape) if a in "TZC"}
    where = {"T": roi.getTPosition(), "Z": roi.getZPosition(), "C": roi.getCPosition()}
    if roi.hasHyperStackPosition() and len(own) > 1:
        index = [where[axis] - 1 for axis in own]
    elif roi.hasHyperStackPosition():
        index = [max(where["T"], where["Z"]) - 1]
    elif 0 < roi.getPosition() <= np.prod(list(own.values())):
        index = list(np.unravel_index(roi.getPosition() - 1, tuple(own.values())))
    else:
        return -1, 0
    named = dict(zip(movie.axes, map(int, index)))
    return named.get("T", 0), named.get("Z", 0)
