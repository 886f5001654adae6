"""Detection with a trained model, from the images alone."""

from __future__ import annotations

from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from os import PathLike
from typing import Any, Mapping, Sequence

import numpy as np

from ..analysis.decision import decide
from ..analysis.method import Method
from ..records.arrays import Array, concatenate
from ..records.cells import NO_MOVES
from ..records.divisions import Cell, Division, Doubt, NearMiss, in_order, table_of
from ..records.errors import InputError
from ..records.movie import Frames, Movie, Shot, name_of
from ..records.record import Findings
from ..records.settings import FOREST, Settings
from ..records.words import counted
from ..system.parallel import Workers
from ..system.spool import Spool
from .crf import TERMS, Field, Joins, best_nearby
from .judging import STEPS, verdicts
from .model import Model
from .outlines import outline
from .planes import Layout, slices_of
from .voting import Peaks, Voter

LISTED = 0.003  # the least probability of a near miss


class HoughForest(Method):
    """Votes for mothers and for pairs of daughters, joined by the field and then judged."""

    def __init__(
        self,
        model: Model | str | PathLike[str],
        scale: Mapping[str, Any],
        chosen: Mapping[str, Any],
        threads: int,
    ) -> None:
        self._model = model = model if isinstance(model, Model) else Model.load(model)
        self.settings = Settings.of({"threshold": model.threshold, "method": FOREST}, scale, chosen)
        if self.settings.method != FOREST:
            raise InputError("give `method` or `model`, not both")
        if self.settings.cycle_frames:
            raise InputError(
                "`cycle_frames` needs the number of cells, which a model does not count"
            )
        self._radius, self._frames = self.settings.radius or model.radius, 0
        self._workers: Workers[tuple[Sequence[Array], int, Peaks]] = Workers(threads)
        self._recent: list[list[Array]] = []  # the integrals of each slice, in up to three frames
        self._last: dict[int, tuple[Array, Peaks]] = {}
        self.peaks: list[Peaks] = []  # the maxima of the vote maps
        self.joins: list[Joins] = []

    def preview(self, images: Movie) -> tuple[int, ...]:
        """Lay the trees out for these frames."""
        channels = self._model.channels
        if images.channel_count not in (None, channels):
            raise InputError(
                f"the model needs {counted(channels, 'channel')}, but "
                f"{name_of(images, 'the movie')} gives {images.channel_count}: "
                "`channel` takes one, and without it all"
            )
        first = slices_of(images[0], channels, 0)
        self._shape = (len(first), *first.shape[2:])[len(first) == 1 :]
        self._layout = Layout.of(self._shape, self._radius, channels)
        self._voter = Voter(self._model.forest, self._layout)
        return self._shape

    def measure(self, shot: Shot) -> list[Array]:
        """Return the integral images of each slice."""
        assert shot.image is not None
        slices = slices_of(shot.image, self._model.channels, shot.index)
        return list(map(self._layout.integrals, slices))

    def add(self, measured: list[Array]) -> None:
        """Vote in the frame before, which now has both its neighbours. The ends repeat."""
        self._recent = [*self._recent[-2:], measured] if self._frames else [measured] * 2
        if self._frames:
            for z, window in enumerate(zip(*self._recent)):
                for voted in self._workers.start(self._vote, window, self._frames - 1, z):
                    self._join(*voted)
        self._frames += 1

    def find(self, images: Movie | None) -> Findings:
        """Decide, and outline the cells of the events. Later frames cannot be added."""
        if images is None:
            raise InputError("a model outlines the cells at the end, so it needs `keep_frames`")
        if self._frames == len(images):
            self.add(self._recent[-1])
        with closing(self._workers):
            for voted in self._workers.rest():
                self._join(*voted)
        model, radius, shape = self._model, self._radius, self._shape
        found = candidates(concatenate(self.joins), model.field, radius, shape, self.settings)
        events, misses = decide(found, self.settings, ())
        masks, drawn = _outlined(events, model, images, radius, shape)
        cells = sorted((cell for one in drawn for cell in one.cells), key=lambda c: c.frame)
        table, counts = table_of(cells, len(shape)), [0] * len(images)
        return Findings(
            in_order(drawn), misses, TERMS, {"radius": radius}, table, NO_MOVES, counts, (), masks
        )

    def _vote(self, window: Sequence[Array], t: int, z: int) -> tuple[Sequence[Array], int, Peaks]:
        return window, z, self._voter.peaks(window, t, z)

    def _join(self, window: Sequence[Array], z: int, now: Peaks) -> None:
        layout, (earliest, before) = self._layout, self._last.get(z, (window[0], now[:0]))
        radius, self._last[z] = layout.radius * layout.grid.step.max(), (window[0], now)
        found = self._model.field.joins(concatenate([before, now]), radius)
        if len(found):
            starts = np.tile(np.arange(len(STEPS)) * layout.size, (len(found), 1))
            seen = np.concatenate([earliest, *window])
            found.terms[:, -1] = verdicts(self._model.judge, seen, layout, starts, found.cells)
        self.peaks.append(now)
        self.joins.append(found)


