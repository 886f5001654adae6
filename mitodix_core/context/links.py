"""The masks of a run of frames, with drift and bleaching taken out, and the edges between them."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

import numpy as np

from .drift import across_frames, common_changes
from .edges import find_edges
from .hypotheses import Hypotheses


class Links:
    """An edge depends on its own two frames alone, so any run of them gives the same edges."""

    def __init__(self, masks: Hypotheses, radii: Sequence[float]) -> None:
        """Take the masks of frames that count from 0, and each frame's typical radius."""
        self.radii = np.array(radii)
        shifts, gains = common_changes(masks, self.radii)
        self.drift, self.gains = shifts.cumsum(axis=0), gains.cumprod()  # since the first frame
        self.masks = self.steadied(masks)
        self.edges, self.similarity = find_edges(
            *across_frames(masks, shifts, self.radii), rivals=False
        )

    def steadied(self, cells: Hypotheses) -> Hypotheses:
        """Take drift and bleaching out of hypotheses of these frames."""
        gain = self.gains[cells.frame]
        return replace(
            cells,
            centre=cells.centre - self.drift[cells.frame],
            intensity=cells.intensity / gain,
            brightness=cells.brightness / gain,
        )
