"""Find the divisions in a movie."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .options import add_detection, count, job_of, progress_bar, progress_lines


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "images",
        nargs="?",
        metavar="IMAGES",
        help="A movie's file, a folder of frames or a quoted pattern. Labels, points or a lineage "
        "need none.",
    )
    add("--out", required=True, metavar="DIR", help="The folder for the result.")
    parser.epilog = "With no labels, points, lineage or model, Mitodix segments the nuclei itself."
    cells = parser.add_mutually_exclusive_group().add_argument
    cells("--labels", help="Label images or binary masks, like IMAGES.")
    cells("--points", metavar="CSV", help="Cell centres: frame, x, y and perhaps z.")
    cells(
        "--lineage",
        metavar="CTC_FOLDER",
        help="Another tracker's result. DIR/ctc is then that lineage with its divisions corrected.",
    )
    cells("--model", metavar="FILE", help="A forest from mitodix train. It needs the images alone.")
    add("--name", help="The movie's name in the report. Default: its file's.")
    add("--threads", type=count, metavar="N", help="Frames to work on at once. Default: the cores.")
    add("--progress", action="store_true", help='Print "progress 3/92" lines, for other programs.')
    add_detection(parser)


def run(options: Namespace) -> str:
    """Detect, save and return the summary line."""
    progress = progress_lines if options.progress else progress_bar()
    result = job_of(options).run(options.threads, progress)
    return f"{result.summary()}: {Path(options.out, 'events.csv')}"
