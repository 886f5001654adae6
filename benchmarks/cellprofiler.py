"""The example pipelines in real CellProfiler, which bin/test sets up, beside TrackObjects."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Iterator, Sequence

import numpy as np

from mitodix_core.hosts.cellprofiler import install
from mitodix_core.readers.divisions import read_divisions
from mitodix_core.readers.tables import read_sheet
from mitodix_core.records.divisions import Cell, Division

from .markdown import print_table
from .movies import each

ROOT = Path(__file__).parents[1]
HOST = ROOT / ".envs" / "cellprofiler" / "bin" / "cellprofiler"
STAGES = ("DetectMitosisCandidates", "PairDaughters", "SelectMitoticEvents")
# TrackObjects' defaults find almost no division. These were tuned on the HeLa movies.
TUNED = {
    "Choose a tracking method": "LAP",
    "Search radius limit": "25,30",
    "Maximum gap displacement": "20",
    "Maximum split score": "100",
    "Split alternative cost": "100",
    "Maximum temporal gap": "1",
    "Save the report": "No",
}


def report(movies: Path) -> None:
    """Print the table."""
    header = ["Movie", "Mitodix", "TrackObjects", "Time ratio", "Labels: equals the command line"]
    print_table("CellProfiler", header, _rows(movies))


def _rows(movies: Path) -> Iterator[Sequence[object]]:
    for movie in each(movies, ("hela01", "hela02"), "curated"):
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(scratch)
            install(home / "plugins")
            (home / "in").mkdir()
            for source, kind in (("images", "image"), ("curated", "labels")):
                for t, file in enumerate(sorted((movies / movie.name / source).glob("*.tif"))):
                    shutil.copy(file, home / "in" / f"movie_t{t:03d}_{kind}.tif")
            table = home / "movie" / "events.csv"
            _run("from_labels", home)
            same = _same(read_divisions(table), movie.detect().events)
            neither = _run("from_images", home, "TrackObjects", *STAGES)
            ours = _run("from_images", home, "TrackObjects") - neither
            theirs = _run("from_images", home, *STAGES) - neither
            scores = map(movie.outcome, (read_divisions(table), _splits(home / "Nuclei.csv")))
            yield movie.name, *scores, f"{ours / theirs:.2f}", same


def _run(name: str, home: Path, *without: str) -> float:
    """Return the seconds that an example pipeline takes without these modules."""
    text = (ROOT / "example_pipelines" / f"{name}.cppipe").read_text()
    for start, value in TUNED.items():
        text = re.sub(rf"(?m)^( +{start}[^:]*:).*", rf"\g<1>{value}", text)
    for module in ("ExportToDatabase", "MeasureObjectIntensity", *without):
        text = re.sub(rf"({module}:.*enabled:)True", r"\1False", text)
    (home / "run.cppipe").write_text(text)
    words = ["-c", "-r", "-p", "run.cppipe", "-i", "in", "-o", ".", "--plugins-directory"]
    start_time = time.perf_counter()
    subprocess.run([HOST, *words, home / "plugins"], cwd=home, check=True, capture_output=True)
    return time.perf_counter() - start_time


def _same(first: list[Division], second: list[Division]) -> str:
    one, other = (
        np.array(
            [[d.frame, 10 * d.probability, *(x for c in d.cells for x in c.position)] for d in ds]
        )
        for ds in (first, second)
    )
    return "yes" if one.shape == other.shape and abs(one - other).max() < 0.01 else "no"


def _splits(table: Path) -> list[Division]:
    """Return the objects that TrackObjects gave two children, as a mitosis or as a split."""
    names = ["imagenumber", "objectnumber", "location_center_y", "location_center_x"]
    names += [f"trackobjects_parent{name}" for name in names[:2]]
    cells, children = {}, defaultdict(list)
    for image, number, y, x, *parent in read_sheet(table, names).numbers(names).tolist():
        cells[image, number] = Cell(int(image) - 1, (y, x))
        children[parent[0], parent[1]].append(cells[image, number])
    return [
        Division(cells[parent], pair[0], pair[1], 1.0)
        for parent, pair in children.items()
        if len(pair) == 2 and parent in cells
    ]
