"""Detection on a whole movie."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable, Iterable, Mapping

import numpy as np

from .arrays import Array, Frames
from .checks import Alignment, check_fluorescence
from .errors import InputError
from .frames.frame import Frame, channel_means
from .frames.supply import frame_reader, name_of, naming_files
from .methods.detector import Detector
from .parallel import in_threads, shareable, thread_count
from .result import Result
from .segmentation.movie import segmenter
from .settings import FOREST, Settings
from .spool import Spool

if TYPE_CHECKING:
    from .forest.model import Model

Progress = Callable[[range], Iterable[int]]
FIRST_CHECK = 10  # frames after which input that is out of step is refused


def new_detector(settings: Settings) -> Detector:
    """Return a detector for one movie, for callers that receive it a frame at a time."""
    if settings.method == FOREST:
        raise InputError("the forest method needs a model, from mitodix train")
    if settings.method == "published":
        from .methods.published import PublishedDetector

        return PublishedDetector(settings)
    from .methods.context import ContextDetector

    return ContextDetector(settings)


def settings_for(images: Frames, **chosen: Any) -> Settings:
    """Return the settings: the user's, then the movie's own scale, then the defaults."""
    given = {name: value for name, value in chosen.items() if value is not None}
    return Settings(**{**getattr(images, "scale", {}), **given})


def detect(
    images: Frames,
    labels: Frames | None = None,
    *,
    points: Any = None,
    model: Model | str | PathLike[str] | None = None,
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
        Frames of one channel, each (y, x) or (z, y, x). They are read a few at a time.
    labels
        A label image or binary mask for each frame. Labels need not agree between frames.
        With no labels, points or model, the built-in segmentation runs.
    points
        In place of labels, a row per cell: (frame, y, x) or (frame, z, y, x), in pixels.
    model
        In place of labels, a trained forest or its file. If it has several channels, they are
        the first axis of each frame.
    channels
        Other channels to measure in each cell, by name. Default: those of the images' file.
    name
        The movie's name in the report. Default: that of its file.
    skip_checks
        Go on although the input looks like bright-field, or the cells do not fit the images.
    threads
        How many frames to work on at once. Default: the number of cores.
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
    if not len(images):
        raise InputError("the movie has no frames")
    given = {"labels": labels, "points": points, "model": model}
    given = {kind: source for kind, source in given.items() if source is not None}
    if len(given) > 1:
        raise InputError(f"give {' or '.join(given)}, not both")
    threads = thread_count(threads, getattr(images, "shape", ())[-3:])
    images, labels = shareable(images), labels if labels is None else shareable(labels)
    if model is not None:
        from .forest import detect_with

        result = detect_with(model, images, threads, progress, settings)
    else:
        if channels is None:
            channels = getattr(images, "other_channels", dict)()
        channels = {title: shareable(frames) for title, frames in channels.items()}
        chosen = settings_for(images, **settings)
        result = _on_cells(images, labels, points, channels, chosen, skip_checks, threads, progress)
    inputs = {kind: _described(source) for kind, source in {"images": images, **given}.items()}
    return replace(result, inputs=inputs, name=name or _title(name_of(images, "movie")))


def _on_cells(
    images: Frames,
    labels: Frames | None,
    points: Any,
    channels: Mapping[str, Frames],
    settings: Settings,
    skip_checks: bool,
    threads: int,
    progress: Progress,
) -> Result:
    detector, times = new_detector(settings), range(len(images))
    masks = Spool() if labels is None and points is None else None
    if masks is None:
        read = frame_reader(images, labels, points, settings)
    else:
        read = naming_files(segmenter(images, masks, settings), images)
        look = naming_files(lambda t: check_fluorescence(np.asarray(images[t])), images)
        if not skip_checks:
            look(len(times) // 2)

    def prepare(t: int) -> tuple[Frame, Any, Array]:
        frame = read(t)
        return (
            frame,
            detector.measure(frame),
            channel_means(frame, [one[t] for one in channels.values()]),
        )

    alignment, means = Alignment(points is not None), []
    check = naming_files(lambda _: alignment.check(), images, labels, points)
    with closing(in_threads(prepare, times, threads)) as prepared:
        for t, (frame, measured, in_channels) in zip(progress(times), prepared):
            detector.find_candidates(frame, measured)
            detector.pair_daughters()
            means.append(in_channels)
            if masks is None and not skip_checks:
                alignment.add(frame.signal, frame.regions)
                if t in (FIRST_CHECK, times[-1]):
                    check(t)
    result = detector.select_events()
    return replace(
        result,
        cells=replace(result.cells, channels=np.concatenate(means)),
        channel_names=tuple(channels),
        images=images,
        labels=labels if masks is None else masks,
        segmented=masks is not None,
    )


def _described(source: object) -> object:
    if isinstance(source, (str, PathLike)):
        return {"path": str(Path(source).absolute())}
    return getattr(source, "description", "in memory")


def _title(path: str) -> str:
    """A folder named "images" says less than the folder that holds it."""
    file = Path(path)
    return file.parent.name if file.stem.lower() == "images" or "*" in file.name else file.stem
