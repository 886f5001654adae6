"""What detection returns, whichever method and interface ran it."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Collection, Iterable, Sequence

import numpy as np

from .arrays import Array, Frames
from .cells import NO_MOVES, Cells, Moves
from .settings import Settings

if TYPE_CHECKING:
    from .tracking.linking import Tracks

ROLES = ("mother", "daughter1", "daughter2")


class Flag:
    """What is unusual about a division."""

    NO_MASK = "no_mask"  # a daughter has none
    SHARED_MASK = "shared_mask"  # both daughters lie in one
    CUT_MOTHER = "cut_mother"  # she lies in two masks, and has the larger one's label
    MISSING_MOTHER = "missing_mother"  # she has no mask in the frame before
    THREE_DAUGHTERS = "three_daughters"
    ACCEPTED, CORRECTED, ADDED = "accepted", "corrected", "added"  # in a review


class Doubt:
    """Why a candidate is no event."""

    EDGE = "a cell at the edge of the frame has no mask"
    DEATH = "the parts do not regrow, like fragments of a dying cell"
    SPLIT = "more likely one mask that split in two"
    NO_NUCLEUS = "one of the three is more likely no nucleus of its own"
    MOVED = "the cells more likely just moved"
    RIVAL = "a likelier division has one of its cells, or its frame is at the cap"
    CLUSTER = "outside the cluster of symmetric daughters"
    VOTES = "too few votes of the forest"


@dataclass(frozen=True)
class Cell:
    """A cell in one frame."""

    frame: int
    position: tuple[float, ...]  # pixel indices in array order: (y, x) or (z, y, x)
    label: int | None = None  # the user's own; None where the cell has no mask
    size: float = field(default=math.nan, compare=False)  # area or volume, in pixel widths
    intensity: float = field(default=math.nan, compare=False)  # total, over the background
    elongation: float = field(default=math.nan, compare=False)  # longest axis over shortest


def table_of(some: Sequence[Cell], ndim: int, channels: int = 0) -> Cells:
    """Return objects as rows of a table."""
    return Cells(
        np.array([cell.frame for cell in some], int),
        np.array([cell.label or 0 for cell in some], np.int64),
        np.reshape([cell.position for cell in some], (len(some), ndim)),
        np.array([cell.size for cell in some]),
        np.array([cell.intensity for cell in some]),
        np.array([cell.elongation for cell in some]),
        np.full((len(some), channels), np.nan),
    )


def cells_at(table: Cells, rows: Array) -> list[Cell]:
    """Return rows of a table as objects."""
    some = table[rows]
    names = ("frame", "position", "label", "size", "intensity", "elongation")
    columns = zip(*(getattr(some, name).tolist() for name in names))
    return [Cell(t, tuple(at), label or None, *sizes) for t, at, label, *sizes in columns]


@dataclass(frozen=True)
class Division:
    """A mother and her two daughters."""

    mother: Cell
    daughter1: Cell
    daughter2: Cell
    probability: float
    flags: tuple[str, ...] = ()
    cues: dict[str, float] = field(default_factory=dict)

    @property
    def frame(self) -> int:
        """The first frame with both daughters, counted from 0."""
        return self.daughter1.frame

    @property
    def cells(self) -> tuple[Cell, Cell, Cell]:
        """The mother, then the daughters."""
        return self.mother, self.daughter1, self.daughter2

    @property
    def place(self) -> tuple[Any, ...]:
        """The frame and the positions, to sort by."""
        return self.frame, *(cell.position for cell in self.cells)


@dataclass(frozen=True)
class NearMiss:
    """A candidate that is no event."""

    division: Division
    reason: str


@dataclass(frozen=True, eq=False)
class Result:
    """The divisions of one movie, in order of frame and position, and how they were found."""

    events: list[Division]
    near_misses: list[NearMiss]
    settings: Settings
    shape: tuple[int, ...]  # of one frame
    cells_per_frame: list[int]
    cue_names: tuple[str, ...]
    estimated: dict[str, Any]  # what the method learnt from the movie
    cells: Cells
    fingerprint: str  # of the first frame: review decisions belong to one movie
    moves: Moves = NO_MOVES
    channel_names: tuple[str, ...] = ()  # of the other channels
    name: str = "movie"
    inputs: dict[str, Any] = field(default_factory=dict)
    # The movie itself, for the files that are drawn from it.
    images: Frames | None = None
    labels: Frames | None = None
    segmented: bool = False  # the labels are the built-in segmentation's

    @property
    def aspect(self) -> tuple[float, ...]:
        """The step along each axis, in pixel widths."""
        return self.settings.aspect(len(self.shape))

    @property
    def radius(self) -> float:
        """Of a typical nucleus, in pixel widths."""
        return self.estimated["radius"] or 10.0  # a movie without cells still has pictures

    @property
    def paths(self) -> dict[str, Path]:
        """The inputs that came from files."""
        described = {kind: one for kind, one in self.inputs.items() if isinstance(one, dict)}
        return {kind: Path(one["path"]) for kind, one in described.items() if "path" in one}

    @cached_property
    def tracks(self) -> Tracks:
        """Every cell, linked through time around the events."""
        from .tracking.linking import link

        return link(self.cells, self.moves, self.events, self.aspect, self.radius)

    @cached_property
    def biology(self) -> dict[str, Array]:
        """The biological columns of events.csv."""
        from .biology import of_events

        return of_events(self)

    def table(self) -> list[dict[str, Any]]:
        """Return the rows of events.csv. `pandas.DataFrame` takes them as they are."""
        from .writers.events import event_columns
        from .writers.tables import rows_of

        return rows_of(event_columns(self))

    def save(
        self, folder: str | PathLike[str], *, report: bool = True, export: Collection[str] = ()
    ) -> None:
        """Write the result folder. An earlier result there stays whole if writing fails.

        The report and the exports read the frames again, so their files must still be open.
        """
        from .writers.folder import save

        save(self, Path(folder), report, export)

    def summary(self) -> str:
        """Return the result in one line."""
        frames, cells = len(self.cells_per_frame), sum(self.cells_per_frame)
        seen = f"{counted(cells, 'cell')}, " if cells or not self.events else ""
        return (
            f"{counted(len(self.events), 'division')} in {counted(frames, 'frame')} "
            f"({seen}{self.settings.method} method)"
        )

    def __repr__(self) -> str:
        return f"<Result: {self.summary()}>"


def in_order(divisions: Iterable[Division]) -> list[Division]:
    """Sort by frame and position."""
    return sorted(divisions, key=lambda division: division.place)


def counted(number: int, noun: str) -> str:
    """Return "1 cell" or "2 cells"."""
    return f"{number} {noun}{'' if number == 1 else 's'}"
