"""What detection returns, whichever method and interface ran it."""

from __future__ import annotations

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Collection

from .arrays import Frames
from .settings import Settings

ROLES = ("mother", "daughter1", "daughter2")


class Flag:
    """What is unusual about a division."""

    NO_MASK = "no_mask"  # a daughter has none
    SHARED_MASK = "shared_mask"  # both daughters lie in one
    CUT_MOTHER = "cut_mother"  # she lies in two masks, and has the larger one's label
    MISSING_MOTHER = "missing_mother"  # she has no mask in the frame before
    THREE_DAUGHTERS = "three_daughters"


class Doubt:
    """Why a candidate is no event."""

    EDGE = "a cell at the edge of the frame has no mask"
    DEATH = "the parts do not regrow, like fragments of a dying cell"
    SPLIT = "more likely one mask that split in two"
    NO_NUCLEUS = "one of the three is more likely no nucleus of its own"
    MOVED = "the cells more likely just moved"
    RIVAL = "a likelier division has one of its cells, or its frame is at the cap"
    CLUSTER = "outside the cluster of symmetric daughters"


@dataclass(frozen=True)
class Cell:
    """A cell in one frame."""

    frame: int
    position: tuple[float, ...]  # pixel indices in array order: (y, x) or (z, y, x)
    label: int | None = None  # the user's own; None where the cell has no mask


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


@dataclass(frozen=True)
class NearMiss:
    """A candidate that is no event."""

    division: Division
    reason: str


@dataclass(frozen=True)
class Result:
    """The divisions of one movie, in order of frame and position, and how they were found."""

    events: list[Division]
    near_misses: list[NearMiss]
    settings: Settings
    shape: tuple[int, ...]  # of one frame
    cells_per_frame: list[int]
    cue_names: tuple[str, ...]
    estimated: dict[str, Any]  # what the method learnt from the movie
    inputs: dict[str, Any] = field(default_factory=dict)
    # The movie itself, for the files that are drawn from it.
    images: Frames | None = None
    labels: Frames | None = None
    segmented: bool = False  # the labels are the built-in segmentation's

    def table(self) -> list[dict[str, Any]]:
        """Return the rows of events.csv. `pandas.DataFrame` takes them as they are."""
        from .writers.events import event_rows

        return event_rows(self)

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
        return (
            f"{_count(len(self.events), 'division')} in {_count(frames, 'frame')} "
            f"({_count(cells, 'cell')}, {self.settings.method} method)"
        )

    def __repr__(self) -> str:
        return f"<Result: {self.summary()}>"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
