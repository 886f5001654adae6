"""A batch of finished results: those of CellProfiler or Fiji, or of an earlier batch."""

from __future__ import annotations

import os
from pathlib import Path

from ..api.job import Job
from ..readers.folders import images_below, matching
from ..readers.names import mask_words
from ..records.files import RUN
from ..store.ownership import read_record
from .earlier import fault_of
from .finding import VENDORS, places
from .plan import RECORD, Entry, check_names


def finished(path: Path) -> list[Entry]:
    """Return the results in a folder that holds no movies, or those that a pattern matches."""
    if path.is_dir():
        if any(not mask_words(one.relative_to(path).as_posix()) for one in images_below(path)):
            return []
        if any(one.suffix.lower() in VENDORS for one in path.iterdir()):
            return []
        homes = [home for one in sorted(path.iterdir()) for home in _results_below(one)]
        known = listed(path)
        if known and {Path(one.job.out).resolve() for one in known} >= set(
            map(Path.resolve, homes)
        ):
            return known
    else:
        homes, known = matching(path), []
        if not all((home / RUN).is_file() for home in homes):
            return []
    if not homes:
        return []
    top = os.path.commonpath([home.parent for home in homes])
    names = ["_".join(home.relative_to(top).parts) for home in homes]
    check_names(names, path)
    # The folder that all share may be the one well's.
    found = places(names)
    if not any(well for well, _ in found):
        found = places([f"{Path(top).name}_{name}" for name in names])
    earlier = {Path(one.job.out): one for one in known}
    return [
        earlier.get(home) or Entry(name, Job(None, str(home)), {}, well, site, fault=fault_of(home))
        for name, home, (well, site) in zip(names, homes, found)
    ]


def listed(folder: Path) -> list[Entry]:
    """Return the movies that a batch last combined. Release 0.1.0 kept no list."""
    record = read_record(folder / RECORD) if (folder / RECORD).is_file() else {}
    entries = []
    for one in record.get("movies", ()):
        home = Path(os.path.normpath(folder / one["folder"]))
        fault = record.get("errors", {}).get(one["name"]) or fault_of(home)
        job = Job(None, str(home))
        entries.append(
            Entry(one["name"], job, one["columns"], one["well"], one["site"], fault=fault)
        )
    return entries


def _results_below(path: Path) -> list[Path]:
    if not path.is_dir() or path.name.startswith("."):
        return []
    if (path / RUN).is_file():
        return [path]
    inside = sorted(one for one in path.iterdir() if not one.is_symlink())
    return [home for one in inside for home in _results_below(one)]
