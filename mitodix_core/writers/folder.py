"""The result folder."""

from __future__ import annotations

import json
from dataclasses import asdict
from os import PathLike
from pathlib import Path

from .. import __version__
from ..result import Result
from .atomic import staging
from .events import csv_text, event_columns, event_rows

FORMAT_VERSION = 1


def save(result: Result, folder: str | PathLike[str]) -> None:
    """Write events.csv and run.json."""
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
        "run.json": json.dumps(run, indent=2, default=lambda number: number.item()) + "\n",
    }
    with staging(Path(folder)) as scratch:
        for name, text in files.items():
            (scratch / name).write_bytes(text.encode())
