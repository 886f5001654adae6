"""The default method: a division competes with every other explanation of the same nuclei."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from ..analysis.method import CellMethod
from ..imaging.frame import Frame
from ..records.arrays import Array, concatenate, length, nearest
from ..records.cells import NO_MOVES, Cells, Moves, elongation
from ..records.divisions import Division, NearMiss, cells_at
from ..records.settings import Settings
from .bodies import MASK, Bodies, Claims, find_bodies
from .drift import common_change
from .episodes import Episode, find_episodes
from .evidence import PARTING
from .graph import Graph
from .inference import Inference, infer
from .links import REACH, find_links, halvings

CUES = ("intensity_change", "imbalance", "condensation", *PARTING, "contrast", "regrowth")
LEAST_LINK = 0.02  # belief


class Context(CellMethod):
    """Bodies and their rivals, links between frames, then belief propagation with context."""

    def __init__(self, settings: Settings, **options: bool) -> None:
        super().__init__(settings, **options)
        self._bodies: list[Bodies] = []  # with drift and bleaching taken out
        self._claims: list[Claims] = []
        self._links = [(np.zeros((0, 2), int), np.zeros((0, 3), int), np.zeros((0, 3), int))]
        self._drift: list[Array] = []  # since the first frame
        self._gains: list[float] = []
        self._rows, self._places, self._frame_radius = 0, 0, 1.0

    def _measure(self, frame: Frame) -> tuple[Array, Array, tuple[Bodies, Claims]]:
        bodies, claims = find_bodies(frame)
        return bodies.mass[: len(frame.masks)], bodies.spread[: len(frame.masks)], (bodies, claims)

    def _link(self, frame: Frame, measured: tuple[Bodies, Claims]) -> tuple[Array, Array]:
        (bodies, claims), self.shape = measured, frame.grid.shape
        self._frame_radius = frame.radius
        self._claims.append(Claims(claims.body + self._rows, claims.place + self._places))
        self._rows += len(bodies)
        self._places += int(claims.place.max(initial=-1)) + 1
        likeness, drift = np.full(len(frame.masks), np.nan), np.zeros(len(self.shape))
        gain = 1.0
        if self._bodies:
            drift, gain, before = self._drift[-1], self._gains[-1], self._bodies[-1]
            before, now = (
                before[before.kind == MASK],
                _steadied(bodies, drift, gain)[: len(frame.masks)],
            )
            shift, factor = common_change(before, now, frame.radius)
            drift, gain = drift + shift, gain * factor
            likeness = _likeness(_steadied(now, shift, factor), before, frame.radius)
        self._drift.append(drift)
        self._gains.append(gain)
        self._bodies.append(_steadied(bodies, drift, gain))
        return likeness, self._pair_daughters()

    def _pair_daughters(self) -> Array:
        if len(self._bodies) < 2:
            return np.zeros((0, 3), int)
        (before, now), radius = self._bodies[-2:], self._frame_radius
        late = self._rows - len(now)
        early, (moves, forks) = late - len(before), find_links(before, now, radius)
        self._links.append(
            (
                moves + np.array([early, late]),
                forks + np.array([early, late, late]),
                find_links(now, before, radius)[1] + np.array([late, early, early]),
            )
        )
        return halvings(before, now, forks, radius)

    def _select(self) -> tuple[list[NearMiss], tuple[str, ...], dict[str, Any], Moves]:
        if np.count_nonzero(self.cells_per_frame) < 2:
            return [], CUES, {}, NO_MOVES
        bodies = concatenate(self._bodies)
        found = infer(self._graph(bodies))
        candidates = self._candidates(bodies, found, find_episodes(found))
        estimated = {
            **found.model.summary(),
            "largest_stage_shift": float(length(np.diff(self._drift, axis=0)).max()),
            "last_frame_gain": self._gains[-1],
        }
        return candidates, CUES, estimated, self._moves(found)

    def _candidates(
        self, bodies: Bodies, found: Inference, episodes: list[Episode]
    ) -> list[NearMiss]:
        forks = np.array([episode.fork for episode in episodes], int)
        own = bodies[found.model.graph.forks[forks].ravel()]
        table = Cells(
            own.frame,
            own.label,
            (own.centre + np.array(self._drift)[own.frame]) / self.settings.aspect(len(self.shape)),
            own.outlined,
            own.mass * np.array(self._gains)[own.frame],
            elongation(own.spread),
            np.zeros((len(own), 0)),
        )
        cells, changes = cells_at(table, np.arange(len(own))), found.model.forks
        measured = {"intensity_change": changes["mass"], "imbalance": changes["unequal_mass"]}
        cues = zip(*({**measured, **found.cues}[name][forks].tolist() for name in CUES))
        return [
            NearMiss(
                Division(m, a, b, e.probability, e.flags, dict(zip(CUES, c)), tuple(e.claims)),
                e.doubt,
            )
            for m, a, b, e, c in zip(cells[::3], cells[1::3], cells[2::3], episodes, cues)
        ]

    def _moves(self, found: Inference) -> Moves:
        """Carry the beliefs from bodies to masks. A part continues by its share of the light."""
        graph, (moves, forks, joins) = found.model.graph, found.beliefs.links
        bodies, pairs, weights = graph.bodies, [graph.moves], [moves]
        for links, belief, way in ((graph.forks, forks, 1), (graph.joins, joins, -1)):
            for part in (1, 2):
                pairs.append(links[:, [0, part]][:, ::way])
                weights.append(
                    belief * bodies.mass[links[:, part]] / bodies.mass[links[:, 1:]].sum(1)
                )
        ends, weight = np.concatenate(pairs), np.concatenate(weights)
        kept = (weight > LEAST_LINK) & (bodies.mask[ends] >= 0).all(axis=1)
        row = np.cumsum([0, *self.cells_per_frame])[bodies.frame] + bodies.mask
        return Moves(row[ends[kept, 0]], row[ends[kept, 1]], weight[kept])

    def _graph(self, bodies: Bodies) -> Graph:
        radius, ndim = self.radius, len(self.shape)
        in_radii = replace(
            bodies,
            centre=bodies.centre / radius,
            size=bodies.size / radius**ndim,
            spread=bodies.spread / radius**2,
            margin=bodies.margin / radius,
        )
        field = np.prod(np.multiply(self.shape, self.settings.aspect(ndim)) / radius)
        moves, forks, joins = map(np.concatenate, zip(*self._links))
        density = float(np.mean(self.cells_per_frame) / field)
        return Graph(in_radii, concatenate(self._claims), moves, forks, joins, density)


def _steadied(bodies: Bodies, drift: Array, gain: float) -> Bodies:
    return replace(
        bodies,
        centre=bodies.centre - drift,
        mass=bodies.mass / gain,
        brightness=bodies.brightness / gain,
    )


def _likeness(now: Bodies, before: Bodies, radius: float) -> Array:
    """Return the ratio of masses times that of sizes, smaller to larger, with the nearest cell."""
    cell, other = nearest(now.centre, before.centre, 1, REACH * radius)
    ratios = np.log([now.mass[cell] / before.mass[other], now.size[cell] / before.size[other]])
    likeness = np.zeros(len(now))
    likeness[cell] = np.exp(-abs(ratios).sum(axis=0))
    return likeness
