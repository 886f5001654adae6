"""One frame, ready for the pixel phase."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..records.arrays import Array
from ..records.errors import InputError
from ..records.settings import Settings
from .background import less_background
from .checks import check_cell_count, check_frame_size, check_labels
from .discs import draw_discs, radius_around
from .grid import Grid
from .masks import Masks, find_masks

EMPTY_FRAME_RADIUS = 10.0  # an empty frame still needs a grid; nothing is measured on it


@dataclass(frozen=True)
class Frame:
    """A frame's signal and masks on the working grid."""

    index: int
    grid: Grid
    radius: float  # of a typical nucleus, in pixel widths
    signal: Array  # the image less its background
    regions: Array  # each pixel's row in `masks`, from 1
    masks: Masks
    keys: Array  # the full frame's image of the masks' keys


def frame_from_labels(index: int, image: Array, labels: Array, settings: Settings) -> Frame:
    """Prepare a frame that has a label image or a binary mask."""
    aspect = checked_aspect(index, image, settings)
    if labels.shape != image.shape:
        raise InputError(f"frame {index} has shape {image.shape}, but its labels {labels.shape}")
    check_labels(index, labels)
    return _frame(index, image, *find_masks(labels, aspect), aspect)


def frame_from_points(index: int, image: Array, points: Array, settings: Settings) -> Frame:
    """Prepare a frame that has centres alone, as pixel indices in array order."""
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
    centres, radius = points * aspect, settings.radius
    if radius is None:
        radius = radius_around(image, centres, aspect) if len(centres) else EMPTY_FRAME_RADIUS
    return _frame(index, image, *draw_discs(image.shape, centres, radius, aspect), aspect)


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


def _frame(index: int, image: Array, keys: Array, masks: Masks, aspect: Array) -> Frame:
    check_cell_count(index, len(masks))
    radius = masks.typical_radius() if len(masks) else EMPTY_FRAME_RADIUS
    grid = Grid.for_radius(image.shape, aspect, radius)
    binned, regions = grid.average(image), masks.rows(np.ascontiguousarray(grid.pick(keys)))
    signal = less_background(binned, regions == 0, radius / grid.step)
    return Frame(index, grid, radius, signal, regions, masks, keys)


def channel_means(frame: Frame, channels: list[Any]) -> Array:
    """Return the mean of each channel in each mask, as (mask, channel)."""
    count = len(frame.masks)
    if not channels:
        return np.zeros((count, 0))
    rows = frame.masks.rows(frame.keys).ravel()
    pixels = np.bincount(rows, minlength=count + 1)[1:]
    sums = [np.bincount(rows, np.ravel(one), count + 1)[1:] for one in channels]
    return np.transpose(sums / np.where(pixels, pixels, np.nan))


def fingerprint(image: Array) -> str:
    """Return a short text that tells this frame from those of other movies."""
    some = image[(slice(None, None, 16),) * image.ndim].astype("<f4")
    return f"{zlib.crc32(some.tobytes()):08x}"
