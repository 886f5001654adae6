"""What a click in the page can land on: each frame's cells, with the rough shape of each mask."""

from __future__ import annotations

import json
from binascii import b2a_base64
from itertools import compress

import numpy as np

from ..analysis.outcome import Outcome
from ..records.arrays import Array
from ..records.cells import Cells

GRID = 16  # samples along each side of the square around a mask
MARGIN = 1.5  # that square's half side, over the mask's longest half axis
MOST_SHAPES = 200_000  # in a larger movie every cell is a disc, to keep the page small


def targets(result: Outcome, t: int, labels: Array | None) -> str:
    """Return JSON, a row a cell: (x, y[, z]), label, and perhaps a half side and a bit a sample."""
    table = result.tracks.cells
    cells = table[table.rows_in(t)]
    places = cells.position[:, ::-1].round(result.decimals).tolist()
    rows = [[place, label or None] for place, label in zip(places, cells.label.tolist())]
    if rows and labels is not None and len(table) <= MOST_SHAPES:
        ndim = len(result.shape)
        radius = (cells.size / (np.pi if ndim == 2 else 4 * np.pi / 3)) ** (1 / ndim)
        longest = radius * np.minimum(cells.elongation, 16) ** (1 - 1 / ndim)
        reach = (MARGIN * np.fmax(longest, result.radius)).round(1)
        inside = _sampled(labels, cells, reach, result.aspect[0]).reshape(len(rows), -1)
        known = (inside.any(axis=1) & (cells.label != 0)).tolist()
        for row, half, bits in compress(zip(rows, reach.tolist(), np.packbits(inside, 1)), known):
            row += [half, b2a_base64(bits, newline=False).decode()]
    return json.dumps(rows, separators=(",", ":"), check_circular=False)


def _sampled(labels: Array, cells: Cells, reach: Array, z_step: float) -> Array:
    """Return (cell, y, x): where each mask is, seen from above."""
    offsets = reach[:, None] * ((np.arange(GRID) + 0.5) * 2 / GRID - 1)
    steps = (z_step, 1, 1)[-labels.ndim :]
    *z, y, x = (
        np.clip(np.rint(centre[:, None] + offsets / step), 0, size - 1).astype(int)
        for centre, step, size in zip(cells.position.T, steps, labels.shape)
    )
    flat, own = (y * labels.shape[-1])[:, :, None] + x[:, None, :], cells.label[:, None, None]
    if not z:
        return labels.ravel()[flat] == own
    voxels, starts = labels.ravel(), z[0].T[..., None, None] * labels[0].size
    return np.any([voxels[start + flat] == own for start in starts], axis=0)
