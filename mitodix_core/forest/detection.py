"""Detection with a trained model, from the images alone."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from ..arrays import Array, Frames, concatenate
from ..errors import InputError
from ..frames.frame import fingerprint
from ..frames.supply import name_of, naming_files
from ..parallel import in_threads
from ..pipeline import Progress, settings_for
from ..result import Cell, Division, Doubt, Result, counted, in_order, table_of
from ..selection.decision import Candidate, decide
from ..settings import FOREST, Settings
from ..spool import Spool
from .crf import TERMS, Field, Joins, best_nearby
from .judging import STEPS, verdicts
from .model import Model
from .outlines import outline
from .planes import Layout, slices_of
from .voting import Peaks, Voter, windows

LISTED = 0.003  # the least probability of a near miss


def detect_with(
    model: Model | str | PathLike[str],
    images: Frames,
    threads: int,
    progress: Progress,
    chosen: dict[str, Any],
) -> Result:
    """Return the result. Its labels are the outlines of the events' cells."""
    model = model if isinstance(model, Model) else Model.load(model)
    if (count := getattr(images, "channel_count", model.channels)) != model.channels:
        raise InputError(
            f"the model needs {counted(model.channels, 'channel')}, but "
            f"{name_of(images, 'the movie')} gives {count}: --channel takes one, and without it all"
        )
    given = {name: value for name, value in chosen.items() if value is not None}
    settings = settings_for(images, **{"threshold": model.threshold, **given, "method": FOREST})
    if given.get("method", FOREST) != FOREST:
        raise InputError("give a method or a model, not both")
    if settings.cycle_frames:
        raise InputError(
            "a cap on divisions needs the number of cells, which a model does not count"
        )
    first, radius = slices_of(images[0], model.channels, 0), settings.radius or model.radius
    shape = (len(first), *first.shape[2:])[len(first) == 1 :]
    _, joins = search(model, images, Layout.of(shape, radius, model.channels), threads, progress)
    events, misses = decide(candidates(joins, model.field, radius, shape, settings), settings, ())
    masks, drawn = _outlined(events, model, images, radius, shape)
    return Result(
        in_order(drawn),
        misses,
        settings,
        shape,
        [0] * len(images),
        TERMS,
        {"radius": radius},
        table_of(
            sorted((cell for one in drawn for cell in one.cells), key=lambda c: c.frame), len(shape)
        ),
        fingerprint(first[:, 0]),
        images=images,
        labels=masks,
        segmented=True,
    )


def search(
    model: Model,
    images: Frames,
    layout: Layout,
    threads: int,
    progress: Progress,
) -> tuple[Peaks, Joins]:
    """Return the maxima of the vote maps of every slice, and their joins, judged."""

    def integrals(t: int) -> list[Array]:
        slices = slices_of(images[t], model.channels, t)
        if slices.shape[2:] != layout.grid.shape:
            raise InputError(
                f"frame {t} has shape {slices.shape[2:]}, but the first has {layout.grid.shape}"
            )
        return list(map(layout.integrals, slices))

    voter = Voter(model.forest, layout)
    frames = in_threads(naming_files(integrals, images), progress(range(len(images))), threads)
    radius, peaks, joins = layout.radius * layout.grid.step.max(), [], []
    last: dict[int, tuple[Array, Peaks]] = {}
    for window, z, now in in_threads(
        lambda w: (w[0], w[2], voter.peaks(*w)), windows(frames), threads
    ):
        earliest, before = last.get(z, (window[0], now[:0]))
        found, last[z] = model.field.joins(concatenate([before, now]), radius), (window[0], now)
        if len(found):
            starts = np.tile(np.arange(len(STEPS)) * layout.size, (len(found), 1))
            seen = np.concatenate([earliest, *window])
            found.terms[:, -1] = verdicts(model.judge, seen, layout, starts, found.cells)
        peaks.append(now)
        joins.append(found)
    return concatenate(peaks), concatenate(joins)


def candidates(
    joins: Joins, field: Field, radius: float, shape: tuple[int, ...], settings: Settings
) -> list[Candidate]:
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
        found.append(Candidate(division, (mother, first), Doubt.VOTES))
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
