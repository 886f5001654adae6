"""Tracks around the chosen divisions (Section 4.3.5 of Gilad et al.)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

import numpy as np

from ..records.arrays import Array, length, nearest
from ..records.cells import Cells, Moves
from ..records.divisions import Division, Flag
from .anchors import anchor

REACH = 2.0  # radii that a cell may move in a frame, where the detector has no opinion
LONGEST_GAP = 3  # frames
SISTER_REACH, PARTING = 3.0, 6  # radii and frames within which a third daughter gets her own mask
NONE, DIVIDES = -1, -2


@dataclass(frozen=True)
class Tracks:
    """Arrays have a row per cell."""

    cells: Cells
    previous: Array  # the row of the same cell when last seen, or of a newborn's mother, or -1
    following: Array  # the row of the same cell when next seen, or a negative number
    track: Array  # from 1
    parent: Array  # the track of the cell's mother, or 0
    anchors: Array  # (event, 3): the rows of mother and daughters

    def moves(self) -> Moves:
        """Return the links as evidence, from which to link again around other events."""
        target = np.flatnonzero(self.previous >= 0)
        source = self.previous[target]
        return Moves(source, target, np.where(self.following[source] == DIVIDES, 0.5, 1))


def link(
    cells: Cells, moves: Moves, events: Sequence[Division], aspect: Sequence[float], radius: float
) -> Tracks:
    """Fix the divisions, take the other links by weight, and join loose ends that lie close."""
    cells, place, anchors = anchor(cells, events, aspect, radius)
    previous, following = np.full((2, len(cells)), NONE)
    previous[anchors[:, 1:]], following[anchors[:, 0]] = anchors[:, :1], DIVIDES
    where = cells.position * aspect / radius
    # A daughter that is only part of a mask goes first, or the mask's own link would take her way.
    parts = np.intersect1d(anchors[:, 1:], np.delete(np.arange(len(cells)), place))
    parts = parts[following[parts] == NONE]
    _take(_close(cells, where, parts, np.flatnonzero(previous == NONE), 1), previous, following)
    _take(Moves(place[moves.source], place[moves.target], moves.weight), previous, following)
    for step in range(1, LONGEST_GAP + 2):
        ends, starts = np.flatnonzero(following == NONE), np.flatnonzero(previous == NONE)
        _take(_close(cells, where, ends, starts, step), previous, following)
    newborn = np.zeros(len(cells), bool)
    newborn[anchors[:, 1:]] = True
    for event, rows in zip(events, anchors):
        if Flag.THREE_DAUGHTERS in event.flags:
            others = _further_daughters(cells, where, rows, previous, following)
            previous[others], newborn[others] = rows[0], True
    first = newborn | (previous == NONE)
    origin = np.where(first, np.arange(len(cells)), previous)
    while not first[origin].all():
        origin = origin[origin]
    track = np.cumsum(first)[origin]
    parent = np.where(newborn, track[previous], 0)[origin]
    return Tracks(cells, previous, following, track, parent, anchors)


def _further_daughters(
    cells: Cells, where: Array, rows: Array, previous: Array, following: Array
) -> Array:
    """Return the tracks that start beside a multipolar division's pair, or within it."""
    found, sisters, least = [], rows[1:], cells.size[rows[1:]].min() / 3
    born = cells.frame[rows[1]]
    for t in range(born, born + PARTING):
        frame = cells.rows_in(t)
        new = frame.start + np.flatnonzero(previous[frame] == NONE)
        new = new[~(cells.size[new] < least)]
        new = new[(following[new] != NONE) | (t == cells.frame[-1])]  # not a passing mask
        near = where[np.append(sisters, rows[:1] if t == born else rows[:0])]
        found.append(new[length(where[new, None] - near).min(axis=1) < SISTER_REACH])
        sisters = np.where(following[sisters] >= 0, following[sisters], sisters)
    return np.concatenate(found)


def _close(cells: Cells, where: Array, ends: Array, starts: Array, step: int) -> Moves:
    """Return the pairs, `step` frames apart, that are near and of like size."""
    apart = 10 * REACH  # keeps the frames apart in one search
    early = np.column_stack([where[ends], (cells.frame[ends] + step) * apart])
    late = np.column_stack([where[starts], cells.frame[starts] * apart])
    i, j = nearest(early, late, 3, REACH if step == 1 else REACH / 2)
    source, target = ends[i], starts[j]
    unlike = np.nan_to_num(abs(np.log(cells.size[source] / cells.size[target])))
    return Moves(source, target, -length(where[source] - where[target]) - unlike)[unlike < 1.2]


def _take(moves: Moves, previous: Array, following: Array) -> None:
    """Link free ends, the weightiest first."""
    source, target, weight = moves.source, moves.target, moves.weight
    while (free := (following[source] == NONE) & (previous[target] == NONE)).any():
        source, target, weight = source[free], target[free], weight[free]
        # The best link of both its ends has no rival left.
        best = _is_best(source, weight) & _is_best(target, weight)
        following[source[best]], previous[target[best]] = target[best], source[best]


def _is_best(ends: Array, weight: Array) -> Array:
    """Say which link is the weightiest at its end, or the first of equals."""
    best = np.bincount(ends)[ends] == 1
    rivals = np.flatnonzero(~best)
    rivals = rivals[np.argsort(-weight[rivals], kind="stable")]
    best[rivals[np.unique(ends[rivals], return_index=True)[1]]] = True
    return best
