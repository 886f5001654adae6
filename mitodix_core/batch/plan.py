"""Which movies a batch has, and which of them need running."""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ..api.job import Job
from ..readers.folders import images_below, matching
from ..readers.formats import is_zarr
from ..readers.movie_list import MOVIES, TABLES, Listed, read_movie_list
from ..readers.names import well_of
from ..readers.tables import column_name
from ..records.errors import InputError
from ..records.files import NOT_SAVED, RUN, VERSION
from ..records.settings import numbers
from ..store.ownership import read_record
from ..system.names import folder_name
from .earlier import fault_of, origin_of, records_in
from .finding import Found, in_file, in_folder, places

FIELDS = ("name", *MOVIES, "position", "channel")
SCALE = ("interval", "pixel_size", "spacing")  # settings that differ between movies
OWN_FILES = (
    *("events.csv", "summary.csv", "index.html", "batch.json"),
    *("frames.csv", "mitoses.csv", "wells.csv", "conditions.csv", "curves.csv", "doses.csv"),
)
RECORD = OWN_FILES[3]


@dataclass(frozen=True)
class Entry:
    """One movie of a batch."""

    name: str
    job: Job
    columns: dict[str, str] = field(default_factory=dict)  # the user's own
    well: str | None = None  # as "B03". A movie without one is its own replicate.
    site: str | None = None
    files: tuple[Path, ...] = ()  # its own, if its path is that of many movies
    fault: str = ""  # why it cannot run


def plan(movies: str, template: Job, *, by_well: bool = False) -> list[Entry]:
    """Return the movies of a table, a folder or a pattern, or at the positions of one file.

    With `by_well`, a table without a column of wells must tell them by its movies' names.
    """
    path = Path(movies).absolute()
    if is_table(path):
        found = list(map(_of_row, read_movie_list(path, [], FIELDS + SCALE)))
        sources = {next(one.known[k] for k in MOVIES if k in one.known) for one in found}
        if template.labels and len(sources) > 1:
            raise InputError(f"`labels` does not serve a table: give {movies} a column labels")
    elif path.is_file() or is_zarr(path):
        found = in_file(path, template)
    else:
        found = in_folder(path, template)
    if not found:
        raise InputError(f"{movies} has no position {template.position}")
    if all(one.fault for one in found):
        first = found[0].called or found[0].known["images"]
        raise InputError(f"{movies} holds nothing that can run. {first}: {found[0].fault}")
    for one in found:
        first = next(one.known[kind] for kind in MOVIES if kind in one.known)
        one.origin = one.origin or f"{first}#{one.known.get('position', '')}"
    names = _names(found, Path(template.out))
    check_names(names, movies)
    if by_well and not any(one.well for one in found):
        for one, place in zip(found, places(names)):
            one.well, one.site = place
    return [
        Entry(
            name,
            _job(template, {**one.known, "origin": one.origin}, name),
            one.own,
            one.well,
            one.site,
            one.files,
            one.fault,
        )
        for name, one in zip(names, found)
    ]


def is_table(path: Path) -> bool:
    """Say whether the path is that of a movie table."""
    return path.suffix.lower() in TABLES


def _of_row(row: Listed) -> Found:
    own = {column_name(name): text for name, text in row.own.items()}
    site = own.get("site") or own.get("field") or None
    return Found(row.known, row.own, well_of(own.get("well", "")), site)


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


def stamp(entry: Entry) -> str:
    """Return a digest of the program, the options, and each input file's size and time."""
    job = entry.job
    paths = [*entry.files, *map(Path, filter(None, [job.model]))] if entry.files else job.inputs
    tops = (top for path in paths for top in ([path] if path.exists() else matching(path)))
    found = (file for top in tops for file in _contents(top) if not file.name.startswith(".DS"))
    files = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in found]
    options = {**asdict(job), "out": None, "stamp": None}
    return hashlib.sha256(json.dumps([VERSION, options, sorted(files)]).encode()).hexdigest()


def is_done(job: Job) -> bool:
    """Say whether the job's folder holds its whole result, from these very inputs."""
    folder = Path(job.out)
    if fault_of(folder) or (folder / NOT_SAVED).exists():
        return False
    try:
        record = read_record(folder / RUN)
        inputs = [one for one in record["inputs"].values() if isinstance(one, dict)]
        return any(one.get("stamp") == job.stamp for one in inputs) and all(
            (folder / name).exists() for name in record["files"]
        )
    except (InputError, OSError, KeyError):
        return False


def _contents(path: Path) -> list[Path]:
    """A folder of frames may hold results too, so only a Zarr store counts whole."""
    if not path.is_dir():
        return [path] if path.is_file() else []
    inside = path.glob("**/*") if is_zarr(path) else {*path.glob("*"), *images_below(path)}
    return [file for file in inside if file.is_file()]


def _names(found: list[Found], out: Path) -> list[str]:
    """Name a movie without one as before, or after as much of its path as tells it from others."""
    paths = [Path(next(one.known[kind] for kind in MOVIES if kind in one.known)) for one in found]
    stems = [path.stem if path.is_file() else path.name for path in paths]
    if len(set(stems)) < len(set(paths)):
        home = os.path.commonpath([path.parent for path in paths])
        stems = [
            "_".join([*path.parent.relative_to(home).parts, stem])
            for path, stem in zip(paths, stems)
        ]
    before = {
        origin_of(record): record["name"]
        for home, record in records_in(out).items()
        if home.name == folder_name(record.get("name", ""))
    }
    chosen = {one.known.get("name") for one in found}
    origins = Counter(one.origin for one in found)
    kept = {o: name for o, name in before.items() if origins[o] == 1 and name not in chosen}
    names, taken = [], set(kept.values())
    for one, stem, path in zip(found, stems, paths):
        new = one.called or "_".join(filter(None, [stem, one.known.get("position")]))
        new = f"{path.parent.name}_{new}" if new in taken else new
        names.append(one.known.get("name") or kept.get(one.origin) or new)
    return names


def check_names(names: list[str], movies: str | Path) -> None:
    """Refuse names that would share a folder."""
    taken = set(OWN_FILES)
    for name in names:
        if name.casefold() in taken:
            raise InputError(
                f"{movies} has the name {name} twice: give each movie its own in a column name"
            )
        taken.add(name.casefold())
