"""The page's summary of the traces around division."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..analysis.outcome import Outcome
from ..analysis.tables import TABLES
from ..records.arrays import Array
from ..records.divisions import ROLES

THIN = 0.25  # share of the cells below which a time is left out: a few long tracks would mislead


def trace_data(result: Outcome) -> list[dict[str, Any]]:
    """Return a plot for each channel, in the mask and in the ring, where anything was measured."""
    table = TABLES["traces"](result)
    channels, roles = (np.array(table[name], object) for name in ("channel", "role"))
    times, plots = np.asarray(table["frames_from_division"]), []
    for channel in result.channel_names:
        rows = np.flatnonzero(channels == channel)
        of_role = {role: rows[roles[rows] == role] for role in ROLES}
        for region in ("signal", "ring"):
            values = np.asarray(table[region], float)
            known = {role: own[np.isfinite(values[own])] for role, own in of_role.items()}
            curves = {
                r: _quartiles(times[own], values[own]) for r, own in known.items() if len(own)
            }
            if curves:
                plots.append({"channel": channel, "region": region, "roles": curves})
    return plots


def _quartiles(times: Array, values: Array) -> dict[str, Any]:
    frames, counts = np.unique(times, return_counts=True)
    groups = np.split(values[np.argsort(times)], np.cumsum(counts)[:-1])
    kept = np.flatnonzero(counts >= THIN * counts.max())
    frames, counts = frames[kept], counts[kept]
    found = np.transpose([np.percentile(groups[i], [25, 50, 75]) for i in kept])
    low, median, high = ([float(f"{value:.4g}") for value in row] for row in found)
    return {
        "frames": frames.tolist(),
        "count": counts.tolist(),
        "low": low,
        "median": median,
        "high": high,
    }
