"""Options and the progress bar, shared by the commands."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import Any, Callable, Container, Iterable, Iterator

from ..records.files import EXPORTS
from ..records.settings import Settings


def count(text: str) -> int:
    """Parse a whole number from 1 up."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def add_settings(parser: ArgumentParser, only: Container[str] | None = None) -> None:
    """Add an option for each field of `Settings`. One that is not given is None."""
    group = parser.add_argument_group("settings")
    for setting in fields(Settings):
        if only is None or setting.name in only:
            about = setting.metadata
            default = "" if setting.default is None else f" Default: {setting.default}."
            group.add_argument(
                f"--{setting.name.replace('_', '-')}",
                type=about["parse"],
                metavar=about["metavar"],
                help=about["help"] + default,
            )


def add_reading(parser: ArgumentParser) -> None:
    """Add the options that settle what a movie's files leave open."""
    add = parser.add_argument_group("reading the movie").add_argument
    add("--channel", metavar="C", help="The channel to use: its name, or its number from 0.")
    add(
        "--position",
        metavar="P",
        help="The position, scene or well: its name, or its number from 0.",
    )
    add("--axes", metavar="TZCYX", help="The axes of the movie, where the file does not name them.")
    add(
        "--allow-gaps",
        action="store_true",
        help="Take frames as consecutive despite their numbers.",
    )


def add_tables(parser: ArgumentParser) -> None:
    """Add the options that say how a table counts."""
    add = parser.add_argument_group("reading a table").add_argument
    usual = "Default: as in the tool that the columns identify, else"
    add("--frame-base", type=int, metavar="N", help=f"The first frame's number. {usual} 0.")
    add("--units", choices=("pixels", "um"), help=f"The unit of positions. {usual} pixels.")


def add_exports(parser: ArgumentParser) -> None:
    """Add the option for the optional files."""
    parser.add_argument(
        "--export",
        type=lambda text: list(filter(None, text.replace(" ", "").split(","))),
        action="extend",
        default=[],
        metavar=",".join(EXPORTS),
        help=" ".join(f"{name}: {export.about}." for name, export in EXPORTS.items()),
    )


def add_detection(parser: ArgumentParser) -> None:
    """Add what `detect` and `batch` share."""
    add = parser.add_argument
    add_exports(parser)
    add(
        "--columns", metavar="FRAME,X,Y[,Z]", help="Their names in the table of points, if unusual."
    )
    add("--no-report", dest="report", action="store_false", help="Do not write report.html.")
    add(
        "--skip-checks",
        action="store_true",
        help="Go on although a movie with no masks looks label-free, or its masks seem misplaced.",
    )
    add_settings(parser)
    add_reading(parser)
    add_tables(parser)


def chosen_settings(options: Namespace) -> dict[str, Any]:
    """Return the settings that were given."""
    values = {setting.name: getattr(options, setting.name, None) for setting in fields(Settings)}
    return {name: value for name, value in values.items() if value is not None}


def job_of(options: Namespace) -> Any:
    """Return the `Job` that the options describe."""
    from ..api import Job

    given = {one.name: getattr(options, one.name) for one in fields(Job) if one.name in options}
    return Job(**given, settings=chosen_settings(options))


def progress_bar(unit: str = "frame") -> Callable[[range], Iterable[int]]:
    """Show progress on a terminal, and nothing elsewhere."""
    if not sys.stderr.isatty():
        return iter
    from tqdm import tqdm

    return lambda steps: tqdm(steps, unit=unit, leave=False)


def progress_lines(steps: range) -> Iterator[int]:
    """Show progress to another program."""
    for step in steps:
        print(f"progress {step}/{len(steps)}", flush=True)
        yield step
