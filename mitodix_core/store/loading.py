"""A saved result, read again."""

from __future__ import annotations

from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Collection, Sequence

import numpy as np

from ..analysis.anchors import rows_of
from ..analysis.fusion import moves_along
from ..analysis.outcome import Outcome
from ..exports import need_pixels
from ..imaging.meaning import find_masks
from ..readers.divisions import read_divisions
from ..readers.files import open_labels, open_movie
from ..readers.tables import Sheet
from ..records.arrays import nearest
from ..records.cells import CHANNEL_MEASURES, Cells, Moves, decimals_for
from ..records.divisions import ROLES, Cell, Division, NearMiss, cells_at
from ..records.errors import InputError
from ..records.files import EXPORTS, OWN_MASKS, RUN
from ..records.movie import Frames
from ..records.settings import Settings
from ..system.atomic import finish
from .ownership import read_record
from .tables import saved_table

SIZES = ("size", "intensity", "elongation")


def read_result(folder: Path) -> Outcome:
    """Read a result folder. It has no images or labels: see `with_pixels`."""
    finish(folder)
    if not (folder / "run.json").is_file():
        raise InputError(f"{folder} is no result folder: it has no run.json")
    run = read_record(folder / "run.json")
    try:
        cells, moves = _tracks(
            saved_table(folder, "tracks"), len(run["frame_shape"]), run["channels"]
        )
        settings, cues = Settings(**run["settings"]), tuple(run["cues"])
        aspect = settings.aspect(len(run["frame_shape"]))
        decimals = decimals_for(run["estimated"]["radius"] or 1)
        events, misses = (saved_table(folder, n) for n in ("events", "candidates"))
        listed = [
            d
            for sheet in (events, misses)
            for d in _divisions(sheet, cells, aspect, cues, decimals)
        ]
        for number, rows in enumerate(run.get("conflict_sets", ())):
            for row in (int(row) for row in rows.split() if int(row) < len(listed)):
                listed[row] = replace(
                    listed[row], conflict_sets=(*listed[row].conflict_sets, number)
                )
        return Outcome(
            events=listed[: len(events.rows)],
            near_misses=list(map(NearMiss, listed[len(events.rows) :], misses.texts("reason"))),
            cue_names=cues,
            estimated=run["estimated"],
            cells=cells,
            moves=moves,
            cells_per_frame=run["cells_per_frame"],
            channel_names=tuple(run["channels"]),
            labels=None,
            settings=settings,
            shape=tuple(run["frame_shape"]),
            fingerprint=run["fingerprint"],
            name=run["name"],
            inputs=run["inputs"],
            images=None,
            segmented=not run["inputs"].keys() & {"labels", "points"},
            folder=folder,
        )
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{folder / RUN} is damaged: {type(error).__name__} {error}") from error


def with_pixels(result: Outcome, files: ExitStack) -> Outcome:
    """Open the inputs of a loaded result again, from where they were."""
    if not result.has_pixels:
        return result
    kind, folder = "images" if "images" in result.inputs else "labels", result.folder
    known = result.inputs[kind]
    assert folder
    if not isinstance(known, dict) or "allow_gaps" not in known:
        raise InputError(f"{folder} was not made from files, so its movie cannot be opened again")
    channel: Any = None if known["channel"] == "colours added" else known["channel"]
    options = {name: known[name] for name in ("position", "axes", "allow_gaps")}
    movie = files.enter_context(open_movie(known["path"], channel=channel, **options))
    images, path = (
        movie if kind == "images" else None,
        result.paths.get("labels", folder / OWN_MASKS),
    )
    labels = None if images else movie
    if images and "points" not in result.inputs:
        labels = files.enter_context(open_labels(path, images))
    if (len(movie), movie.shape) != (len(result.cells_per_frame), result.shape):
        raise InputError(f"{known['path']} has changed since {folder} was made: detect again")
    if labels is not None and not _has_cells_of(labels, result):
        raise InputError(f"{path} has changed since {folder} was made: detect again")
    return replace(result, images=images, labels=labels)


