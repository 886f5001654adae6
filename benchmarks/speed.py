"""Whole-process time, as a ratio to laptrack in the same run. Peak memory is for Linux."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator, Sequence

from mitodix_core.settings import METHODS

from .markdown import print_table

REPEATS = 3


def report(movies: Path) -> None:
    """Print the table."""
    print_table("Speed", ["Movie", "Run", "Seconds", "Ratio to laptrack", "MB"], _rows(movies))


def measure(command: Sequence[object]) -> tuple[float, float]:
    """Return the least seconds and peak megabytes of a few runs of a Python command."""
    runs = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        words = [sys.executable, *map(str, command)]
        with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"failed: {' '.join(words)}")
        runs.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
    return min(runs)


def _rows(movies: Path) -> Iterator[Sequence[object]]:
    for folder in filter(Path.is_dir, (movies / "hela01", movies / "hela02")):
        with tempfile.TemporaryDirectory() as out:
            detect = ["-m", "mitodix_core", "detect", folder / "images", "--out", out]
            runs = {"laptrack": [Path(__file__).with_name("laptrack_peer.py"), folder, "curated"]}
            for method in METHODS:
                runs[method] = [*detect, "--labels", folder / "curated", "--method", method]
            measured = {name: measure(command) for name, command in runs.items()}
        for name, (seconds, megabytes) in measured.items():
            ratio = seconds / measured["laptrack"][0]
            yield folder.name, name, f"{seconds:.1f}", f"{ratio:.2f}", f"{megabytes:.0f}"
