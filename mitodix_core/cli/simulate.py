"""Write simulated movies with their labels and true divisions, to try a pipeline on."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="The folder for the files.")
    kind = parser.add_mutually_exclusive_group().add_argument
    kind(
        "--crypt", action="store_true", help="Touching cells in two channels, to train a model on."
    )
    kind("--3d", dest="deep", action="store_true", help="Z-stacks, with a z step of two pixels.")
    add("--multi-page", action="store_true", help="A file for each movie, not for each frame.")


def run(options: Namespace) -> str:
    """Simulate two movies and return the summary line."""
    from ..simulation import CRYPT, Scene, simulate
    from ..simulation.files import save_frames, save_movie

    for seed, name in enumerate(("first", "second"), 1):
        scene = Scene(frames=14, cells=24, cycle=900, seed=seed)
        if options.deep:
            scene = Scene((24, 112, 112), 2, frames=10, cells=14, radius=8, cycle=600, seed=seed)
        if options.crypt:
            scene = replace(CRYPT, seed=seed)
        save = save_movie if options.multi_page or options.crypt else save_frames
        save(simulate(scene), options.folder, f"{name}_")
    return f"Simulated the movies 'first' and 'second': {options.folder}"
