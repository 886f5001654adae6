"""The pixels of each cell of the tracks, for the files that draw them."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from ..imaging.discs import draw_discs
from ..imaging.masks import recode
from ..imaging.meaning import DOTS, find_masks
from ..records.arrays import Array
from .outcome import Outcome


def paint(result: Outcome, t: int) -> Array:
    """Return an image of frame t's rows of `result.tracks.cells`, counted from 1 in that frame.

    Cells in one mask get the pixels nearest to each. A cell without a mask gets a disc.
    """
    cells, aspect = result.tracks.cells[result.tracks.cells.rows_in(t)], np.array(result.aspect)
    centres, painted = cells.position * aspect, np.zeros(result.shape, np.int32)
    key = np.zeros(len(cells), np.int64)
    outlined = DOTS not in result.estimated.get("masks", "")
    if result.labels is not None and outlined and cells.label.any():
        labels = np.asarray(result.labels[t])
        keys, masks = find_masks(labels, aspect)
        key = cells.label
        if keys is not labels:  # cells share labels: each is in the nearest mask that has hers
            key = np.zeros_like(key)
            for label in np.intersect1d(cells.label, masks.label):
                own, among = cells.label == label, masks[masks.label == label]
                key[own] = among.key[cKDTree(among.centre).query(centres[own])[1]]
        distinct, first, count = np.unique(key, return_index=True, return_counts=True)
        painted = recode(keys, distinct[distinct != 0], first[distinct != 0] + 1).astype(np.int32)
        for shared in distinct[(count > 1) & (distinct != 0)]:
            rows, pixels = np.flatnonzero(key == shared), np.argwhere(keys == shared)
            painted[tuple(pixels.T)] = rows[cKDTree(centres[rows]).query(pixels * aspect)[1]] + 1
    bare = np.flatnonzero(key == 0)
    if len(bare):
        drawn, discs = draw_discs(result.shape, centres[bare], 0.7 * result.radius, aspect)
        rows = bare[cKDTree(centres[bare]).query(discs.centre)[1]]
        painted = np.where(painted, painted, recode(drawn, discs.key, rows + 1))
    return painted
