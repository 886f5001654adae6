"""Apply the decisions that the report saved. The detector's own tables stay as they are."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .options import add_exports


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="A result folder.")
    add("decisions", type=Path, metavar="DECISIONS", help='The file from "Save decisions".')
    add("--skip-checks", action="store_true", help="Take decisions that name another movie.")
    add_exports(parser)


def run(options: Namespace) -> str:
    """Merge the decisions with the folder's, apply them and return the summary line."""
    from ..readers.results import load
    from ..result import counted
    from ..review.applying import merged, reviewed
    from ..review.decisions import DECISIONS, read_decisions
    from ..writers.amending import amend
    from ..writers.folder import REVIEWED

    folder, result = options.folder, load(options.folder)
    decisions = read_decisions(options.decisions, result, any_movie=options.skip_checks)
    if (saved := folder / DECISIONS).exists() and not saved.samefile(options.decisions):
        decisions = merged(read_decisions(saved, result), decisions, result)
    if not decisions:
        return f"{options.decisions} holds no decision, so nothing was changed"
    amend(result, folder, decisions, options.export)
    count = counted(len(reviewed(result, decisions).events), "division")
    return f"{count} after review, {len(result.events)} before: {folder / REVIEWED / 'events.csv'}"
