"""Whole-process times, each as a ratio within one run. Peak memory is for Linux."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator, Sequence

from mitodix_core.records.files import EXPORTS

from . import large
from .markdown import print_table

HERE, MITODIX = Path(__file__).parent, ["-m", "mitodix_core"]


def report(movies: Path) -> None:
    """Print the tables."""
    with tempfile.TemporaryDirectory() as scratch:
        home, hela = Path(scratch), movies / "hela02"
        header = ["Input", "Against", "Seconds", "Its seconds", "Ratio", "MB"]
        print_table("Speed", header, _targets(hela, home))
        header = ["Path", "Small: ratio to the default", "hela02: ratio to the default"]
        print_table("Other paths", header, _paths(hela, home))


def measure(command: Sequence[object], repeats: int = 1) -> tuple[float, float]:
    """Return the least seconds, and the peak megabytes, of runs of a Python command."""
    runs, words = [], [sys.executable, *map(str, command)]
    for _ in range(repeats):
        start = time.perf_counter()
        # A child starts with its parent's peak, so time(1) stands in between.
        done = subprocess.run(["time", "-f", "%M", *words], capture_output=True, check=True)
        runs.append((time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024))
    return min(runs)


def _detect(movie: Path, out: Path, *more: object) -> list[object]:
    return [*MITODIX, "detect", movie / "images", "--out", out / "result", "--no-report", *more]


def _targets(hela: Path, home: Path) -> Iterator[Sequence[object]]:
    def ours(movie: Path, *more: object, repeats: int = 1) -> tuple[float, float]:
        return measure(_detect(movie, home, "--labels", movie / "curated", *more), repeats)

    def row(
        name: str, against: str, own: tuple[float, float], other: tuple[float, float]
    ) -> Sequence[object]:
        return (
            name,
            against,
            f"{own[0]:.1f}",
            f"{other[0]:.1f}",
            f"{own[0] / other[0]:.2f}",
            f"{own[1]:.0f}",
        )

    peer, usual = HERE / "laptrack_peer.py", ours(hela, repeats=3)
    yield row("hela02", "laptrack", usual, measure([peer, hela, "curated"], 3))
    dense = large.tiled(hela, home / "dense", (4, 4))
    yield row(
        "Its last 20 frames, tiled 4 x 4",
        "laptrack",
        ours(dense, repeats=2),
        measure([peer, dense, "curated"], 2),
    )
    one, ten = (large.tiled(hela, home / str(tiles), tiles) for tiles in ((1, 1), (2, 5)))
    yield row("Those frames, tiled 2 x 5", "untiled", ours(ten), ours(one, repeats=2))
    yield row(
        "hela02 to and fro, 1,000 frames",
        "its 92 frames",
        ours(large.lengthened(hela, home / "long", 1000)),
        usual,
    )
    deep = large.volumes(home / "deep")
    floor = measure([HERE / "floor.py", deep])
    yield row(
        "Simulated, 80 x 59 x 650 x 650",
        "decoding and one pass",
        ours(deep, "--spacing", "2,1,1"),
        floor,
    )
    batch = [*MITODIX, "batch", large.plate(home / "plate", 96), "--threads", 1, "--workers"]
    single, double = (measure([*batch, n, "--out", home / f"by{n}"]) for n in (1, 2))
    yield row("96 simulated movies, one worker", "two workers", single, double)
    yield row(
        "`mitodix --help`",
        "an empty Python",
        measure([*MITODIX, "--help"], 3),
        measure(["-c", ""], 3),
    )


def _paths(hela: Path, home: Path) -> Iterator[Sequence[object]]:
    columns = [_ratios(movie, home) for movie in (large.small(home / "small"), hela)]
    return ([name, *(f"{column[name]:.1f}" for column in columns)] for name in columns[0])


def _ratios(movie: Path, home: Path) -> dict[str, float]:
    labels = _detect(movie, home, "--labels", movie / "curated")
    usual = measure(labels, 2)[0]
    shutil.copy(home / "result" / "tracks.csv", home / "points.csv")
    paths = {
        "With the report": [word for word in labels if word != "--no-report"],
        "Published method": [*labels, "--method", "published"],
        "Points": _detect(movie, home, "--points", home / "points.csv"),
        "Built-in segmentation": _detect(movie, home),
        **{f"With `--export {name}`": [*labels, "--export", name] for name in EXPORTS},
    }
    return {name: measure(command)[0] / usual for name, command in paths.items()}
