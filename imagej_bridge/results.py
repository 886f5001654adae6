"""A result as ImageJ's own objects."""

from __future__ import annotations

from typing import Any

from mitodix_core import Result

from .java import java


class ImageJResult(Result):
    """The core's result. Frames count from 0 in its tables, and from 1 in ImageJ."""

    def results_table(self) -> Any:
        """Return events.csv as a ResultsTable."""
        table = java("ij.measure.ResultsTable")()
        table.setNaNEmptyCells(True)
        for row in self.table():
            table.incrementCounter()
            for name, value in row.items():
                number = float("nan") if value is None else value
                table.addValue(name, number if isinstance(number, str) else float(number))
        return table

    def rois(self) -> list[Any]:
        """Return the outlines of each event's mother and daughters, on their frames."""
        decoder = java("ij.io.RoiDecoder")
        return [decoder.openFromByteArray(roi.tobytes()) for roi in self.outlines()]

    def overlay(self) -> Any:
        """Return the outlines as an Overlay, for `image.setOverlay`."""
        overlay = java("ij.gui.Overlay")()
        for roi in self.rois():
            overlay.add(roi)
        return overlay

    def add_to_roi_manager(self, manager: Any = None) -> Any:
        """Add the outlines to a ROI Manager, by default ImageJ's own, and return it."""
        manager = manager or java("ij.plugin.frame.RoiManager").getRoiManager()
        for roi in self.rois():
            manager.add(roi, -1)
        java("ij.Prefs").showAllSliceOnly = True  # or "Show All" ignores their frames
        return manager
