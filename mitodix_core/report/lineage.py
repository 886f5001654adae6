"""The lineage trees of the page: a row for each track, not for each cell."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any

import numpy as np

from ..analysis.outcome import Outcome
from ..records.arrays import Array

SAMPLES = 100_000  # of a channel, in all tracks together
DIGITS = np.frombuffer(b"0123456789abcdef-", np.uint8)  # sixteen levels, and not measured


def lineage_data(result: Outcome) -> dict[str, Any]:
    """Return the tracks in which something happens, each after her mother."""
    tracks, state = result.tracks, result.course.state
    shown = np.concatenate([tracks.track[(tracks.parent > 0) | (state > 0)], tracks.parent])
    rows = np.flatnonzero(np.isin(tracks.track, np.unique(shown)))
    rows = rows[np.argsort(tracks.track[rows], kind="stable")]
    numbers, starts, owner, counts = np.unique(
        tracks.track[rows], return_index=True, return_inverse=True, return_counts=True
    )
    frame, state, parent = tracks.cells.frame[rows], state[rows], tracks.parent[rows[starts]]
    first, last = frame[starts], frame[starts + counts - 1]
    place = tracks.cells.position[rows[starts + counts - 1], -2:].astype(float)
    before = np.roll(state, 1)
    before[starts] = 0
    changes = defaultdict(list)
    for row in np.flatnonzero(state != before):
        changes[int(owner[row])].append((int(frame[row]), int(state[row])))
    step = max(math.ceil(len(rows) / SAMPLES), 1)
    lengths = (last - first) // step + 1
    sample = (np.cumsum(lengths) - lengths)[owner] + (frame - first[owner]) // step
    return {
        "track": numbers.tolist(),
        "mother": np.where(parent > 0, np.searchsorted(numbers, parent), -1).tolist(),
        "first": first.tolist(),
        "last": last.tolist(),
        "place": place.round(result.decimals - 1).tolist(),
        "changes": changes,
        "step": step,
        "channels": [_levels(one, sample, lengths) for one in tracks.cells.signal[rows].T],
    }


def _levels(values: Array, sample: Array, lengths: Array) -> dict[str, Any]:
    """Return a channel as a string for each track, with a digit for the mean of each sample."""
    known = np.isfinite(values)
    low, high = np.percentile(values[known], [1, 99]).tolist() if known.any() else (0, 0)
    counts = np.bincount(sample[known], minlength=lengths.sum())
    means = np.bincount(sample[known], values[known], lengths.sum()) / np.maximum(counts, 1)
    levels = np.clip(16 * (means - low) / (high - low or 1), 0, 15).astype(int)
    text = DIGITS[np.where(counts, levels, -1)].tobytes().decode()
    levels_of = [text[end - n : end] for n, end in zip(lengths, np.cumsum(lengths))]
    return {"low": float(f"{low:.3g}"), "high": float(f"{high:.3g}"), "levels": levels_of}
