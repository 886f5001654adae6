"""What the methods share: the frame window, the last decision and the result."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, Hashable, Iterable, Sequence

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..frames.frame import Frame
from ..frames.masks import NO_LABEL
from ..result import Cell, Division, Result
from ..selection.programme import choose, each_once, frame_caps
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

    def find_candidates(self, frame: Frame) -> Array:
        """Stage 1. Return each mask's similarity to the previous frame; NaN in the first."""
        self.shape = self.shape or frame.grid.shape
        if frame.grid.shape != self.shape:
            raise InputError(
                f"frame {frame.index} has shape {frame.grid.shape}, but the first has {self.shape}"
            )
        self.cells_per_frame.append(len(frame.masks))
        if len(frame.masks):
            self._radii.append(frame.radius)
        return self._find_candidates(frame)

    @abstractmethod
    def _find_candidates(self, frame: Frame) -> Array: ...

    @abstractmethod
    def pair_daughters(self) -> None:
        """Stage 2, on the frame that stage 1 last saw."""

    @abstractmethod
    def select_events(self) -> Result:
        """Stage 3."""

    @property
    def radius(self) -> float:
        """The typical nuclear radius in the frames so far, in pixel widths."""
        return float(np.median(self._radii)) if self._radii else 1.0

    def _cell(self, frame: int, centre: Array, label: int) -> Cell:
        position = centre / self.settings.aspect(len(centre))
        return Cell(int(frame), tuple(position.tolist()), None if label == NO_LABEL else int(label))

    def _choose(self, divisions: Sequence[Division], claims: Iterable[Iterable[Hashable]]) -> Array:
        limits = each_once(claims)
        if self.settings.cycle_frames:
            frames = np.array([division.frame for division in divisions], int)
            limits += frame_caps(frames, self.cells_per_frame, self.settings.cycle_frames)
        return choose(np.array([division.probability for division in divisions]), limits)

    def _result(
        self, events: Iterable[Division], cue_names: tuple[str, ...], estimated: dict[str, Any]
    ) -> Result:
        ordered = sorted(events, key=lambda event: (event.frame, event.mother.position))
        estimated = {"radius": self.radius if self._radii else None, **estimated}
        return Result(
            ordered, self.settings, self.shape, list(self.cells_per_frame), cue_names, estimated
        )
