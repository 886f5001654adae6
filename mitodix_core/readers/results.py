"""A saved result, read again."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Frames, nearest
from ..cells import Cells, Moves
from ..errors import InputError
from ..frames.masks import find_masks
from ..result import ROLES, Cell, Division, NearMiss, Result, cells_at
from ..settings import FOREST, Settings
from ..tracking.anchors import row_of
from ..tracking.fusion import moves_along
from ..writers.atomic import finish
from ..writers.ownership import read_record
from .divisions import read_divisions
from .files import open_labels, open_movie
from .movie import ALL
from .series import OWN_MASKS
from .tables import Sheet, read_sheet

SIZES = ("size", "intensity", "elongation")


def load(folder: Path) -> Result:
    """Read a result folder. It has no images or labels: see `with_pixels`."""
    finish(folder)
    if not (folder / "run.json").is_file():
        raise InputError(f"{folder} is no result folder: it has no run.json")
    run = read_record(folder / "run.json")
    try:
        cells, moves = _tracks(folder / "tracks.csv", len(run["frame_shape"]), run["channels"])
        result = Result(
            [],
            [],
            Settings(**run["settings"]),
            tuple(run["frame_shape"]),
            run["cells_per_frame"],
            tuple(run["cues"]),
            run["estimated"],
            cells,
            run["fingerprint"],
            moves,
            tuple(run["channels"]),
            run["name"],
            run["inputs"],
        )
    except (KeyError, TypeError) as error:
        raise InputError(f"{folder / 'run.json'} is damaged: {error}") from error
    events, misses = (read_sheet(folder / n, ["frame"]) for n in ("events.csv", "candidates.csv"))
    near_misses = list(map(NearMiss, _divisions(misses, result), misses.texts("reason")))
    return replace(result, events=_divisions(events, result), near_misses=near_misses)


def with_pixels(result: Result, folder: Path, files: ExitStack) -> Result:
    """Open the inputs again, from where they were."""
    known = result.inputs.get("images")
    if not isinstance(known, dict) or "allow_gaps" not in known:
        raise InputError(f"{folder} was not made from files, so its movie cannot be opened again")
    channel: Any = known["channel"] if isinstance(known["channel"], int) else None
    images = open_movie(
        known["path"],
        channel=ALL if result.settings.method == FOREST and channel is None else channel,
        **{name: known[name] for name in ("position", "axes", "allow_gaps")},
    )
    files.enter_context(images)
    path = result.inputs.get("labels", {}).get("path", folder / OWN_MASKS)
    labels = None if "points" in result.inputs else files.enter_context(open_labels(path, images))
    if (len(images), images.shape) != (len(result.cells_per_frame), result.shape):
        raise InputError(f"{known['path']} has changed since {folder} was made: detect again")
    if labels is not None and not _has_cells_of(labels, result):
        raise InputError(f"{path} has changed since {folder} was made: detect again")
    return replace(result, images=images, labels=labels)


def _has_cells_of(labels: Frames, result: Result) -> bool:
    """Say whether, in a few frames, most masks are still where the result has its cells."""
    for t in {0, len(labels) // 2, len(labels) - 1}:
        masks = find_masks(labels[t], np.ones(len(result.shape)))[1]
        centres = result.cells.position[result.cells.rows_in(t)]
        if len(nearest(masks.centre, centres, 1, 0.1)[0]) < len(masks) / 2 - 1:
            return False
    return True


def _tracks(path: Path, ndim: int, channels: list[str]) -> tuple[Cells, Moves]:
    sheet = read_sheet(path, ["frame", "track"])
    others = sheet.columns[len(sheet.columns) - len(channels) :]
    size, intensity, elongation = sheet.numbers(SIZES, blanks=True).T
    cells = Cells(
        sheet.frames(),
        np.array([label or 0 for label in _labels(sheet, "label")], np.int64),
        sheet.numbers("zyx"[-ndim:]),
        size,
        intensity,
        elongation,
        sheet.numbers(others, blanks=True),
    )
    track, parent = sheet.numbers(["track", "parent"]).astype(int).T
    order = np.argsort(cells.frame, kind="stable")  # a spreadsheet may have sorted it otherwise
    parents = dict(zip(track.tolist(), parent.tolist()))
    return cells[order], moves_along(cells[order], track[order], parents)


def _labels(sheet: Sheet, name: str) -> list[int | None]:
    sheet.numbers([name], blanks=True)
    return [int(text) if text.isdecimal() else None for text in sheet.texts(name)]


def _divisions(sheet: Sheet, result: Result) -> list[Division]:
    divisions, cells = read_divisions(sheet.path), []
    for i, role in enumerate(ROLES):
        own = [
            replace(d.cells[i], label=n) for d, n in zip(divisions, _labels(sheet, f"{role}_label"))
        ]
        if f"{role}_size" in sheet.columns:
            sizes = sheet.numbers([f"{role}_{name}" for name in SIZES], blanks=True).tolist()
            cells.append([replace(cell, **dict(zip(SIZES, s))) for cell, s in zip(own, sizes)])
        else:
            cells.append([_measured(cell, result) for cell in own])
    cues = sheet.numbers(result.cue_names, blanks=True).tolist()
    return [
        Division(
            m,
            a,
            b,
            one.probability,
            tuple(filter(None, flags.split(";"))),
            dict(zip(result.cue_names, values)),
        )
        for m, a, b, one, flags, values in zip(*cells, divisions, sheet.texts("flags"), cues)
    ]


def _measured(cell: Cell, result: Result) -> Cell:
    """A near miss's cell has its sizes in the table of cells, if it is a whole mask."""
    row = row_of(result.cells, replace(cell, label=None), result.aspect, 0.1)
    return cells_at(result.cells, np.array([row]))[0] if row >= 0 else cell
