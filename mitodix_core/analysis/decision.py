"""The last decision, which all methods share: the threshold, then the rivals."""

from __future__ import annotations

from dataclasses import replace
from itertools import compress
from typing import Iterable, Sequence

import numpy as np

from ..records.divisions import Division, Doubt, NearMiss, in_order
from ..records.settings import Settings
from .programme import choose, each_once, frame_caps


def decide(
    candidates: Iterable[NearMiss], settings: Settings, cells_per_frame: Sequence[int]
) -> tuple[list[Division], list[NearMiss]]:
    """Return the events and the near misses, each in order of frame and position.

    Each candidate comes with the likeliest reason that it is no division.
    """
    likely, misses = [], []
    for one in candidates:
        probability = one.division.probability
        if one.reason == Doubt.EDGE:
            misses.append(one)
        elif probability >= settings.threshold:
            likely.append(one.division)
        else:  # nothing speaks against one that is more likely than not
            misses.append(replace(one, reason=Doubt.THRESHOLD) if probability >= 0.5 else one)
    # Of equals, the first wins. In a short movie, all of the published method's are equally likely.
    likely = sorted(in_order(likely), key=lambda one: -np.nan_to_num(one.cues.get("symmetry", 0)))
    limits = each_once({*one.cells, *one.conflict_sets} for one in likely)
    if settings.cycle_frames:
        frames = np.array([division.frame for division in likely], int)
        limits += frame_caps(frames, cells_per_frame, settings.cycle_frames)
    chosen = choose(np.array([division.probability for division in likely]), limits)
    misses += [NearMiss(d, Doubt.RIVAL) for d, keep in zip(likely, chosen) if not keep]
    return in_order(compress(likely, chosen)), sorted(misses, key=lambda m: m.division.place)
