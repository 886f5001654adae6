"""Measure Mitodix on a folder of benchmark movies, and print the tables as Markdown."""

from __future__ import annotations

import argparse
from pathlib import Path

from . import ablation, accuracy, cellprofiler, forest, lineage, paper, simulated, speed

SUITES = {
    module.__name__.rpartition(".")[2]: module.report
    for module in (accuracy, simulated, ablation, paper, lineage, cellprofiler, forest, speed)
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("movies", type=Path, help="The folder that benchmarks.prepare fills.")
parser.add_argument("--only", nargs="+", choices=SUITES, default=list(SUITES))
options = parser.parse_args()
if not any(options.movies.glob("*/movie.json")):
    parser.exit(1, f"{options.movies} holds no benchmark movie: see docs/benchmarks.md\n")
for suite in options.only:
    SUITES[suite](options.movies)
