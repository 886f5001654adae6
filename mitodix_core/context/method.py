"""The default method: a division competes with every other explanation of the same cells."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..analysis.method import CellMethod, Light
from ..imaging.frame import Frame
from ..records.arrays import Array, concatenate, join_in_place, length
from ..records.cells import NO_MOVES, Cells, Moves, elongation
from ..records.divisions import Division, NearMiss, cells_at
from ..records.errors import InputError
from ..records.settings import Settings
from . import constants as c
from .chromatin import condensation, valley
from .edges import candidates
from .episodes import find_episodes
from .evidence import Evidence, follows_cells, has_outlines, outlines_cells
from .graph import Graph
from .hypotheses import Hypotheses, find_hypotheses, join_frames, masks_of
from .inference import Inference, first_beliefs, infer
from .links import Links
from .model import Model
from .outlines import MASK, NO_CONFLICTS, Conflicts
from .trust import doubtful_frames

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

    def __init__(self, settings: Settings, **options: Any) -> None:
        super().__init__(settings, **options)
        self._masks_found: list[Hypotheses] = []
        self._with_rivals: dict[int, tuple[Hypotheses, Conflicts]] = {}
        self._frame_radii: list[float] = []
        self._last_links: tuple[Hypotheses, Links] | None = None
        # Only the whole movie can say whether rivals count, so they wait, if its frames can be
        # read again. The built-in segmentation nearly always needs them.
        self._draws = self._again is None or self._masks is not None

    def _measure(self, frame: Frame) -> tuple[Light, tuple[Hypotheses, Conflicts | None]]:
        draws = self._draws and frame.has_image
        found, conflicts = find_hypotheses(frame, rivals=draws)
        masks = slice(len(frame.masks))
        columns = found.intensity, found.light_covariance, found.level, found.texture
        return Light(*(column[masks] for column in columns)), (found, conflicts if draws else None)

    def _link(self, frame: Frame, measured: tuple[Hypotheses, Conflicts | None]) -> None:
        found, conflicts = measured
        self._grid, self._last_links = frame.grid, None
        self._given = Evidence(frame.has_masks, frame.has_image, marker=False)
        if conflicts is not None:
            self._with_rivals[frame.index] = found, conflicts
            found = masks_of(found)
        self._masks_found.append(found)
        self._frame_radii.append(frame.radius)

    def anticipate(self, measured: Any) -> None:
        """Draw the frame's rivals, which saves reading it again."""
        frame = measured[0]
        if frame.has_image and not self._draws:
            self._with_rivals[frame.index] = find_hypotheses(frame, rivals=True)

    def _compared(self) -> tuple[Array, Array]:
        similarity = self._last_two()[1].similarity[self.cells_per_frame[-2] :]
        return similarity, candidates(similarity)

    def _paired(self) -> tuple[Array, Array]:
        """Weigh the last splits as a movie of these two frames' masks, with no image, would."""
        masks, links = self._last_two()
        if not len(splits := links.edges.splits):
            return splits, np.zeros(0)
        outlines = self._given.outlines and has_outlines(masks)
        graph = self._graph(links, masks, NO_CONFLICTS, Evidence(outlines, False, False))
        return splits, first_beliefs(graph, links.edges)

    def _last_two(self) -> tuple[Hypotheses, Links]:
        if self._last_links is None:
            masks, first = concatenate(self._masks_found[-2:]), len(self._frame_radii) - 2
            masks = replace(masks, frame=masks.frame - first)
            self._last_links = masks, Links(masks, self._frame_radii[first:])
        return self._last_links

    def _select(self) -> tuple[list[NearMiss], tuple[str, ...], dict[str, Any], Moves]:
        if np.count_nonzero(self.cells_per_frame) < 2:
            return [], CUES, {}, NO_MOVES
        cells, model, judged = self._model()
        found = infer(model)
        estimated = {**model.summary(), **judged, "taught": found.cues.taught}
        return self._candidates(cells, found), CUES, estimated, self._moves(found)

    def _model(self) -> tuple[Hypotheses, Model, dict[str, Any]]:
        """Return the hypotheses as they were measured, their model, and what was judged."""
        cells, conflicts = join_in_place(self._masks_found), NO_CONFLICTS
        links = Links(cells, self._frame_radii)
        outlines = self._given.outlines and has_outlines(cells)
        marker, doubtful = self._judge_light(links, outlines)
        if doubtful:
            cells, conflicts = self._joined_with_rivals(doubtful)
        graph = self._graph(links, cells, conflicts, Evidence(outlines, self._given.image, marker))
        edges = graph.edges_with_rivals(links.edges)
        judged = {
            "evidence": graph.evidence._asdict(),
            "frames_with_rivals": len(doubtful),
            "largest_stage_shift": round(float(length(np.diff(links.drift, axis=0)).max()), 3),
            "last_frame_gain": float(links.gains[-1]) if marker else 1.0,
        }
        del links  # memory is fullest while the model is made
        return cells, Model(graph, edges), judged

    def _judge_light(self, links: Links, outlines: bool) -> tuple[bool, list[int]]:
        """Say whether the light is a marker and, if so, in which frames the masks need rivals."""
        if not (self._given.image and follows_cells(links)):
            return False, []
        # Discs around points are no outlines, so they can earn no trust.
        doubtful = doubtful_frames(links) if outlines else list(range(len(links.radii)))
        # A few frames show whether the light outlines the cells: if possible, those read anyway.
        counts = np.array(self.cells_per_frame)
        seen = [t for t in doubtful if counts[t]] or np.flatnonzero(counts).tolist()
        needed = min(int(c.WITNESSES / counts[seen].mean()) + 1, c.WITNESS_FRAMES)
        witnesses = {seen[(2 * n + 1) * len(seen) // (2 * needed)] for n in range(needed)}
        marker = outlines_cells(join_frames(self._rivals_in(sorted(witnesses)))[0])
        return marker, doubtful if marker else []

    def _joined_with_rivals(self, times: Sequence[int]) -> tuple[Hypotheses, Conflicts]:
        """Return the hypotheses of all frames, with rivals at these times."""
        frames = dict(enumerate((masks, NO_CONFLICTS) for masks in self._masks_found))
        frames.update(zip(times, self._rivals_in(times)))
        cells, conflicts = join_frames(list(frames.values()))
        starts = np.searchsorted(cells.frame, range(len(frames) + 1)).tolist()
        # As views of the whole, the masks are held only once.
        self._masks_found = [masks_of(cells[a:b]) for a, b in zip(starts, starts[1:])]
        return cells, conflicts

    def _rivals_in(self, times: Sequence[int]) -> list[tuple[Hypotheses, Conflicts]]:
        """Read again those frames whose rivals were not drawn as they passed."""
        lacking = [t for t in times if t not in self._with_rivals]
        if lacking:
            drawn = self._each_again(partial(find_hypotheses, rivals=True), lacking)
            for t, (found, conflicts) in zip(lacking, drawn):
                if not np.array_equal(
                    found.centre[found.kind == MASK], self._masks_found[t].centre
                ):
                    raise InputError(f"the cells of frame {t} changed while the movie was read")
                self._with_rivals[t] = found, conflicts
        return [self._with_rivals[t] for t in times]

    def _graph(
        self, links: Links, cells: Hypotheses, conflicts: Conflicts, evidence: Evidence
    ) -> Graph:
        seen = np.unique(links.masks.frame)
        radii = np.interp(range(len(links.radii)), seen, links.radii[seen])
        padded = np.pad(radii, c.RADIUS_FRAMES // 2, "edge")
        radii = np.median(sliding_window_view(padded, c.RADIUS_FRAMES), axis=1)
        field, where = np.multiply(self._grid.shape, self._grid.aspect), cells.centre
        if not (self._given.outlines or self._given.image):  # the points alone show their field
            margin = np.minimum(where - where.min(axis=0), where.max(axis=0) - where)[:, -2:]
            cells = replace(cells, margin=margin.min(axis=1))
            field = np.ptp(where, axis=0) + 2 * np.median(radii)
        return Graph(links.steadied(cells), conflicts, evidence, radii, float(field.prod()))

    def _candidates(self, cells: Hypotheses, found: Inference) -> list[NearMiss]:
        episodes, graph = find_episodes(found), found.model.graph
        chosen = np.array([episode.split for episode in episodes], int)
        splits = found.model.edges.splits[chosen]
        own = cells[splits.ravel()]
        table = Cells.of(
            own.frame,
            own.label,
            own.centre / self._grid.aspect,
            own.size,
            own.intensity,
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
