"""Where masks on a marker need rivals. On good masks, those add more errors than they mend.

In a division the light moves apart. Where one mask becomes two, or two become one, and the light
stays as it was, only the masks changed. Masks that seldom do so are trusted, but for the frames
in which they lack a daughter.
"""

from __future__ import annotations

import numpy as np

from ..records.arrays import Array, length, nearest
from . import constants as c
from .edges import FRAMES_APART
from .hypotheses import Hypotheses
from .links import Links


def doubtful_frames(links: Links) -> list[int]:
    """Count plain mistakes against plain divisions, among whole cells away from the edge."""
    cells, (moves, splits, merges) = links.masks, links.edges
    radius = links.radii[cells.frame]
    counts = (cells.margin > c.EDGE * radius) & (cells.coverage > c.MOST)
    steps = length(np.subtract(*cells.centre.take(moves.T, 0)))
    near = moves[steps < c.LIKE_REACH * radius[moves[:, 0]]]
    alike = near[_about(np.divide(*cells.intensity[near.T]), 1)]
    has_next, has_last = (np.bincount(rows, minlength=len(cells)) > 0 for rows in alike.T)
    ends, starts = counts & ~has_next, counts & ~has_last
    (mothers, parted), (_, joined) = (
        _unmoved(cells, radius, triples[wholes[triples[:, 0]] & parts[triples[:, 1:]].all(axis=1)])
        for triples, wholes, parts in ((splits, ends, starts), (merges, starts, ends))
    )
    if parted.sum() + joined.sum() + 1 >= c.MOST_REDRAWN * np.sum(~parted):
        return list(range(len(links.radii)))
    ends[mothers] = False
    going_on = np.bincount(near[:, 0], (cells.intensity * ~has_last)[near[:, 1]], len(cells))
    return _until_found(links, ends & _about(going_on / cells.intensity, 0.5), starts)


def _until_found(links: Links, halved: Array, starts: Array) -> list[int]:
    """Return the frames from where half of a cell goes on to where the other half turns up."""
    cells, halved, starts = links.masks, np.flatnonzero(halved), np.flatnonzero(starts)
    where = np.column_stack([cells.centre / np.median(links.radii), FRAMES_APART * cells.frame])
    later = np.eye(where.shape[1])[-1] * FRAMES_APART
    frames: set[int] = set()
    for gap in range(1, c.GAPS[0] + 1):
        one, other = nearest(where[halved] + (gap + 1) * later, where[starts], 2, c.THIRD_REACH)
        found = _about(cells.intensity[starts[other]] / cells.intensity[halved[one]], 0.5)
        frames.update(np.add.outer(cells.frame[halved[one[found]]], range(1, gap + 1)).flat)
    return sorted(map(int, frames))


def _about(share: Array, expected: float) -> Array:
    return abs(share / expected - 1) < c.PLAIN_CHANGE


def _unmoved(cells: Hypotheses, radius: Array, triples: Array) -> tuple[Array, Array]:
    """Return the wholes that their two parts add up to, and whether each already spanned them."""
    whole, one, other = (cells[rows] for rows in triples.T)
    light = one.intensity + other.intensity
    share, between = (one.intensity / light)[:, None, None], one.centre - other.centre
    off = other.centre + share[:, 0] * between - whole.centre
    adds_up = _about(light / whole.intensity, 1)
    adds_up &= length(off) < c.SAME_PLACE * radius[triples[:, 0]]
    apart = between[:, :, None] * between[:, None]
    both = share * one.light_covariance + (1 - share) * (other.light_covariance + share * apart)
    span, joint_span = (
        (spread * apart).sum(axis=(1, 2)) for spread in (whole.light_covariance, both)
    )
    wholes, once = np.unique(triples[adds_up, 0], return_index=True)
    return wholes, (span > c.MOST * joint_span)[adds_up][once]
