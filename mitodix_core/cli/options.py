"""Options and the progress bar, shared by the commands."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import Any, Container, Iterable

from ..settings import Settings
from ..writers.exports import EXPORTS


def add_settings(parser: ArgumentParser, only: Container[str] | None = None) -> None:
    """Add an option for each field of `Settings`."""
    for setting in fields(Settings):
        if only is None or setting.name in only:
            about = setting.metadata
            default = "" if setting.default is None else f" Default: {setting.default}."
            parser.add_argument(
                f"--{setting.name.replace('_', '-')}",
                type=about["parse"],
                default=setting.default,
                metavar=about["metavar"],
                help=about["help"] + default,
            )


def add_outputs(parser: ArgumentParser) -> None:
    """Add the options that say which files to write."""
    parser.add_argument(
        "--export",
        type=lambda text: list(dict.fromkeys(filter(None, text.replace(" ", "").split(",")))),
        default=[],
        metavar=",".join(EXPORTS),
        help=" ".join(f"{name}: {export.about}." for name, export in EXPORTS.items()),
    )
    parser.add_argument(
        "--no-report", dest="report", action="store_false", help="Do not write report.html."
    )


def chosen_settings(options: Namespace) -> dict[str, Any]:
    """Return the options that are settings."""
    return {f.name: getattr(options, f.name) for f in fields(Settings) if f.name in options}


def progress_bar(frames: range) -> Iterable[int]:
    """Show progress on a terminal, and nothing elsewhere."""
    from tqdm import tqdm

    return tqdm(frames, unit="frame", leave=False, disable=None)
