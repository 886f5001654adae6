"""The names and versions of what Mitodix writes."""

from __future__ import annotations

from typing import NamedTuple

VERSION = "0.2.0"
FORMAT_VERSION = 1  # of results and batch records
DECISIONS_VERSION = 2

RUN, REVIEWED, DECISIONS = "run.json", "reviewed", "decisions.json"
REPORT, PICTURES, OWN_MASKS = "report.html", "pictures.zip", "mitodix-labels.tif"
ANNOTATE, HYPERSTACK = "annotate.html", "trackmate.tif"
EVENT_ROIS, TRACK_ROIS = r"event \d+ (mother|daughter[12])", r"Mitodix track \d+"  # their names
DOWNLOADS = "[!.]*decisions-*.json", "[!.]*set-aside-*.json"  # as the report names them
NOT_SAVED = "mitodix-not-saved.txt"  # why an export is missing
COLOURS = (255, 176, 0), (0, 200, 255), (0, 200, 255)  # by role; apart in colour blindness too


class Export(NamedTuple):
    """Its module in `exports` has the export's name, and a function `write(result, path)`."""

    file: str
    about: str
    needs: str = ""  # a library that CellProfiler lacks
    draws: bool = True  # it reads the movie or its masks
    backdrop: str = ""  # a copy of the movie that it may add, if the movie is at hand

    @property
    def files(self) -> list[str]:
        """All that it may write."""
        return [name for name in (self.file, self.backdrop) if name]


EXPORTS = {
    "ctc": Export("ctc", "the lineage, as a Cell Tracking Challenge folder"),
    "trackmate": Export(
        "trackmate.xml", "the lineage, for TrackMate", draws=False, backdrop=HYPERSTACK
    ),
    "geff": Export("lineage.geff", "the lineage, as a GEFF graph", "geff", draws=False),
    "rois": Export("RoiSet.zip", "outlines of mothers and daughters, for Fiji", "roifile"),
    "overlay": Export("TrackOverlay.zip", "the tracks as lines, for Fiji", "roifile"),
    "movie": Export("annotated.tif", "the movie with mothers and daughters marked"),
    "roles": Export("roles", "label images of the mothers and of the daughters in each frame"),
}
