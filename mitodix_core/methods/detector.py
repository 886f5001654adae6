"""What the methods share: the frame window, the last decision and the result."""

from __future__ import annotations

from abc import ABC, abstractmethod
from itertools import compress
from typing import Any, Hashable, Iterable, NamedTuple, Sequence

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..frames.frame import Frame
from ..frames.masks import NO_LABEL
from ..result import Cell, Division, Doubt, NearMiss, Result
from ..selection.programme import choose, each_once, frame_caps
from ..settings import Settings


class Candidate(NamedTuple):
    """A possible division, before the last decision."""

    division: Division
    claims: Iterable[Hashable]  # the cells that no other division may use
    doubt: str  # the reason to give if it falls short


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

    def _cell(self, frame: int, centre: Array, label: int) -> Cell:
        position = centre / self.settings.aspect(len(centre))
        return Cell(int(frame), tuple(position.tolist()), None if label == NO_LABEL else int(label))

    def _decide(
        self, candidates: Sequence[Candidate], cue_names: tuple[str, ...], estimated: dict[str, Any]
    ) -> Result:
        """Keep the candidates that pass the threshold and beat their rivals."""
        likely, misses = [], []
        for one in candidates:
            if one.division.probability >= self.settings.threshold and one.doubt != Doubt.EDGE:
                likely.append(one)
            else:
                misses.append(NearMiss(one.division, one.doubt))
        limits, divisions = each_once(one.claims for one in likely), [c.division for c in likely]
        if self.settings.cycle_frames:
            frames = np.array([division.frame for division in divisions], int)
            limits += frame_caps(frames, self.cells_per_frame, self.settings.cycle_frames)
        chosen = choose(np.array([division.probability for division in divisions]), limits)
        misses += [NearMiss(d, Doubt.RIVAL) for d, keep in zip(divisions, chosen) if not keep]
        return Result(
            sorted(compress(divisions, chosen), key=_in_order),
            sorted(misses, key=lambda miss: _in_order(miss.division)),
            self.settings,
            self.shape,
            list(self.cells_per_frame),
            cue_names,
            {"radius": self.radius if self._radii else None, **estimated},
        )


def _in_order(division: Division) -> tuple[Any, ...]:
    return division.frame, *(cell.position for cell in division.cells)
