"""Divisions, and the cells that they are made of."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, Iterable, Sequence

import numpy as np

from .arrays import Array
from .cells import Cells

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
    THRESHOLD = "its probability is below the threshold"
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
    return Cells.of(
        np.array([cell.frame for cell in some], int),
        np.array([cell.label or 0 for cell in some], np.int64),
        np.reshape([cell.position for cell in some], (len(some), ndim)),
        np.array([cell.size for cell in some]),
        np.array([cell.intensity for cell in some]),
        np.array([cell.elongation for cell in some]),
        channels=channels,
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
    # Of the divisions that share a number here, at most one is real. A shared cell needs none.
    conflict_sets: tuple[int, ...] = field(default=(), compare=False)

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


class Fate:
    """How a mitosis ended."""

    DIVIDED, MULTIPOLAR, SLIPPED, DIED, UNRESOLVED = ALL = (
        "divided",
        "multipolar",
        "slipped",
        "died",
        "unresolved",
    )
    REJECTED = "rejected"  # by a reviewer: it was no mitosis


@dataclass(frozen=True)
class FateDecision:
    """A reviewer's word on the mitosis that passes through this frame and place."""

    frame: int
    position: tuple[float, ...]
    fate: str
    changed: int = 0  # milliseconds since 1970


def in_order(divisions: Iterable[Division]) -> list[Division]:
    """Sort by frame and position."""
    return sorted(divisions, key=lambda division: division.place)
