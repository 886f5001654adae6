"""All that detection finds out about a movie, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from .arrays import Array
from .cells import Cells, Moves, decimals_for
from .divisions import Division, FateDecision, NearMiss
from .movie import Movie
from .settings import Settings
from .words import counted


@dataclass(frozen=True, eq=False)
class Findings:
    """What a method gives."""

    events: list[Division]  # in order of frame and position
    near_misses: list[NearMiss]
    cue_names: tuple[str, ...]
    estimated: dict[str, Any]  # what it learnt from the movie
    cells: Cells
    moves: Moves
    cells_per_frame: list[int]  # zeros, if it sees dividing cells alone
    channel_names: tuple[str, ...]  # of the other channels
    labels: Movie | None  # the masks, if it drew them itself


@dataclass(frozen=True, eq=False)
class Record(Findings):
    """The findings, with their movie and settings. `labels` may now be the user's."""

    settings: Settings
    shape: tuple[int, ...]  # of one frame; for points alone, up to the highest
    fingerprint: str  # of the first frame; if that is blank, also "." and that of a later one
    name: str
    inputs: dict[str, Any]
    images: Movie | None  # for the files that are drawn from it
    segmented: bool  # the labels are Mitodix's own
    folder: Path | None  # where it was loaded from
    fates: tuple[FateDecision, ...] = ()  # a reviewer's

    @property
    def aspect(self) -> tuple[float, ...]:
        """The step along each axis, in pixel widths."""
        return self.settings.aspect(len(self.shape))

    @property
    def radius(self) -> float:
        """Of a typical cell, in pixel widths."""
        return self.estimated["radius"] or 10.0  # a movie without cells still has pictures

    @property
    def decimals(self) -> int:
        """Those that positions are written with."""
        return decimals_for(self.radius)

    @property
    def has_pixels(self) -> bool:
        """False for points alone."""
        return bool(self.inputs.keys() & {"images", "labels"})

    @property
    def bounds(self) -> Array:
        """The field's lowest and highest (y, x): the frame, or else a box around all the points."""
        if self.has_pixels or not len(self.cells):
            return np.array([(0, 0), self.shape[-2:]]) - 0.5
        where = self.cells.position[:, -2:]
        return np.array([where.min(axis=0) - 2 * self.radius, where.max(axis=0) + 2 * self.radius])

    @property
    def identity(self) -> str:
        """What review decisions know their movie by."""
        return f"{self.fingerprint}-{'x'.join(map(str, self.shape))}"

    @property
    def paths(self) -> dict[str, Path]:
        """The inputs that came from files."""
        described = {kind: one for kind, one in self.inputs.items() if isinstance(one, dict)}
        return {kind: Path(one["path"]) for kind, one in described.items() if "path" in one}

    @classmethod
    def of(cls: type[AnyRecord], record: Record) -> AnyRecord:
        """Return a record as this class, which may add methods to it."""
        return cls(**{one.name: vars(record)[one.name] for one in fields(Record)})

    def summary(self) -> str:
        """Return the result in one line."""
        frames, cells = len(self.cells_per_frame), sum(self.cells_per_frame)
        seen = f"{counted(cells, 'cell')}, " if cells or not self.events else ""
        return (
            f"{counted(len(self.events), 'division')} in {counted(frames, 'frame')} "
            f"({seen}{self.settings.method} method)"
        )


AnyRecord = TypeVar("AnyRecord", bound=Record)
