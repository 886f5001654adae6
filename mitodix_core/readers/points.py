"""Cell centres from a CSV file, in the conventions of the tool that wrote it."""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..records.arrays import Array
from ..records.errors import InputError
from ..records.movie import InMemory, Movie, name_of
from ..records.settings import Settings
from .scale import micrometres
from .tables import Sheet, read_sheet

MOST_FRAMES = 100_000  # of points alone: a larger number is a time, not a frame
FRAME = "frame|t|timepoint|time_point|slice|.*imagenumber|time"
AXES = {
    a: f"{a}|position_{a}|{a}m|.*location_center_{a}|.*areashape_center_{a}|centroid_{a}"
    for a in "zyx"
}


class Tool(NamedTuple):
    """How a program counts."""

    name: str
    frame_base: int = 0
    calibrated: bool = False  # in the image's own unit, where it has one
    centre: float = 0.0  # of the first pixel


@dataclass(frozen=True)
class Points:
    """An array of (frame, [z,] y, x), in pixels, that remembers its file."""

    rows: Array
    description: dict[str, Any]

    def __len__(self) -> int:
        return len(self.rows)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.rows, dtype)

    def by_frame(self, images: Movie | None) -> Movie:
        """Return the positions in each frame of a movie or, without one, up to the last point's."""
        table = np.atleast_2d(self.rows) if len(self) else np.zeros((0, 3))
        name, times = self.description.get("path", "the table of points"), table[:, 0]
        if images is None and not len(table):
            raise InputError(f"{name} holds no point")
        count = MOST_FRAMES if images is None else len(images)
        for stray in times[~((times >= 0) & (times < count) & (times == np.floor(times)))]:
            if images is None:
                raise InputError(
                    f"{name} has frame {stray:g}, but frames are whole numbers from 0 to {count:,}"
                )
            raise InputError(
                f"{name} has frame {stray:g}, but the frames of {name_of(images, 'the movie')} "
                f"run from 0 to {count - 1}: if it counts from 1, give `frame_base=1`"
            )
        if images is None:
            count, used = int(times.max()) + 1, np.unique(times)
            if len(used) > 2 and np.diff(used).min() > 1:
                raise InputError(f"{name} has no two frames in a row: number them 0, 1, 2 and on")
        table = table[np.argsort(table[:, 0], kind="stable")]
        movie = InMemory(np.split(table[:, 1:], np.searchsorted(table[:, 0], range(1, count))))
        movie.description = self.description
        return movie


def read_points(
    path: str | PathLike[str],
    *,
    frame_base: int | None = None,
    units: str | None = None,
    settings: Settings | None = None,
) -> Points:
    """Read frame, x, y and perhaps z. `units` is "pixels" or "um"; `settings` holds the scale."""
    sheet = read_sheet(Path(path), [FRAME, AXES["x"], AXES["y"]])
    time, z, y, x = (sheet.find(pattern) or "" for pattern in (FRAME, *AXES.values()))
    tool, settings = _tool(sheet, time, x), settings or Settings()
    sheet, stated = sheet.below_headers(time, x)
    stated = stated or ("um" if tool.calibrated and settings.pixel_size else "pixels")
    units, base = units or stated, tool.frame_base if frame_base is None else frame_base
    deep = z and (len(np.unique(sheet.numbers([z]))) > 1 or len(settings.spacing or ()) == 3)
    where = sheet.numbers([z, y, x] if deep else [y, x])
    where = in_pixels(where, units, settings, sheet.path) - tool.centre
    if tool.name == "Fiji" and time != "slice" and "slice" in sheet.columns and not z:
        slices = sheet.frames("slice", 1)
        where = np.column_stack([slices, where]) if slices.any() else where
    about = {
        "path": str(Path(path).absolute()),
        "tool": tool.name,
        "frame_base": base,
        "units": units,
    }
    return Points(np.column_stack([sheet.frames(time, base), where]), about)


def in_pixels(where: Array, units: str | None, settings: Settings, path: Path) -> Array:
    """Convert positions (..., axis) from `units`."""
    if units in (None, "pixels"):
        return where
    if not settings.pixel_size:
        raise InputError(f"{path} is in {units}: give `pixel_size`, or `units=pixels`")
    steps = settings.pixel_size * np.array(settings.aspect(where.shape[-1]))
    return where * micrometres(1, units) / steps


def _tool(sheet: Sheet, time: str, x: str) -> Tool:
    if x == "position_x":
        return Tool("TrackMate", calibrated=True)
    if time.endswith("imagenumber"):
        return Tool("CellProfiler", frame_base=1)
    if sheet.header[0] == " " or time == "slice" or x == "xm":
        return Tool("Fiji", frame_base=1, calibrated=True, centre=0.5)
    return Tool("")
