"""What a click in the page can land on: each frame's cells, with the rough shape of each mask."""

from __future__ import annotations

import json
from base64 import b64encode

import numpy as np

from ..analysis.outcome import Outcome
from ..records.arrays import Array
from ..records.cells import Cells

GRID = 16  # samples along each side of the square around a mask
MARGIN = 1.5  # that square's half side, over the mask's longest half axis
MOST_SHAPES = 200_000  # in a larger movie every cell is a disc, to keep the page small


def targets(result: Outcome, t: int, *, shapes: bool) -> str:
    """Return JSON, a row a cell: (x, y[, z]), label, and perhaps a half side and a bit a sample."""
    table = result.tracks.cells
    cells = table[table.rows_in(t)]
    places = cells.position[:, ::-1].round(result.decimals).tolist()
    rows = [[place, label or None] for place, label in zip(places, cells.label.tolist())]
    if shapes and rows and result.labels is not None and len(table) <= MOST_SHAPES:
        ndim = len(result.shape)
        radius = (cells.size / (np.pi if ndim == 2 else 4 * np.pi / 3)) ** (1 / ndim)
        longest = radius * np.minimum(cells.elongation, 16) ** (1 - 1 / ndim)
        reach = (MARGIN * np.fmax(longest, result.radius)).round(1)
        inside = _sampled(np.asarray(result.labels[t]), cells, reach, result.aspect[0])
        for row, half, bits in zip(rows, reach.tolist(), inside):
            if row[1] and bits.any():
                row += [half, b64encode(np.packbits(bits).tobytes()).decode()]
    return json.dumps(rows, separators=(",", ":"))


def _sampled(labels: Array, cells: Cells, reach: Array, z_step: float) -> Array:
    """Return (cell, y, x): where each mask is, seen from above."""
    offsets = reach[:, None] * ((np.arange(GRID) + 0.5) * 2 / GRID - 1)
    steps = (z_step, 1, 1)[-labels.ndim :]
    *z, y, x = (
        np.clip(np.rint(centre[:, None] + offsets / step), 0, size - 1).astype(int)
        for centre, step, size in zip(cells.position.T, steps, labels.shape)
    )
    flat, own = (y[:, :, None], x[:, None, :]), cells.label[:, None, None]
    if not z:
        return labels[flat] == own
    return np.any([labels[(at[:, None, None], *flat)] == own for at in z[0].T], axis=0)
