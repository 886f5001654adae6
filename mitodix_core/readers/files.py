"""Opening a movie, whatever its format."""

from __future__ import annotations

import re
from contextlib import closing, suppress
from contextvars import ContextVar
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path

import numpy as np
import tifffile

from ..records.arrays import Array
from ..records.errors import InputError
from .choosing import choose
from .folders import Contents, contents
from .formats import open_source
from .movie import ALL, LABELS, SourceMovie, labels_like
from .series import Series, Timed, interval_of
from .source import Ambiguous, Index, Source, listed, pick, reading
from .tiff import Tiff, read_plane
from .zarr_store import is_zarr

# For a process that ends with its batch: to list a plate for each of its movies is quadratic.
LISTS_ONCE = ContextVar("lists_once", default=False)


def open_movie(
    path: str | PathLike[str],
    *,
    channel: int | str | None = None,
    position: int | str | None = None,
    axes: str | None = None,
    allow_gaps: bool = False,
) -> SourceMovie:
    """Open a file, a folder of frames or a pattern. A channel or position is a name or number."""
    return _open_movie(Path(path), channel, position, axes, allow_gaps)


def open_labels(path: str | PathLike[str], like: SourceMovie | None = None) -> SourceMovie:
    """Open label images or masks. `like` settles what the labels' own file leaves open."""
    if like is None:
        return open_movie(path, channel=LABELS)
    position, gaps = like.description.get("position"), bool(like.description.get("allow_gaps"))
    return labels_like(
        like, lambda axes: _open_movie(Path(path), LABELS, position, axes, gaps, like)
    )


def find(path: Path, axes: str | None) -> Path | Contents:
    """Return the one file that holds or names everything, or else the sorted files."""
    if path.is_file() or is_zarr(path):
        return path
    found = contents(path, axes, _is_movie)
    files = [p.file for one in found.movies for planes in one.channels.values() for p in planes]
    first = found.movies[0].home / min(files)
    if (
        not found.masks
        and len(files) > 1
        and first.name.lower().endswith((".ome.tif", ".ome.tiff"))
    ):
        with reading(first), tifffile.TiffFile(first) as tiff:
            xml = tiff.ome_metadata or ""
        named = set(re.findall(r'FileName="([^"]*)"', xml))
        if "MetadataFile=" in xml or named | {first.name} >= set(files):
            return first
    return found


_find_once = lru_cache(maxsize=4)(find)


def _open_movie(
    path: Path,
    channel: int | str | None,
    position: int | str | None,
    axes: str | None,
    allow_gaps: bool,
    like: SourceMovie | None = None,
) -> SourceMovie:
    with reading(path):
        found = (_find_once if LISTS_ONCE.get() else find)(path, axes)
    if isinstance(found, Path):
        movie = _open_files(Timed([[found]], None), channel, position, axes)
    else:
        all_series = found.masks if channel == LABELS and found.masks else found.movies
        series, inner = choose(
            all_series, position, path, like.series if like else None, channel == LABELS
        )
        movie = _open_series(series, channel, inner, axes, allow_gaps, like)
        if len(all_series) > 1:
            own = movie.description["position"]
            movie.description["position"] = "/".join(filter(None, [series.name, own]))
    movie.description.update(path=str(path.absolute()), allow_gaps=allow_gaps)
    return movie


