"""The triplets of the published method, with its two features (Section 3.6)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..records.arrays import Array, Table, length, nearest
from .change import MOVE_REACH, View
from .neighbours import stochastic_delaunay
from .patches import aligned_similarity, cut, principal_axes
from .symmetry import mirror_similarity

SISTER_REACH = 6.0  # radii; generous, since the binding limit comes from the whole movie
UNCHANGED = 0.9  # a cell this like its counterpart is not worth the costly measurements


@dataclass(frozen=True)
class Triplets(Table):
    """A row per possible division."""

    cells: Array  # (mother, daughter, daughter)
    symmetry: Array  # of the daughters
    mother_similarity: Array  # Eq. 11


def find_triplets(
    before: View, now: View, as_mother: Array, as_daughter: Array, rng: np.random.Generator
) -> tuple[Triplets, Array]:
    """Return the triplets between two frames, and the distances between all neighbours.

    `as_mother` and `as_daughter` are the similarities of stage 1. Cells are rows of their frames.
    """
    centres, radius = now.frame.masks.centre, now.radius
    pairs = stochastic_delaunay(centres, rng)
    gaps = length(centres[pairs[:, 0]] - centres[pairs[:, 1]])
    pairs = pairs[(gaps < SISTER_REACH * radius) & (as_daughter[pairs] < UNCHANGED).all(axis=1)]
    earlier = before.frame.masks.centre
    pair, mother = nearest(centres[pairs].mean(axis=1), earlier, 1, MOVE_REACH * radius)
    pairs = pairs[pair]
    # A cell that lies on one of the pair, and has not shrunk, has only moved.
    offsets = centres[pairs] - earlier[mother, None]
    on_her = length(offsets) < length(offsets[:, :1] - offsets[:, 1:]) / 4
    as_large = now.frame.masks.size[pairs] > 0.85 * before.frame.masks.size[mother, None]
    if not now.frame.has_masks:  # discs are all one size: go by their light
        as_large = now.moments.mass[pairs] > 0.75 * before.moments.mass[mother, None]
    kept = ~(on_her & as_large).any(axis=1) & (as_mother[mother] < UNCHANGED)
    mother, pairs = mother[kept], pairs[kept]
    symmetry = mirror_similarity(now.frame, pairs, radius)
    resemblance = mother_similarity(before, now, mother, pairs)
    return Triplets(np.column_stack([mother, pairs]), symmetry, resemblance), gaps


def mother_similarity(before: View, now: View, mother: Array, pairs: Array) -> Array:
    """Eq. 11: the likeness to the more alike daughter, times that to both in one patch."""
    masks = now.frame.masks
    ndim = masks.centre.shape[1]
    sizes = masks.size[pairs][:, :, None]
    middles = (masks.centre[pairs] * sizes).sum(axis=1) / sizes.sum(axis=1)
    axes = principal_axes((now.moments[pairs[:, 0]] + now.moments[pairs[:, 1]]).spread)
    both = cut(now.frame, pairs, middles, axes, now.radius)
    first, second, together = (
        aligned_similarity(before.patches[mother], patches, ndim)
        for patches in (now.patches[pairs[:, 0]], now.patches[pairs[:, 1]], both)
    )
    return np.maximum(first, second) * together
