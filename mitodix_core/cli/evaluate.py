"""Score a table of events against the true divisions."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..records.errors import InputError
from ..records.settings import Settings, numbers
from .options import add_settings, add_tables


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    parser.epilog = "Radius, size, spacing and the number of cells come from run.json, if it lies "
    parser.epilog += "beside the events."
    add("events", type=Path, metavar="EVENTS.csv", help="The detected divisions.")
    add(
        "--truth",
        type=Path,
        required=True,
        metavar="TRA_FOLDER|CSV",
        help="A Cell Tracking Challenge TRA folder, or a table like events.csv.",
    )
    add("--radius", type=float, metavar="PIXELS", help="How far off each cell may be.")
    add(
        "--border",
        type=float,
        default=0,
        metavar="PIXELS",
        help="Ignore unmatched events this near the edge, where the truth is not annotated.",
    )
    add("--size", type=numbers, metavar="WIDTH,HEIGHT", help="The frame's size, for --border.")
    add_settings(parser, only=["spacing", "pixel_size"])
    add_tables(parser)
    add("--out", type=Path, metavar="DIR", help="Save score.json, curves.csv and curves.png here.")
    add("--json", action="store_true", help="Print the figures as JSON.")


def run(options: Namespace) -> str:
    """Score and return the summary line."""
    from ..api import evaluate, save_score, saved_table
    from ..readers import open_movie
    from ..readers.divisions import read_divisions

    record = _run_record(options.events.with_name("run.json"))
    if record and options.events.name == "events.csv":
        saved_table(options.events.parent, "events")
    scale: Any = {
        name: getattr(options, name) or record.get(name) for name in ("spacing", "pixel_size")
    }
    given, found = Settings(radius=options.radius, **scale), read_divisions(options.events)
    truth = read_divisions(
        options.truth, frame_base=options.frame_base, units=options.units, settings=given
    )
    radius = given.radius or record.get("radius")
    if radius is None and found and truth:
        raise InputError(f"give --radius: there is no run.json beside {options.events}")
    shape = options.size[::-1] if options.size else record.get("shape")
    if options.border and shape is None and options.truth.is_dir():
        with open_movie(options.truth) as markers:
            shape = markers[0].shape
    if options.border and len(shape or ()) < 2:
        raise InputError("--border needs the frame's size: give --size WIDTH,HEIGHT")
    score = evaluate(
        found,
        truth,
        radius=radius or 0,
        aspect=given.aspect(len(found[0].mother.position)) if found else None,
        border=options.border,
        shape=shape,
        cells=record.get("cells"),
    )
    if options.out:
        save_score(score, options.out)
    return json.dumps(score.figures()) if options.json else score.summary()


def _run_record(path: Path) -> dict[str, Any]:
    from ..api import read_record

    if not path.is_file():
        return {}
    record = read_record(path)
    try:
        return {
            "radius": record["estimated"]["radius"],
            "spacing": record["settings"]["spacing"],
            "pixel_size": record["settings"]["pixel_size"],
            "shape": record["frame_shape"],
            "cells": sum(record["cells_per_frame"]),
        }
    except (KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged, or was not written by Mitodix") from error
