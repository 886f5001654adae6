"""Apply the decisions that the report saved. The detector's own tables stay as they are."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..records.files import REVIEWED
from ..records.words import counted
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
    from ..api import apply_review
    from ..batch.totals import update_batch_of

    folder, file = options.folder, options.decisions
    before, after = apply_review(folder, file, options.export, skip_checks=options.skip_checks)
    if after is None:
        return f"{file} holds no decision, so nothing was changed"
    count = counted(len(after.events), "division")
    said = f"{count} after review, {len(before.events)} before: {folder / REVIEWED / 'events.csv'}"
    if after.fates:
        fates = counted(len(after.fates), "decision")
        said += f"; {fates} on mitoses: {folder / REVIEWED / 'mitoses.csv'}"
    return said + update_batch_of(folder)
