"""From cues to log likelihood ratios, for a division and for a split, against ordinary cells.

Each class starts from a prior that physics sets, worth a few events, so a movie in which every
fork is true, or none is, keeps both classes in place.
"""

from __future__ import annotations

from typing import Dict

import numpy as np
from scipy.special import expit

from ..records.arrays import Array
from .densities import Student
from .tracks import FORKS

Cues = Dict[str, Array]

KNOTS = np.linspace(-1, 3, 21)
# Cues that measure much the same thing share their weight.
WEIGHTS = {
    "condensation": 0.7,
    "origin": 1.0,
    "fate": 1.0,
    "stretch": 1.0,
    "contrast": 1.0,
    "valley": 0.5,
    "symmetry": 1.0,
}
# Centre and scale of condensation in mitosis and at rest. Not every marker or division shows it.
CONDENSED, RESTING, SHARE_CONDENSED = (0.7, 0.3), (0.1, 0.2), 0.8
# By why the track stops (it does not, vanishes, forks, joins): odds for a division, and shares
# among splits. A newborn does not divide, and sisters do not merge again.
TRACKS = {
    "origin": ((1, 0.3, 0.2, 0.3), (0.4, 0.1, 0.2, 0.3)),
    "fate": ((1, 0.3, 1, 0.3), (0.55, 0.1, 0.01, 0.35)),
}
ORDINARY_STOPS = (0.9, 0.04, 0.03, 0.03)
# Centre and scale for a division, and for a split.
PARTING = {
    "stretch": ((1.1, 0.3), (0.2, 0.2)),
    "valley": ((1.2, 0.3), (0.7, 0.15)),
    "symmetry": ((1.1, 0.3), (0.6, 0.3)),
}


def weigh(
    cues: Cues, controls: Cues, ordinary: Array, dividing: Array, splitting: Array
) -> tuple[Cues, Cues]:
    """Return each cue's support for a fork as a division, and as a split.

    `controls` are the cues of moves, and `ordinary` their weights. `dividing` and `splitting` are
    the last pass's weights of the forks.
    """
    bump, values = _bump(*CONDENSED), cues["condensation"]
    null = 0.99 * _adapted(_bump(*RESTING), controls["condensation"], ordinary, 50) + 0.01 * bump
    seen = _adapted(SHARE_CONDENSED * bump + (1 - SHARE_CONDENSED) * null, values, dividing, 10)
    split = {}
    division = {
        "condensation": _log_ratio(values, 0.97 * seen + 0.03 * null, null),  # never required
        # Near the noise, outlines come apart of their own accord.
        "contrast": np.interp(cues["contrast"], [0, 0.7], [-6, 0]),
    }
    for name, (odds, shares) in TRACKS.items():
        stop = cues[name]
        null = _adapted(_shares(ORDINARY_STOPS), controls[name], ordinary, 50)
        seen = _adapted(_shares(shares), stop, splitting, 10)
        division[name] = np.log(odds)[stop]
        split[name] = _log_ratio(stop, seen, null) * (stop != FORKS)
    for name, (parted, touching) in PARTING.items():
        values = cues[name]
        ratio = _log_ratio(
            values,
            _adapted(_bump(*parted), values, dividing, 10),
            _adapted(_bump(*touching), values, splitting, 30),
        )
        # They tell the two apart, and must lift neither above a mere move.
        division[name], split[name] = np.minimum(ratio, 0), np.minimum(-ratio, 0)
    return (
        {name: WEIGHTS[name] * ratio for name, ratio in division.items()},
        {name: WEIGHTS[name] * ratio for name, ratio in split.items()},
    )


def fragmenting(regrowth: Array, dividing: Array) -> Array:
    """Return each fork's chance of being a death: sisters regrow to their mother's size."""
    ratio, share = np.nan_to_num(np.interp(regrowth, [-0.8, -0.2], [6, -6])), 0.02
    for _ in range(10):
        dying = expit(ratio + np.log(share / (1 - share)))
        share = (dividing @ dying + 0.1) / (dividing.sum() + 5)
    return dying


def _histogram(values: Array, weights: Array) -> Array:
    """Share each weight between the two nearest knots."""
    known = np.isfinite(values) & (weights > 1e-3)
    at = np.interp(values[known], KNOTS, np.arange(len(KNOTS)))
    low = np.minimum(at.astype(int), len(KNOTS) - 2)
    shares = np.append(low + 1 - at, at - low) * np.tile(weights[known], 2)
    return np.bincount(np.append(low, low + 1), shares, len(KNOTS))


def _bump(centre: float, scale: float) -> Array:
    density = np.exp(Student(centre, scale).log_density(KNOTS))
    return density / density.sum()


def _shares(of_each_stop: tuple[float, ...]) -> Array:
    return _histogram(np.arange(4.0), np.array(of_each_stop))


def _adapted(prior: Array, values: Array, weights: Array, worth: float) -> Array:
    counts = _histogram(values, weights) + worth * prior + 1e-9
    return counts / counts.sum()


def _log_ratio(values: Array, first: Array, second: Array) -> Array:
    return np.nan_to_num(np.interp(values, KNOTS, np.log(first / second)))
