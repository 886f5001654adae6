"""The figures of each frame, and of the whole movie."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from scipy.special import gammaincinv

from ..records.arrays import Array
from ..records.divisions import Fate
from .biology import doubling_time
from .outcome import Outcome
from .states import MITOTIC
from .survival import median_time


def of_frames(result: Outcome) -> dict[str, Array]:
    """Return columns with a row per frame. The rate is over the cells of the frame before."""
    cells = np.array(result.cells_per_frame, float)
    divisions = np.bincount([event.frame for event in result.events], minlength=len(cells))
    before = np.append(0, cells[:-1])
    columns = {"frame": np.arange(len(cells)), "cells": cells, "divisions": divisions}
    columns["rate_per_frame"] = divisions / np.where(before, before, np.nan)
    if interval := result.settings.interval:
        columns["time_min"] = frame_times(result)
        columns["rate_per_hour"] = columns["rate_per_frame"] * 60 / interval
    course, frame = result.course, result.tracks.cells.frame
    known = np.nan if course.hidden else 1.0
    columns["mitotic_cells"] = np.bincount(frame, course.state == MITOTIC, len(cells)) * known
    columns["mitotic_index"] = np.minimum(
        columns["mitotic_cells"] / np.where(cells, cells, np.nan), 1
    )
    times, in_mitosis = np.reshape(course.deaths, (-1, 2)).astype(int).T
    for name, weights in (("deaths", None), ("interphase_deaths", 1 - in_mitosis)):
        columns[name] = np.bincount(times.clip(max=len(cells) - 1), weights, len(cells)) * known
    return columns


def frame_times(result: Outcome) -> Array:
    """Return each frame's minutes: the true ones, unless another interval than theirs was given."""
    interval, count = result.settings.interval or math.nan, len(result.cells_per_frame)
    for known in result.inputs.values():
        timed = isinstance(known, dict) and len(known.get("times_min", ())) == count
        if timed and known["scale"].get("interval") == interval:
            return np.array(known["times_min"], float)
    return np.arange(count) * interval


def of_movie(result: Outcome) -> dict[str, Any]:
    """Return the movie's figures. Intervals are of 95%, and allow for counting alone."""
    events, interval = result.biology, result.settings.interval
    count, exposure = len(result.events), sum(result.cells_per_frame[:-1])
    judged = events["asymmetric"][~np.isnan(events["asymmetric"])]
    figures = {"frames": len(result.cells_per_frame), "cell_frames": exposure, "divisions": count}
    rates = rate_with_interval(count, exposure)
    doubling = doubling_time(count, exposure)
    course, growth = result.course, _growth(np.array(result.cells_per_frame))
    fates, known = [one.fate for one in course.mitoses], math.nan if course.hidden else 1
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
        "median_mitosis_frames": (mitosis := median_time(*times_in_mitosis(result))),
        "median_cycle_frames": (cycle := median_time(*_cycles(result))),
        "median_mitosis_min": mitosis * hours * 60,
        "median_cycle_hours": cycle * hours,
        "growth_per_frame": growth,
        "growth_doubling_frames": (counted := math.log(2) / growth if growth > 0 else math.nan),
        "growth_doubling_hours": counted * hours,
        "mitoses": len(fates) * known,
        **{
            f"mitoses_{fate}": fates.count(fate) * (1 if fate in Fate.ALL[:2] else known)
            for fate in Fate.ALL
        },
        "mitotic_index": (course.state == MITOTIC).sum()
        * known
        / (sum(result.cells_per_frame) or math.nan),
        "deaths": len(course.deaths) * known,
        "interphase_deaths": sum(not in_mitosis for _, in_mitosis in course.deaths) * known,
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


def times_in_mitosis(result: Outcome) -> tuple[Array, Array]:
    """Return the frames for which each mitosis with an entry was seen, and whether it ended."""
    timed = [one for one in result.course.mitoses if one.entry is not None]
    times = [one.duration or one.frame + 1 - one.first_frame for one in timed]
    return np.array(times), np.array([one.exit is not None for one in timed], bool)


def _cycles(result: Outcome) -> tuple[Array, Array]:
    """Return the frames for which each newborn was followed, and whether she then divided."""
    tracks, events = result.tracks, result.biology
    order, frame = result.order, tracks.cells.frame
    born = np.flatnonzero((order.before < 0) & (tracks.parent > 0))
    waiting = born[~np.isin(order.last[born], tracks.anchors[:, 0])]
    whole = events["cycle_frames"][events["short_cycle"] == 0]
    times = np.append(whole, frame[order.last[waiting]] - frame[waiting])
    return times, np.arange(len(times)) < len(whole)


def _growth(cells: Array) -> float:
    """Return the slope of the log of the number of cells, over the frames that have any."""
    frames = np.flatnonzero(cells)
    if len(frames) < 2:
        return math.nan
    return round(
        float(np.polyfit(frames, np.log(cells[frames]), 1, w=np.sqrt(cells[frames]))[0]), 12
    )
