"""The cells of the tracks, arranged for work along all tracks at once."""

from __future__ import annotations

import numpy as np

from ..records.arrays import Array
from .linking import Tracks


class Order:
    """Arrays have a row per cell."""

    def __init__(self, tracks: Tracks) -> None:
        track, previous, frame = tracks.track, tracks.previous, tracks.cells.frame
        self.before = np.where((previous >= 0) & (track[previous] == track), previous, -1)
        rows = np.flatnonzero(self.before >= 0)
        parts = np.split(rows, np.flatnonzero(np.diff(frame[rows])) + 1)
        self.steps = [(own, self.before[own]) for own in parts]  # for each frame, in order
        self._by_track = np.argsort(track, kind="stable")
        self._starts = np.append(0, np.cumsum(np.bincount(track, minlength=1)))
        self.first = self._by_track[self._starts[track]]  # of her track
        self.last = self._by_track[self._starts[track + 1] - 1]

    def rows_of(self, track: int) -> Array:
        """Return a track's rows, in time order."""
        return self._by_track[self._starts[track] : self._starts[track + 1]]
