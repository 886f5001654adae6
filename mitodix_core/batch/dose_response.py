"""A Hill curve through the wells of a series of doses."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit, fdtrc, stdtrit

from ..records.arrays import Array

FEWEST_DOSES = 4  # above zero
CHANCE = 0.001  # below which an effect, or a misfit, is believed
SLOPES = 0.2, 10


def hill(doses: Array, start: float, end: float, log_ec50: float, slope: float) -> Array:
    """Return start + (end - start) / (1 + (ec50 / dose) ** slope)."""
    reached = expit(slope * (np.log(np.maximum(doses, 1e-300)) - log_ec50))
    return start + (end - start) * reached


def fit(doses: Array, counts: Array, exposures: Array, scatter: float) -> dict[str, Any]:
    """Return the EC50 with its interval and the curve, or a `note` on why there is none."""
    doses, counts, exposures = (one[exposures > 0] for one in (doses, counts, exposures))
    levels, which = np.unique(doses, return_inverse=True)
    given, values = levels[levels > 0], counts / exposures
    if len(given) < FEWEST_DOSES or len(values) < 6:
        return {"note": "too few doses or wells for a curve"}
    if not counts.any():
        return {"note": "no clear effect"}
    means = np.bincount(which, values) / np.bincount(which)
    least, most, scale = math.log(given[0]), math.log(given[-1]), values.mean()
    bounds = [0, 0, least - 5, SLOPES[0]], [np.inf, np.inf, most + 5, SLOPES[1]]
    best = np.array([means[0] / scale + 1e-3, means[-1] / scale + 1e-3, (least + most) / 2, 1])
    expected = means[which]
    for _ in range(3):  # weights come from the curve: a well's own count would favour low ones
        expected = np.maximum(expected, 0.5 / exposures)
        spread = np.sqrt(expected / exposures + scatter * expected**2)
        found = least_squares(
            lambda p, by: (scale * hill(doses, *p) - values) / by,
            best,
            bounds=bounds,
            args=[spread],
        )
        best, expected = found.x, scale * hill(doses, *found.x)
    weights, left, freedom = spread**-2, 2 * found.cost, len(values) - 4
    flat = weights @ (values - np.average(values, weights=weights)) ** 2
    centres = np.bincount(which, weights * values) / np.bincount(which, weights)
    within, spare = weights @ (values - centres[which]) ** 2, len(values) - len(levels)
    noise = max(left / freedom, 1)
    if spare and len(levels) > 4:
        misfit = max(left - within, 0) / (len(levels) - 4) / max(within / spare, 1)
        if fdtrc(len(levels) - 4, spare, misfit) < CHANCE:
            return {"note": "the wells do not follow a Hill curve"}
    if fdtrc(3, freedom, max(flat - left, 0) / 3 / noise) > CHANCE:
        return {"note": "no clear effect"}
    variance = np.linalg.inv(found.jac.T @ found.jac + 1e-9 * np.eye(4))[2, 2] * noise
    half = stdtrit(freedom, 0.975) * math.sqrt(abs(variance))
    if not least <= best[2] <= most or half > (most - least) / 2:
        return {"note": "these doses do not pin down the EC50"}
    along = np.geomspace(given[0], given[-1], 40)
    return {
        "ec50": math.exp(best[2]),
        "ec50_low": math.exp(best[2] - half),
        "ec50_high": math.exp(best[2] + half),
        "hill_slope": best[3],
        "at_zero": scale * best[0],
        "at_plateau": scale * best[1],
        "curve": [along, scale * hill(along, *best)],
    }
