"""True lineage: tracks drawn as label images, each with its parent."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Iterable, Mapping

import numpy as np

from ..records.arrays import Array
from ..records.divisions import Cell, Division
from .masks import measure_masks


@dataclass(frozen=True)
class Lineage:
    """Each track's cells, labelled by track and in time order, and its parent's track or 0."""

    tracks: dict[int, list[Cell]]
    parents: dict[int, int]

    @classmethod
    def from_frames(cls, frames: Iterable[Array], parents: Mapping[int, int]) -> Lineage:
        """Collect the tracks from images of track numbers. A parent never seen becomes 0."""
        tracks = defaultdict(list)
        for t, frame in enumerate(frames):
            masks = measure_masks(frame, np.ones(frame.ndim))
            for track, centre in zip(masks.label.tolist(), masks.centre.tolist()):
                tracks[track].append(Cell(t, tuple(centre), track))
        known = {track: parents.get(track, 0) for track in sorted(tracks)}
        return cls(
            dict(tracks), {k: parent if parent in tracks else 0 for k, parent in known.items()}
        )

    def divisions(self) -> list[Division]:
        """Return the divisions into exactly two."""
        children = defaultdict(list)
        for track, parent in self.parents.items():
            children[parent].append(self.tracks[track][0])
        pairs = {m: sorted(born, key=lambda cell: cell.frame) for m, born in children.items() if m}
        return [
            Division(self.tracks[mother][-1], pair[0], pair[1], 1.0)
            for mother, pair in pairs.items()
            if len(pair) == 2
        ]
