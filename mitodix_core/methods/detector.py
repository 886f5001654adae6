"""What the methods share: the frame window, the last decision and the result."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, Sequence

import numpy as np

from ..arrays import Array, concatenate
from ..cells import NO_MOVES, Cells, Moves, elongation
from ..errors import InputError
from ..frames.frame import Frame
from ..result import Result
from ..selection.decision import Candidate, decide
from ..settings import Settings


class Detector(ABC):
    """Detection for one movie, a frame at a time.

    For each frame in order call `find_candidates`, then `pair_daughters`. `select_events` gives
    the result for the frames so far. Only the last frames' pixels are kept.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.shape: tuple[int, ...] = ()
        self.cells_per_frame: list[int] = []
        self._radii: list[float] = []
        self._cells: list[Cells] = []
        self._fingerprint = ""

    @abstractmethod
    def measure(self, frame: Frame) -> Any:
        """Do the part of stage 1 that needs no other frame, so that threads can share the work."""

    def find_candidates(self, frame: Frame, measured: Any = None) -> Array:
        """Stage 1. Return each mask's similarity to the previous frame; NaN in the first."""
        self.shape = self.shape or frame.grid.shape
        self._fingerprint = self._fingerprint or frame.fingerprint
        if frame.grid.shape != self.shape:
            raise InputError(
                f"frame {frame.index} has shape {frame.grid.shape}, but the first has {self.shape}"
            )
        self.cells_per_frame.append(len(frame.masks))
        if len(frame.masks):
            self._radii.append(frame.radius)
        return self._find_candidates(frame, measured or self.measure(frame))

    @abstractmethod
    def _find_candidates(self, frame: Frame, measured: Any) -> Array: ...

    @abstractmethod
    def pair_daughters(self) -> Array:
        """Stage 2, on the frame that stage 1 last saw.

        Return the likelier triplets, to show: rows of (mother, daughter, daughter) in the masks
        of the frame before and of this one.
        """

    @abstractmethod
    def select_events(self) -> Result:
        """Stage 3."""

    @property
    def radius(self) -> float:
        """The typical nuclear radius in the frames so far, in pixel widths."""
        return float(np.median(self._radii)) if self._radii else 1.0

    def _record(self, frame: Frame, intensity: Array, spread: Array) -> None:
        """Add a frame's masks to the table of cells."""
        masks, count = frame.masks, len(frame.masks)
        where = np.full(count, frame.index), masks.label, masks.centre / frame.grid.aspect
        sizes = masks.size, intensity, elongation(spread)
        self._cells.append(Cells(*where, *sizes, np.zeros((count, 0))))

    def _decide(
        self,
        candidates: Sequence[Candidate],
        cue_names: tuple[str, ...],
        estimated: dict[str, Any],
        moves: Moves = NO_MOVES,
    ) -> Result:
        return Result(
            *decide(candidates, self.settings, self.cells_per_frame),
            self.settings,
            self.shape,
            list(self.cells_per_frame),
            cue_names,
            {"radius": self.radius if self._radii else None, **estimated},
            concatenate(self._cells),
            self._fingerprint,
            moves,
        )
