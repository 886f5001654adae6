"""The optional files of a result folder."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Iterable, NamedTuple

from ..errors import InputError
from ..extras import require

if TYPE_CHECKING:
    from ..result import Result


class Export(NamedTuple):
    """Its module in this package has the export's name, and a function `write(result, path)`."""

    file: str
    about: str
    needs: str = ""  # a library that CellProfiler lacks
    draws: bool = True  # it reads the movie or its masks


EXPORTS = {
    "ctc": Export("ctc", "the lineage, as a Cell Tracking Challenge folder"),
    "trackmate": Export("trackmate.xml", "the lineage, for TrackMate", draws=False),
    "geff": Export("lineage.geff", "the lineage, as a GEFF graph", "geff", draws=False),
    "rois": Export("RoiSet.zip", "outlines of mothers and daughters, for Fiji", "roifile"),
    "movie": Export("annotated.tif", "the movie with mothers and daughters marked"),
    "roles": Export("roles", "label images of the mothers and of the daughters in each frame"),
}


def check_exports(names: Iterable[str]) -> None:
    """Fail now, not after the work, if an export is unknown or lacks its library."""
    for name in names:
        if name not in EXPORTS:
            raise InputError(f"there is no export {name!r}: choose from {', '.join(EXPORTS)}")
        if EXPORTS[name].needs:
            require(EXPORTS[name].needs, name, f"the {name} export")


def need_pixels(names: Iterable[str]) -> bool:
    """Say whether any of these exports reads the movie or its masks."""
    return any(export.draws for name, export in EXPORTS.items() if name in names)


def write_export(name: str, result: Result, folder: Path) -> None:
    """Write one export into a folder."""
    import_module(f"{__package__}.{name}").write(result, folder / EXPORTS[name].file)
