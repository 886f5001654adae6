"""The ways in which a cell may go on in a later frame. They are generous: inference decides."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterable, Iterator

import numpy as np

from ..records.arrays import Array, Table, length, nearest
from . import constants as c


@dataclass(frozen=True)
class Edges:
    """Each is a row of hypotheses."""

    moves: Array  # (earlier, later)
    splits: Array  # (earlier, later, later): a division, or a mask that comes apart
    merges: Array  # (later, earlier, earlier): two cells in one mask

    def __iter__(self) -> Iterator[Array]:
        return iter((self.moves, self.splits, self.merges))

    @classmethod
    def joined(cls, parts: Iterable[Iterable[Array]]) -> Edges:
        """Put several together."""
        empty = np.zeros((0, 2), int), np.zeros((0, 3), int), np.zeros((0, 3), int)
        return cls(*map(np.concatenate, zip(empty, *parts)))


@dataclass(frozen=True)
class Places(Table):
    """All that the search needs of a hypothesis."""

    row: Array
    centre: Array  # in radii; further axes keep frames apart, so that one search serves all
    amount: Array  # its size or its integrated intensity; NaN for a point


def find_edges(before: Places, now: Places, crowding: float = 1) -> tuple[Edges, Array]:
    """Return the edges, and the similarity of each of `now` to the cell that it may continue.

    Only `candidates` open a split: the others plainly continue a cell.
    """
    count = round(crowding * c.PARTS_TRIED)
    forward, back = (
        nearest(a.centre, b.centre, count, c.REACH) for a, b in ((before, now), (now, before))
    )
    early, late = forward
    rank = np.arange(len(early)) - np.searchsorted(early, early)
    mutual = (rank == 0) & np.isin(
        early * len(now) + late, (back[1] * len(now) + back[0])[np.diff(back[0], prepend=-1) > 0]
    )
    one, other = early[mutual], late[mutual]
    step = length(now.centre[other] - before.centre[one]) / c.PLAIN_STEP
    change = abs(np.log(now.amount[other] / before.amount[one])) / c.PLAIN_CHANGE
    to_next, similarity = np.zeros(len(before)), np.zeros(len(now))
    to_next[one] = similarity[other] = 0.5 ** np.fmax(step, change)
    ending, starting = candidates(to_next), candidates(similarity)
    tried = rank < round(crowding * c.MOVES_TRIED)
    moves = np.column_stack([before.row[early[tried]], now.row[late[tried]]])
    splits, merges = _pairs(before, now, *forward, starting), _pairs(now, before, *back, ending)
    return Edges(moves, splits, merges), similarity


def candidates(similarity: Array) -> Array:
    """Say which cells moved by `PLAIN_STEP`, changed by `PLAIN_CHANGE`, or have no counterpart."""
    return similarity <= 0.5


def _pairs(wholes: Places, parts: Places, whole: Array, part: Array, open_: Array) -> Array:
    """Return rows of (whole, part, part) that could add up. At least one part must be `open_`."""
    most = np.bincount(whole, minlength=1).max()
    steps = [np.flatnonzero(whole[:-apart] == whole[apart:]) for apart in range(1, max(most, 2))]
    first, second = np.concatenate(steps), np.concatenate([r + n for n, r in enumerate(steps, 1)])
    either = open_[part[first]] | open_[part[second]]
    whole, one, other = whole[first[either]], part[first[either]], part[second[either]]
    middle = (parts.centre[one] + parts.centre[other]) / 2
    a, b = parts.amount[one], parts.amount[other]
    fits = (
        (length(middle - wholes.centre[whole]) < c.MIDPOINT_REACH)
        & ~(abs(np.log((a + b) / wholes.amount[whole])) > c.SUM_RANGE)
        & ~(abs(np.log(a / b)) > c.PART_RANGE)
    )
    pairs = np.sort([parts.row[one[fits]], parts.row[other[fits]]], axis=0)
    return np.column_stack([wholes.row[whole[fits]], pairs.T])
