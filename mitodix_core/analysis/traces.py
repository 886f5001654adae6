"""The other channels around each division, as a tidy table."""

from __future__ import annotations

import numpy as np

from ..records.divisions import ROLES
from ..system.columns import Columns
from .outcome import Outcome


def trace_columns(result: Outcome) -> Columns:
    """Return a row for each division, cell, frame and channel: the mother, then both sisters.

    `frames_from_division` is 0 in the daughters' first frame. Each cell's whole track is given.
    """
    tracks, names = result.tracks, result.channel_names
    order, anchors = result.order, tracks.anchors.ravel()[: tracks.anchors.size * bool(names)]
    parts = [order.rows_of(track) for track in tracks.track[anchors].tolist()]
    rows = np.concatenate([anchors[:0], *parts])
    event, role = np.divmod(
        np.arange(len(parts)).repeat([len(p) for p in parts]).repeat(len(names)), 3
    )
    frames = tracks.cells.frame[rows].repeat(len(names))
    since = frames - np.array([one.frame for one in result.events], int)[event]
    interval = result.settings.interval
    return {
        "event": event + 1,
        "role": [ROLES[i] for i in role.tolist()],
        "track": tracks.track[rows].repeat(len(names)),
        "frame": frames,
        "frames_from_division": since,
        **({"minutes_from_division": since * interval} if interval else {}),
        "channel": list(names) * len(rows),
        "signal": tracks.cells.signal[rows].ravel(),
        "ring": tracks.cells.ring[rows].ravel(),
    }
