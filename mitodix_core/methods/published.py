"""The symmetry method of Gilad et al. (2019)."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, Table, concatenate, length
from ..candidates.change import View, compare, view
from ..candidates.otsu import DAUGHTER_SHARE, MOTHER_SHARE, candidate_cut
from ..frames.frame import Frame
from ..frames.moments import Moments, measure
from ..pairing.triplets import Triplets, find_triplets
from ..result import Division, Doubt, Result, cells_at
from ..selection.decision import Candidate
from ..selection.mixture import mitotic_posterior
from ..settings import Settings
from .detector import Detector

CUES = ("symmetry", "mother_similarity")


@dataclass(frozen=True)
class Scores(Table):
    """A row per cell, with the scores of stage 1. They are NaN at the ends of the movie."""

    frame: Array
    centre: Array
    as_daughter: Array  # similarity to the frame before
    as_mother: Array  # similarity to the frame after
    drift: Array  # distance to the nearest cell of the frame after


class PublishedDetector(Detector):
    """Otsu's cut on change, mirror symmetry, a two-cluster mixture and an integer programme."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.cells: list[Scores] = []
        self._frame: Frame | None = None
        self._views: tuple[View, View] | None = None
        self._triplets = [Triplets(np.zeros((0, 3), int), np.zeros(0), np.zeros(0))]
        self._gaps = [np.zeros(0)]

    def measure(self, frame: Frame) -> tuple[Moments]:
        """Sum the light of each mask."""
        return (measure(frame.signal, frame.regions, len(frame.masks), frame.grid),)

    def _find_candidates(self, frame: Frame, measured: tuple[Moments]) -> Array:
        (moments,) = measured
        self._record(frame, moments.mass, moments.spread)
        masks, unknown = frame.masks, np.full(len(frame.masks), np.nan)
        cells = Scores(np.full(len(masks), frame.index), masks.centre, *[unknown] * 3)
        self._views = None
        if self._frame and len(self._frame.masks) and len(masks):
            radius = self._frame.radius  # one scale for both, or a wave would hide its own change
            self._views = before, now = view(self._frame, radius), view(frame, radius)
            as_mother, drift = compare(before, now)
            self.cells[-1] = replace(self.cells[-1], as_mother=as_mother, drift=drift)
            cells = replace(cells, as_daughter=compare(now, before)[0])
        self._frame = frame
        self.cells.append(cells)
        return cells.as_daughter

    def pair_daughters(self) -> Array:
        """Stage 2, on the frame that stage 1 last saw."""
        if self._views is None:
            return np.zeros((0, 3), int)
        before, now = self.cells[-2:]
        rng = np.random.default_rng([self.settings.seed, len(self.cells)])
        found, gaps = find_triplets(*self._views, before.as_mother, now.as_daughter, rng)
        first = sum(self.cells_per_frame[:-1])
        rows = found.cells + np.array([first - len(before), first, first])
        self._triplets.append(replace(found, cells=rows))
        self._gaps.append(gaps)
        return found.cells

    def select_events(self) -> Result:
        """Stage 3."""
        cells, triplets = concatenate(self.cells), concatenate(self._triplets)
        if not len(triplets):
            return self._decide([], CUES, {})
        limits = {
            "mother_cut": candidate_cut(cells.as_mother, MOTHER_SHARE),
            "daughter_cut": candidate_cut(cells.as_daughter, DAUGHTER_SHARE),
            "mother_reach": float(self.radius + np.nanpercentile(cells.drift, 95)),
            "sister_reach": float(np.median(np.concatenate(self._gaps))),
        }
        mother, first, second = (cells[rows] for rows in triplets.cells.T)
        triplets = triplets[
            (mother.as_mother < limits["mother_cut"])
            & (np.maximum(first.as_daughter, second.as_daughter) < limits["daughter_cut"])
            & (length(mother.centre - (first.centre + second.centre) / 2) <= limits["mother_reach"])
            & (length(first.centre - second.centre) <= limits["sister_reach"])
        ]
        posterior = mitotic_posterior(
            triplets.symmetry, triplets.mother_similarity, self.settings.seed
        )
        candidates, table = [], concatenate(self._cells)
        for rows, probability, *cues in zip(
            triplets.cells, posterior, triplets.symmetry, triplets.mother_similarity
        ):
            m, a, b = cells_at(table, rows)
            division = Division(m, a, b, float(probability), (), dict(zip(CUES, cues)))
            candidates.append(Candidate(division, rows.tolist(), Doubt.CLUSTER))
        return self._decide(candidates, CUES, limits)
