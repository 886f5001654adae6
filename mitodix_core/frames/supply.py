"""From sequences of images, labels or points to frames, with errors that name the files."""

from __future__ import annotations

from typing import Any, Callable, TypeVar

import numpy as np

from ..arrays import Frames
from ..errors import InputError
from ..settings import Settings
from .frame import Frame, frame_from_labels, frame_from_points

Outcome = TypeVar("Outcome")


def frame_reader(
    images: Frames, labels: Frames | None, points: Any, settings: Settings
) -> Callable[[int], Frame]:
    """Return a function that prepares a frame from its labels, or else from its points."""
    if labels is not None:
        check_lengths(images, labels)
        return naming_files(
            lambda t: frame_from_labels(t, np.asarray(images[t]), np.asarray(labels[t]), settings),
            images,
            labels,
        )
    table = np.atleast_2d(np.asarray(points, float)) if len(points) else np.zeros((0, 3))
    stray = table[~np.isin(table[:, 0], range(len(images))), 0]
    if len(stray):
        raise InputError(
            f"{name_of(points, 'the table of points')} has frame {stray[0]:g}, but the frames of "
            f"{name_of(images, 'the movie')} run from 0 to {len(images) - 1}: "
            "if it counts from 1, give --frame-base 1"
        )
    table = table[np.argsort(table[:, 0], kind="stable")]
    rows = np.split(table[:, 1:], np.searchsorted(table[:, 0], range(1, len(images))))
    return naming_files(
        lambda t: frame_from_points(t, np.asarray(images[t]), rows[t], settings), images, points
    )


def check_lengths(images: Frames, labels: Frames) -> None:
    """Refuse labels that are not one for each frame."""
    if len(labels) != len(images):
        raise InputError(
            f"{name_of(images, 'the movie')} has {len(images)} frames, "
            f"but {name_of(labels, 'the label movie')} has {len(labels)}"
        )


def name_of(source: object, otherwise: str) -> str:
    """Return the path of a sequence that came from files."""
    return getattr(source, "description", {}).get("path", otherwise)


def naming_files(work: Callable[[int], Outcome], *sources: object) -> Callable[[int], Outcome]:
    """Add a frame's files to any complaint about it."""

    def work_or_explain(t: int) -> Outcome:
        try:
            return work(t)
        except InputError as error:
            files = [str(source.file_of(t)) for source in sources if hasattr(source, "file_of")]
            if not files or any(file in str(error) for file in files):
                raise
            raise InputError(f"{error} ({', '.join(files)})") from None

    return work_or_explain
