"""The movies and masks of a folder or pattern."""

from __future__ import annotations

import glob
import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Callable, Iterator, Optional, Sequence

from ..records.errors import InputError
from ..records.files import EXPORTS, HYPERSTACK, OWN_MASKS, RUN
from .grouping import group
from .names import is_preview, mask_words, telling_words
from .series import Series

SUFFIXES = (".tif", ".tiff", ".png", ".stk", ".lsm", "_seg.npy")
_STORES = {".zattrs", ".zarray", ".zgroup", "zarr.json"}
# Given the axes, a file, how many are like it and the letters of their number.
IsMovie = Callable[[Optional[str], Path, int, Optional[str]], bool]


@dataclass(frozen=True)
class Contents:
    """What a folder holds. It is shared between callers, so none may change it."""

    movies: list[Series]
    masks: list[Series]


def matching(pattern: Path) -> list[Path]:
    """Return what a pattern with * or ? matches. Brackets are text, as they are in file names."""
    return sorted(map(Path, _matches(pattern)))


def images_below(folder: Path) -> list[Path]:
    """Return every image that a movie of this folder may be read from."""
    return [folder / name for name in _walk(str(folder), "", bool)]


def contents(path: Path, axes: str | None, is_movie: IsMovie) -> Contents:
    """Sort the images of a folder or pattern. While they stay the same, that is done once."""

    def sort(home: Path, names: Sequence[str]) -> Contents:
        first = (home / min(names)).stat()
        stamp = first.st_mtime_ns, first.st_size
        return _sorted(home, tuple(sorted(names)), axes, is_movie, stamp)

    if path.is_dir():
        home, names = path, list(_walk(str(path), "", mask_words))
        # What lies below a folder of frames is no part of the movie.
        if names:
            found = sort(home, names)
            timed = any(one.times > 1 for one in found.movies)
            if timed and all(one.first.parent == home for one in found.movies):
                return found
        names = list(_walk(str(path), "", bool))
    else:
        matches = _matches(path)
        if not matches:
            raise InputError(f"{path} does not exist")
        names = [one for one in matches if _is_image(os.path.basename(one))] or [
            os.path.join(one, name)
            for one in filter(os.path.isdir, matches)
            for name in _walk(one, "", bool)
        ]
        top = os.path.commonpath(list({os.path.dirname(one) for one in names}) or [""])
        home = Path(top)
        names = [one[len(top) :].replace(os.sep, "/").lstrip("/") for one in names]
    if not names:
        raise InputError(f"{path} holds no TIFF or PNG files")
    return sort(home, names)


def masks_for(movie: Series, masks: Sequence[Series]) -> list[Series]:
    """Return the masks that may be a movie's own: those of its place, and best of its name."""
    fitting = [
        one
        for one in masks
        if (one.well == movie.well or None in (one.well, movie.well))
        and (one.site == movie.site or None in (one.site, movie.site))
    ]
    for key in (str.casefold, telling_words):
        if named := [one for one in fitting if key(one.label) == key(movie.label)]:
            return named
    return fitting


@lru_cache(maxsize=6)
def _sorted(
    home: Path, names: tuple[str, ...], axes: str | None, is_movie: IsMovie, stamp: object
) -> Contents:
    words = [mask_words(name) for name in names]
    fewest = min(words)
    images = [name for name, count in zip(names, words) if count == fewest]
    masks = [name for name, count in zip(names, words) if count > fewest]
    # Cellpose may save the same masks twice.
    images, masks = (
        [name for name in some if not name.endswith("_seg.npy")] or some for some in (images, masks)
    )
    are_times = "T" in (axes or "").upper()
    movies, labels = (
        group(home, some, are_times, lambda *about: is_movie(axes, *about))
        for some in (images, masks)
    )
    return Contents(movies, labels)


def _matches(pattern: Path) -> list[str]:
    return glob.glob(str(pattern).replace("[", "[[]"))


def _walk(folder: str, prefix: str, enter: Callable[[str], object]) -> Iterator[str]:
    """Yield the images' names, but not those in results or Zarr stores below the top."""
    with os.scandir(folder) as listing:
        entries = list(listing)
    if prefix and any(entry.name == RUN or entry.name in _STORES for entry in entries):
        return
    for entry in entries:
        if not entry.is_dir():
            if _is_image(entry.name):
                yield prefix + entry.name
        elif enter(entry.name) and entry.name[0] not in ".@$" and entry.name != "__MACOSX":
            above = entry.is_symlink() and os.path.realpath(folder).startswith(
                os.path.realpath(entry.path)
            )
            if not above and os.access(entry.path, os.R_OK):
                yield from _walk(entry.path, f"{prefix}{entry.name}/", enter)


def _is_image(name: str) -> bool:
    return (
        name.lower().endswith(SUFFIXES)
        and not name.startswith((".", "~$"))
        and not is_preview(name)
        and name not in (OWN_MASKS, HYPERSTACK, EXPORTS["movie"].file)
    )
