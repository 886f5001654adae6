"""The lineage as TrackMate's XML. A division is a spot with two outgoing edges."""

from __future__ import annotations

from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from ..analysis.outcome import Outcome
from ..imaging.masks import radius_of
from ..records.files import HYPERSTACK
from .hyperstack import hyperstack_for, steps_of

# Each feature's dimension. Those with none are whole numbers.
FEATURES = {
    "Spot": {
        "QUALITY": "QUALITY",
        **dict.fromkeys(["POSITION_X", "POSITION_Y", "POSITION_Z"], "POSITION"),
        "POSITION_T": "TIME",
        "FRAME": "NONE",
        "RADIUS": "LENGTH",
        "VISIBILITY": "NONE",
    },
    "Edge": {"SPOT_SOURCE_ID": "NONE", "SPOT_TARGET_ID": "NONE"},
    "Track": {"TRACK_ID": "NONE", "TRACK_INDEX": "NONE"},
}


def write(result: Outcome, path: Path) -> None:
    """Write the file, in micrometres and minutes where they are known."""
    settings, root = result.settings, Element("TrackMate", version="7.14.0")
    units = {"spatialunits": "micron" if settings.pixel_size else "pixel"}
    model = _add(root, "Model", **units, timeunits="min" if settings.interval else "frame")
    declared = _add(model, "FeatureDeclarations")
    for kind, features in FEATURES.items():
        group = _add(declared, f"{kind}Features")
        for name, dimension in features.items():
            names = dict.fromkeys(["feature", "name", "shortname"], name)
            _add(
                group,
                "Feature",
                **names,
                dimension=dimension,
                isint=str(dimension == "NONE").lower(),
            )
    _spots(model, result)
    _tracks(model, result)
    _settings(root, result, hyperstack_for(result, path.with_name(HYPERSTACK)))
    _add(root, "GUIState", state="ConfigureViews")
    _add(root, "DisplaySettings").text = "{}"
    ElementTree(root).write(path, encoding="UTF-8", xml_declaration=True)


def _add(parent: Element, tag: str, /, **values: object) -> Element:
    element = SubElement(parent, tag, {name: str(value) for name, value in values.items()})
    element.tail = "\n"
    return element


def _spots(model: Element, result: Outcome) -> None:
    cells, ndim = result.tracks.cells, len(result.shape)
    size, interval = result.settings.pixel_size or 1, result.settings.interval or 1
    where = np.pad(cells.position * result.aspect * size, [(0, 0), (3 - ndim, 0)])
    radii = np.nan_to_num(radius_of(cells.size, ndim), nan=result.radius) * size
    where, radii = (one.round(result.decimals + 1).tolist() for one in (where, radii))
    spots = _add(model, "AllSpots", nspots=len(cells))
    for t in np.unique(cells.frame).tolist():
        frame = _add(spots, "SpotsInFrame", frame=t)
        for row in range(len(cells))[cells.rows_in(t)]:
            place = dict(zip(["POSITION_Z", "POSITION_Y", "POSITION_X"], where[row]))
            time = {"POSITION_T": t * interval, "FRAME": t}
            shown = {"QUALITY": 1, "RADIUS": radii[row], "VISIBILITY": 1}
            _add(frame, "Spot", ID=row, name=f"ID{row}", **place, **time, **shown)


def _tracks(model: Element, result: Outcome) -> None:
    """To TrackMate, a track is a whole family."""
    moves, count = result.tracks.moves(), len(result.tracks.cells)
    graph = coo_matrix((moves.weight, (moves.source, moves.target)), (count + 1, count + 1))
    family = np.unique(connected_components(graph)[1][moves.source], return_inverse=True)[1]
    every, shown, tracks = _add(model, "AllTracks"), _add(model, "FilteredTracks"), []
    for number in range(family.max(initial=-1) + 1):
        tracks.append(
            _add(every, "Track", name=f"Track_{number}", TRACK_ID=number, TRACK_INDEX=number)
        )
        _add(shown, "TrackID", TRACK_ID=number)
    for number, source, target in zip(family, moves.source, moves.target):
        _add(tracks[number], "Edge", SPOT_SOURCE_ID=source, SPOT_TARGET_ID=target)


def _settings(root: Element, result: Outcome, image: Path | None) -> None:
    settings, size = _add(root, "Settings"), result.settings.pixel_size or 1
    depth, height, width = (1, *result.shape)[-3:]
    frames = len(result.cells_per_frame)
    # With no folder TrackMate looks beside the file, and with no name it draws on a blank image.
    folder = image.parent if image and image.is_absolute() else ""
    _add(
        settings,
        "ImageData",
        filename=image.name if image else "",
        folder=folder,
        width=width,
        height=height,
        nslices=depth,
        nframes=frames,
        **dict(zip(["voxeldepth", "pixelheight", "pixelwidth"], steps_of(result))),
        timeinterval=result.settings.interval or 1,
    )
    ends = {f"{a}end": n - 1 for a, n in zip("xyzt", (width, height, depth, frames))}
    _add(settings, "BasicSettings", **{f"{axis}start": 0 for axis in "xyzt"}, **ends)
    _add(settings, "DetectorSettings", DETECTOR_NAME="MANUAL_DETECTOR", RADIUS=result.radius * size)
    _add(settings, "InitialSpotFilter", feature="QUALITY", value=0.0, isabove="true")
    _add(settings, "SpotFilterCollection")
    _add(settings, "TrackerSettings", TRACKER_NAME="MANUAL_TRACKER")
    _add(settings, "TrackFilterCollection")
    analyzers = _add(settings, "AnalyzerCollection")
    for kind in FEATURES:
        group = _add(analyzers, f"{kind}Analyzers")
    for key in ("Branching analyzer", "Track index"):
        _add(group, "Analyzer", key=key)
