"""Simulate a movie, find its divisions and show the score."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .options import add_settings, chosen_settings, progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("mitodix-demo"),
        metavar="DIR",
        help="The folder for the result and, in movie/, its input. Default: mitodix-demo.",
    )
    add_settings(parser, only=["method"])


def run(options: Namespace) -> str:
    """Simulate, detect, score and return what to print."""
    from ..api import Job, evaluate
    from ..simulation import Scene, simulate
    from ..simulation.files import save_movie

    scene, folder = Scene(shape=(448, 448), frames=40, cells=45), options.out / "movie"
    movie = simulate(scene)
    save_movie(movie, folder)
    images, labels = (str(folder / name) for name in ("images.tif", "labels.tif"))
    settings = {"interval": scene.interval, **chosen_settings(options)}
    job = Job(images, str(options.out), labels, name="Simulated demo", settings=settings)
    result = job.run(progress=progress_bar())
    score = evaluate(
        result.events, movie.divisions, radius=scene.radius, cells=sum(result.cells_per_frame)
    )
    return (
        f"Simulated a movie with {len(movie.divisions)} divisions: {folder}\n"
        f"{result.summary()}: {options.out / 'events.csv'}\n"
        f"Open {options.out / 'report.html'} to see them.\n{score.summary()}"
    )
