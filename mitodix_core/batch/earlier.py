"""What earlier runs left in a batch's folder, so that no review drops out of the totals."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from ..records.errors import InputError
from ..records.files import DECISIONS, RUN
from ..store.ownership import read_record
from ..store.tables import saved_table
from ..system.atomic import finish


def records_in(folder: Path) -> dict[Path, dict[str, Any]]:
    """Return the run.json of each result. Those with a review come last."""
    records = {}
    for file in sorted(folder.glob(f"*/{RUN}"), key=lambda f: (f.with_name(DECISIONS).exists(), f)):
        with suppress(InputError):
            if not file.parent.name.startswith(".") and "inputs" in (record := read_record(file)):
                records[file.parent] = record
    return records


def origin_of(record: dict[str, Any]) -> str:
    """Return the path of a result's movie, "#" and its position there."""
    first: dict[str, Any] = next((v for v in record["inputs"].values() if isinstance(v, dict)), {})
    return str(first.get("origin") or f"{first.get('path')}#{first.get('position') or ''}")


def fault_of(folder: Path) -> str:
    """Return why a result cannot be combined, or nothing."""
    try:
        finish(folder)
        for name in ("events", "summary"):
            saved_table(folder, name)
    except (InputError, OSError) as error:
        return str(error)
    return ""
