"""The page's mitoses: a bar for each, and a card for each that did not divide."""

from __future__ import annotations

from typing import Any, Mapping

import numpy as np

from ..analysis.mitoses import HALVED, LOST, Mitosis
from ..analysis.outcome import Outcome
from ..records.arrays import Array
from ..records.decisions import spot
from ..records.divisions import Fate

MOST_STRIPS = 500  # the rest are cut from the small frames, to keep the page small
CONTEXT = 20  # minutes shown before entry and after exit, and at least two frames
NOTES = {
    LOST: "her track ends before the movie does",
    HALVED: "she came out at about half, so perhaps a division was missed",
}


def fate_bars(result: Outcome) -> dict[str, list[Any]]:
    """Return the columns of the fate plot."""
    mitoses = result.course.mitoses
    return {
        "frames": [_frames(one) for one in mitoses],
        "fate": [Fate.ALL.index(one.fate) for one in mitoses],
        "entered": [int(one.entry is not None) for one in mitoses],
        "left": [int(one.exit is not None) for one in mitoses],
        "ends": [
            [int(one.frame) + 1, *np.round(one.position[-2:], result.decimals - 1).tolist()]
            for one in mitoses
        ],
    }


def to_review(result: Outcome) -> dict[str, tuple[Mitosis, dict[int, Array]]]:
    """Return those that did not divide, each with her place in the frames to show.

    They are named by frame and place, since a review of divisions changes their numbers.
    """
    mitoses = [one for one in result.course.mitoses if one.event is None]
    mitoses.sort(key=lambda one: one.fate == Fate.UNRESOLVED)
    order = np.argsort(result.tracks.track, kind="stable")
    numbers, found = result.tracks.track[order], {}
    for one in mitoses:
        rows = order[slice(*np.searchsorted(numbers, [one.track, one.track + 1]))]
        place = spot(one.frame, one.position, result.decimals)["place"]
        found["_".join(map(str, ["mitosis", one.frame, *place]))] = one, _path(one, rows, result)
    return found


def mitosis_item(
    name: str, mitosis: Mitosis, path: Mapping[int, Array], strip: Any, decimals: int
) -> dict[str, Any]:
    """Return a card."""
    return {
        "name": name,
        "about": spot(mitosis.frame, mitosis.position, decimals),
        "fate": mitosis.fate,
        "track": int(mitosis.track),
        "entry": None if mitosis.entry is None else int(mitosis.entry),
        "exit": None if mitosis.exit is None else int(mitosis.exit),
        "first": int(mitosis.first_frame),
        "frames": _frames(mitosis),
        "flags": [NOTES.get(flag, flag) for flag in mitosis.flags],
        "path": [[t, *at[::-1][:2].round(decimals - 1).tolist()] for t, at in path.items()],
        "strip": strip,
    }


def _frames(mitosis: Mitosis) -> int:
    """Return how long she was seen in mitosis."""
    start = mitosis.first_frame if mitosis.entry is None else mitosis.entry
    return int((mitosis.frame + 1 if mitosis.exit is None else mitosis.exit) - start)


def _path(mitosis: Mitosis, rows: Array, result: Outcome) -> dict[int, Array]:
    """Return her position before, at entry, midway, at exit and after. If lost, her nearest."""
    first, last, cells = int(mitosis.first_frame), int(mitosis.frame), result.tracks.cells
    far = max(round(CONTEXT / (result.settings.interval or CONTEXT)), 2)
    frames = {first - far, first - 1, first, (first + last) // 2, last}
    frames |= {last + 1, last + far, last + 2 * far}
    return {
        t: cells.position[rows[abs(cells.frame[rows] - t).argmin()]]
        for t in sorted(frames)
        if 0 <= t < len(result.cells_per_frame)
    }
