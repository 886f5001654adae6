"""The last decision, which all methods share: the threshold, then the rivals."""

from __future__ import annotations

from itertools import compress
from typing import Hashable, Iterable, NamedTuple, Sequence

import numpy as np

from ..result import Division, Doubt, NearMiss, in_order
from ..settings import Settings
from .programme import choose, each_once, frame_caps


class Candidate(NamedTuple):
    """A possible division, before the last decision."""

    division: Division
    claims: Iterable[Hashable]  # the cells that no other division may use
    doubt: str  # the reason to give if it falls short


def decide(
    candidates: Sequence[Candidate], settings: Settings, cells_per_frame: Sequence[int]
) -> tuple[list[Division], list[NearMiss]]:
    """Return the events and the near misses, each in order of frame and position."""
    likely, misses = [], []
    for one in candidates:
        if one.division.probability >= settings.threshold and one.doubt != Doubt.EDGE:
            likely.append(one)
        else:
            misses.append(NearMiss(one.division, one.doubt))
    limits, divisions = each_once(one.claims for one in likely), [c.division for c in likely]
    if settings.cycle_frames:
        frames = np.array([division.frame for division in divisions], int)
        limits += frame_caps(frames, cells_per_frame, settings.cycle_frames)
    chosen = choose(np.array([division.probability for division in divisions]), limits)
    misses += [NearMiss(d, Doubt.RIVAL) for d, keep in zip(divisions, chosen) if not keep]
    return in_order(compress(divisions, chosen)), sorted(misses, key=lambda m: m.division.place)
