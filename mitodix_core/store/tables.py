"""A saved result's tables, which must be whole."""

from __future__ import annotations

from pathlib import Path

from ..readers.tables import Sheet, read_sheet
from ..records.errors import InputError
from ..records.files import RUN
from .ownership import read_record


def saved_table(folder: Path, name: str) -> Sheet:
    """Read a table, and refuse one that has other rows than the folder's run.json promises."""
    run, path = read_record(folder / RUN), folder / f"{name}.csv"
    sheet = read_sheet(path, [{"summary": "divisions", "mitoses": "fate"}.get(name, "frame")])
    try:
        counts = run["cells_per_frame"]
        known = {
            "events": run["events"],
            "frames": len(counts),
            "summary": 1,
            **run.get("rows", {}),
        }
        least = known.get(name, sum(counts) * (name == "tracks"))
    except (KeyError, TypeError) as error:
        raise InputError(f"{folder / RUN} is damaged: it lacks {error}") from error
    cut = not path.read_bytes().endswith(b"\n") and len(
        sheet.rows[-1][1] if sheet.rows else ()
    ) < len(sheet.header)
    if cut or len(sheet.rows) < least:
        raise InputError(f"{path} is cut short, or rows were deleted: restore it, or detect again")
    return sheet
