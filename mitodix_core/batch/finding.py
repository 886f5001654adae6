"""The movies of a folder or pattern, each with its masks."""

from __future__ import annotations

import os
import re
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Sequence

from ..api.job import Job
from ..readers.files import find, positions
from ..readers.folders import SUFFIXES, images_below, masks_for, matching
from ..readers.formats import is_zarr, open_source
from ..readers.grouping import group
from ..readers.listing import list_movies
from ..readers.names import mask_words, telling_words, well_of
from ..readers.series import Series
from ..records.errors import InputError
from ..records.files import RUN

VENDORS = (".nd2", ".czi", ".lif", ".zarr")


@dataclass
class Found:
    """A movie, before it has a folder."""

    known: dict[str, str]  # as in a row of a movie table
    own: dict[str, str] = field(default_factory=dict)
    well: str | None = None
    site: str | None = None
    called: str = ""  # its name, unless an earlier run gave it another
    origin: str = ""  # its first file, if its path is that of many movies
    files: tuple[Path, ...] = ()  # likewise, all its files
    fault: str = ""


def in_file(path: Path, template: Job) -> list[Found]:
    """Return the movies at a file's positions."""
    names = positions(path) if template.position is None else []
    usable = len(set(names)) == len(names) and all(names)
    return [
        Found(
            {"images": str(path), "position": str(i), "name": name if usable else f"position {i}"},
            well=well_of(name) or (place[0] if usable else None),
            site=place[1] if usable else None,
        )
        for i, (name, place) in enumerate(zip(names, places(names)))
    ] or [Found({"images": str(path)})]


def in_folder(path: Path, template: Job) -> list[Found]:
    """Return the movies of a folder or pattern."""
    if path.is_dir():
        files = images_below(path)
        whole = [one for one in sorted(path.iterdir()) if one.suffix.lower() in VENDORS]
        if whole:
            return _one_each(whole + [one for one in files if mask_words(one.name)], template)
        lone = len(list_movies(path, template.axes)) == 1
        if not (lone and _are_movies(files, template.axes)):
            return _sorted_by_name(path, template)
    else:
        out = Path(template.out).resolve()  # a pattern such as * also matches the last run's
        files = [one for one in matching(path) if not _is_output(one, out)]
        if not files:
            raise InputError(f"{path} matches nothing")
        images = all(one.suffix.lower() in SUFFIXES for one in files)
        if images and not _are_movies(files, template.axes):
            return _sorted_by_name(path, template)
    return _one_each(sorted(files), template)


def places(names: Sequence[str]) -> list[tuple[str | None, str | None]]:
    """Return the well and site that each of these names tells."""
    files = [re.sub(r"[/\\]", "_", name) + ".tif" for name in names]
    known = {
        plane.file: (one.well, one.site)
        for one in group(Path(), files, False, lambda *_: True)
        for planes in one.channels.values()
        for plane in planes
    }
    return [known.get(file, (None, None)) for file in files]


def _is_output(path: Path, out: Path) -> bool:
    place = path.resolve()
    if out not in (place, *place.parents):
        return False
    if place.parent == out and place.suffix.lower() in (".csv", ".html", ".json"):
        return True
    return place == out or any(
        (home / RUN).exists() for home in (place, *place.parents) if out in home.parents
    )


def _are_movies(files: Sequence[Path], axes: str | None) -> bool:
    """Say whether each file is a movie: it has several frames, and its name counts none."""
    times = {tuple(re.findall(r"(?<![a-z])(?:t|time|sk)_?(\d+)", f.name.lower())) for f in files}
    frames = []
    for file in files[:3]:
        with suppress(InputError):
            frames.append(list_movies(file, axes)[0].frames)
            if len(times) > 1 and frames[-1] > 1:  # pages that the file does not call times
                with closing(open_source(file, None)) as source:
                    frames[-1] = frames[-1] if "T" in (axes or source.axes).upper() else 1
    return set(frames) != {1}


