"""The figures of each condition, for one way of grouping the wells."""

from __future__ import annotations

import math
from typing import Any, Sequence

import numpy as np

from ..analysis.survival import kaplan_meier, median_time
from ..records.arrays import Array
from ..records.divisions import Fate
from .dose_response import fit
from .intervals import Estimate, interval, rates, ratio, shares, student
from .layout import Labels, dose_column, doses_of, in_order, is_control, matched
from .wells import COUNTED, Well

OVER_TIME = ("division_rate", "mitotic_index")


class Comparison:
    """Lists have an item for each condition, in order of their values."""

    def __init__(self, wells: list[Well], columns: Sequence[str], control: Labels) -> None:
        self.columns, self.clock = list(columns), wells[0].clock
        members: dict[tuple[str, ...], list[Well]] = {}
        for well in wells:
            values = tuple(well.columns.get(name, "") for name in columns)
            members.setdefault(values or (well.name,), []).append(well)
        self.values = sorted(members, key=lambda values: list(map(in_order, values)))
        self.names = [", ".join(filter(None, values)) or "(blank)" for values in self.values]
        self.members = [members[values] for values in self.values]
        self.used = [[well for well in one if well.used] for one in self.members]
        controls = {
            i: self.values[i]
            for i, one in enumerate(self.members)
            if all(is_control(well.columns, control) for well in one)
        }
        self.controls = [matched(values, controls) for values in self.values]
        everywhere = _clump(wells, 1)
        self.clumps = [_clump(one, everywhere) for one in self.used]
        self.rates = {
            name: rates([self._counts(i, name) for i in range(len(self.values))])
            for name in COUNTED
        }
        self.survival = [_survival(one) for one in self.used]
        self.figures = self._figures()
        self.curves = self._curves()

    def _counts(self, i: int, name: str, at: int | None = None) -> tuple[Array, Array]:
        """One mitosis is counted in many frames, so the index is worth fewer counts than it has."""
        pairs = [w.totals[name] if at is None else w.binned[name][:, at] for w in self.used[i]]
        clump = self.clumps[i] if name == "mitotic_index" else 1
        if at is not None and pairs:
            step = min(self.clock.step(one) for well in self.used[i] for one in well.used)
            clump = min(clump, self.clock.width / step)
        counts, exposures = np.reshape(pairs, (-1, 2)).T / clump
        return counts, exposures

    def _figures(self) -> dict[str, list[Estimate]]:
        found = {name: list(map(interval, each)) for name, each in self.rates.items()}
        found["growth_rate"] = [student(np.array([w.growth_rate for w in c])) for c in self.used]
        found["median_mitosis"] = [Estimate(median) for _, _, median in self.survival]
        totals = [np.array([sum(well.fates.values()) for well in one]) for one in self.used]
        for fate in Fate.ALL:
            counts = [np.array([well.fates[fate] for well in one]) for one in self.used]
            found[f"{fate}_share"] = shares(list(zip(counts, totals)))
        return found

    def _curves(self) -> dict[str, list[list[Estimate]]]:
        bins, found = range(self.clock.bins), {}
        for name in OVER_TIME:
            each = [rates([self._counts(i, name, t) for i in range(len(self.used))]) for t in bins]
            found[name] = [list(map(interval, one)) for one in zip(*each)]
        found["growth"], self.times = [], []
        for wells in self.used:
            growth, time = (
                np.reshape([well.binned[name] for well in wells], (-1, 2, len(bins)))
                for name in ("growth", "time")
            )
            with np.errstate(invalid="ignore", divide="ignore"):  # where a movie has ended
                logs = np.log(growth[:, 0] / growth[:, 1])
                self.times.append(time[:, 0].sum(axis=0) / time[:, 1].sum(axis=0))
            found["growth"].append([Estimate(*np.exp(student(one))) for one in logs.T])
        return found

    def ratios(self, name: str, controls: Sequence[int | None]) -> list[Estimate]:
        """Return each condition's figure over that of its control."""
        each, found = self.rates[name], []
        for i, control in enumerate(controls):
            if control == i:
                found.append(Estimate(1.0 if each[i].value > 0 else math.nan))
            else:
                found.append(Estimate() if control is None else ratio(each[i], each[control]))
        return found

    def dose_series(self) -> list[dict[str, Any]]:
        """Return a series for each value of the other columns. Its control is its dose 0."""
        name = dose_column([dict(zip(self.columns, one)) for one in self.values], self.columns)
        if name is None:
            return []
        at = self.columns.index(name)
        members: dict[tuple[str, ...], list[int]] = {}
        for i, values in enumerate(self.values):
            members.setdefault(values[:at] + values[at + 1 :], []).append(i)
        found = []
        for others, rows in members.items():
            amounts, unit = doses_of([self.values[i][at] for i in rows])
            doses = {i: dose for i, dose in zip(rows, amounts) if dose >= 0}
            if sum(dose > 0 for dose in doses.values()) < 2:
                continue
            controls = {self.controls[i] for i in doses}
            if len(controls) == 1 and (control := controls.pop()) is not None:
                doses.setdefault(control, 0)
            found.append(
                {
                    "name": ", ".join(filter(None, others)),
                    "columns": dict(zip((n for n in self.columns if n != name), others)),
                    "dose": name,
                    "unit": unit,
                    "points": list(doses.items()),
                    "fits": {figure: self._fit(figure, doses) for figure in COUNTED},
                }
            )
        return found

    def _fit(self, name: str, doses: dict[int, float]) -> dict[str, Any]:
        counts, exposures = np.hstack([self._counts(i, name) for i in doses])
        each = np.repeat(list(doses.values()), [len(self.used[i]) for i in doses])
        scatter = np.median([self.rates[name][i].scatter for i in doses])
        return fit(each, counts, exposures, float(scatter))


def _clump(wells: list[Well], otherwise: float) -> float:
    """Return the frames that the mitosis of a typical mitotic cell lasts."""
    spells = np.concatenate([[], *(well.spells for well in wells)])
    return float(spells @ spells / spells.sum()) if len(spells) else otherwise


def _survival(wells: list[Well]) -> tuple[Array, Array, float]:
    """Return the Kaplan-Meier curve of all the wells' mitoses, and its median."""
    times = np.concatenate([[], *(well.times for well in wells)])
    if not len(times):
        return times, times, math.nan
    ended = np.concatenate([well.ended for well in wells])
    return (*kaplan_meier(times, ended), median_time(times, ended))
