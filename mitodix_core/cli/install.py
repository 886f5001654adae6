"""Add Mitodix to CellProfiler or Fiji."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("host", choices=("cellprofiler", "fiji"))
    parser.add_argument(
        "folder",
        type=Path,
        metavar="FOLDER",
        help="CellProfiler's plugins directory, or Fiji's own folder (Fiji.app).",
    )


def run(options: Namespace) -> str:
    """Install and return what to do next."""
    return import_module(f"..hosts.{options.host}", __package__).install(options.folder)
