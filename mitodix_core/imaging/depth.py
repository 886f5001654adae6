"""The z step of a volume that came without one: the step that makes its cells round."""

from __future__ import annotations

from typing import Iterable

import numpy as np
import scipy  # which loads ndimage on first use
from scipy.spatial import cKDTree

from ..records.arrays import Array, runs_of, sum_by, weighted_median
from ..records.movie import Shot
from .masks import Masks
from .meaning import DOTS, read_masks

CUBIC = 1.25  # cells are this far from round by themselves
PLAINLY = 1.6  # the same, for the distances between them
FEWEST_POINTS = 30
STEPS = 0.1, 50.0  # the least and the greatest, in pixel widths


def z_step(shots: Iterable[Shot]) -> float | None:
    """Return the step in pixel widths, from the first frame with cells. None if it is not 3D."""
    step, doubt = None, CUBIC
    for shot in shots:
        given = shot.image if shot.labels is None else shot.labels
        if (np.asarray(shot.points).shape[-1:] != (3,)) if given is None else given.ndim != 3:
            return None
        if given is None:
            step, doubt = _of_points(np.asarray(shot.points, float)), PLAINLY
        elif not np.isfinite(given).all():
            continue
        elif shot.labels is None:
            step = _of_image(given)
        elif (reading := read_masks(given, np.ones(3))).kind == DOTS:
            step, doubt = _of_points(reading.masks.centre), PLAINLY
        else:
            step = _of_masks(reading.keys, reading.masks)
        if step:
            break
    if not step or 1 / doubt < step < doubt:
        return 1.0
    return float(f"{np.clip(step, *STEPS):.2g}")


def _of_masks(keys: Array, masks: Masks) -> float | None:
    """Return the cells' median width over their depth, each as a standard deviation."""
    if not len(masks := masks.cells()):
        return None
    rows = masks.rows(keys)
    starts, runs = runs_of(rows)
    starts, runs = (column[rows.ravel()[starts] > 0] for column in (starts, runs))
    row = rows.ravel()[starts].astype(int) - 1
    where, centre = np.transpose(np.unravel_index(starts, rows.shape)), masks.centre.copy()
    areas = sum_by(row * len(rows) + where[:, 0], runs, len(masks) * len(rows))
    areas = areas.reshape(len(masks), len(rows))
    for end in (0, len(rows) - 1):  # a cell that is widest where the stack ends is half a cell
        centre[areas[:, end] >= 0.9 * areas.max(axis=1), 0] = end
    offset = where - centre[row]
    offset[:, 2] += (runs - 1) / 2
    squares = offset**2 + np.column_stack([runs * 0 + 1, runs * 0 + 1, runs**2]) / 12
    z, y, x = sum_by(row, squares * runs[:, None], len(masks)).T
    return weighted_median(np.sqrt(np.sqrt(y * x) / z), np.sqrt(masks.size))


def _of_image(image: Array) -> float | None:
    """Return the lag at which the image is half unlike itself along x and y, over that along z."""
    if len(image) < 2 or min(image.shape[1:]) < 8:
        return None
    stride = max(round(np.sqrt(image.size / 2e6)), 1)
    smooth = scipy.ndimage.uniform_filter(image.astype(np.float32), (1, 3, 3))
    views = (
        smooth[:, ::stride, ::stride],
        smooth[:, :, :: stride**2].swapaxes(0, 1),
        smooth[:, :: stride**2].swapaxes(0, 2),
    )
    curves = []
    for view in views:
        lags = np.unique(np.geomspace(1, max(len(view) // 2, 1), 14).astype(int))
        unlike = [np.square(view[lag:] - view[:-lag]).mean() for lag in lags]
        curves.append((np.append(np.zeros(1), unlike), np.append(0, lags)))
    # Only as far as all three axes reach: a thin stack never gets wholly unlike itself.
    level = min(unlike.max() for unlike, _ in curves) / 2
    if not level > 0:
        return None
    z, y, x = (np.interp(level**0.5, np.maximum.accumulate(u) ** 0.5, lags) for u, lags in curves)
    return float(np.sqrt(y * x) / z)


def _of_points(points: Array) -> float | None:
    """If nearest neighbours lie plainly above each other, return the step that ends that."""
    points = np.unique(points[np.isfinite(points).all(axis=1)], axis=0)
    if len(points) < FEWEST_POINTS:
        return 1.0 if len(points) else None
    steps, upright = 2 ** np.arange(0, 5, 0.25), []
    for step in steps:
        where = points * (step, 1, 1)
        distance, other = cKDTree(where).query(where, 2)
        upright.append(np.mean(abs(where[other[:, 1], 0] - where[:, 0]) / distance[:, 1]))
    # Neighbours in all directions rise by half their distance on average; in a sheet, by less.
    if upright[0] < 0.5 + 4 / np.sqrt(6 * len(points)):  # standard errors; neighbours are mutual
        return 1.0
    return float(np.interp(-0.5, -np.minimum.accumulate(upright), steps))
