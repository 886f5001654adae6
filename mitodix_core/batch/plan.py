"""Which movies a batch has, and which of them need running."""

from __future__ import annotations

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ..api.job import Job
from ..readers.files import positions
from ..readers.folders import images_below, matching
from ..readers.movie_list import MOVIES, TABLES, read_movie_list
from ..readers.zarr_store import is_zarr
from ..records.errors import InputError
from ..records.files import RUN, VERSION
from ..records.settings import numbers
from ..store.ownership import read_record
from ..store.tables import saved_table
from ..system.atomic import finish
from ..system.names import folder_name

FIELDS = ("name", *MOVIES, "position", "channel")
SCALE = ("interval", "pixel_size", "spacing")  # settings that differ between movies
OWN_FILES = (
    *("events.csv", "summary.csv", "index.html", "batch.json"),
    *("frames.csv", "mitoses.csv", "wells.csv", "conditions.csv", "curves.csv", "doses.csv"),
)


@dataclass(frozen=True)
class Entry:
    """One movie of a batch."""

    name: str
    job: Job
    columns: dict[str, str] = field(default_factory=dict)  # the user's own
    well: str | None = None  # as "B03". A movie without one is its own replicate.
    site: str | None = None


def plan(movies: str, template: Job) -> list[Entry]:
    """Return the movies of a table, of a pattern, or at the positions of one file."""
    path = Path(movies).absolute()
    rows: list[tuple[dict[str, Any], dict[str, str]]]
    if path.suffix.lower() in TABLES:
        rows = [(one.known, one.own) for one in read_movie_list(path, [], FIELDS + SCALE)]
    elif path.exists():
        names = positions(path) if template.position is None else []
        usable = len(set(names)) == len(names) and all(names)
        rows = [
            (
                {
                    "images": str(path),
                    "position": str(i),
                    "name": name if usable else f"position {i}",
                },
                {},
            )
            for i, name in enumerate(names)
        ] or [({"images": str(path)}, {})]
    else:
        out = Path(template.out).resolve()  # a pattern such as * also matches the last run's
        found = [
            one for one in matching(path) if out not in (one.resolve(), *one.resolve().parents)
        ]
        rows = [({"images": str(one)}, {}) for one in found]
        if not rows:
            raise InputError(f"{movies} matches nothing")
    names = _names([known for known, _ in rows], movies)
    return [
        Entry(name, _job(template, known, name), own) for name, (known, own) in zip(names, rows)
    ]


def _job(template: Job, known: dict[str, Any], name: str) -> Job:
    settings, options = dict(template.settings), {k: v for k, v in known.items() if k not in SCALE}
    for key in known.keys() & SCALE:
        try:
            settings[key] = (
                numbers(known[key]) if key == "spacing" else float(known[key].replace(",", "."))
            )
        except ValueError:
            raise InputError(f"the {key} of {name} is {known[key]!r}, not a number") from None
    out = str(Path(template.out, folder_name(name)))
    options.update(images=options.get("images"), name=name, out=out, settings=settings)
    return replace(template, **options)


def stamp(job: Job) -> str:
    """Return a digest of the program, the options, and each input file's size and time."""
    tops = (top for path in job.inputs for top in ([path] if path.exists() else matching(path)))
    found = (file for top in tops for file in _contents(top) if not file.name.startswith(".DS"))
    files = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in found]
    options = {**asdict(job), "out": None, "stamp": None}
    return hashlib.sha256(json.dumps([VERSION, options, sorted(files)]).encode()).hexdigest()


def is_done(job: Job) -> bool:
    """Say whether the job's folder holds its whole result, from these very inputs."""
    folder = Path(job.out)
    try:
        finish(folder)
        record = read_record(folder / RUN)
        for name in ("events", "summary"):
            saved_table(folder, name)
        inputs = [one for one in record["inputs"].values() if isinstance(one, dict)]
        return any(one.get("stamp") == job.stamp for one in inputs) and all(
            (folder / name).exists() for name in record["files"]
        )
    except (InputError, OSError, KeyError):
        return False


def _contents(path: Path) -> list[Path]:
    """A folder of frames may hold results too, so below its top only images count."""
    inside = path.glob("**/*" if is_zarr(path) else "*")
    files = [file for file in (inside if path.is_dir() else [path]) if file.is_file()]
    return files if is_zarr(path) or not path.is_dir() else [*{*files, *images_below(path)}]


def _names(rows: list[dict[str, Any]], movies: str) -> list[str]:
    """Name a movie without one after as much of its path as tells it from the others."""
    paths = [Path(next(row[kind] for kind in MOVIES if kind in row)) for row in rows]
    stems = [path.stem if path.is_file() else path.name for path in paths]
    if len(set(stems)) < len(stems):
        home = os.path.commonpath([path.parent for path in paths])
        stems = [
            "_".join([*path.parent.relative_to(home).parts, stem])
            for path, stem in zip(paths, stems)
        ]
    names = [
        row.get("name") or "_".join(filter(None, [stem, row.get("position")]))
        for row, stem in zip(rows, stems)
    ]
    taken = set(OWN_FILES)
    for name in names:
        if name.casefold() in taken:
            raise InputError(
                f"{movies} has the name {name} twice: give each movie its own in a column `name`"
            )
        taken.add(name.casefold())
    return names
