"""A result with a reviewer's decisions in force."""

from __future__ import annotations

import logging
import math
from dataclasses import replace
from itertools import product
from typing import Any, Sequence

import numpy as np

from ..records.arrays import length
from ..records.decisions import ACCEPT, UNDECIDED, AnyDecision, Decision, by_kind
from ..records.divisions import Cell, Division, FateDecision, Flag, in_order
from ..records.words import counted
from .clicks import with_cells
from .evaluation import fits
from .mitoses import Mitosis
from .outcome import Outcome

SAME = 0.5  # radii within which two cells of one frame are one
SAME_IN_MASK = 1.5  # and if one was clicked, anywhere in the mask that they share
SAME_MOTHER = 1.0  # or if both are mothers, a frame apart: no cell divides twice so soon


def merged(
    earlier: Sequence[AnyDecision], later: Sequence[AnyDecision], result: Outcome
) -> list[AnyDecision]:
    """Return both sets. Where two are about one division or mitosis, the last changed stands."""
    (old, old_fates), (new, new_fates) = by_kind(earlier), by_kind(later)
    found = subjects(old, result) + subjects(new, result)
    verdicts = _latest(
        [(i if i >= 0 else str(one.about.place), one) for one, i in zip(old + new, found)]
    )
    if not (fates := old_fates + new_fates):
        return verdicts
    unjudged = reviewed(result, verdicts)
    found = mitoses_of(fates, unjudged.course.mitoses, unjudged)
    return verdicts + _latest(
        [(i if i >= 0 else (one.frame, one.position), one) for one, i in zip(fates, found)]
    )


def _latest(keyed: Sequence[tuple[Any, AnyDecision]]) -> list[AnyDecision]:
    kept: dict[Any, AnyDecision] = {}
    stale = 0
    for key, one in keyed:
        if key in kept and one.changed < kept[key].changed:
            stale += 1
        else:
            kept[key] = one
    if stale:
        logging.getLogger("mitodix").warning(
            "left out %s of this file: the folder has later ones", counted(stale, "decision")
        )
    return list(kept.values())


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


def listed_in(result: Outcome) -> list[Division]:
    """Return the events, then the near misses."""
    return result.events + [miss.division for miss in result.near_misses]


def subjects(verdicts: Sequence[Decision], result: Outcome) -> list[int]:
    """Return the index in `listed_in` that each is about, or -1. A rerun may shift a division."""
    listed = listed_in(result)
    some = [
        with_cells(about, result) if np.isnan([c.position for c in about.cells]).any() else about
        for about in (one.about for one in verdicts)
    ]
    options = [
        (_distance(some[i], listed[j]), i, j)
        for i, near in enumerate(fits(some, listed, result.radius, result.aspect))
        for j in near
        if not verdicts[i].added
    ]
    found, taken = [-1] * len(some), set()
    for _, i, j in sorted(options):
        if found[i] < 0 and j not in taken:
            found[i] = j
            taken.add(j)
    return found


def as_accepted(decision: Decision, subject: Division | None, result: Outcome) -> Division:
    """Return the row that a decision writes, given the listed division that it is about."""
    if subject and not decision.corrected:
        return replace(subject, probability=1.0, flags=(*subject.flags, Flag.ACCEPTED))
    own = subject.cells if subject else ()
    division = with_cells(decision.corrected or decision.about, result, own)
    flag = Flag.CORRECTED if decision.corrected and not decision.added else Flag.ADDED
    return replace(division, probability=1.0, flags=(flag, *division.flags))


def reviewed(result: Outcome, decisions: Sequence[AnyDecision]) -> Outcome:
    """Drop what was rejected, add what was accepted, and drop the earlier rivals of that."""
    verdicts, fates = by_kind(decisions)
    listed = listed_in(result)
    found = sorted(zip(verdicts, subjects(verdicts, result)), key=lambda pair: pair[0].chosen)
    accepted = [
        as_accepted(one, listed[i] if i >= 0 else None, result)
        for one, i in found
        if one.verdict == ACCEPT
    ]
    decided = {i for one, i in found if one.verdict != UNDECIDED}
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


def _without_rivals(divisions: list[Division], reviewed: int, result: Outcome) -> list[Division]:
    """Drop each division that has a mother or a daughter of one of the first `reviewed`.

    The page's outcome.js does the same, to show what this will write.
    """
    taken: dict[tuple[int, bool], list[tuple[Cell, bool]]] = {}
    kept = []
    for i, division in enumerate(divisions):
        clicked = bool({Flag.ADDED, Flag.CORRECTED} & {*division.flags})
        slots = [taken.setdefault((c.frame, c is division.mother), []) for c in division.cells]
        mothers = (taken.get((division.mother.frame + step, True), []) for step in (-1, 1))
        if not any(
            _same(cell, other, clicked or also, result)
            for slot, cell in [*zip(slots, division.cells), *product(mothers, [division.mother])]
            for other, also in slot
        ):
            kept.append(division)
            for slot, cell in zip(slots, division.cells if i < reviewed else ()):
                slot.append((cell, clicked))
    return kept


def _same(first: Cell, second: Cell, clicked: bool, result: Outcome) -> bool:
    reach = SAME_IN_MASK if clicked and first.label and first.label == second.label else SAME
    if first.frame != second.frame:
        reach = SAME_MOTHER * clicked
    steps = zip(first.position, second.position, result.aspect)
    return math.hypot(*((a - b) * step for a, b, step in steps)) < reach * result.radius
