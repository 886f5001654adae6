"""The default method: a division competes with every other explanation of the same cells."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import ndimage as ndi

from ..analysis.method import CellMethod, Light
from ..imaging.frame import Frame
from ..records.arrays import Array, concatenate, length
from ..records.cells import NO_MOVES, Cells, Moves, elongation
from ..records.divisions import Division, NearMiss, cells_at
from ..records.settings import Settings
from . import constants as c
from .chromatin import condensation, valley
from .drift import common_change
from .edges import Edges, Places, candidates, find_edges
from .episodes import find_episodes
from .evidence import Evidence, has_outlines, is_marker
from .graph import Graph
from .hypotheses import MASK, NO_CONFLICTS, Conflicts, Hypotheses, find_hypotheses
from .inference import Inference, first_beliefs, infer

CUES = (
    "size_change",
    "intensity_change",
    "imbalance",
    "condensation",
    "mother_cue",
    "newborn_cue",
    "valley",
    "regrowth",
)


class Context(CellMethod):
    """Hypotheses and their rivals, edges between frames, then belief propagation."""

    def __init__(self, settings: Settings, **options: bool) -> None:
        super().__init__(settings, **options)
        self._hypotheses: list[Hypotheses] = []  # with drift and bleaching taken out
        self._conflicts: list[Conflicts] = []
        self._edges: list[Edges] = []  # between masks
        self._drift: list[Array] = []  # since the first frame
        self._gains: list[float] = []
        self._frame_radii: list[float] = []
        self._rows, self._sets = 0, 0

    def _measure(self, frame: Frame) -> tuple[Light, tuple[Hypotheses, Conflicts]]:
        found, conflicts = find_hypotheses(frame)
        masks = slice(len(frame.masks))
        columns = found.intensity, found.light_covariance, found.level, found.texture
        return Light(*(column[masks] for column in columns)), (found, conflicts)

    def _link(self, frame: Frame, measured: tuple[Hypotheses, Conflicts]) -> None:
        (found, conflicts), count = measured, len(frame.masks)
        self._grid, self._given = (
            frame.grid,
            Evidence(frame.has_masks, frame.has_image, marker=False),
        )
        drift, gain = np.zeros(len(frame.grid.shape)), 1.0
        if self._hypotheses:
            before, first = (
                self._hypotheses[-1][: self.cells_per_frame[-2]],
                self._rows - len(self._hypotheses[-1]),
            )
            drift, gain = self._drift[-1], self._gains[-1]
            shift, factor = common_change(
                before, _steadied(found[:count], drift, gain), frame.radius
            )
            drift, gain = drift + shift, gain * factor
            now = _steadied(found[:count], drift, gain)
            early, late = (
                Places(
                    start + np.arange(len(one)),
                    one.centre / frame.radius,
                    one.size * (1 if frame.has_masks else np.nan),
                )
                for one, start in ((before, first), (now, self._rows))
            )
            edges, self._similarity = find_edges(early, late)
            self._edges.append(edges)
        self._conflicts.append(
            Conflicts(conflicts.hypothesis + self._rows, conflicts.conflict_set + self._sets)
        )
        self._rows += len(found)
        self._sets += int(conflicts.conflict_set.max(initial=-1)) + 1
        self._drift.append(drift)
        self._gains.append(gain)
        self._frame_radii.append(frame.radius)
        self._hypotheses.append(_steadied(found, drift, gain))

    def _compared(self) -> tuple[Array, Array]:
        return self._similarity, candidates(self._similarity)

    def _paired(self) -> tuple[Array, Array]:
        """Weigh the last splits as a movie of these two frames' masks, with no image, would."""
        both, edges = concatenate(self._hypotheses[-2:]), self._edges[-1]
        if not len(edges.splits):
            return edges.splits, np.zeros(0)
        is_mask, first = both.kind == MASK, self._rows - len(both)
        edges = Edges(*((np.cumsum(is_mask) - 1)[own - first] for own in edges))
        cells = replace(both, frame=both.frame - both.frame[0])[is_mask]
        radii = np.full(2, self._frame_radii[-1])
        cells, field = self._in_field(cells, np.array(self._drift[-2:]), radii)
        evidence = Evidence(self._given.outlines and has_outlines(cells), image=False, marker=False)
        return edges.splits, first_beliefs(
            Graph(cells, NO_CONFLICTS, evidence, radii, field), edges
        )

    def _select(self) -> tuple[list[NearMiss], tuple[str, ...], dict[str, Any], Moves]:
        if np.count_nonzero(self.cells_per_frame) < 2:
            return [], CUES, {}, NO_MOVES
        cells, graph, edges = self._graph()
        found = infer(graph, edges)
        estimated = {
            **found.model.summary(),
            "evidence": graph.evidence._asdict(),
            "taught": found.cues.taught,
            "largest_stage_shift": round(float(length(np.diff(self._drift, axis=0)).max()), 3),
            "last_frame_gain": self._gains[-1] if graph.evidence.marker else 1.0,
        }
        return self._candidates(cells, found), CUES, estimated, self._moves(found)

    def _graph(self) -> tuple[Hypotheses, Graph, Edges]:
        """Rivals of the masks count only where the light is a marker."""
        cells, conflicts, edges = (
            concatenate(self._hypotheses),
            concatenate(self._conflicts),
            Edges.joined(self._edges),
        )
        marker = self._given.image and is_marker(cells, edges.moves)
        evidence = Evidence(self._given.outlines and has_outlines(cells), self._given.image, marker)
        is_mask = cells.kind == MASK
        if not marker:
            cells, conflicts = cells[is_mask], NO_CONFLICTS
            edges = Edges(*((np.cumsum(is_mask) - 1)[own] for own in edges))
        seen = np.flatnonzero(self.cells_per_frame)
        radii = np.interp(range(len(self.cells_per_frame)), seen, np.array(self._frame_radii)[seen])
        radii = ndi.median_filter(radii, c.RADIUS_FRAMES, mode="nearest")
        cells, field = self._in_field(cells, np.array(self._drift), radii)
        graph = Graph(cells, conflicts, evidence, radii, field)
        if marker:
            every = np.ones(len(cells), bool)
            more = graph.edges_between(every, every, 1, crowding=1.5)
            edges = Edges.joined([edges, (own[~is_mask[own].all(axis=1)] for own in more)])
        return cells, graph, edges

    def _in_field(self, cells: Hypotheses, drift: Array, radii: Array) -> tuple[Hypotheses, float]:
        """Return the cells, and the area or volume of their field. Points alone show their own."""
        if self._given.outlines or self._given.image:
            return cells, float(np.multiply(self._grid.shape, self._grid.aspect).prod())
        where = cells.centre + drift[cells.frame]
        margin = np.minimum(where - where.min(axis=0), where.max(axis=0) - where)[:, -2:]
        field = np.ptp(where, axis=0) + 2 * np.median(radii)
        return replace(cells, margin=margin.min(axis=1)), float(field.prod())

    def _candidates(self, cells: Hypotheses, found: Inference) -> list[NearMiss]:
        episodes, graph = find_episodes(found), found.model.graph
        chosen = np.array([episode.split for episode in episodes], int)
        splits = found.model.edges.splits[chosen]
        own = cells[splits.ravel()]
        table = Cells.of(
            own.frame,
            own.label,
            (own.centre + np.array(self._drift)[own.frame]) / self._grid.aspect,
            own.size,
            own.intensity * np.array(self._gains)[own.frame],
            elongation(own.light_covariance),
        )
        listed, changes = cells_at(table, np.arange(len(own))), found.model.changes[1]
        measured = {
            "mother_cue": found.cues.for_division["mother"][chosen],
            "newborn_cue": found.cues.for_division["newborns"][chosen],
        }
        if graph.amounts:
            measured.update(size_change=changes["size"][chosen], regrowth=found.regrowth[chosen])
        if graph.evidence.marker:
            measured.update(
                intensity_change=changes["intensity"][chosen],
                imbalance=changes["unequal_intensity"][chosen],
                condensation=condensation(graph, splits, found.past, found.future),
                valley=valley(graph, splits, found.future),
            )
        cues = (dict(zip(measured, row)) for row in zip(*(x.tolist() for x in measured.values())))
        return [
            NearMiss(
                Division(m, a, b, e.probability, e.flags, own, tuple(e.conflict_sets)), e.doubt
            )
            for m, a, b, e, own in zip(listed[::3], listed[1::3], listed[2::3], episodes, cues)
        ]

    def _moves(self, found: Inference) -> Moves:
        """Carry the beliefs from hypotheses to masks. A part continues by its share."""
        cells, edges, (moves, splits, merges) = (
            found.model.graph.cells,
            found.model.edges,
            found.beliefs.edges,
        )
        pairs, weights = [edges.moves], [moves]
        for own, belief, way in ((edges.splits, splits, 1), (edges.merges, merges, -1)):
            for part in (1, 2):
                pairs.append(own[:, [0, part]][:, ::way])
                weights.append(belief * cells.size[own[:, part]] / cells.size[own[:, 1:]].sum(1))
        ends, weight = np.concatenate(pairs), np.concatenate(weights)
        kept = (weight > c.LEAST_LINK) & (cells.mask[ends] >= 0).all(axis=1)
        row = np.cumsum([0, *self.cells_per_frame])[cells.frame] + cells.mask
        return Moves(row[ends[kept, 0]], row[ends[kept, 1]], weight[kept])


def _steadied(cells: Hypotheses, drift: Array, gain: float) -> Hypotheses:
    return replace(
        cells,
        centre=cells.centre - drift,
        intensity=cells.intensity / gain,
        brightness=cells.brightness / gain,
    )
