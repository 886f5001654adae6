"""Heavy-tailed densities that start from physics and adapt to the movie."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from ..records.arrays import Array

FREEDOM = 4  # degrees of freedom: one odd measurement must not veto an event
PRIOR_WEIGHT = 6  # the prior counts as this many events


@dataclass(frozen=True)
class Student:
    """Student's t. With `ndim` above 1 it is isotropic, and takes the length of a vector."""

    centre: float
    scale: float
    ndim: int = 1
    pinned: bool = False  # the centre is a matter of symmetry, not of the movie

    def log_density(self, values: Array) -> Array:
        """Return the log density."""
        power = (FREEDOM + self.ndim) / 2
        constant = math.lgamma(power) - math.lgamma(FREEDOM / 2)
        constant -= self.ndim / 2 * math.log(FREEDOM * math.pi * self.scale**2)
        away = np.subtract(values, self.centre, dtype=np.float32)  # its logarithm is much quicker
        return constant - power * np.log(1 + away * away * (1 / (FREEDOM * self.scale**2)))

    def fitted(self, values: Array, weights: Array) -> Student:
        """Return the density that fits weighted values, with this one as its prior."""
        values, weights = values[weights > 1e-3], weights[weights > 1e-3]
        centre, variance = self.centre, self.scale**2
        for _ in range(8):
            trust = weights * (FREEDOM + self.ndim) / (FREEDOM + (values - centre) ** 2 / variance)
            if not self.pinned:
                centre = ((trust * values).sum() + PRIOR_WEIGHT * self.centre) / (
                    trust.sum() + PRIOR_WEIGHT
                )
            scatter = (trust * (values - centre) ** 2).sum() / self.ndim
            variance = (scatter + PRIOR_WEIGHT * self.scale**2) / (weights.sum() + PRIOR_WEIGHT)
        return replace(self, centre=float(centre), scale=math.sqrt(variance))


def rate(count: Array | float, chances: Array | float, prior: Array | float) -> Array:
    """Return count / chances, starting from one event at the prior rate."""
    return np.divide(count + 1, chances + 1 / prior)
