"""Opening a movie, whatever its format."""

from __future__ import annotations

from contextlib import closing, suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from ..records.arrays import Array
from ..records.errors import InputError
from .formats import is_zarr, open_source
from .movie import LABELS, SourceMovie, labels_like
from .series import image_files, in_order
from .source import Ambiguous, Index, Source, reading
from .tiff import Tiff, read_plane


def open_movie(
    path: str | PathLike[str],
    *,
    channel: int | str | None = None,
    position: int | str | None = None,
    axes: str | None = None,
    allow_gaps: bool = False,
) -> SourceMovie:
    """Open a file, a folder of frames or a pattern. A channel or position is a name or number."""
    path = Path(path)
    with reading(path):
        files = [path] if path.is_file() or is_zarr(path) else image_files(path)
        stacks = in_order(files, are_times="T" in (axes or "").upper(), allow_gaps=allow_gaps)
        source = open_source(stacks[0][0], position)
    try:
        # Each file of a multi-file OME-TIFF opens all of them.
        whole = dict(zip(source.axes, source.shape)).get("T") == len(stacks)
        if whole and isinstance(source, Tiff) and source.spans_files:
            stacks = stacks[:1]
        if source.position is None and position not in (None, 0, "0") and channel != LABELS:
            raise InputError(f"{path} has no position {position}: it holds one alone")
        movie = SourceMovie(source, channel, axes, stacks, partial(_read_like, source))
    except BaseException:
        source.close()
        raise
    movie.description.update(path=str(path.absolute()), allow_gaps=allow_gaps)
    return movie


def open_labels(path: str | PathLike[str], like: SourceMovie | None = None) -> SourceMovie:
    """Open label images or masks. `like` settles what the labels' own file leaves open."""
    if like is None:
        return open_movie(path, channel=LABELS)
    known: Any = {name: like.description.get(name) for name in ("position", "allow_gaps")}
    return labels_like(like, lambda axes: open_movie(path, channel=LABELS, axes=axes, **known))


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
