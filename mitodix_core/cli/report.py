"""Write the report of a saved result again, or add exports to it."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from .options import add_exports


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("folder", type=Path, metavar="DIR", help="A result folder.")
    add_exports(parser)


def run(options: Namespace) -> str:
    """Write and return the summary line."""
    from ..readers.results import load, with_pixels
    from ..report.page import PICTURES, REPORT
    from ..review.decisions import saved_decisions
    from ..writers.exports import need_pixels
    from ..writers.folder import update

    folder, result = options.folder, load(options.folder)
    with ExitStack() as files:
        if need_pixels(options.export) or not (folder / PICTURES).exists():
            result = with_pixels(result, folder, files)
        update(result, folder, saved_decisions(folder, result), True, options.export)
    return f"{result.summary()}: {folder / REPORT}"
