"""The result folder."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import Collection

from .. import __version__
from ..result import Result
from .atomic import staging
from .events import candidate_columns, candidate_rows, csv_text, event_columns, event_rows
from .exports import check_exports, write_export

FORMAT_VERSION = 1


def save(result: Result, folder: Path, report: bool, export: Collection[str]) -> None:
    """Write the tables, run.json and any masks that Mitodix made."""
    check_exports(export)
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
    with staging(folder) as scratch:
        for name, text in files.items():
            (scratch / name).write_bytes(text.encode())
        for name in export:
            write_export(name, result, scratch)
        if result.segmented and result.labels is not None:
            from .stacks import write_labels

            write_labels(scratch / "mitodix-labels.tif", result.labels)
