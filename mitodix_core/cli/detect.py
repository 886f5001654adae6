"""Find the divisions in a movie."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from .options import add_outputs, add_settings, chosen_settings, progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("images", type=Path, metavar="IMAGES", help="A multi-page TIFF or a folder of TIFF frames.")
    add("--out", type=Path, required=True, metavar="DIR", help="The folder for the result.")
    parser.epilog = "With neither --labels nor --points, Mitodix segments the nuclei itself."
    cells = parser.add_mutually_exclusive_group()
    cells.add_argument("--labels", type=Path, help="Label images or binary masks, like IMAGES.")
    cells.add_argument(
        "--points", type=Path, metavar="CSV", help="Cell centres: frame, x, y and perhaps z."
    )
    add("--channel", type=int, metavar="C", help="The nuclear channel, counted from 0.")
    add("--axes", metavar="TZCYX", help="The axes of IMAGES, where the file does not name them.")
    add_settings(parser)
    add_outputs(parser)


def run(options: Namespace) -> str:
    """Detect, save and return the summary line."""
    from ..pipeline import detect
    from ..readers import open_movie, read_points
    from ..writers.atomic import check_writable
    from ..writers.exports import check_exports

    with ExitStack() as files:
        movie = open_movie(options.images, channel=options.channel, axes=options.axes)
        images, labels = files.enter_context(movie), None
        if options.labels:
            axes = options.axes and options.axes.upper().replace("C", "")
            labels = files.enter_context(open_movie(options.labels, axes=axes))
        points = read_points(options.points) if options.points else None
        check_exports(options.export)
        check_writable(options.out)
        settings = chosen_settings(options)
        result = detect(images, labels, points=points, progress=progress_bar, **settings)
        result.save(options.out, report=options.report, export=options.export)
    return f"{result.summary()}: {options.out / 'events.csv'}"
