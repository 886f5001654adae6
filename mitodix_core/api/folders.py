"""Work on a saved result."""

from __future__ import annotations

from contextlib import contextmanager
from pathlib import Path
from typing import Collection, Iterator

from ..analysis.outcome import Outcome
from ..analysis.review import merged, reviewed
from ..records.errors import InputError
from ..records.files import DECISIONS, DOWNLOADS
from ..store.amending import amend
from ..store.decisions import OtherMovie, read_decisions, saved_decisions
from ..system.atomic import writing
from .result import Result, load


@contextmanager
def _held(folder: Path) -> Iterator[Result]:
    """Yield a folder's result, which no other command replaces meanwhile."""
    if not folder.is_dir():
        raise InputError(f"{folder} is no result folder: it has no run.json")
    with writing(folder):
        yield load(folder)


def write_again(folder: Path, export: Collection[str] = ()) -> Result:
    """Write a result folder's report again, and any exports. Return its result before review."""
    with _held(folder) as result:
        amend(result, folder, [], export)
    return result


def apply_review(
    folder: Path, file: Path, export: Collection[str] = (), *, skip_checks: bool = False
) -> tuple[Result, Outcome | None]:
    """Add a file's decisions to a folder's. Return the result before and, if any exist, after."""
    with _held(folder) as result:
        decisions = read_decisions(file, result, any_movie=skip_checks)
        if (saved := folder / DECISIONS).exists() and not saved.samefile(file):
            decisions = merged(read_decisions(saved, result), decisions, result)
        if not decisions:
            return result, None
        amend(result, folder, decisions, export)
    return result, reviewed(result, decisions)


def take_up_review(result: Result, folder: Path, export: Collection[str] = ()) -> Result | None:
    """Apply the report's downloads that lie in the folder where a result was just saved.

    Return the result after review, if the folder has any decisions on it.
    """
    decisions = saved_decisions(folder, result)
    if files := sorted(file for pattern in DOWNLOADS for file in folder.glob(pattern)):
        decisions = []
        for file in [*folder.glob(DECISIONS), *files]:
            try:
                decisions = merged(decisions, read_decisions(file, result), result)
            except OtherMovie:
                raise InputError(f"{file} is a review of another movie: move it away") from None
        if decisions:
            amend(result, folder, decisions, export)
    return Result.of(reviewed(result, decisions)) if decisions else None
