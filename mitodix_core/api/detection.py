"""Detection on a whole movie, from files or arrays."""

from __future__ import annotations

import weakref
from os import PathLike
from pathlib import Path
from typing import Any, Mapping

import numpy as np

from ..readers.divisions import read_parents
from ..readers.files import open_labels, open_movie
from ..readers.movie import ALL, LABELS, SourceMovie
from ..readers.points import Points, read_points
from ..readers.source import InArray
from ..records.arrays import Array
from ..records.errors import InputError
from ..records.movie import Frames, InMemory, Movie, Progress, as_movie, check_lengths, name_of
from ..records.settings import Settings
from ..system.parallel import with_threads
from .result import Result
from .session import Session

FEWEST_SLICES = 5  # an unnamed axis that is shorter than this may as well be channels


def detect(
    images: Frames | str | PathLike[str] | None = None,
    labels: Frames | str | PathLike[str] | None = None,
    *,
    points: Any = None,
    model: Any = None,
    lineage: str | PathLike[str] | None = None,
    axes: str | None = None,
    channel: int | str | None = None,
    position: int | str | None = None,
    channels: Mapping[str, Frames] | None = None,
    name: str | None = None,
    skip_checks: bool = False,
    threads: int | None = None,
    progress: Progress = iter,
    **settings: Any,
) -> Result:
    """Find the divisions in a movie.

    Parameters
    ----------
    images
        A file, a folder or a pattern; or frames, each (y, x) or (z, y, x), such as an array with
        time first. They are read a few at a time. They may show anything if there are labels or
        points, and may then be None: `axes` and `position` are then those of the labels.
    labels
        A label image or binary mask for each frame, or their path. Labels need not agree between
        frames. With no labels, points or model, the built-in segmentation runs.
    points
        In place of labels, a row per cell: (frame, y, x) or (frame, z, y, x), in pixels.
        Or columns named frame (or t), x, y and perhaps z, as in a DataFrame. Or a table's path.
    model
        In place of labels, a trained forest or its file. If it has several channels, they are
        the first axis of each frame.
    lineage
        In place of labels, another tracker's folder in the Cell Tracking Challenge's format.
    axes
        A letter of TZCYX for each axis of the images, where a file or an array leaves them open.
    channel, position
        Which to use, by name or by number from 0, where the images have several.
    channels
        Other channels to measure in each cell, by name. Default: those of the images' file.
    name
        The movie's name in the report. Default: that of its file.
    skip_checks
        Go on although a movie with no masks looks label-free, or its masks seem misplaced.
    threads
        How many frames to work on at once. Default: the number of cores.
    progress
        Wraps the range of frames, as `tqdm.tqdm` does. To cancel, let it raise, or end early:
        `detect` then raises `Cancelled`.
    **settings
        The fields of `Settings`.

    Examples
    --------
    >>> from mitodix_core.simulation import Scene, simulate
    >>> movie = simulate(Scene(frames=12, cells=20, seed=1))
    >>> len(detect(movie.images, movie.labels).events) == len(movie.divisions)
    True
    """
    session = Session(model=model, name=name, skip_checks=skip_checks, threads=threads, **settings)
    if lineage is not None and labels is not None and not _are_of(labels, lineage):
        raise InputError("give `labels` or `lineage`, not both")
    channel = ALL if model is not None and channel is None else channel
    masks, given = lineage if labels is None else labels, {}
    if images is not None:
        given["images"] = _opened(images, channel, position, axes)
        if isinstance(masks, (str, PathLike)):
            like = given["images"]
            masks = _closed_with(
                open_labels(masks, like if isinstance(like, SourceMovie) else None)
            )
        if masks is not None:
            check_lengths(given["images"], masks)
            given["labels"] = as_movie(masks)
    elif channel not in (None, ALL):
        raise InputError("`channel` needs the images")
    elif masks is not None:
        given["labels"] = _opened(masks, LABELS, position, axes)
    movie = next(iter(given.values()), None)
    if isinstance(points, (str, PathLike)):
        points = read_points(
            points, settings=Settings.of(movie.scale if movie else {}, settings), images=movie
        )
    if points is not None:
        table = points if isinstance(points, Points) else Points(_rows_of(points), {})
        given["points"] = table.by_frame(movie)
    if not given:
        raise InputError("give the images" + ", `labels`, `points` or `lineage`" * (model is None))
    if isinstance(given.get("images"), InMemory) and model is settings.get("spacing") is None:
        _check_depth(given["images"], given.get("labels"))
    if channels is None:
        channels = given["images"].other_channels() if "images" in given else {}
    for title, frames in channels.items():
        check_lengths(movie or given["points"], frames, f"channel {title}")
    parents = None if lineage is None else read_parents(Path(lineage))
    from threadpoolctl import threadpool_limits  # CellProfiler's app may lack it

    # The matrices are small, so BLAS's own threads would only spin on the cores that ours need.
    with with_threads(threads), threadpool_limits(1, "blas"):
        return session._run(given, {k: as_movie(v) for k, v in channels.items()}, progress, parents)


def _rows_of(points: Any) -> Array:
    """Return rows of (frame, [z,] y, x). Named columns go by their names, in whatever order."""
    names = {str(name).lower(): name for name in getattr(points, "keys", tuple)()}
    time = "frame" if "frame" in names else "t"
    try:
        if names.keys() >= {time, "y", "x"}:
            return np.array([points[names[n]] for n in (time, *"zyx") if n in names], float).T
        return np.asarray(points, float)
    except (TypeError, ValueError):
        raise InputError(
            "`points` must be one table of numbers, with a row of (frame, [z,] y, x) for each cell"
        ) from None


def _are_of(labels: Any, lineage: str | PathLike[str]) -> bool:
    """Say whether the labels are the lineage's own, opened already."""
    return isinstance(labels, Movie) and name_of(labels, "") == str(Path(lineage).absolute())


def _opened(
    frames: Frames | str | PathLike[str],
    channel: int | str | None,
    position: int | str | None,
    axes: str | None,
) -> Movie:
    if isinstance(frames, (str, PathLike)):
        movie: Movie = _closed_with(
            open_movie(frames, channel=channel, position=position, axes=axes)
        )
    elif axes and not isinstance(frames, Movie):
        movie = SourceMovie(InArray(frames), channel, axes)
    elif channel not in (None, ALL, LABELS) or position is not None:
        raise InputError("`channel` needs a file, or an array with `axes`, and `position` a file")
    else:
        movie = as_movie(frames)
    if not len(movie):
        raise InputError("the movie has no frames")
    return movie


def _closed_with(movie: SourceMovie) -> SourceMovie:
    """The result reads the frames again, so their file stays open for as long as it is in use."""
    for source in movie.sources:
        weakref.finalize(movie, source.close)
    return movie


def _check_depth(images: Movie, labels: Movie | None) -> None:
    """Refuse an array whose second axis may be channels."""
    shape = images[0].shape
    if (
        len(shape) > 2
        and min(shape) < FEWEST_SLICES
        and (labels is None or labels[0].shape != shape)
    ):
        raise InputError(
            f"the frames have shape {shape}, which may be channels or slices: "
            "give `axes=TCYX` and `channel`, or `axes=TZYX`"
        )
