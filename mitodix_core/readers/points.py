"""Cell centres from a table, in the conventions of the tool that wrote it."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..records.arrays import Array
from ..records.errors import InputError
from ..records.movie import InMemory, Movie, name_of
from ..records.settings import Settings
from .movie import SourceMovie
from .scale import micrometres
from .tables import NoHeader, Sheet, column_name, read_sheet

MOST_FRAMES = 100_000  # of points alone: a larger number is a time, not a frame
FRAME = (
    r"frame|t|timepoint|time_point|frame_i|spot_frame|timestep|slice|slice_n\S{0,2}|.*imagenumber|"
    "time|axis_0"
)
# The names of an axis: by its letter, or by its number from x (ilastik) or in array order.
LETTERED = (
    "{0}|position_{0}|{0}m|.*location_center_{0}|.*areashape_center_{0}|centroid_{0}|{0}_centroid|"
    "spot_position_{0}"
)
FROM_X, IN_ORDER = "center_of_the_object_{0}|object_center_{0}", "centroid_{0}|axis_{1}"
X, Y = (
    f"{LETTERED.format(a)}|{FROM_X.format(i)}|{IN_ORDER.format(i, i + 1)}"
    for i, a in enumerate("xy")
)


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
                f"run from 0 to {count - 1}: give the number of its first, such as `frame_base=1`"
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
    columns: str | None = None,
    images: Movie | None = None,
) -> Points:
    """Read frame, x, y and perhaps z. `units` is "pixels" or "um"; `settings` holds the scale.

    `columns` names them where the table has names of its own: "Time,PosX,PosY", and perhaps a z.
    `images` are those that the table was made from.
    """
    sheet, time, axes = _found(Path(path), columns)
    tool, settings = _tool(sheet, time, axes[0]), settings or Settings()
    sheet, stated = sheet.below_headers(time, axes[0])
    stated = stated or ("um" if tool.calibrated and settings.pixel_size else "pixels")
    if tool.name == "CellProfiler":  # an object without pixels has a row, but no place
        placed = ~np.isnan(sheet.numbers(axes[:2], blanks=True)).all(axis=1)
        sheet = replace(sheet, rows=list(compress(sheet.rows, np.ravel(placed))))
    if axes[2:] and len(np.unique(sheet.numbers(axes[2:]))) < 2 and len(settings.spacing or ()) < 3:
        axes = axes[:2]
    where, units = sheet.numbers(axes[::-1]), units or stated
    if units.startswith("inch") and isinstance(images, SourceMovie) and images.source.scale.x:
        # Fiji takes a printing resolution for a calibration, and has slices an inch apart.
        scale = images.source.scale
        where = where / [scale.z or 1, scale.y or scale.x, scale.x][-len(axes) :] - tool.centre
    else:
        where = in_pixels(where, units, settings, sheet.path) - tool.centre
    if tool.name == "Fiji" and time != "slice" and "slice" in sheet.columns and len(axes) < 3:
        slices = sheet.frames("slice", 1)
        where = np.column_stack([slices, where]) if slices.any() else where
    base = tool.frame_base if frame_base is None else frame_base
    frames = sheet.frames(time, base)
    # Image numbers run on from the movies before. Only a full set of them shows its start.
    runs_on = tool.name == "CellProfiler" and frame_base is None and len(frames)
    if runs_on and (images is None or np.ptp(frames) + 1 == len(images)):
        frames, base = frames - frames.min(), base + int(frames.min())
    about = {
        "path": str(Path(path).absolute()),
        "tool": tool.name,
        "frame_base": base,
        "units": units,
    }
    return Points(np.column_stack([frames, where]), about)


def _found(path: Path, columns: str | None) -> tuple[Sheet, str, list[str]]:
    """Return the table, its column of frames, and those of x, y and any z."""
    if columns:
        time, *axes = names = [column_name(name) for name in columns.split(",")]
        if len(axes) not in (2, 3):
            raise InputError(f"`columns` must name frame, x, y and perhaps z, not {columns}")
        return read_sheet(path, [re.escape(name) for name in names]), time, axes
    try:
        sheet = read_sheet(path, [FRAME, X, Y])
    except NoHeader as error:
        raise InputError(f"{error}: if it calls them otherwise, give `columns=FRAME,X,Y`") from None
    time = sheet.find(FRAME) or ""
    for patterns, way in (
        ([LETTERED.format(a) for a in "xyz"], 1),
        ([FROM_X.format(i) for i in range(3)], 1),
        ([IN_ORDER.format(i, i + (time == "axis_0")) for i in range(3)], -1),
    ):
        axes = [name for pattern in patterns if (name := sheet.find(pattern))]
        if len(axes) > 1 and "axis_4" not in sheet.columns:
            return sheet, time, axes[::way]
    raise InputError(f"cannot tell the axes of {path}: give `columns=FRAME,X,Y`")


def in_pixels(where: Array, units: str | None, settings: Settings, path: Path) -> Array:
    """Convert positions (..., axis) from `units`."""
    if units in (None, "pixels"):
        return where
    if not micrometres(1, units):
        raise InputError(f"{path} is in {units}: give the image that it was made from, or `units`")
    if not settings.pixel_size:
        raise InputError(f"{path} is in {units}: give `pixel_size`, or `units=pixels`")
    steps = settings.pixel_size * np.array(settings.aspect(where.shape[-1]))
    return where * micrometres(1, units) / steps


def _tool(sheet: Sheet, time: str, x: str) -> Tool:
    if x == "position_x":
        return Tool("TrackMate", calibrated=True)
    if x == "spot_position_x":
        return Tool("Mastodon", calibrated=True)
    if time.startswith("slice_n"):
        return Tool("Manual Tracking", frame_base=1)
    if time.endswith("imagenumber"):
        return Tool("CellProfiler", frame_base=1)
    if sheet.header[0] == " " or time == "slice" or x == "xm":
        return Tool("Fiji", frame_base=1, calibrated=True, centre=0.5)
    return Tool("")
