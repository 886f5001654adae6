"""Annotated movies, and the pixels that the annotations cover."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

import numpy as np

from ..imaging.masks import radius_of
from ..imaging.meaning import find_masks
from ..records.arrays import Array, box_around, length
from ..records.divisions import Cell, Division
from ..records.errors import InputError
from ..records.movie import Frames, check_lengths, name_of

SISTERS_APART = 2.4  # radii, in a typical division


@dataclass(frozen=True)
class Annotated:
    """A movie with some of its divisions. Daughters that are out of view have NaN positions."""

    images: Frames
    divisions: Sequence[Division]
    labels: Frames | None = None
    channels: int = 1  # if more, they are the first axis of each frame

    def check(self, shape: tuple[int, ...]) -> None:
        """Refuse annotations that do not lie in frames of this shape."""
        name = name_of(self.images, "the movie")
        if self.labels is not None:
            check_lengths(self.images, self.labels)
            if np.shape(self.labels[0]) != shape:
                raise InputError(f"{name} has frames of {shape}, unlike its labels")
        for division in self.divisions:
            for cell in division.cells if is_whole(division) else division.cells[:1]:
                at = np.array(cell.position)
                if (
                    len(at) != len(shape)
                    or not ((at > -1) & (at < shape)).all()
                    or not 0 <= cell.frame < len(self.images)
                ):
                    raise InputError(
                        f"the division in frame {division.frame} at x={at[-1]:g}, y={at[-2]:g} "
                        f"lies outside {name}: check `frame_base`, `units` and the z column"
                    )

    def radius(self) -> float | None:
        """Return the nuclear radius in pixels: from the masks, or from how far sisters part."""
        if self.labels is not None and self.divisions:
            mother = self.divisions[len(self.divisions) // 2].mother
            masks = find_masks(self._plane(mother), np.ones(2))[1]
            if len(masks) > 5:
                return masks.typical_radius()
        apart = [
            length(np.subtract(d.daughter1.position, d.daughter2.position)[-2:])
            for d in self.divisions
            if is_whole(d)
        ]
        return max(float(np.median(apart)) / SISTERS_APART, 2) if apart else None

    def pixels(self, cell: Cell, radius: float, shape: tuple[int, ...]) -> Array:
        """Return a cell's (y, x) pixels: its mask if that fits the annotation, or else a disc."""
        centre = np.array(cell.position[-2:])
        box = box_around(centre, 2 * radius, shape[-2:])
        pixels = np.moveaxis(np.mgrid[box], 0, -1)
        away = length(pixels - centre)
        if self.labels is not None:
            near = self._plane(cell)[box]
            label = near.ravel()[away.argmin()]
            own = pixels[near == label]
            if label and length(own.mean(axis=0) - centre) < 0.4 * radius < radius_of(len(own), 2):
                return own
        return pixels[away <= max(0.65 * radius, away.min())]

    def _plane(self, cell: Cell) -> Array:
        assert self.labels is not None
        frame = np.asarray(self.labels[cell.frame])
        return frame[slice_of(cell)] if frame.ndim == 3 else frame


def is_whole(division: Division) -> bool:
    """Say whether both daughters are annotated."""
    return not np.isnan([division.daughter1.position, division.daughter2.position]).any()


def slice_of(cell: Cell) -> int:
    """Return a cell's slice, which is 0 in 2D."""
    return max(int(cell.position[0] + 0.499), 0) if len(cell.position) == 3 else 0