def _open_series(
    series: Series,
    channel: int | str | None,
    position: int | str | None,
    axes: str | None,
    allow_gaps: bool,
    like: SourceMovie | None,
) -> SourceMovie:
    names = list(series.channels)
    if len(names) == 1:
        movie = _open_files(series.in_order(names[0], allow_gaps), channel, position, axes)
    elif channel == LABELS:
        name = like.description.get("channel_name") if like else None
        if name not in names:
            raise InputError(
                f"{series.home} has masks for {len(names)} channels ({', '.join(names)}): "
                "keep those of one channel in a folder of their own"
            )
        movie = _open_files(series.in_order(name, allow_gaps), LABELS, position, axes)
    elif channel is None:
        raise InputError(
            f"{series.home} has {len(names)} channels: choose the nuclear one with `channel` "
            f"({listed(names)})"
        )
    else:
        chosen = 0 if channel == ALL else pick(channel, names, "channel", str(series.home))
        times = [[frame[0].time for frame in series.frames(name)] for name in names]
        movie = _open_files(series.in_order(names[chosen], allow_gaps), None, position, axes)
        others = {}
        for number, name in enumerate(names):
            # Stamps differ a little between the channels of one scan.
            steps = np.diff(times[chosen])
            slack = steps.min() / 2 if series.by_clock and len(steps) else 0
            if number == chosen or len(times[number]) != len(times[chosen]):
                continue
            if all(abs(a - b) <= slack for a, b in zip(times[number], times[chosen])):
                with suppress(InputError):  # it is then named as left out
                    others[number] = _open_files(series.in_order(name, True), None, position, axes)
        movie.join(names, ALL if channel == ALL else chosen, others)
    movie.series = series
    return movie


def _open_files(
    files: Timed, channel: int | str | None, position: int | str | None, axes: str | None
) -> SourceMovie:
    stacks = files.stacks
    with reading(stacks[0][0]):
        source = open_source(stacks[0][0], position)
    try:
        # Each file of a multi-file OME-TIFF opens all of them.
        whole = dict(zip(source.axes, source.shape)).get("T") == len(stacks)
        if whole and isinstance(source, Tiff) and source.spans_files:
            stacks = stacks[:1]
        if source.position is None and position not in (None, 0, "0") and channel != LABELS:
            raise InputError(f"{source.name} has no position {position}: it holds one alone")
        # An acquisition that is stopped may leave its last file empty.
        if len(stacks) > 2 and any(file.stat().st_size <= 8 for file in stacks[-1]):
            stacks = stacks[:-1]
        movie = SourceMovie(source, channel, axes, stacks, partial(_read_like, source))
    except BaseException:
        source.close()
        raise
    if files.minutes and len(stacks) > 1:
        movie.description["times_min"] = files.minutes[: len(stacks)]
        movie.scale["interval"] = interval_of(files.minutes)  # type: ignore[index]
    return movie


def _is_movie(axes: str | None, file: Path, files: int, word: str | None) -> bool:
    """Say whether a file holds all the times, of `files` whose numbers follow `word`."""
    try:
        with reading(file), closing(open_source(file, None)) as source:
            sizes = dict(zip(source.axes, source.shape))
            if axes:
                letters = axes.upper().replace("C", "" if "S" in sizes else "C")
                return "T" in letters and len(letters) == len(source.shape) - ("S" in sizes)
            pages = [n for axis, n in sizes.items() if axis not in "CSYX" and not source.scale.z]
            # Pages without a name are slices, if the files' numbers may count frames.
            plain = word is None or (word in ("movie", "video") and max(pages, default=0) > files)
            return "T" in sizes or (plain and bool(pages))
    except InputError as error:
        return isinstance(error, Ambiguous)


def positions(path: Path) -> list[str]:
    """Return the names of a file's positions, or none if it has one alone."""
    try:
        if path.is_file() or is_zarr(path):
            open_source(path, None).close()
    except Ambiguous as several:
        return list(several.names)
    return []


def _read_like(first: Source, path: Path, index: Index) -> Array:
    """Read from a later file of a series, which must have the first one's shape."""
    if isinstance(first, Tiff) and first.axes == "YX" and path.suffix.lower() != ".png":
        with suppress(InputError):  # tifffile knows more codecs, and words its errors better
            if (plane := read_plane(path)).shape == first.shape:
                return plane
    with closing(open_source(path, first.position)) as source:
        if source.shape != first.shape:
            raise InputError(f"{path} has shape {source.shape}, but {first.name} {first.shape}")
        return source.read(index)
