"""One frame, ready for the pixel phase."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import cKDTree

from ..records.arrays import Array, runs_of
from ..records.errors import InputError
from ..records.movie import Shot
from ..records.settings import Settings
from .background import less_background
from .checks import check_cell_count, check_frame_size, check_labels
from .discs import discs_at, draw_discs, radius_around, radius_between
from .grid import Grid
from .masks import Masks
from .meaning import DOTS, EMPTY, STAMP, read_masks

EMPTY_FRAME_RADIUS = 10.0  # an empty frame still needs a grid; nothing is measured on it
NO_PIXELS = np.zeros(0)


@dataclass(frozen=True)
class Frame:
    """A frame's signal and masks on the working grid.

    With masks alone, `signal` and `regions` are empty until the frame is `painted`. With points
    alone so is `keys`, and `grid.shape` is only the extent of this frame's points.
    """

    index: int
    grid: Grid
    radius: float  # of a typical nucleus, in pixel widths
    signal: Array  # the image less its background
    regions: Array  # each pixel's row in `masks`, from 1
    masks: Masks
    keys: Array  # the full frame's image of the masks' keys
    has_image: bool = True
    has_masks: bool = True  # False for points
    left_out: int = 0  # objects of the label image that are too small or too large to be cells
    reading: str = ""  # what the values of the label image were taken to mean

    def painted(self) -> Frame:
        """Return a frame with pixels: where there is no image, the masks painted flat."""
        if self.has_image:
            return self
        regions = _regions(self.masks, self.keys, self.grid)
        return replace(self, signal=(regions > 0).astype(np.float32), regions=regions)


def frame_from_labels(
    index: int, image: Array | None, labels: Array, settings: Settings, *, dots: bool = False
) -> Frame:
    """Prepare a frame that has masks of any kind. With `dots`, they only mark the centres."""
    aspect = checked_aspect(index, labels if image is None else image, settings)
    if image is not None and labels.shape != image.shape:
        raise InputError(f"frame {index} has shape {image.shape}, but its labels {labels.shape}")
    check_labels(index, labels)
    reading, pixel = read_masks(labels, aspect), aspect.prod()
    keys, objects = reading[:2]
    check_cell_count(index, len(objects))
    if dots and len(objects) and np.median(objects.size) > 2 * STAMP**labels.ndim * pixel:
        raise InputError(f"the labels of frame {index} are outlines, but the first ones were dots")
    if dots:
        frame = frame_from_points(index, image, objects.centre / aspect, settings)
        label = objects.label[cKDTree(objects.centre).query(frame.masks.centre)[1]]
        phrase = reading._replace(kind=DOTS).phrase
        return replace(frame, masks=replace(frame.masks, label=label), reading=phrase)
    masks = objects.cells(settings.radius, pixel)
    radius = settings.radius or (masks.typical_radius(pixel) if len(masks) else EMPTY_FRAME_RADIUS)
    frame = _frame(index, image, keys, masks, aspect, radius)
    # Specks alone in one frame of a movie of outlines look like dots, and say nothing.
    phrase = "" if reading.kind in (EMPTY, DOTS) else reading.phrase
    return replace(frame, left_out=len(objects) - len(masks), reading=phrase)


def holds_dots(shot: Shot) -> bool | None:
    """Say whether a frame's labels are dots. None if it has no objects to tell by."""
    if shot.labels is None or shot.labels.ndim not in (2, 3) or min(shot.labels.shape[-2:]) <= 4:
        return False
    try:
        check_labels(shot.index, shot.labels)
    except InputError:  # raised again when the frame is measured, with the name of its file
        return False
    kind = read_masks(shot.labels, np.ones(shot.labels.ndim)).kind
    return None if kind == EMPTY else kind == DOTS


