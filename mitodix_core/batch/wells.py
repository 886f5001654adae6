"""The replicates of a batch: each well's sites, pooled by their counts."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..analysis.summary import rate_with_interval
from ..analysis.survival import median_time
from ..records.arrays import Array
from ..records.divisions import Fate
from .finished import Finished, column

MOST_BINS = 16  # of time: a single frame has too few divisions to show a rate
OF_SITES = ("site", "field", "fov", "position")  # columns that do not tell wells apart
COUNTED = {"division_rate": "divisions", "mitotic_index": "mitotic_cells", "death_rate": "deaths"}


class Clock:
    """Time is in hours only if every movie has its interval, and otherwise in frames."""

    def __init__(self, movies: list[Finished]) -> None:
        self.unit = "hour" if movies and all(one.interval > 0 for one in movies) else "frame"
        end = max(((len(one.frames) - 1) * self.step(one) for one in movies), default=1)
        step = max(map(self.step, movies), default=1)
        self.width = step * max(math.ceil(end / step / MOST_BINS - 1e-6), 1)
        self.bins = max(math.ceil(end / self.width - 1e-6), 1)

    def step(self, movie: Finished) -> float:
        """Return the length of a frame."""
        return movie.interval / 60 if self.unit == "hour" else 1

    def binned(self, movie: Finished, values: Array) -> Array:
        """Sum the values of every frame but the first. A bin includes its end."""
        times = np.arange(1, len(values) + 1) * self.step(movie)
        which = np.ceil(times / self.width - 1e-6).astype(int) - 1
        return np.bincount(which.clip(0, self.bins - 1), values, self.bins)


@dataclass
class Well:
    """One replicate. Failed and suspect movies add nothing to its figures."""

    movies: list[Finished]
    columns: dict[str, str]
    clock: Clock

    def __post_init__(self) -> None:
        self.name = self.movies[0].entry.well or self.movies[0].entry.name
        self.used = [one for one in self.movies if not (one.error or one.suspect)]
        # Each figure as a count and what it is divided by: over the movie, and in each bin.
        self.totals = {name: np.zeros(2) for name in COUNTED}
        self.binned = {n: np.zeros((2, self.clock.bins)) for n in (*COUNTED, "growth", "time")}
        self.spells = self.times = np.zeros(0)
        self.ended = np.zeros(0, bool)
        self.fates = dict.fromkeys(Fate.ALL, 0)
        for movie in self.used:
            self._add_frames(movie)
            # Where entry cannot be seen, only divisions are listed, and would pass for all fates.
            if movie.figure("mitoses") > 0:
                self._add_mitoses(movie)

    def _add_frames(self, movie: Finished) -> None:
        cells, step = column(movie.frames, "cells"), self.clock.step(movie)
        seen = cells[1:] > 0  # a blank frame is no loss of cells
        pairs = {
            "growth": (cells[1:], cells[cells > 0][0] * seen),
            "time": (np.arange(1, len(cells)) * step, np.ones(len(seen))),
        }
        for name, source in COUNTED.items():
            counts = column(movie.frames, source)
            exposure = cells if name == "mitotic_index" else np.append(0, cells[:-1]) * step
            if np.isfinite(counts).all():
                self.totals[name] += counts.sum(), exposure.sum()
                pairs[name] = counts[1:], exposure[1:]
        for name, pair in pairs.items():
            self.binned[name] += [self.clock.binned(movie, values) for values in pair]

    def _add_mitoses(self, movie: Finished) -> None:
        entry, left, first, last = (
            column(movie.mitoses, f"{name}_frame") for name in ("entry", "exit", "first", "last")
        )
        seen, timed, ended = last + 1 - first, np.isfinite(entry), np.isfinite(left)
        step = movie.interval if self.clock.unit == "hour" else 1
        self.spells = np.append(self.spells, seen[seen > 0])
        self.times = np.append(self.times, np.where(ended, left - entry, seen)[timed] * step)
        self.ended = np.append(self.ended, ended[timed])
        for row in movie.mitoses:
            self.fates[row["fate"]] += 1

    @property
    def status(self) -> str:
        """`partial` is a well of which some sites were left out."""
        if self.used:
            return "done" if len(self.used) == len(self.movies) else "partial"
        return "failed" if all(one.error for one in self.movies) else "suspect"

    @property
    def growth_rate(self) -> float:
        """The sites' slopes of log cell count, weighted by their cells."""
        slopes = [one.figure("growth_per_frame") / self.clock.step(one) for one in self.used]
        return _weighted(slopes, [one.figure("cell_frames") for one in self.used])

    def figures(self) -> dict[str, Any]:
        """Return its figures. The rate's interval is for counting alone."""
        known = 1 if self.used else math.nan
        divisions, exposure = self.totals["division_rate"]
        _, low, high = rate_with_interval(int(divisions), exposure)
        mitoses = sum(self.fates.values())
        listed = any(one.figure("mitoses") >= 0 for one in self.used)
        judged = np.concatenate([[], *(column(one.events, "asymmetric") for one in self.used)])
        cells = [column(one.frames, "cells") for one in self.used]
        return {
            "cells_at_start": sum(float(one[one > 0][0]) for one in cells) * known,
            "cells_at_end": sum(float(one[one > 0][-1]) for one in cells) * known,
            "divisions": divisions * known,
            **{name: n / of if of else math.nan for name, (n, of) in self.totals.items()},
            "division_rate_low": low,
            "division_rate_high": high,
            "growth_rate": self.growth_rate,
            "mitoses": mitoses if listed else math.nan,
            "median_mitosis": median_time(self.times, self.ended) if mitoses else math.nan,
            **{f"{fate}_share": n / (mitoses or math.nan) for fate, n in self.fates.items()},
            "asymmetric_share": _weighted(judged, np.ones(len(judged))),
        }


def _weighted(values: Any, weights: Any) -> float:
    known = np.isfinite(values) & (np.array(weights) > 0)
    if not known.any():
        return math.nan
    return float(np.average(np.array(values)[known], weights=np.array(weights)[known]))


def wells_of(movies: list[Finished], clock: Clock) -> list[Well]:
    """The same well with other columns, as on another plate, is another replicate."""
    names = dict.fromkeys(name for movie in movies for name in movie.entry.columns)
    members: dict[Any, list[Finished]] = {}
    for i, movie in enumerate(movies):
        entry = movie.entry
        own = tuple(
            (name, entry.columns.get(name, "").strip())
            for name in names
            if not (entry.well and name.casefold() in OF_SITES)
        )
        members.setdefault((entry.well or i, own), []).append(movie)
    return [Well(sites, dict(own), clock) for (_, own), sites in members.items()]
