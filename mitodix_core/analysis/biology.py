"""What a biologist asks of each division. It needs the tables alone, so a review changes it."""

from __future__ import annotations

import math

import numpy as np

from ..imaging.masks import radius_of
from ..records.arrays import Array
from ..records.cells import Cells
from ..records.divisions import ROLES
from ..records.record import Record
from .linking import Tracks
from .mitoses import Course

SETTLING = 3  # frames over which the daughters' sizes are compared: one alone is noisy
SHORT_CYCLE = 1 / 3  # of the usual one: no cell is that quick, so a link or an event is wrong


def of_events(result: Record, tracks: Tracks, course: Course) -> dict[str, Array]:
    """Return columns with a row per event. NaN is what the movie does not show."""
    settings = result.settings
    cells, (mother, *sisters) = tracks.cells, tracks.anchors.T
    axis = np.subtract(*cells.position[sisters]) * result.aspect
    columns = {"angle": np.degrees(np.arctan2(-axis[:, -2], axis[:, -1])) % 180}
    if len(result.shape) == 3:
        columns["tilt"] = np.degrees(np.arctan2(abs(axis[:, 0]), np.hypot(*axis[:, 1:].T)))
    for name in ("size", "intensity", "elongation"):
        for i, role in enumerate(ROLES):
            columns[f"{role}_{name}"] = np.array([getattr(e.cells[i], name) for e in result.events])
    whole = np.where(_at_edge(result, cells), np.nan, 1)
    for name in ("size", "intensity"):
        at_birth = np.array([columns[f"{role}_{name}"] for role in ROLES[1:]]) * whole[sisters]
        columns[f"{name}_ratio"] = _ratio(tracks, getattr(cells, name) * whole, at_birth)
    ratio = columns["size_ratio"]
    columns["asymmetric"] = np.where(np.isnan(ratio), np.nan, ratio >= settings.asymmetry)
    columns["mitosis_frames"] = np.full(len(mother), np.nan)
    for one in course.mitoses:
        if one.event is not None and one.duration:
            columns["mitosis_frames"][one.event] = one.duration
    born = cells.frame[np.unique(tracks.track, return_index=True)[1]][tracks.track[mother] - 1]
    columns["cycle_frames"] = np.where(
        tracks.parent[mother], cells.frame[sisters[0]] - born, np.nan
    )
    cycles, usual = (
        columns["cycle_frames"],
        doubling_time(len(mother), sum(result.cells_per_frame[:-1])),
    )
    if np.isfinite(cycles).sum() >= 5:  # cycles may lengthen as the movie goes on
        usual = min(usual, np.nanmedian(cycles))
    columns["short_cycle"] = np.where(np.isnan(cycles), np.nan, cycles < SHORT_CYCLE * usual)
    if settings.interval:
        columns["mitosis_min"] = columns["mitosis_frames"] * settings.interval
        columns["cycle_hours"] = columns["cycle_frames"] * settings.interval / 60
    for name, means in zip(result.channel_names, cells.channels[:, :, 0].T):
        for role, rows in zip(ROLES, tracks.anchors.T):
            columns[f"{role}_channel_{name}"] = means[rows]
    for role, rows in zip(ROLES, tracks.anchors.T):
        columns[f"{role}_track"] = tracks.track[rows]
    return columns


def _ratio(tracks: Tracks, values: Array, at_birth: Array) -> Array:
    """Return the larger daughter over the smaller: the median of their first frames."""
    rows, seen = tracks.anchors[:, 1:].T, np.ones(len(tracks.anchors), bool)
    values, at_birth = (np.where(one > 0, one, np.nan) for one in (values, at_birth))
    ratios = [at_birth[0] / at_birth[1]]
    for _ in range(SETTLING - 1):
        rows = tracks.following[np.maximum(rows, 0)]
        seen &= (rows >= 0).all(axis=0)
        later = np.divide(*values[np.maximum(rows, 0)])
        ratios.append(np.where(seen & np.isfinite(later), later, ratios[0]))
    return np.exp(abs(np.log(np.median(ratios, axis=0))))


def _at_edge(result: Record, cells: Cells) -> Array:
    """Say which cells the edge of the frame may cut, in x or y."""
    reach = radius_of(cells.size, len(result.shape)) * np.sqrt(
        np.nan_to_num(cells.elongation, nan=1)
    )
    lines = zip(cells.position.T[-2:], result.shape[-2:])
    return np.minimum(*(np.minimum(at + 0.5, side - at - 0.5) for at, side in lines)) < reach


def doubling_time(divisions: int, cell_frames: int) -> float:
    """Return the frames in which cells would double at this rate, if none died or left."""
    return (
        math.log(2) / math.log1p(divisions / cell_frames) if divisions and cell_frames else math.nan
    )
