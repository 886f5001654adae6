"""Neighbours by stochastic Delaunay triangulation (Section 3.4 of the paper)."""

from __future__ import annotations

import numpy as np
from scipy.spatial import Delaunay, cKDTree

from ..records.arrays import Array

QUIET_ROUNDS, MOST_ROUNDS = 3, 50
JITTER = 0.05  # standard deviation, as a share of the distance to the nearest cell


def stochastic_delaunay(centres: Array, rng: np.random.Generator) -> Array:
    """Return the edges (edge, 2) found in any triangulation of the jittered centres.

    Rounds go on until three in a row add nothing. The jitter is cut at two standard deviations,
    so cells never trade places. It also lifts collinear cells off their line.
    """
    count, ndim = centres.shape
    if count <= ndim + 1:
        return np.column_stack(np.triu_indices(count, 1))
    gap = cKDTree(centres).query(centres, [2])[0]
    scale = JITTER * np.maximum(gap, 1)
    ends = np.column_stack(np.triu_indices(ndim + 1, 1))
    found, quiet = np.zeros(0, np.int64), 0
    for _ in range(MOST_ROUNDS):
        jittered = centres + scale * np.clip(rng.standard_normal(centres.shape), -2, 2)
        edges = np.sort(Delaunay(jittered).simplices, axis=1)[:, ends].astype(np.int64)
        union = np.union1d(found, edges[..., 0] * count + edges[..., 1])
        found, quiet = union, quiet + 1 if len(union) == len(found) else 0
        if quiet == QUIET_ROUNDS:
            break
    return np.column_stack(np.divmod(found, count))
