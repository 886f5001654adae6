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

from mitodix_core import Result, load
from mitodix_core.hosts.cellprofiler import install
from mitodix_core.readers.divisions import read_divisions
from mitodix_core.readers.tables import read_sheet
from mitodix_core.records.divisions import Cell, Division

from .markdown import print_table
from .movies import each

ROOT = Path(__file__).parents[1]
HOST = ROOT / ".envs" / "cellprofiler" / "bin" / "cellprofiler"
STAGES = ("DetectMitosisCandidates", "PairDaughters", "SelectMitoticEvents")
# Their time varies between runs by more than the three stages take.
SHARED = ("NamesAndTypes", "RescaleIntensity", "IdentifyPrimaryObjects")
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
    """Print the tables."""
    rows = list(_rows(movies))
    header = ["Movie", "Mitodix", "TrackObjects", "Time ratio", "Labels: equals the command line"]
    print_table("CellProfiler", header, [first for first, _ in rows])
    header = ["Movie", "Objects", "Final daughters", "Candidates", "Provisional daughters"]
    print_table("CellProfiler's stages", [*header, "With her mother"], [row for _, row in rows])


def _rows(movies: Path) -> Iterator[tuple[Sequence[object], Sequence[object]]]:
    for movie in each(movies, ("hela01", "hela02"), "curated"):
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(scratch)
            install(home / "plugins")
            (home / "in").mkdir()
            for source, kind in (("images", "image"), ("curated", "labels")):
                for t, file in enumerate(sorted((movies / movie.name / source).glob("*.tif"))):
                    shutil.copy(file, home / "in" / f"movie_t{t:03d}_{kind}.tif")
            table, raw = home / "movie" / "events.csv", _with_trackobjects(_example("from_images"))
            _run(_example("from_labels"), home)
            same, stages = _same(load(home / "movie"), movie.detect()), _stages(home / "Nuclei.csv")
            neither = _run(raw, home, "TrackObjects", *STAGES)
            ours = _run(raw, home, "TrackObjects") - neither
            theirs = _run(raw, home, *STAGES) - neither
            scores = map(movie.outcome, (read_divisions(table), _splits(home / "Nuclei.csv")))
            yield (movie.name, *scores, f"{ours / theirs:.2f}", same), (movie.name, *stages)


def _example(name: str) -> str:
    return (ROOT / "example_pipelines" / f"{name}.cppipe").read_text()


def _with_trackobjects(text: str) -> str:
    modules = _example("instead_of_trackobjects").split("\n\n")
    tracker = next(one for one in modules if one.startswith("TrackObjects:"))
    text = re.sub(r"(?<=ModuleCount:)\d+", lambda count: str(int(count[0]) + 1), text)
    tracker = tracker.replace("enabled:False", "enabled:True")
    return text.replace(f"{STAGES[0]}:", f"{tracker}\n\n{STAGES[0]}:")


def _run(text: str, home: Path, *without: str) -> float:
    """Return the seconds that a pipeline takes without these modules, less its `SHARED` ones."""
    for start, value in TUNED.items():
        text = re.sub(rf"(?m)^( +{start}[^:]*:).*", rf"\g<1>{value}", text)
    for module in without:
        text = re.sub(rf"({module}:.*enabled:)True", r"\1False", text)
    (home / "run.cppipe").write_text(text)
    words = ["-c", "-r", "-p", "run.cppipe", "-i", "in", "-o", ".", "--plugins-directory"]
    start_time = time.perf_counter()
    log = subprocess.check_output(
        [HOST, *words, home / "plugins"], cwd=home, stderr=subprocess.STDOUT, text=True
    )
    shared = re.findall(rf"module (?:{'|'.join(SHARED)}) #.*Wall_time = ([\d.]+)", log)
    return time.perf_counter() - start_time - sum(map(float, shared))


def _stages(table: Path) -> list[object]:
    """Count each stage's choice, with the share of the final daughters that it held."""
    names = ["role", "candidate", "provisionalmother", "motherobjectnumber", "track"]
    names = [f"mitosis_{name}" for name in names]
    role, candidate, likely, mother, track = read_sheet(table, names).numbers(names).T
    final = role == 2
    return [
        np.count_nonzero(track),
        final.sum(),
        *(f"{own.sum()} ({own[final].mean():.1%})" for own in (candidate > 0, likely > 0)),
        f"{((likely > 0) & (likely == mother))[final].mean():.1%}",
    ]


def _same(first: Result, second: Result) -> str:
    """Compare the events and the lineage."""
    one, other = (
        np.array(
            [[d.frame, 10 * d.probability, *(x for c in d.cells for x in c.position)] for d in ds]
        )
        for ds in (first.events, second.events)
    )
    linked = np.array_equal(first.tracks.previous, second.tracks.previous)
    return "yes" if linked and one.shape == other.shape and abs(one - other).max() < 0.01 else "no"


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