def frame_from_points(index: int, image: Array | None, points: Array, settings: Settings) -> Frame:
    """Prepare a frame that has centres in place of masks, as pixel indices in array order."""
    if image is None:
        return _points_alone(index, points, settings)
    aspect = checked_aspect(index, image, settings)
    if points.size and points.shape[1:] != (image.ndim,):
        axes = "x, y and z" if image.ndim == 3 else "x and y alone"
        raise InputError(f"the frames are {image.ndim}D, so the points need {axes}")
    points = points.reshape(-1, image.ndim).astype(float)
    outside = ~((points >= -1) & (points <= image.shape)).all(axis=1)
    if outside.any():
        where = ", ".join(f"{axis}={at:g}" for axis, at in zip("xyz", points[outside][0, ::-1]))
        raise InputError(
            f"the point {where} lies outside frame {index}: are x and y swapped, or `units` wrong?"
        )
    check_cell_count(index, len(points))
    centres, radius = np.unique(points * aspect, axis=0), settings.radius
    if len(centres):
        radius = radius or radius_around(image, centres, aspect) or radius_between(centres)
    radius = radius or EMPTY_FRAME_RADIUS
    discs = draw_discs(image.shape, centres, radius, aspect)
    return replace(_frame(index, image, *discs, aspect, radius), has_masks=False)


def _points_alone(index: int, points: Array, settings: Settings) -> Frame:
    if points.ndim != 2 or points.shape[1] not in (2, 3):
        raise InputError(
            f"the points of frame {index} have shape {points.shape}: give a row of (y, x) or "
            "(z, y, x) for each cell"
        )
    if not np.isfinite(points).all():
        raise InputError(f"frame {index} has points that are NaN or infinite")
    check_cell_count(index, len(points))
    ndim = points.shape[1]
    aspect = np.array(settings.aspect(ndim))
    centres = np.unique(points * aspect, axis=0)
    radius = settings.radius or radius_between(centres) or EMPTY_FRAME_RADIUS
    extent = np.ptp(points, axis=0) if len(points) else np.zeros(ndim)
    grid = Grid(tuple(int(size) + 1 for size in extent), aspect, np.ones(ndim, int))
    masks = discs_at(centres, radius)
    return Frame(index, grid, radius, NO_PIXELS, NO_PIXELS, masks, NO_PIXELS, False, False)


def checked_aspect(index: int, image: Array, settings: Settings) -> Array:
    """Refuse what is no frame. Return the size of its pixels along each axis."""
    if image.ndim not in (2, 3) or min(image.shape[-2:]) <= 4:
        raise InputError(
            f"frame {index} has shape {image.shape}: give time first, then (y, x) or (z, y, x), "
            "with one channel"
        )
    check_frame_size(image.shape, "the movie")
    if image.dtype.kind == "f" and not np.isfinite(image).all():
        raise InputError(f"frame {index} has pixels that are NaN or infinite")
    return np.array(settings.aspect(image.ndim))


def _frame(
    index: int, image: Array | None, keys: Array, masks: Masks, aspect: Array, radius: float
) -> Frame:
    grid = Grid.for_radius(keys.shape, aspect, radius)
    if image is None:
        return Frame(index, grid, radius, NO_PIXELS, NO_PIXELS, masks, keys, has_image=False)
    regions = _regions(masks, keys, grid)
    signal = less_background(grid.average(image), regions == 0, radius / grid.step)
    return Frame(index, grid, radius, signal, regions, masks, keys)


def _regions(masks: Masks, keys: Array, grid: Grid) -> Array:
    return masks.rows(np.ascontiguousarray(grid.pick(keys)))


def fingerprint(first: Array, kind: str = "images") -> tuple[str, bool]:
    """Return a digest of a frame of images, labels or points, and whether the frame is blank.

    It does not depend on the numbers of the labels, or the order of the points.
    """
    if kind == "labels":
        some = runs_of(first)[0]
    elif kind == "points":
        some = np.sort(first, axis=0)
    else:
        some = first[(slice(None, None, 16),) * first.ndim]
    shown = first if kind == "labels" else some
    blank = not shown.size or (kind != "points" and bool((shown == shown.flat[0]).all()))
    return f"{zlib.crc32(some.astype('<f4').tobytes()):08x}", blank
