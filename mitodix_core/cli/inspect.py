"""Show what would be read from a file, folder or pattern, without detecting."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..records.errors import as_flags
from .options import add_reading


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("path", metavar="PATH", help="A movie's file, a folder or a quoted pattern.")
    add("--masks", action="store_true", help="PATH holds masks, whatever its name and pixels.")
    add_reading(parser)


def run(options: Namespace) -> str:
    """Return the description."""
    from ..api import inspect

    given = ("channel", "position", "axes", "allow_gaps", "masks")
    return as_flags(inspect(options.path, **{name: getattr(options, name) for name in given}))
