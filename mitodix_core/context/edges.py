"""The ways in which a cell may go on in a later frame. They are generous: inference decides."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Iterable, Iterator

import numpy as np

from ..records.arrays import Array, Table, length, nearest
from ..system.parallel import together
from . import constants as c

FRAMES_APART = 1000.0  # radii: time as one more axis, too long for any search to cross
BLOCK = 4000  # hypotheses that are searched at once: they fit the processor's cache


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
        empty = (np.zeros((0, ends), np.int32) for ends in (2, 3, 3))
        return cls(*map(np.concatenate, zip(empty, *parts)))


@dataclass(frozen=True)
class Places(Table):
    """All that the search needs of a hypothesis. They are in order of frame."""

    row: Array
    frame: Array  # in which it is to be found: for an earlier one, the frame that it may reach
    centre: Array  # in radii
    amount: Array  # its size or its integrated intensity; NaN for a point

    def spacetime(self) -> Array:
        """Return the centres with the frame as a last axis, so that one search serves all."""
        return np.column_stack([self.centre, FRAMES_APART * self.frame])


def find_edges(
    before: Places, now: Places, crowding: float = 1, *, rivals: bool = True
) -> tuple[Edges, Array]:
    """Return the edges, and the similarity of each of `now` to the cell that it may continue.

    Only `candidates` open a split: the others plainly continue a cell. Where there are no
    `rivals`, a split or a merge may break one such plain link, but no more.
    """
    firsts = np.unique(now.frame[BLOCK::BLOCK])
    early, late = (
        [one[a:b] for a, b in zip([0, *cuts], [*cuts, None])]
        for one in (before, now)
        for cuts in [np.searchsorted(one.frame, firsts)]
    )
    edges, similarity = zip(
        *together(*(partial(_edges, a, b, crowding, rivals) for a, b in zip(early, late)))
    )
    return Edges.joined(edges), np.concatenate(similarity)


def _edges(before: Places, now: Places, crowding: float, rivals: bool) -> tuple[Edges, Array]:
    count, places = round(crowding * c.PARTS_TRIED), (before.spacetime(), now.spacetime())
    forward, back = (nearest(a, b, count, c.REACH) for a, b in (places, places[::-1]))
    early, late = forward
    rank, closest = _ranks(early), np.full(len(now), -1)
    closest[back[0][::-1]] = back[1][::-1]  # the nearest is written last
    mutual = (rank == 0) & (closest[late] == early)
    step = length(now.centre.take(late, 0) - before.centre.take(early, 0))
    one, other = early[mutual], late[mutual]
    change = abs(np.log(now.amount[other] / before.amount[one]))
    to_next, similarity = np.zeros(len(before)), np.zeros(len(now))
    to_next[one] = similarity[other] = 0.5 ** np.fmax(
        step[mutual] / c.PLAIN_STEP, change / c.PLAIN_CHANGE
    )
    ending, starting = candidates(to_next), candidates(similarity)
    tried = rank < round(crowding * c.MOVES_TRIED)
    tried &= ending[early] | starting[late] | (step < c.SWAP_REACH)
    moves = np.column_stack([before.row[early[tried]], now.row[late[tried]]])
    plain_next, plain_last = np.full(len(before), -1), np.full(len(now), -1)
    plain = ~starting[other]
    plain_next[one[plain]], plain_last[other[plain]] = other[plain], one[plain]
    splits = _pairs(before, now, forward, plain_next, starting, rivals)
    merges = _pairs(now, before, back, plain_last, ending, rivals)
    return Edges(moves, splits, merges), similarity


def _ranks(groups: Array) -> Array:
    """Number the members of each group from 0. The groups are in order."""
    sizes = np.bincount(groups)
    return np.arange(len(groups)) - (np.cumsum(sizes) - sizes).repeat(sizes)


def candidates(similarity: Array) -> Array:
    """Say which cells moved by `PLAIN_STEP`, changed by `PLAIN_CHANGE`, or have no counterpart."""
    return similarity <= 0.5


def _pairs(
    wholes: Places,
    parts: Places,
    near: tuple[Array, Array],
    plain: Array,
    open_: Array,
    rivals: bool,
) -> Array:
    """Return rows of (whole, part, part) that could add up. At least one part must be `open_`.

    `near` pairs wholes with parts, and `plain` has the part that each whole plainly is, or -1.
    """
    whole, part = near
    second = np.arange(len(whole)).repeat(_ranks(whole))  # each part, with each nearer one
    first = second - 1 - _ranks(second)
    is_open, own = open_[part], plain[whole]
    tried = is_open[first] | is_open[second]
    if not rivals:  # a part that is plainly another cell needs a whole that is plainly none
        free = is_open | (own == part) | (own < 0)
        tried &= free[first] & free[second]
    either = np.flatnonzero(tried)
    first, second = first[either], second[either]
    offset = parts.centre.take(part, 0) - wholes.centre.take(whole, 0)
    share = parts.amount[part] / wholes.amount[whole]
    a, b = share[first], share[second]
    fits = (
        (length(offset.take(first, 0) + offset.take(second, 0)) < 2 * c.MIDPOINT_REACH)
        & ~(abs(np.log(a + b)) > c.SUM_RANGE)
        & ~(abs(np.log(a / b)) > c.PART_RANGE)
    )
    first, second = first[fits], second[fits]
    one, other = parts.row[part[first]], parts.row[part[second]]
    return np.column_stack(
        [wholes.row[whole[first]], np.minimum(one, other), np.maximum(one, other)]
    )
