"""The rows of the tables that compare wells and conditions."""

from __future__ import annotations

import math
from typing import Any, Iterator, Mapping

from .conditions import Comparison
from .wells import COUNTED, Well

Row = Mapping[str, Any]


def labelled(first: Row, columns: Mapping[str, str], row: Row) -> dict[str, Any]:
    """A user's column that has the name of one of ours is kept as user_<name>."""
    own = {f"user_{n}" if n in row or n in first else n: text for n, text in columns.items()}
    return {**first, **own, **{name: one for name, one in row.items() if name not in first}}


def unit_of(figure: str, clock: str) -> str:
    """Return a figure's unit, where time is in hours or frames."""
    return {
        "division_rate": f"per cell and {clock}",
        "death_rate": f"per cell and {clock}",
        "growth_rate": f"per {clock}",
        "growth": "times the first count",
        "median_mitosis": "minutes" if clock == "hour" else "frames",
    }.get(figure, "share")


def well_row(well: Well, figures: Row) -> Row:
    """Return a row of wells.csv."""
    notes = (f"{m.entry.name}: {m.error or m.suspect}" for m in well.movies if m.error or m.suspect)
    row = {"status": well.status, "sites": len(well.movies), "sites_used": len(well.used)}
    row.update(time_unit=well.clock.unit, **figures, note="; ".join(notes))
    return labelled({"well": well.name}, well.columns, row)


def _of_condition(one: Comparison, i: int, row: Row) -> Row:
    first = {"grouped_by": " and ".join(one.columns), "condition": one.names[i]}
    return labelled(first, dict(zip(one.columns, one.values[i])), row)


def condition_rows(one: Comparison) -> Iterator[Row]:
    """Yield a row for each condition and figure."""
    for name, estimates in one.figures.items():
        ratios = one.ratios(name, one.controls) if name in COUNTED else []
        for i, (estimate, control) in enumerate(zip(estimates, one.controls)):
            row = {"figure": name, "unit": unit_of(name, one.clock.unit), **estimate._asdict()}
            row.update(wells=len(one.used[i]), left_out=len(one.members[i]) - len(one.used[i]))
            row.update(dict.fromkeys(["scatter", "control", "ratio", "ratio_low", "ratio_high"]))
            if ratios:
                rate = one.rates[name][i]
                row["wells"] = int(rate.wells)
                row["scatter"] = math.sqrt(rate.scatter) if rate.freedom and rate.wells else None
                row["control"] = None if control is None else one.names[control]
                row.update(zip(("ratio", "ratio_low", "ratio_high"), ratios[i]))
            yield _of_condition(one, i, row)


def curve_rows(one: Comparison) -> Iterator[Row]:
    """Yield a row for each condition, curve and time."""
    clock = one.clock.unit
    for name, curves in one.curves.items():
        for i, curve in enumerate(curves):
            for time, estimate in zip(one.times[i], curve):
                if math.isfinite(estimate.value):
                    row = {"figure": name, "time": time, "time_unit": f"{clock}s"}
                    row.update(unit=unit_of(name, clock), **estimate._asdict())
                    yield _of_condition(one, i, row)
    for i, (times, waiting, _) in enumerate(one.survival):
        for time, share in zip(times, waiting):
            row = {"figure": "still_in_mitosis", "time": time, "unit": "share", "value": share}
            yield _of_condition(one, i, {**row, "time_unit": unit_of("median_mitosis", clock)})


def dose_rows(series: list[dict[str, Any]]) -> Iterator[Row]:
    """Yield a row for each series and figure."""
    names = "ec50", "ec50_low", "ec50_high", "hill_slope", "at_zero", "at_plateau", "note"
    for one in series:
        for figure, fit in one["fits"].items():
            row = {"figure": figure, "dose_column": one["dose"], "dose_unit": one["unit"]}
            yield labelled({}, one["columns"], {**row, **{name: fit.get(name) for name in names}})