def candidates(
    joins: Joins, field: Field, radius: float, shape: tuple[int, ...], settings: Settings
) -> list[NearMiss]:
    """Return the best mother and pair of each neighbourhood."""
    joins, deep = (
        joins[field.probability(joins.terms) >= min(LISTED, settings.threshold)],
        len(shape) == 3,
    )
    # A nucleus shows in all the slices that its own size spans.
    slices = max(radius / settings.aspect(3)[0], 1) if deep and settings.spacing else 1
    joins, found = joins[best_nearby(joins, joins.terms @ field.weights, radius, slices)], []
    inside = np.clip(joins.cells, 0, np.subtract(shape[-2:], 1)).tolist()
    for t, z, places, terms in zip(joins.frame.tolist(), joins.z.tolist(), inside, joins.terms):
        mother, first, second = (
            Cell(frame, (float(z), *place)[not deep :])
            for frame, place in zip((t - 1, t, t), places)
        )
        cues = dict(zip(TERMS, terms.tolist()))
        division = Division(mother, first, second, float(field.probability(terms)), (), cues)
        found.append(NearMiss(division, Doubt.VOTES))
    return found


def _outlined(
    events: list[Division], model: Model, images: Frames, radius: float, shape: tuple[int, ...]
) -> tuple[Spool, list[Division]]:
    """Read the frames with events again, and move each cell to the centre of its outline."""
    groups, cells, masks = defaultdict(list), [list(event.cells) for event in events], Spool()
    for i, event in enumerate(events):
        groups[event.mother.frame].append((i, [0]))
        groups[event.frame].append((i, [1, 2]))
    # A nuclear channel if there is one, or else the membrane.
    channel = int(
        np.argmax(model.contrast) if max(model.contrast) > 0.1 else np.argmin(model.contrast)
    )
    sign = 1 if model.contrast[channel] > 0 else -1
    for t in range(len(images)):
        labels, label = np.zeros((1, *shape)[-3:], np.uint16), 0
        slices = slices_of(images[t], model.channels, t) if t in groups else np.zeros(0)
        for i, roles in groups.get(t, ()):
            *depth, _, _ = cells[i][0].position
            z, places = int(*depth), np.array([cells[i][role].position[-2:] for role in roles])
            for role, (pixels, centre, sizes) in zip(
                roles, outline(slices[z, channel], places, radius, sign, labels[z] > 0)
            ):
                labels[z][pixels] = label = label + 1
                cells[i][role] = Cell(t, (*depth, *centre.tolist()), label, *sizes)
        masks[t] = labels.reshape(shape)
    return masks, [
        replace(e, mother=m, daughter1=a, daughter2=b) for e, (m, a, b) in zip(events, cells)
    ]
