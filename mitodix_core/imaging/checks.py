"""Input that would give a wrong result without a word, or would use up the memory."""

from __future__ import annotations

import math
from typing import Sequence

import numpy as np
import scipy  # which loads ndimage on first use

from ..records.arrays import Array
from ..records.errors import InputError
from .background import imaged
from .grid import Grid

MOST_PIXELS = 2**30  # in a frame
MOST_CELLS = 200_000  # in a frame
SAMPLES = 10_000  # pixels of a frame that the checks look at
PLAIN = 8  # times the noise
RIM = 17  # pixels across the neighbourhood of an edge
DARK, HALO = 0.4, 0.08  # shares of the bright area
OVERRIDE = "If the input is right, give `skip_checks`"


def check_frame_size(shape: Sequence[int], name: str) -> None:
    """Refuse a frame past the limit, before it is read."""
    if math.prod(shape) > MOST_PIXELS:
        raise InputError(
            f"{name} has frames of {' x '.join(map(str, shape))} pixels, and the limit is "
            f"{MOST_PIXELS:,}: crop or bin it"
        )


def check_cell_count(index: int, count: int) -> None:
    """Refuse a frame past the limit."""
    if count > MOST_CELLS:
        raise InputError(f"frame {index} has {count:,} cells, and the limit is {MOST_CELLS:,}")


def check_labels(index: int, labels: Array) -> None:
    """Refuse an image given as labels, and a background given as an object."""
    rows = _some_rows(labels)
    inside = rows[:, 1:] != 0
    if inside.mean() <= 0.05:  # dots change at every pixel too, but only from the background
        inside &= rows[:, :-1] != 0
    changing = inside.sum() > 100 and (rows[:, 1:] != rows[:, :-1])[inside].mean() > 0.5
    if changing and not is_smoothed(labels):
        raise InputError(
            f"the labels of frame {index} look like an image: are the images and `labels` swapped?"
        )
    if labels.dtype.kind not in "bu" and not np.array_equal(labels, np.floor(abs(labels))):
        raise InputError(f"the labels of frame {index} are not all whole numbers from 0 up")
    # Beside pixels of 0, there is no telling which of the two is the background.
    if (value := filling_value(labels)) and not labels.all():
        raise InputError(
            f"label {value} of frame {index} fills the background, which must be 0: "
            "set it to 0, or invert the mask"
        )


def filling_value(labels: Array) -> int:
    """Return the value that has half of the rim and a quarter of the frame, or 0."""
    sides = labels[..., 0], labels[..., -1], labels[..., 0, :], labels[..., -1, :]
    rim = np.sort(np.concatenate([side.ravel() for side in sides]))
    value = rim[len(rim) // 2]
    fills = value and (rim == value).mean() > 0.5 and (_some_rows(labels) == value).mean() > 0.25
    return int(value) if fills else 0


def is_smoothed(labels: Array) -> bool:
    """Say whether this is a binary mask that was blurred or resized: plateaus with graded edges."""
    rows = _some_rows(labels)
    left, middle, right = rows[:, :-2], rows[:, 1:-1], rows[:, 2:]
    top, inside = middle == rows.max(), middle != 0
    if inside.all() or 50 * np.count_nonzero(top) <= np.count_nonzero(inside):
        return False
    left, middle, right = (side[inside & ~top] for side in (left, middle, right))
    graded = ((left != middle) & (left != 0)) | ((right != middle) & (right != 0))
    # One or two values around a plateau are classes.
    return len(np.unique(middle)) >= 3 and bool(graded.mean() > 0.5)


def _some_rows(labels: Array) -> Array:
    return labels.reshape(-1, labels.shape[-1])[:: max(labels.size // (10 * SAMPLES), 1)]


def check_fluorescence(image: Array) -> None:
    """Refuse transmitted light. A fluorescent cell only adds light: it is not dark, nor its rim."""
    dark, halo = _darkness(image.max(axis=0) if image.ndim == 3 else image)
    if dark > DARK or halo > HALO:
        raise InputError(
            "the movie looks like bright-field or phase contrast: its objects are not bright on a "
            "dark background. Choose a fluorescent `channel`, or give `labels`, `points` or a "
            f"`model`. {OVERRIDE}"
        )


def _darkness(plane: Array) -> tuple[float, float]:
    """Return the dark area over the bright: all of it, and between bright things and open ground.

    Dark is below the open ground on all sides, which uneven light or a well's edge is not.
    """
    plane = plane[imaged(plane)]
    if min(plane.shape) < 32:
        return 0, 0
    bins = np.full(2, max(min(plane.shape) // 400, 1))
    level = Grid(plane.shape, np.ones(2), bins).average(plane)
    level = scipy.ndimage.uniform_filter(level - level.min(), 3)
    rough = scipy.ndimage.uniform_filter(abs(level - scipy.ndimage.uniform_filter(level, 7)), 7)
    noise = max(np.percentile(rough, 20), np.ptp(level) / 1000)
    parts = scipy.ndimage.label(rough < 2 * noise)[0]
    areas = np.append(0, np.bincount(parts.ravel())[1:])
    ground = (areas >= max(areas.max() / 10, level.size / 100))[parts]
    left, right = (_last_seen(level[:, ::d], ground[:, ::d])[:, ::d] for d in (1, -1))
    up, down = (_last_seen(level[::d].T, ground[::d].T).T[::d] for d in (1, -1))
    dark = level < np.fmin(np.minimum(left, right), np.minimum(up, down)) - PLAIN * noise
    bright = level > np.fmax(np.maximum(left, right), np.maximum(up, down)) + PLAIN * noise
    rim = scipy.ndimage.maximum_filter(bright, RIM) & scipy.ndimage.maximum_filter(ground, RIM)
    least = level.size / 2000  # less is a mote
    return dark.sum() / (bright.sum() + least), (dark & rim).sum() / ((bright & rim).sum() + least)


def _last_seen(level: Array, ground: Array) -> Array:
    """Return the level of the nearest ground to the left, or NaN."""
    at = np.maximum.accumulate(np.where(ground, np.arange(level.shape[1]), -1), axis=1)
    return np.where(at < 0, np.nan, np.take_along_axis(level, at, axis=1))