def _sorted_by_name(path: Path, template: Job) -> list[Found]:
    """Return the movies as `inspect` lists them."""
    contents = find(path, template.axes)
    if isinstance(contents, Path):
        return in_file(contents, template)
    masks = [] if template.model or template.labels else contents.masks
    if template.labels and len(contents.movies) > 1:
        beside = find(Path(template.labels), template.axes)
        if isinstance(beside, Path):
            raise InputError("`labels` must be a folder, with the masks of each movie")
        masks = beside.masks or beside.movies
    by_name, found = {one.name: one for one in contents.movies}, []
    for listed in list_movies(path, template.axes):
        name, _, inner = (listed.position or "").rpartition("/")
        if len(by_name) == 1:
            series = contents.movies[0]
        else:
            series, inner = by_name[name or inner], inner if name else ""
        if template.position and template.position not in (series.name, series.well, inner):
            continue
        known = {
            "images": listed.path,
            **({"position": listed.position} if listed.position else {}),
        }
        one = Found(known, {}, listed.well, listed.site, listed.name, f"{series.first}#{inner}")
        alone = template.labels and not masks  # the one movie's masks may have any form
        one.files = _files_of(series) + ((Path(str(template.labels)),) if alone else ())
        fitting = masks_for(series, masks)
        if len(fitting) == 1 and masks_for(fitting[0], contents.movies) == [series]:
            known["labels"] = template.labels or listed.path
            one.files += _files_of(fitting[0])
        elif masks:
            one.fault = _no_masks(template)
        if listed.frames == 1:
            one.fault = "it has one frame alone, so it is no movie"
        found.append(one)
    return found


def _one_each(paths: Sequence[Path], template: Job) -> list[Found]:
    """Each file or folder is a movie, or the masks of one."""
    home = Path(os.path.commonpath([path.parent for path in paths]))
    words = {path: mask_words(path.relative_to(home).as_posix()) for path in paths}
    fewest = min(words.values())
    movies = [path for path in paths if words[path] == fewest]
    masks = [path for path in paths if words[path] > fewest and not template.model]
    masks_home = home
    if template.labels and len(movies) == 1:
        masks = []  # they are the one movie's, in any form
    elif template.labels:
        masks_home = Path(template.labels)
        if not masks_home.is_dir() or is_zarr(masks_home):
            raise InputError("`labels` must be a folder, with the masks of each movie")
        masks = images_below(masks_home) + [p for p in masks_home.iterdir() if p.is_dir()]
    by_key: dict[str, list[Path]] = {}
    for path in sorted(set(masks) - set(movies)):
        by_key.setdefault(_key(path, masks_home), []).append(path)
    stems = [str((p.with_suffix("") if p.is_file() else p).relative_to(home)) for p in movies]
    found = []
    for path, (well, site) in zip(movies, places(stems)):
        fitting = by_key.get(_key(path, home), [])
        inside = in_file(path, template)
        for one in inside:
            one.known.pop("name", None)
            if well or len(inside) == 1:
                one.well, one.site = (
                    well,
                    "_".join(filter(None, [site, one.known.get("position")])) or None,
                )
            if len(fitting) == 1:
                one.known["labels"] = str(fitting[0])
            elif by_key or (template.labels and len(movies) > 1):
                one.fault = _no_masks(template)
        found += inside
    return found


def _key(path: Path, home: Path) -> str:
    """Return what the path of a movie and that of its masks share."""
    name = re.sub(r"(\.ome)?\.[a-z]\w{1,3}$", "", path.relative_to(home).as_posix().lower())
    return telling_words(name)


def _no_masks(template: Job) -> str:
    where = f"in {template.labels}" if template.labels else "beside it"
    return f"no masks {where} are plainly its own"


def _files_of(series: Series) -> tuple[Path, ...]:
    return tuple(series.home / one.file for planes in series.channels.values() for one in planes)
