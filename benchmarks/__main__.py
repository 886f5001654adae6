"""Measure Mitodix on a folder of benchmark movies, and print the tables as Markdown."""

from __future__ import annotations

import argparse
from importlib import import_module
from pathlib import Path

SUITES = "accuracy peers simulated mitoses ablation paper lineage forest speed cellprofiler imagej"

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("movies", type=Path, help="The folder that benchmarks.prepare fills.")
parser.add_argument("--only", nargs="+", choices=SUITES.split(), default=SUITES.split())
options = parser.parse_args()
if not any(options.movies.glob("*/movie.json")):
    parser.exit(1, f"{options.movies} holds no benchmark movie: see docs/benchmarks.md\n")
for suite in options.only:
    import_module(f"{__package__}.{suite}").report(options.movies)
