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
from .triplets import UNCHANGED, Triplets, find_triplets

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

    def __init__(self, settings: Settings, **options: Any) -> None:
        super().__init__(settings, **options)
        self.cells: list[Scores] = []
        self._frame: Frame | None = None
        self._views: tuple[View, View] | None = None
        self._triplets = [Triplets(np.zeros((0, 3), int), np.zeros(0), np.zeros(0))]
        self._gaps = [np.zeros(0)]

    def _measure(self, frame: Frame) -> tuple[Light, Frame]:
        frame = frame.painted()
        moments = measure(frame.signal, frame.regions, len(frame.masks), frame.grid)
        within = mean_and_deviation(frame.signal, frame.regions, len(frame.masks))
        return Light(moments.mass, moments.spread, *within), frame

    def _link(self, frame: Frame, measured: Frame) -> None:
        frame = measured  # it has pixels, even without an image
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
        if self._views:
            self._pair_daughters(*self._views)

    def _pair_daughters(self, earlier: View, later: View) -> None:
        before, now = self.cells[-2:]
        rng = np.random.default_rng([self.settings.seed, len(self.cells)])
        found, gaps = find_triplets(earlier, later, before.as_mother, now.as_daughter, rng)
        first = sum(self.cells_per_frame[:-1])
        rows = found.cells + np.array([first - len(before), first, first])
        self._triplets.append(replace(found, cells=rows))
        self._gaps.append(gaps)

    def _compared(self) -> tuple[Array, Array]:
        similarity = self.cells[-1].as_daughter
        return similarity, similarity < UNCHANGED

    def _paired(self) -> tuple[Array, Array]:
        """Score by symmetry the last triplets that pass these two frames' own limits."""
        if self._views is None:
            return np.zeros((0, 3), int), np.zeros(0)
        found, (before, now) = self._triplets[-1], self.cells[-2:]
        rows = found.cells - sum(self.cells_per_frame[:-2])
        if not len(rows):
            return rows, found.symmetry
        limits = self._limits(before, now, self._gaps[-1])
        return rows, found.symmetry.clip(0, 1) * _within(limits, concatenate([before, now]), rows)

    def _limits(self, mothers: Scores, daughters: Scores, gaps: Array) -> dict[str, float]:
        return {
            "mother_cut": candidate_cut(mothers.as_mother, MOTHER_SHARE),
            "daughter_cut": candidate_cut(daughters.as_daughter, DAUGHTER_SHARE),
            "mother_reach": float(self.radius + np.nanpercentile(mothers.drift, 95)),
            "sister_reach": float(np.median(gaps)),
        }

    def _select(self) -> tuple[list[NearMiss], tuple[str, ...], dict[str, Any], Moves]:
        cells, triplets = concatenate(self.cells), concatenate(self._triplets)
        if not len(triplets):
            return [], CUES, {}, NO_MOVES
        limits = self._limits(cells, cells, np.concatenate(self._gaps))
        triplets = triplets[_within(limits, cells, triplets.cells)]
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


def _within(limits: dict[str, float], cells: Scores, triplets: Array) -> Array:
    """Say which triplets' cells have all changed, and lie close together."""
    mother, first, second = (cells[rows] for rows in triplets.T)
    return (
        (mother.as_mother < limits["mother_cut"])
        & (np.maximum(first.as_daughter, second.as_daughter) < limits["daughter_cut"])
        & (length(mother.centre - (first.centre + second.centre) / 2) <= limits["mother_reach"])
        & (length(first.centre - second.centre) <= limits["sister_reach"])
    )
