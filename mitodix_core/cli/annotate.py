"""Write a page on which to click a movie's divisions, for training."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .options import add_reading, progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    parser.epilog = "Without --channel, the page holds all channels."
    add("images", metavar="IMAGES", help="A movie's file, a folder or a quoted pattern.")
    add("--out", type=Path, required=True, metavar="DIR", help="The folder for the page.")
    add_reading(parser)


def run(options: Namespace) -> str:
    """Write and return the summary line."""
    from ..api import annotate

    given = {name: getattr(options, name) for name in ("channel", "position", "axes", "allow_gaps")}
    page = annotate(options.images, options.out, **given, progress=progress_bar())
    return f"Open this in a browser, click the divisions and save them: {page}"
