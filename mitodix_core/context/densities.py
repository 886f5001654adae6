"""Heavy-tailed densities that start from physics and adapt to the movie."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from ..records.arrays import Array, solved
from . import constants as c


@dataclass(frozen=True)
class Student:
    """Student's t. With `ndim` above 1 it is isotropic, and takes the length of a vector."""

    centre: float
    scale: float
    ndim: int = 1
    pinned: bool = False  # the centre is a matter of symmetry, not of the movie

    def log_density(self, values: Array) -> Array:
        """Return the log density."""
        power = (c.FREEDOM + self.ndim) / 2
        constant = math.lgamma(power) - math.lgamma(c.FREEDOM / 2)
        constant -= self.ndim / 2 * math.log(c.FREEDOM * math.pi * self.scale**2)
        away = np.subtract(values, self.centre, dtype=np.float32)  # its logarithm is much quicker
        return constant - power * np.log(1 + away * away * (1 / (c.FREEDOM * self.scale**2)))

    def fitted(self, values: Array, weights: Array) -> Student:
        """Return the density that fits weighted values, with this one as its prior."""
        values, weights = values[weights > 1e-3], weights[weights > 1e-3]
        centre, variance = self.centre, self.scale**2
        pull, total = weights * (c.FREEDOM + self.ndim), weights.sum() + c.PRIOR_EVENTS
        values = values.astype(float)
        squares = (values - centre) ** 2
        for _ in range(8):
            trust = pull / (c.FREEDOM + squares / variance)
            if not self.pinned:
                centre = trust @ values + c.PRIOR_EVENTS * self.centre
                centre /= trust.sum() + c.PRIOR_EVENTS
                squares = (values - centre) ** 2
            variance = (trust @ squares / self.ndim + c.PRIOR_EVENTS * self.scale**2) / total
        return replace(self, centre=float(centre), scale=math.sqrt(variance))


def rate(
    count: Array | float, chances: Array | float, prior: Array | float, events: float = 1
) -> Array:
    """Return count / chances, starting from so many events at the prior rate."""
    return np.divide(count + events, chances + events / prior)


def histogram_density(values: Array, weights: Array) -> Array:
    """Return the log density of a population at each of its values, from a smoothed histogram."""
    width = 0.1 * values.std() + 1e-3
    bins = ((values - values.min()) / width).astype(int)
    bell = np.exp(-((np.arange(-12, 13) / 3) ** 2) / 2)
    counts = np.convolve(np.bincount(bins, weights), bell / bell.sum())[12:]
    return np.log((counts[bins] + 0.1) / (weights.sum() + 1) / width)


def log_odds(
    cues: Array, outcome: Array, weights: Array, prior: Array, scale: Array
) -> tuple[Array, Array]:
    """Fit a logistic regression with a Gaussian prior. Return each row's log odds, and the fit.

    `cues` is (row, cue) and `outcome` is the probability of each row's event. A row's own outcome
    is taken out of its log odds again (one Newton step), so that no event can confirm itself.
    """
    # Most rows are plain non-events. A regular sample of those stands for all.
    every = max(len(cues) // c.SAMPLE, 1)
    plain = outcome < 1e-3
    sampled = ~plain
    sampled[::every] = True
    used = np.flatnonzero(sampled)
    x, y, w = (
        cues[used].astype(float),
        outcome[used],
        weights[used] * np.where(plain[used], every, 1),
    )
    fit, precision = prior.astype(float), scale**-2.0

    def loss(trial: Array) -> float:
        z = x @ trial
        misses = np.log1p(np.exp(-abs(z))) + np.maximum(z, 0) - y * z
        return w @ misses + precision @ (trial - prior) ** 2 / 2

    least = loss(fit)
    for _ in range(20):
        p = expit(x @ fit)
        inverse = solved((x.T * (w * p * (1 - p))) @ x + np.diag(precision), np.eye(len(precision)))
        step = inverse @ (x.T @ (w * (y - p)) - precision * (fit - prior))
        while (tried := loss(fit + step)) > least + 1e-9:
            step /= 2
        fit, least = fit + step, tried
        if abs(step).max() < 0.02:  # Newton's next step would be about its square
            break
    odds = (cues @ fit.astype(cues.dtype)).astype(float)
    p, variance = expit(odds[~plain]), np.einsum("ni,ni->n", cues[~plain] @ inverse, cues[~plain])
    own = variance * weights[~plain]
    odds[~plain] -= own * (outcome[~plain] - p) / np.maximum(1 - own * p * (1 - p), 0.2)
    return odds, fit
