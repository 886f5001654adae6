"""From splits to divisions: one for each mitosis, however many ways there are to draw it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree
from scipy.special import expit, logit

from ..records.arrays import Array, length
from . import constants as c
from .inference import Inference
from .outlines import REDRAWN
from .remarks import doubts_of, flags_of


@dataclass(frozen=True)
class Episode:
    """A possible division."""

    split: int  # the likeliest way to draw it
    probability: float  # of all ways together
    conflict_sets: frozenset[int]  # the hypotheses that no other division may use
    flags: tuple[str, ...]
    doubt: str  # the likeliest reason that it is no division


def find_episodes(found: Inference) -> list[Episode]:
    """Return the divisions and the near misses, the likeliest first."""
    cells, splits = found.model.graph.cells, found.model.edges.splits
    chance = found.beliefs.edges[1] * found.genuine
    # Frames too few for a whole cell cycle, by this movie's own rate.
    moment = int(c.MOMENT * np.log(2) / found.model.rates["division"])
    listed = np.flatnonzero(chance > c.LISTED)
    listed = listed[np.argsort(-chance[listed], kind="stable")]
    where, frame = (
        cells.centre[splits[listed]],
        cells.frame[splits[listed, 1]],
    )
    points = np.column_stack(
        [where[:, 0] / c.SAME_PLACE, frame / max(min(c.SAME_FRAMES, moment), 0.5)]
    )
    taken, heads, beliefs = np.zeros(len(listed), bool), [], []
    for i, near in enumerate(
        map(np.array, cKDTree(points).query_ball_point(points, 1.001, p=np.inf))
    ):
        if not taken[i]:
            off = length(where[near][:, [[1, 2], [2, 1]]] - where[i, 1:]).max(axis=2).min(axis=1)
            same = near[~taken[near] & (off < c.SAME_DAUGHTERS)]
            taken[same] = True
            heads.append(listed[i])
            # Ways that exclude each other add up. A mask that parts, joins and parts is no doubt.
            ways, in_frame = listed[same], chance[listed[same[frame[same] == frame[i]]]].sum()
            together = chance[ways].sum() / max(found.beliefs.edges[1][ways].sum(), 1)
            beliefs.append(max(in_frame, together))
    chosen = np.array(heads, int)
    probability = expit(logit(np.clip(beliefs, 1e-9, 1 - 1e-9)) / c.OVERCOUNTING)
    probability *= 1 - found.dying[chosen]
    rows = splits[chosen].T
    trails = np.concatenate(
        [
            found.past.follow(rows[0], min(moment, 1)),
            *found.future.follow(rows[1:], min(moment, c.SOON)),
        ]
    )
    conflict_sets = map(frozenset, trails.T.tolist())
    drawn = _backdated(found, chosen)
    columns = (
        drawn.tolist(),
        probability.tolist(),
        conflict_sets,
        flags_of(found, drawn),
        doubts_of(found, chosen),
    )
    return [Episode(*row) for row in zip(*columns)]


def _backdated(found: Inference, chosen: Array) -> Array:
    """Where a mother's last mask already holds two anaphase plates, they are the daughters.

    Plates that lie close, and have hardly parted since, are left until each has its own mask.
    """
    cells, splits, drawn = found.model.graph.cells, found.model.edges.splits, chosen.copy()
    inside = np.flatnonzero((cells.kind[splits[:, 1:]] == REDRAWN).all(axis=1))
    for i in np.flatnonzero(cells.lobes[splits[chosen, 0]]):
        mother, *daughters = splits[chosen[i]]
        axis = np.subtract(*cells.centre[daughters])
        for split in inside[splits[inside, 0] == found.past.step[mother]]:
            plates = cells[splits[split, 1:]]
            own = (plates.mask == cells.mask[mother]) & (plates.frame == cells.frame[mother])
            between = np.subtract(*plates.centre)
            along = abs(between @ axis) > c.SAME_AXIS * length(between) * length(axis)
            parted = length(between) > c.PLATES_APART or length(axis) > c.PLATES_PARTED * length(
                between
            )
            halves = plates.intensity.min() > c.PLATE_SHARE * cells.intensity[mother]
            if own.all() and along and parted and halves:
                drawn[i] = split
    return drawn
