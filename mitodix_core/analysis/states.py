"""Each cell's state, by the Viterbi path of a hidden Markov model along her track."""

from __future__ import annotations

import numpy as np

from ..records.arrays import Array
from .linking import Tracks
from .order import Order
from .signs import HALFWAY, Signs

INTERPHASE, MITOTIC, DEAD = range(3)

SWITCH = 2.5  # log odds against entering or leaving mitosis
SURE = 4.0  # the most log odds that one frame can give
SOFTNESS = 0.06  # of the step in the sign, where the noise is less


def decode(signs: Signs, tracks: Tracks, order: Order) -> Array:
    """Say which cells are in mitosis. A mother is, in her last frame."""
    evidence = np.nan_to_num((signs.sign - HALFWAY) / max(signs.noise, SOFTNESS)).clip(-SURE, SURE)
    evidence[tracks.anchors[:, 1:]] = -np.inf
    evidence[tracks.anchors[:, 0]] = np.inf
    evidence = evidence.clip(-10 * SURE, 10 * SURE)
    # With two states, the difference of their best paths' scores is all that has to be kept.
    lead = evidence - SWITCH
    for rows, before in order.steps:
        lead[rows] = evidence[rows] + lead[before].clip(-SWITCH, SWITCH)
    mitotic = lead > 0
    for rows, before in order.steps[::-1]:
        mitotic[before] = np.where(abs(lead[before]) > SWITCH, lead[before] > 0, mitotic[rows])
    return mitotic


def onset(sign: Array, crossing: int) -> int:
    """Return the index at which a rise that is halfway at `crossing` left the resting level.

    At a high frame rate that is many frames before. The faintest part of the rise is lost in the
    drift, so it is taken to have lasted as long as the part from a quarter to half.
    """
    start = crossing
    while start > 1 and sign[start - 1] > HALFWAY / 2:
        start -= 1
    slow = sign[start:crossing] < HALFWAY
    ramp = (
        (np.diff(sign[max(start - 1, 0) : crossing + 1]) > 0).mean() > 0.6 if slow.any() else True
    )
    if not ramp or sign[crossing] - sign[max(crossing - 1, 0)] > HALFWAY:  # a step, on top of drift
        return crossing - int(
            crossing > start and sign[crossing - 1] - sign[max(crossing - 2, 0)] > HALFWAY / 2
        )
    return max(start - int(slow.sum()), 0)
