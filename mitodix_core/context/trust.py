"""Whether masks on a marker are so good that rivals would add more errors than they mend.

In a division the light moves apart. Where one mask becomes two, or two become one, and the light
stays as it was, only the masks changed. Masks that seldom do that, or lose a cell, are trusted.
"""

from __future__ import annotations

import numpy as np

from ..records.arrays import Array, length, nearest
from . import constants as c
from .edges import FRAMES_APART
from .hypotheses import Hypotheses
from .links import Links


def is_trusted(links: Links) -> bool:
    """Count plain mistakes against plain divisions, among whole cells away from the edge."""
    cells, (moves, splits, merges) = links.masks, links.edges
    radius = links.radii[cells.frame]
    counts = (cells.margin > c.EDGE * radius) & (cells.coverage > c.MOST)
    steps = length(np.subtract(*cells.centre.take(moves.T, 0)))
    near = moves[steps < c.LIKE_REACH * radius[moves[:, 0]]]
    alike = near[abs(np.log(np.divide(*cells.intensity[near.T]))) < c.PLAIN_CHANGE]
    has_next, has_last, is_seen = (
        np.bincount(rows, minlength=len(cells)) > 0 for rows in (*alike.T, near[:, 0])
    )
    ends, starts = counts & ~has_next, counts & ~has_last
    parted, joined = (
        _unmoved(cells, radius, triples[wholes[triples[:, 0]] & parts[triples[:, 1:]].all(axis=1)])
        for triples, wholes, parts in ((splits, ends, starts), (merges, starts, ends))
    )
    divisions, redrawn = np.sum(~parted), parted.sum() + joined.sum()
    lost = _found_again(links, counts & ~is_seen, starts)
    return bool(redrawn + 1 < c.MOST_REDRAWN * divisions and lost < c.MOST_LOST * divisions)


def _found_again(links: Links, lost: Array, starts: Array) -> int:
    """Count the lost cells in whose place a track soon starts. The others may have died."""
    cells = links.masks
    where = np.column_stack([cells.centre / np.median(links.radii), FRAMES_APART * cells.frame])
    later = np.eye(where.shape[1])[-1] * FRAMES_APART
    found = (
        nearest(where[lost] + (gap + 2) * later, where[starts], 1, c.LIKE_REACH)[0]
        for gap in range(c.GAPS[0])
    )
    return len(set().union(*found))


def _unmoved(cells: Hypotheses, radius: Array, triples: Array) -> Array:
    """For each whole that its two parts add up to, say whether it already spanned them."""
    whole, one, other = (cells[rows] for rows in triples.T)
    light = one.intensity + other.intensity
    share, between = (one.intensity / light)[:, None, None], one.centre - other.centre
    off = other.centre + share[:, 0] * between - whole.centre
    adds_up = abs(np.log(light / whole.intensity)) < c.PLAIN_CHANGE
    adds_up &= length(off) < c.SAME_PLACE * radius[triples[:, 0]]
    apart = between[:, :, None] * between[:, None]
    both = share * one.light_covariance + (1 - share) * (other.light_covariance + share * apart)
    span, joint_span = (
        (spread * apart).sum(axis=(1, 2)) for spread in (whole.light_covariance, both)
    )
    once = np.unique(triples[adds_up, 0], return_index=True)[1]
    return (span > c.MOST * joint_span)[adds_up][once]
