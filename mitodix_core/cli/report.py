"""Write the report of a saved result again, or add exports to it."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..records.files import REPORT, REVIEWED
from .options import add_exports


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("folder", type=Path, metavar="DIR", help="A result folder.")
    add_exports(parser)


def run(options: Namespace) -> str:
    """Write and return the summary line."""
    from ..api import write_again

    folder, result = options.folder, write_again(options.folder, options.export)
    return f"{result.summary()}{' before review' * (folder / REVIEWED).exists()}: {folder / REPORT}"