def ready_to_export(result: Outcome, export: Collection[str], files: ExitStack) -> Outcome:
    """Open the inputs of a loaded result, if these exports need them or can use them."""
    if need_pixels(export):
        return with_pixels(result, files)
    if any(EXPORTS[name].backdrop for name in export):
        with suppress(InputError):  # a lineage is still of use when its movie has moved
            return with_pixels(result, files)
    return result


def _has_cells_of(labels: Frames, result: Outcome) -> bool:
    """Say whether, in a few frames, most masks are still where the result has its cells."""
    for t in {0, len(labels) // 2, len(labels) - 1}:
        masks = find_masks(labels[t], np.ones(len(result.shape)))[1].cells()
        centres = result.cells.position[result.cells.rows_in(t)]
        if len(nearest(masks.centre, centres, 1, 0.1)[0]) < len(masks) / 2 - 1:
            return False
    return True


def _tracks(sheet: Sheet, ndim: int, channels: list[str]) -> tuple[Cells, Moves]:
    # Release 0.1.0 wrote the plain means alone, and no brightness or texture.
    places = {name.strip(): column for name, column in zip(sheet.header, sheet.columns)}
    names = [
        "brightness",
        "texture",
        *(f"{m}_{name}".strip() for name in channels for m in CHANNEL_MEASURES),
    ]
    later = np.full((len(sheet.rows), len(names)), np.nan)
    for values, name in zip(later.T, names):
        if name in places:
            values[:] = sheet.numbers([places[name]], blanks=True)[:, 0]
    size, intensity, elongation = sheet.numbers(SIZES, blanks=True).T
    cells = Cells(
        sheet.frames(),
        np.array([label or 0 for label in _labels(sheet, "label")], np.int64),
        sheet.numbers("zyx"[-ndim:]),
        size,
        intensity,
        elongation,
        later[:, 0],
        later[:, 1],
        later[:, 2:].reshape(len(later), len(channels), len(CHANNEL_MEASURES)),
    )
    track, parent = sheet.numbers(["track", "parent"]).astype(int).T
    order = np.argsort(cells.frame, kind="stable")  # a spreadsheet may have sorted it otherwise
    parents = dict(zip(track.tolist(), parent.tolist()))
    return cells[order], moves_along(cells[order], track[order], parents)


def _labels(sheet: Sheet, name: str) -> list[int | None]:
    sheet.numbers([name], blanks=True)
    return [int(text) if text.isdecimal() else None for text in sheet.texts(name)]


def _divisions(
    sheet: Sheet, table: Cells, aspect: Sequence[float], cue_names: Sequence[str], decimals: int
) -> list[Division]:
    divisions, cells = read_divisions(sheet.path), []
    for i, role in enumerate(ROLES):
        own = [
            replace(d.cells[i], label=n) for d, n in zip(divisions, _labels(sheet, f"{role}_label"))
        ]
        if f"{role}_size" in sheet.columns:
            sizes = sheet.numbers([f"{role}_{name}" for name in SIZES], blanks=True).tolist()
            cells.append([replace(cell, **dict(zip(SIZES, s))) for cell, s in zip(own, sizes)])
        else:
            cells.append(_measured(own, table, aspect, decimals))
    cues = sheet.numbers(cue_names, blanks=True).tolist()
    return [
        Division(
            m,
            a,
            b,
            one.probability,
            tuple(filter(None, flags.split(";"))),
            dict(zip(cue_names, values)),
        )
        for m, a, b, one, flags, values in zip(*cells, divisions, sheet.texts("flags"), cues)
    ]


def _measured(some: list[Cell], table: Cells, aspect: Sequence[float], decimals: int) -> list[Cell]:
    """A near miss's cell has its sizes in the table of cells, if it is a whole mask."""
    places = [Cell(cell.frame, cell.position) for cell in some]
    rows = np.array(rows_of(table, places, aspect, 10 ** (1 - decimals)), int)
    whole = iter(cells_at(table, rows[rows >= 0]))
    return [next(whole) if row >= 0 else cell for cell, row in zip(some, rows)]
