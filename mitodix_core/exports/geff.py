"""The lineage in the Graph Exchange File Format."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from geff.core_io import write_arrays
from geff_spec import Axis, GeffMetadata

from ..analysis.outcome import Outcome


def write(result: Outcome, path: Path) -> None:
    """Write a node for each cell, in frames and pixels, with the scale on the axes."""
    tracks, settings, names = result.tracks, result.settings, "zyx"[-len(result.shape) :]
    cells, moves = tracks.cells, tracks.moves()
    columns = {
        "t": cells.frame,
        **dict(zip(names, cells.position.T)),
        "label": cells.label,
        "track": tracks.track,
        "size": cells.size,
    }

    def axis(name: str, kind: Any, unit: str, step: float | None, real_unit: str) -> Axis:
        return Axis(
            name=name, type=kind, unit=unit, scale=step, scaled_unit=real_unit if step else None
        )

    size = settings.pixel_size
    axes = [axis("t", "time", "frame", settings.interval, "minute")]
    axes += [
        axis(n, "space", "pixel", size and size * s, "micrometer")
        for n, s in zip(names, result.aspect)
    ]
    metadata = GeffMetadata(
        directed=True,
        axes=axes,
        node_props_metadata={},
        edge_props_metadata={},
        track_node_props={"tracklet": "track"},
    )
    nodes: Any = {name: {"values": values, "missing": None} for name, values in columns.items()}
    edges = np.column_stack([moves.source, moves.target]).astype(np.uint64)
    write_arrays(path, np.arange(len(cells), dtype=np.uint64), nodes, edges, {}, metadata)
