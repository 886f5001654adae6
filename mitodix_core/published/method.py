"""The symmetry method of Gilad et al. (2019)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..analysis.method import CellMethod, Light
from ..imaging.frame import Frame
from ..imaging.moments import mean_and_deviation, measure
from ..records.arrays import Array, Table, concatenate, length
from ..records.cells import NO_MOVES, Moves
from ..records.divisions import Division, Doubt, NearMiss, cells_at
from ..records.settings import Settings
from .change import View, compare, view
from .mixture import mitotic_posterior
from .otsu import DAUGHTER_SHARE, MOTHER_SHARE, candidate_cut
from .triplets import Triplets, find_triplets

CUES = ("symmetry", "mother_similarity")


@dataclass(frozen=True)
class Scores(Table):
    """A row per cell, with the scores of stage 1. They are NaN at the ends of the movie."""

    frame: Array
    centre: Array
    as_daughter: Array  # similarity to the frame before
    as_mother: Array  # similarity to the frame after
    drift: Array  # distance to the nearest cell of the frame after


class Published(CellMethod):
    """Otsu's cut on change, mirror symmetry, a two-cluster mixture and an integer programme."""

    def __init__(self, settings: Settings, **options: bool) -> None:
        super().__init__(settings, **options)
        self.cells: list[Scores] = []
        self._frame: Frame | None = None
        self._views: tuple[View, View] | None = None
        self._triplets = [Triplets(np.zeros((0, 3), int), np.zeros(0), np.zeros(0))]
        self._gaps = [np.zeros(0)]

    def _measure(self, frame: Frame) -> tuple[Light, None]:
        moments = measure(frame.signal, frame.regions, len(frame.masks), frame.grid)
        within = mean_and_deviation(frame.signal, frame.regions, len(frame.masks))
        return Light(moments.mass, moments.spread, *within), None

    def _link(self, frame: Frame, measured: None) -> tuple[Array, Array]:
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
        return cells.as_daughter, self._pair_daughters()

    def _pair_daughters(self) -> Array:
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

    def _select(self) -> tuple[list[NearMiss], tuple[str, ...], dict[str, Any], Moves]:
        cells, triplets = concatenate(self.cells), concatenate(self._triplets)
        if not len(triplets):
            return [], CUES, {}, NO_MOVES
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
            candidates.append(NearMiss(division, Doubt.CLUSTER))
        return candidates, CUES, limits, NO_MOVES
