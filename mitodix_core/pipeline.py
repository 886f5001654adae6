"""Detection on a whole movie."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Callable, Iterable

import numpy as np

from .arrays import Frames
from .errors import InputError
from .frames.frame import Frame, frame_from_labels, frame_from_points
from .methods.context import ContextDetector
from .methods.detector import Detector
from .methods.published import PublishedDetector
from .result import Result
from .segmentation.movie import segmenter
from .settings import Settings
from .spool import Spool


def new_detector(settings: Settings) -> Detector:
    """Return a detector for one movie, for callers that receive it a frame at a time."""
    return {"context": ContextDetector, "published": PublishedDetector}[settings.method](settings)


def detect(
    images: Frames,
    labels: Frames | None = None,
    *,
    points: Any = None,
    progress: Callable[[range], Iterable[int]] = iter,
    **settings: Any,
) -> Result:
    """Find the divisions in a movie.

    Parameters
    ----------
    images
        Frames of one channel, each (y, x) or (z, y, x). They are read one at a time.
    labels
        A label image or binary mask for each frame. Labels need not agree between frames.
        With neither labels nor points, the built-in segmentation runs.
    points
        In place of labels, a row per cell: (frame, y, x) or (frame, z, y, x), in pixels.
    progress
        Wraps the range of frames, as `tqdm.tqdm` does.
    **settings
        The fields of `Settings`.

    Examples
    --------
    >>> from mitodix_core.simulation import Scene, simulate
    >>> movie = simulate(Scene(frames=12, cells=20, seed=1))
    >>> len(detect(movie.images, movie.labels).events) == len(movie.divisions)
    True
    """
    chosen = Settings(**settings)
    if not len(images):
        raise InputError("the movie has no frames")
    masks = Spool() if labels is None and points is None else None
    if masks is None:
        read = _frame_reader(images, labels, points, chosen)
    else:
        read = _naming_files(segmenter(images, masks, chosen), images)
    detector = new_detector(chosen)
    for t in progress(range(len(images))):
        detector.find_candidates(read(t))
        detector.pair_daughters()
    given = {"images": images, "labels": labels, "points": points}
    inputs = {
        name: getattr(source, "description", "array")
        for name, source in given.items()
        if source is not None
    }
    sources = {"images": images, "labels": labels if masks is None else masks}
    return replace(detector.select_events(), inputs=inputs, segmented=masks is not None, **sources)


def _frame_reader(
    images: Frames, labels: Frames | None, points: Any, settings: Settings
) -> Callable[[int], Frame]:
    if labels is not None and points is not None:
        raise InputError("give labels or points, not both")
    if labels is not None:
        if len(labels) != len(images):
            raise InputError(
                f"{_name(images, 'the movie')} has {len(images)} frames, "
                f"but {_name(labels, 'the label movie')} has {len(labels)}"
            )
        return _naming_files(
            lambda t: frame_from_labels(t, np.asarray(images[t]), np.asarray(labels[t]), settings),
            images,
            labels,
        )
    table = np.atleast_2d(np.asarray(points, float)) if len(points) else np.zeros((0, 3))
    stray = table[~np.isin(table[:, 0], range(len(images))), 0]
    if len(stray):
        raise InputError(
            f"{_name(points, 'the table of points')} has frame {stray[0]:g}, but the frames of "
            f"{_name(images, 'the movie')} run from 0 to {len(images) - 1}"
        )
    return _naming_files(
        lambda t: frame_from_points(
            t, np.asarray(images[t]), table[table[:, 0] == t, 1:], settings
        ),
        images,
        points,
    )


def _name(source: object, otherwise: str) -> str:
    return getattr(source, "description", {}).get("path", otherwise)


def _naming_files(read: Callable[[int], Frame], *sources: object) -> Callable[[int], Frame]:
    """Add the frame's files to any complaint about it."""

    def read_or_explain(t: int) -> Frame:
        try:
            return read(t)
        except InputError as error:
            files = [str(source.file_of(t)) for source in sources if hasattr(source, "file_of")]
            if not files or any(file in str(error) for file in files):
                raise
            raise InputError(f"{error} ({', '.join(files)})") from None

    return read_or_explain
