"""A result as ImageJ's own objects."""

from __future__ import annotations

from typing import Any

from mitodix_core import Result
from mitodix_core.records.files import EVENT_ROIS

from .java import java
from .rois import is_named


class ImageJResult(Result):
    """The core's result. Frames count from 0 in its tables, and from 1 in ImageJ."""

    def results_table(self, table: str = "events") -> Any:
        """Return a table of the result folder, such as "mitoses", as a ResultsTable."""
        columns, shown = self.columns(table), java("ij.measure.ResultsTable")()
        shown.setNaNEmptyCells(True)
        for row in zip(*columns.values()):
            shown.incrementCounter()
            for name, value in zip(columns, row):
                number = float("nan") if value is None else value
                shown.addValue(name, str(number) if isinstance(number, str) else float(number))
        return shown

    def rois(self) -> list[Any]:
        """Return the outlines of each event's mother and daughters, on their frames."""
        return _in_java(self.outlines())

    def overlay(self, *, tracks: bool = False) -> Any:
        """Return the outlines and perhaps the tracks as an Overlay, for `image.setOverlay`."""
        overlay = java("ij.gui.Overlay")()
        for roi in _in_java(self.track_lines() if tracks else []) + self.rois():
            overlay.add(roi)
        return overlay

    def add_to_roi_manager(self, manager: Any = None) -> Any:
        """Put the outlines in a ROI Manager, by default ImageJ's own, in place of earlier ones."""
        manager = manager or java("ij.plugin.frame.RoiManager").getRoiManager()
        earlier = [i for i, roi in enumerate(manager.getRoisAsArray()) if is_named(roi, EVENT_ROIS)]
        if earlier:
            manager.setSelectedIndexes(earlier)
            manager.runCommand("Delete")
        for roi in self.rois():
            manager.add(roi, -1)
        java("ij.Prefs").showAllSliceOnly = True  # or "Show All" ignores their frames
        return manager


def _in_java(rois: list[Any]) -> list[Any]:
    decoder = java("ij.io.RoiDecoder")
    return [decoder.openFromByteArray(roi.tobytes()) for roi in rois]
