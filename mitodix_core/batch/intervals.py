"""Means over wells, with 95% intervals that allow for counting and for scatter between wells."""

from __future__ import annotations

import math
from typing import NamedTuple, Sequence

import numpy as np
from scipy.special import betaincinv, fdtrc, gammaincinv, ndtri, stdtrit

from ..records.arrays import Array

UNUSUAL = 0.002  # the chance below which a condition's scatter is taken to be its own
Z = float(ndtri(0.975))


class Estimate(NamedTuple):
    """NaN is what the wells do not show."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


class Rate(NamedTuple):
    """The mean of a condition's wells. One's variance is rate / exposure + scatter * rate**2."""

    value: float
    exposure: float  # with which a single count would be as precise as this mean
    wells: int
    scatter: float
    freedom: int  # behind the scatter. At 0 there is only counting.

    @property
    def reach(self) -> float:
        """The half-width that scatter alone would give the log of the mean."""
        if not self.freedom:
            return 0.0
        # The more scatter rules, the more the whole variance is a guess that needs Student's t.
        guessed = self.scatter / (1 + self.scatter * self.value * self.exposure / self.wells)
        t = float(stdtrit(self.freedom, 0.975))
        return math.sqrt((t**2 * self.scatter + (t**2 - Z**2) * guessed) / self.wells)


def rates(conditions: Sequence[tuple[Array, Array]]) -> list[Rate]:
    """Return a rate for each condition, from its wells' counts and exposures.

    Three wells say little about their own scatter, so conditions share it, as in an analysis of
    variance. One that plainly scatters more keeps its own, and does not widen the others.
    """
    rows = np.array([_moments(*one) for one in conditions]).reshape(-1, 5)
    mean, exposure, wells, variance, counting = rows.T
    freedom = np.where(mean > 0, wells - 1, 0)
    own = np.zeros(len(rows), bool)
    for _ in range(2):
        shared, pooled = _scatter(variance[~own], counting[~own], freedom[~own])
        if pooled:
            own |= fdtrc(np.maximum(freedom, 1), pooled, variance / (counting + shared)) < UNUSUAL
    shared, pooled = _scatter(variance[~own], counting[~own], freedom[~own])
    scatter = np.where(own, np.maximum(variance - counting, shared), shared)
    behind = np.where(own, freedom, pooled).astype(int)
    return list(map(Rate, mean, exposure, wells.astype(int), scatter, behind))


def _moments(counts: Array, exposures: Array) -> tuple[float, ...]:
    """The last two are relative variances: that between the wells, and counting's part of it."""
    seen = exposures > 0
    each, wells = counts[seen] / exposures[seen], int(seen.sum())
    if not wells:
        return math.nan, math.nan, 0, 0, 1
    mean, typical = each.sum() / wells, wells / (1 / exposures[seen]).sum()
    if wells < 2 or not mean:
        return mean, typical * wells, wells, 0, 1
    variance = ((each / mean - 1) ** 2).sum() / (wells - 1)
    return mean, typical * wells, wells, variance, 1 / (mean * typical)


def _scatter(variance: Array, counting: Array, freedom: Array) -> tuple[float, int]:
    """Conditions with few counts say little about scatter, and weigh little."""
    if not freedom.sum():
        return 0.0, 0
    scatter = 0.1
    for _ in range(6):
        weights = freedom / (counting + scatter) ** 2
        scatter = max(float(weights @ (variance - counting) / weights.sum()), 0)
    worth = 1 / (counting + scatter)
    return scatter, max(round(float((freedom @ worth) ** 2 / (freedom @ worth**2))), 1)


def interval(rate: Rate) -> Estimate:
    """Widen the exact Poisson interval by the scatter, in quadrature on the log scale."""
    if not rate.wells:
        return Estimate()
    count = rate.value * rate.exposure
    low = gammaincinv(count, 0.025) if count else 0
    limits = _widened(low, count or 0.5, gammaincinv(count + 1, 0.975), rate.reach)
    return Estimate(rate.value, *(limit / rate.exposure for limit in limits))


def ratio(rate: Rate, control: Rate) -> Estimate:
    """Given their sum, one of two counts is binomial: widen Jeffreys' interval for that."""
    if not (rate.wells and control.value > 0):
        return Estimate()
    a, b = rate.value * rate.exposure, control.value * control.exposure
    shares = betaincinv(a + 0.5, b + 0.5, [0.025, 0.975])
    low, high = shares / (1 - shares)
    reach = math.hypot(rate.reach, control.reach)
    limits = _widened(low if a else 0, (a or 0.5) / b, high, reach)
    scale = control.exposure / rate.exposure
    return Estimate(rate.value / control.value, *(limit * scale for limit in limits))


def _widened(low: float, middle: float, high: float, reach: float) -> tuple[float, float]:
    down = math.hypot(math.log(middle / low), reach) if low > 0 else math.inf
    return middle * math.exp(-down), middle * math.exp(math.hypot(math.log(high / middle), reach))


def shares(conditions: Sequence[tuple[Array, Array]]) -> list[Estimate]:
    """Return each condition's mean share, from its wells' counts and totals.

    The interval is Wilson's. Scatter lessens the cells' worth by a correlation within wells.
    """
    seen = [(counts[totals > 0], totals[totals > 0]) for counts, totals in conditions]
    excess = room = 0.0
    freedom = 0
    for counts, totals in seen:
        if len(counts) > 1 and 0 < (mean := (counts / totals).mean()) < 1:
            counting, more = (1 / totals).mean(), len(counts) - 1
            excess += more * ((counts / totals).var(ddof=1) / (mean * (1 - mean)) - counting)
            room, freedom = room + more * (1 - counting), freedom + more
    within = min(max(excess / room, 0), 1) if room else 0
    scatter = stdtrit(freedom, 0.975) ** 2 * within if freedom else 0
    return [_wilson(counts, totals, scatter) for counts, totals in seen]


def _wilson(counts: Array, totals: Array, scatter: float) -> Estimate:
    if not len(counts):
        return Estimate()
    mean, counting = (counts / totals).mean(), (1 / totals).mean()
    k = (Z**2 * counting + scatter * (1 - counting)) / len(counts)
    middle, half = mean + k / 2, math.sqrt(k * mean * (1 - mean) + k**2 / 4)
    return Estimate(mean, max((middle - half) / (1 + k), 0), min((middle + half) / (1 + k), 1))


def student(values: Array) -> Estimate:
    """Return the mean of figures that are no counts. Wells that do not differ give no interval."""
    values = values[np.isfinite(values)]
    if not len(values) or not np.ptp(values):
        return Estimate(*values[:1])
    half = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / math.sqrt(len(values))
    return Estimate(values.mean(), values.mean() - half, values.mean() + half)
