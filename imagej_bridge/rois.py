"""ROIs as a label movie. ImageJ itself says which pixels each one holds."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any, Iterator, Sequence

import numpy as np

from mitodix_core import InputError
from mitodix_core.readers.movie import SourceMovie
from mitodix_core.records.arrays import Array
from mitodix_core.records.files import EVENT_ROIS, TRACK_ROIS
from mitodix_core.records.movie import Movie

from .java import java


def rois_in(labels: Any) -> list[Any] | None:
    """Return the ROIs of a ROI Manager, an Overlay or a list; None for anything else."""
    if hasattr(labels, "getRoisAsArray"):
        return list(labels.getRoisAsArray())
    if hasattr(labels, "toArray"):
        return list(labels.toArray())
    return list(labels) if isinstance(labels, (list, tuple)) else None


def is_named(roi: Any, *patterns: str) -> bool:
    """Say whether a ROI's name fits any of these."""
    return any(re.fullmatch(pattern, str(roi.getName() or "")) for pattern in patterns)


class RoiLabels(Movie):
    """Each ROI is one cell, labelled by its place in the list. In 3D, ROIs of one name are one."""

    def __init__(self, rois: Sequence[Any], movie: SourceMovie) -> None:
        # The outlines and tracks of an earlier run are no cells.
        cells = {n: r for n, r in enumerate(rois, 1) if not is_named(r, EVENT_ROIS, TRACK_ROIS)}
        if not cells:
            raise InputError("there are no ROIs of cells")
        self.source, self.description = movie.source, {**movie.description, "path": "the ROIs"}
        self._shape, self._length, self._rois = movie.shape, len(movie), defaultdict(list)
        deep = len(movie.shape) == 3
        numbers: dict[tuple[int, object], int] = {}
        for (number, roi), (t, z) in zip(cells.items(), _places(list(cells.values()), movie)):
            if not roi.isArea():
                raise InputError(f"ROI {number} is a line or a point, not an outline")
            if not 0 <= t < len(movie):
                raise InputError(f"ROI {number} is on no frame or slice of {movie.source.name}")
            name = str(roi.getName() or number) if deep else number
            self._rois[t].append((numbers.setdefault((t, name), number), z, roi))
        self._solid = deep and len(numbers) == len(cells)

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


def _places(rois: Sequence[Any], movie: SourceMovie) -> Iterator[tuple[int, int]]:
    """Yield each ROI's frame and slice from 0, whether it has those or a plane's number."""
    sizes = dict(zip(movie.source.axes, movie.source.shape))
    slices, frames, channels = (sizes.get(axis, 1) for axis in "ZTC")
    numbers = [roi.getPosition() for roi in rois if not roi.hasHyperStackPosition()]
    if len({n % channels for n in numbers}) > 1 and max(numbers) <= slices * frames:
        channels = 1  # they were drawn on a copy of one channel
    for roi in rois:
        z, t = roi.getZPosition(), roi.getTPosition()
        if not roi.hasHyperStackPosition():
            plane = (roi.getPosition() - 1) // channels
        elif slices == 1 or frames == 1:
            plane = max(z, t) - 1
        else:
            plane = (t - 1) * slices + z - 1 if 0 < z <= slices else -1
        yield divmod(int(plane), movie.shape[0] if len(movie.shape) == 3 else 1)
