"""Work on a saved result."""

from __future__ import annotations

from pathlib import Path
from typing import Collection

from ..analysis.outcome import Outcome
from ..analysis.review import merged, reviewed
from ..records.files import DECISIONS
from ..store.amending import amend
from ..store.decisions import read_decisions
from .result import Result, load


def write_again(folder: Path, export: Collection[str] = ()) -> Result:
    """Write a result folder's report again, and any exports. Return its result before review."""
    result = load(folder)
    amend(result, folder, [], export)
    return result


def apply_review(
    folder: Path, file: Path, export: Collection[str] = (), *, skip_checks: bool = False
) -> tuple[Result, Outcome | None]:
    """Add a file's decisions to a folder's. Return the result before and, if any exist, after."""
    result = load(folder)
    decisions = read_decisions(file, result, any_movie=skip_checks)
    if (saved := folder / DECISIONS).exists() and not saved.samefile(file):
        decisions = merged(read_decisions(saved, result), decisions, result)
    if not decisions:
        return result, None
    amend(result, folder, decisions, export)
    return result, reviewed(result, decisions)
