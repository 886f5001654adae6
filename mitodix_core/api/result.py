"""What detection returns, whichever method and interface ran it."""

from __future__ import annotations

import logging
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Collection

import numpy as np

from ..analysis.decision import decide
from ..analysis.outcome import Outcome
from ..analysis.tables import TABLES
from ..records.arrays import Array
from ..records.divisions import Doubt, NearMiss
from ..records.errors import InputError
from ..store.folder import save
from ..store.loading import read_result
from ..system.columns import rows_of


class Result(Outcome):
    """The divisions of one movie.

    Attributes
    ----------
    events : list of Division
        In order of frame and position. Each has a `frame`, a `probability`, `flags`, and a
        `mother`, `daughter1` and `daughter2`, each with a `frame`, a `position` and a `label`.
    near_misses : list of NearMiss
        Each has a `division`, and the `reason` that it is no event.
    settings : Settings
    estimated : dict
        What was learnt from the movie.
    """

    def columns(self, table: str = "events") -> dict[str, Any]:
        """Return a table of the result folder, such as "tracks", as `pandas.DataFrame` takes it."""
        if table not in TABLES:
            raise InputError(f"there is no table {table!r}: choose from {', '.join(TABLES)}")
        return dict(TABLES[table](self))

    def table(self) -> list[dict[str, Any]]:
        """Return the rows of events.csv."""
        return rows_of(self.columns())

    def napari_tracks(self) -> tuple[Array, dict[int, list[int]]]:
        """Return `data` and `graph` for napari's `viewer.add_tracks(data, graph=graph)`.

        A row of `data` is (track, frame, [z,] y, x). `graph` maps a track to its parents.
        """
        tracks = self.tracks
        data = np.column_stack([tracks.track, tracks.cells.frame, tracks.cells.position])
        born = zip(tracks.track.tolist(), tracks.parent.tolist())
        graph = {track: [parent] for track, parent in born if parent}
        return data[np.argsort(tracks.track, kind="stable")], graph

    def with_threshold(self, threshold: float) -> Result:
        """Return the result at another threshold, without detecting again."""
        settings = replace(self.settings, threshold=threshold)
        listed = [NearMiss(event, Doubt.THRESHOLD) for event in self.events] + self.near_misses
        events, misses = decide(listed, settings, self.cells_per_frame)
        return replace(self, events=events, near_misses=misses, settings=settings)

    def outlines(self) -> list[Any]:
        """Return the outlines of each event's cells, as `roifile.ImagejRoi`."""
        from ..exports.rois import event_rois  # CellProfiler lacks roifile

        return list(event_rois(self))

    def track_lines(self) -> list[Any]:
        """Return a line for each track, as `roifile.ImagejRoi`."""
        from ..exports.overlay import track_rois

        return list(track_rois(self))

    def save(
        self, folder: str | PathLike[str], *, report: bool = True, export: Collection[str] = ()
    ) -> None:
        """Write the result folder. An earlier result there stays whole if writing fails.

        The report and the exports read the frames again, so their files must still be there.
        An export that fails is left out, with a warning.
        """
        names = [export] if isinstance(export, str) else export
        if missing := save(self, Path(folder), report, names):
            logging.getLogger("mitodix").warning(missing)

    def __repr__(self) -> str:
        return f"<Result: {self.summary()}>"


def load(folder: str | PathLike[str]) -> Result:
    """Open a result folder. For the outcome of its review, open `reviewed` within it."""
    return Result.of(read_result(Path(folder)))
