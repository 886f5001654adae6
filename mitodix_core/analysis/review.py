"""A result with a reviewer's decisions in force."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

import numpy as np

from ..records.arrays import length
from ..records.decisions import ACCEPT, UNDECIDED, AnyDecision, by_kind
from ..records.divisions import Cell, Division, FateDecision, Flag, cells_at, in_order
from .anchors import row_of
from .evaluation import fits
from .mitoses import Mitosis
from .outcome import Outcome

SAME = 0.5  # radii within which two cells of one frame are one


def merged(
    earlier: Sequence[AnyDecision], later: Sequence[AnyDecision], result: Outcome
) -> list[AnyDecision]:
    """Return both sets. Where two are about one division or mitosis, the later stands."""
    (old, old_fates), (new, new_fates) = by_kind(earlier), by_kind(later)
    replaced = set(matches([one.about for one in new], [one.about for one in old], result))
    verdicts = [one for i, one in enumerate(old) if i not in replaced] + new
    if not (fates := old_fates + new_fates):
        return [*verdicts]
    unjudged = reviewed(result, verdicts)
    found = mitoses_of(fates, unjudged.course.mitoses, unjudged)
    latest = {i if i >= 0 else (one.frame, one.position): one for one, i in zip(fates, found)}
    return [*verdicts, *latest.values()]


def mitoses_of(
    fates: Sequence[FateDecision], listed: Sequence[Mitosis], result: Outcome
) -> list[int]:
    """Return the index of the mitosis that each is about, or -1, by the rule that applies them."""
    cells, found = result.tracks.cells, []
    undivided = [(i, one) for i, one in enumerate(listed) if one.event is None]
    for fate in fates:
        rows = slice(cells.rows_in(fate.frame - 1).start, cells.rows_in(fate.frame + 1).stop)
        away = length((cells.position[rows] - fate.position) * result.aspect)
        near = np.flatnonzero(away < result.radius)
        near = rows.start + near[np.argsort(away[near])]
        hits = (
            i
            for track, t in zip(result.tracks.track[near].tolist(), cells.frame[near].tolist())
            for i, one in undivided
            if one.track == track and one.first_frame <= t <= one.frame
        )
        found.append(next(hits, -1))
    return found


def matches(some: Sequence[Division], listed: Sequence[Division], result: Outcome) -> list[int]:
    """Return the index of the listed division that each one is, or -1. A rerun may shift it."""
    some, listed = ([_snapped(one, result) for one in group] for group in (some, listed))
    options = [
        (_distance(some[i], listed[j]), i, j)
        for i, near in enumerate(fits(some, listed, result.radius, result.aspect))
        for j in near
    ]
    found, taken = [-1] * len(some), set()
    for _, i, j in sorted(options):
        if found[i] < 0 and j not in taken:
            found[i] = j
            taken.add(j)
    return found


def reviewed(result: Outcome, decisions: Sequence[AnyDecision]) -> Outcome:
    """Drop what was rejected, add what was accepted, and drop the detector's rivals of that."""
    verdicts, fates = by_kind(decisions)
    verdicts = [one for one in verdicts if one.verdict != UNDECIDED]
    listed = result.events + [miss.division for miss in result.near_misses]
    found = matches([one.about for one in verdicts], listed, result)
    accepted = []
    for one, index in zip(verdicts, found):
        if one.verdict == ACCEPT:
            if one.corrected or index < 0:
                own = listed[index].cells if index >= 0 else ()
                division = _snapped(one.corrected or one.about, result, own, always=True)
                flags: tuple[str, ...] = (Flag.CORRECTED if one.corrected else Flag.ADDED,)
            else:
                division, flags = listed[index], (*listed[index].flags, Flag.ACCEPTED)
            accepted.append(replace(division, probability=1.0, flags=flags))
    decided = set(found)
    others = [event for i, event in enumerate(result.events) if i not in decided]
    misses = [m for i, m in enumerate(result.near_misses, len(result.events)) if i not in decided]
    events = _without_rivals([*accepted[::-1], *others], len(accepted), result)
    judged = tuple(one for one in fates if one.fate != UNDECIDED)
    return replace(result, events=in_order(events), near_misses=misses, fates=judged)


def _distance(first: Division, second: Division) -> float:
    ours, theirs = (np.array([c.position for c in one.cells]) for one in (first, second))
    return abs(first.frame - second.frame) + min(
        length(ours - theirs[order]).sum() for order in ([0, 1, 2], [0, 2, 1])
    )


def _snapped(
    division: Division, result: Outcome, own: Sequence[Cell] = (), *, always: bool = False
) -> Division:
    """Turn clicks into cells: the nearest in reach. In 3D, that gives them their z."""
    if not always and not np.isnan([cell.position for cell in division.cells]).any():
        return division
    cells: list[Cell] = []
    for cell in division.cells:
        kept = [
            c
            for c in own
            if c.frame == cell.frame
            and np.allclose(c.position, cell.position, 0, 2 / 10**result.decimals)
        ]
        row = row_of(result.cells, cell, result.aspect, result.radius)
        near = kept or cells_at(result.cells, np.array([row] * (row >= 0), int))
        depth = cells[0].position[0] if cells else result.shape[0] / 2
        bare = replace(cell, position=tuple(np.nan_to_num(cell.position, nan=depth).tolist()))
        if near and near[0] in cells:  # both daughters in one mask
            first = np.nan_to_num(division.daughter1.position, nan=near[0].position[0])
            cells[1] = Cell(cell.frame, tuple(first.tolist()), near[0].label)
            near = [replace(bare, label=near[0].label)]
        cells.append(near[0] if near else bare)
    return Division(cells[0], cells[1], cells[2], division.probability)


def _without_rivals(divisions: list[Division], reviewed: int, result: Outcome) -> list[Division]:
    """Drop each division that has a mother or a daughter of one of the first `reviewed`."""
    taken: dict[tuple[int, bool], list[tuple[float, ...]]] = {}
    kept = []
    for i, division in enumerate(divisions):
        slots = [taken.setdefault((c.frame, c is division.mother), []) for c in division.cells]
        if not any(
            slot
            and length(np.subtract(slot, c.position) * result.aspect).min() < SAME * result.radius
            for slot, c in zip(slots, division.cells)
        ):
            kept.append(division)
            for slot, cell in zip(slots, division.cells if i < reviewed else ()):
                slot.append(cell.position)
    return kept
