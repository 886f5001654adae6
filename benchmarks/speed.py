"""Whole-process times, each as a ratio within one run. Peak memory is for Linux."""

from __future__ import annotations

import compileall
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple, Sequence

import mitodix_core
from mitodix_core.records.files import EXPORTS

from . import large
from .markdown import print_table

HERE, MITODIX = Path(__file__).parent, ["-m", "mitodix_core"]
TURNS = 5
FROM_PYTHON = (
    "import sys, mitodix_core as m; m.detect(*sys.argv[2:]).save(sys.argv[1], report=False)"
)
RETHRESHOLD = (
    "import sys, mitodix_core as m; "
    "m.load(sys.argv[1]).with_threshold(0.2).save(sys.argv[2], report=len(sys.argv) > 3)"
)


class Cost(NamedTuple):
    """Of one run."""

    seconds: float
    megabytes: float


def report(movies: Path) -> None:
    """Print the tables."""
    compileall.compile_dir(Path(mitodix_core.__file__).parent, quiet=1)  # as pip does
    with tempfile.TemporaryDirectory() as scratch:
        home, hela = Path(scratch), movies / "hela02"
        header = ["Input", "Seconds", "laptrack's", "Ratio", "MB"]
        print_table("Beside laptrack", header, _beside_peer(movies, home))
        header = ["Input", "Seconds", "Compared with", "Ratio", "MB"]
        print_table("Large inputs", header, _growth(hela, home))
        header = ["Task", "Small movie", "hela02", "psc01"]
        columns = [_tasks(m, home) for m in (large.small(home / "small"), hela, movies / "psc01")]
        rows = ([task, *(f"{one[task]:.1f}" for one in columns)] for task in columns[0])
        print_table("Other tasks, in seconds", header, rows)


def measure(command: Sequence[object], repeats: int = 1) -> Cost:
    """Return the cost of the quickest of some runs of a Python command."""
    runs, words = [], [sys.executable, *map(str, command)]
    for _ in range(repeats):
        start = time.perf_counter()
        # A child starts with its parent's peak, so time(1) stands in between.
        done = subprocess.run(["time", "-f", "%M", *words], capture_output=True, check=True)
        runs.append(Cost(time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024))
    return min(runs)


def _in_turns(commands: Iterable[Sequence[object]]) -> list[Cost]:
    """Return each one's quickest run. They take turns, since a machine's speed drifts."""
    commands = list(commands)
    return list(map(min, zip(*([measure(one) for one in commands] for _ in range(TURNS)))))


def _detect(movie: Path, home: Path, *inputs: str) -> list[object]:
    """Return the command for these files or folders of a movie, without the report."""
    flags = {"images": [], "points.csv": ["--points"]}
    words = [word for name in inputs for word in (*flags.get(name, ["--labels"]), movie / name)]
    return [*MITODIX, "detect", *words, "--out", home / "result", "--no-report"]


def _row(name: str, own: Cost, other: Cost, against: str = "") -> Sequence[object]:
    ratio, against = own.seconds / other.seconds, against or f"{other.seconds:.1f}"
    return name, f"{own.seconds:.1f}", against, f"{ratio:.2f}", f"{own.megabytes:.0f}"


def _beside_peer(movies: Path, home: Path) -> Iterator[Sequence[object]]:
    hela, psc, worm = (movies / name for name in ("hela02", "psc01", "worm"))
    dense = large.tiled(hela, home / "dense", (4, 4))
    for name, movie, inputs in (
        ("hela02, masks alone", hela, ["curated"]),
        ("psc01, masks alone", psc, ["curated"]),
        ("hela02, images and masks", hela, ["images", "curated"]),
        ("psc01, images and masks", psc, ["images", "curated"]),
        ("hela02's last 20 frames, tiled 4 x 4, images and masks", dense, ["images", "curated"]),
        ("hela02, images and rough masks", hela, ["images", "rough"]),
        ("hela02, images alone", hela, ["images"]),
        ("worm, points alone", worm, ["points.csv"]),
    ):
        cells = "curated" if inputs == ["images"] else inputs[-1]
        peer = [HERE / "laptrack_peer.py", movie, cells]
        own, other = _in_turns([_detect(movie, home, *inputs), peer])
        yield _row(name, own, other)


def _growth(hela: Path, home: Path) -> Iterator[Sequence[object]]:
    def cost(movie: Path, *more: object) -> Cost:
        return measure([*_detect(movie, home, "images", "curated"), *more])

    few, many = (cost(large.lengthened(hela, home / f"long{n}", n)) for n in (100, 1000))
    yield _row("hela02, played forwards and backwards for 1,000 frames", many, few, "100 frames")
    few, many = (cost(large.tiled(hela, home / str(n), n)) for n in ((2, 2), (5, 8)))
    yield _row("hela02's last 20 frames, tiled 40 times", many, few, "Tiled 4 times")
    deep = large.volumes(home / "deep")
    own, floor = cost(deep, "--spacing", "2,1,1"), measure([HERE / "floor.py", deep])
    yield _row("Simulated, 3D, thousands of nuclei a frame", own, floor, "Only reading its pixels")
    plates = {wells: large.plate(home / f"plate{wells}", wells) for wells in (10, 100)}
    few, many, serial = (
        measure(
            [
                *MITODIX,
                "batch",
                plates[n],
                "--out",
                home / f"{n}by{k}",
                "--threads",
                1,
                "--workers",
                k,
            ]
        )
        for n, k in ((10, 2), (100, 2), (100, 1))
    )
    yield _row("A batch of 100 simulated wells, two workers", many, few, "10 wells")
    yield _row("The same", many, serial, "One worker")


def _tasks(movie: Path, home: Path) -> dict[str, float]:
    usual, result = _detect(movie, home, "images", "curated"), home / "result"
    paths = [home / "other", movie / "images", movie / "curated"]
    commands = {
        "Detection": usual,
        "Detection from Python": ["-c", FROM_PYTHON, *paths],
        "Detection and the report": usual[:-1],
        "Another threshold, from Python": ["-c", RETHRESHOLD, result, home / "other"],
        "Another threshold and its report": ["-c", RETHRESHOLD, result, home / "other", "report"],
    }
    seconds = {task: cost.seconds for task, cost in zip(commands, _in_turns(commands.values()))}
    commands = {
        "Detection by the published method": [*usual, "--method", "published"],
        **{f"Detection and `--export {name}`": [*usual, "--export", name] for name in EXPORTS},
    }
    seconds.update((task, measure(command).seconds) for task, command in commands.items())
    for folder in (result, home / "other"):
        shutil.rmtree(folder)
    return seconds
