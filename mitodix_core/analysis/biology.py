"""What a biologist asks of the divisions. It needs the tables alone, so a review changes it too."""

from __future__ import annotations

import math
from typing import Any, Mapping

import numpy as np
from scipy.special import gammaincinv

from ..records.arrays import Array
from ..records.divisions import ROLES
from ..records.record import Record
from .linking import Tracks

SETTLING = 3  # frames over which the daughters' sizes are compared: one alone is noisy
CONDENSED = 1.3  # mean intensity over the resting level from which a nucleus is in mitosis
HISTORY = 60  # frames: several times a mitosis, at two minutes a frame


def of_events(result: Record, tracks: Tracks) -> dict[str, Array]:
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
    for name in ("size", "intensity"):
        at_birth = [columns[f"{role}_{name}"] for role in ROLES[1:]]
        columns[f"{name}_ratio"] = _ratio(tracks, getattr(cells, name), np.array(at_birth))
    ratio = columns["size_ratio"]
    columns["asymmetric"] = np.where(np.isnan(ratio), np.nan, ratio >= settings.asymmetry)
    columns["mitosis_frames"] = _time_in_mitosis(result, tracks)
    born = cells.frame[np.unique(tracks.track, return_index=True)[1]][tracks.track[mother] - 1]
    columns["cycle_frames"] = np.where(
        tracks.parent[mother], cells.frame[sisters[0]] - born, np.nan
    )
    if settings.interval:
        columns["mitosis_min"] = columns["mitosis_frames"] * settings.interval
        columns["cycle_hours"] = columns["cycle_frames"] * settings.interval / 60
    for name, means in zip(result.channel_names, cells.channels.T):
        for role, rows in zip(ROLES, tracks.anchors.T):
            columns[f"{role}_channel_{name}"] = means[rows]
    for role, rows in zip(ROLES, tracks.anchors.T):
        columns[f"{role}_track"] = tracks.track[rows]
    return columns


def of_frames(result: Record) -> dict[str, Array]:
    """Return columns with a row per frame. The rate is over the cells of the frame before."""
    cells = np.array(result.cells_per_frame, float)
    divisions = np.bincount([event.frame for event in result.events], minlength=len(cells))
    before = np.append(0, cells[:-1])
    columns = {"frame": np.arange(len(cells)), "cells": cells, "divisions": divisions}
    columns["rate_per_frame"] = divisions / np.where(before, before, np.nan)
    if interval := result.settings.interval:
        columns["time_min"] = columns["frame"] * interval
        columns["rate_per_hour"] = columns["rate_per_frame"] * 60 / interval
    return columns


def of_movie(result: Record, events: Mapping[str, Array]) -> dict[str, Any]:
    """Return the movie's figures. Intervals are of 95%, and allow for counting alone."""
    interval = result.settings.interval
    count, exposure = len(result.events), sum(result.cells_per_frame[:-1])
    judged = events["asymmetric"][~np.isnan(events["asymmetric"])]
    figures = {"frames": len(result.cells_per_frame), "cell_frames": exposure, "divisions": count}
    rates = rate_with_interval(count, exposure)
    doubling = math.log(2) / math.log1p(rates[0]) if rates[0] > 0 else math.nan
    hours = (interval or math.nan) / 60
    return {
        **figures,
        **{f"rate_per_frame{end}": rate for end, rate in zip(("", "_low", "_high"), rates)},
        **{f"rate_per_hour{end}": r / hours for end, r in zip(("", "_low", "_high"), rates)},
        "doubling_frames": doubling,
        "doubling_hours": doubling * hours,
        "asymmetry_threshold": result.settings.asymmetry,
        "asymmetric_share": judged.mean() if len(judged) else math.nan,
        "symmetric_share": 1 - judged.mean() if len(judged) else math.nan,
        "median_mitosis_frames": _median(events["mitosis_frames"]),
        "median_cycle_frames": _median(events["cycle_frames"]),
    }


def rate_with_interval(count: int, exposure: float) -> tuple[float, float, float]:
    """Return a Poisson rate and its exact 95% limits.

    >>> [round(rate, 3) for rate in rate_with_interval(10, 100)]
    [0.1, 0.048, 0.184]
    """
    if not exposure:
        return math.nan, math.nan, math.nan
    low = float(gammaincinv(count, 0.025)) if count else 0
    return count / exposure, low / exposure, float(gammaincinv(count + 1, 0.975)) / exposure


def _median(values: Array) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else math.nan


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


def _time_in_mitosis(result: Record, tracks: Tracks) -> Array:
    """Count the frames for which the mother has been brighter than she was at rest."""
    found = np.full(len(result.events), np.nan)
    cells, trail = tracks.cells, [tracks.anchors[:, 0]]
    for _ in range(HISTORY):
        earlier = tracks.previous[trail[-1]]
        own = (trail[-1] >= 0) & (earlier >= 0) & (tracks.track[earlier] == tracks.track[trail[0]])
        trail.append(np.where(own, earlier, -1))
    for i, rows in enumerate(np.transpose(trail)):
        rows = rows[rows >= 0]
        level = cells.intensity[rows] / cells.size[rows]
        bright = level > CONDENSED * np.sort(level)[(len(level) - 1) // 2]
        if bright[0] and (~bright).sum() >= 2:
            found[i] = result.events[i].frame - 1 - cells.frame[rows[np.argmin(bright)]]
    return found
