"""The result folder."""

from __future__ import annotations

import json
from dataclasses import asdict
from os import PathLike
from pathlib import Path

from .. import __version__
from ..result import Result
from .atomic import staging
from .events import candidate_columns, candidate_rows, csv_text, event_columns, event_rows

FORMAT_VERSION = 1


def save(result: Result, folder: str | PathLike[str]) -> None:
    """Write the tables, run.json and any masks that Mitodix made."""
    run = {
        "format_version": FORMAT_VERSION,
        "program_version": __version__,
        "settings": asdict(result.settings),
        "inputs": result.inputs,
        "frame_shape": result.shape,
        "events": len(result.events),
        "estimated": result.estimated,
        "cells_per_frame": result.cells_per_frame,
    }
    files = {
        "events.csv": csv_text(event_columns(result), event_rows(result)),
        "candidates.csv": csv_text(candidate_columns(result), candidate_rows(result)),
        "run.json": json.dumps(run, indent=2, default=lambda number: number.item()) + "\n",
    }
    with staging(Path(folder)) as scratch:
        for name, text in files.items():
            (scratch / name).write_bytes(text.encode())
        if result.masks is not None:
            from .stacks import write_labels

            write_labels(scratch / "mitodix-labels.tif", result.masks)
