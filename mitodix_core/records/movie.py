"""What the core may ask of a movie, wherever its frames are."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, Mapping, Protocol, Sequence

import numpy as np

from .arrays import Array
from .errors import InputError


class Frames(Protocol):
    """An array with time first, or anything else that gives a frame by its index."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Any: ...


class Movie(ABC):
    """Frames that are read when asked for. Threads may share it."""

    description: Mapping[str, Any] = {}  # what run.json records
    scale: Mapping[str, Any] = {}  # the settings that its metadata gives
    files: Sequence[Path] = ()
    channel_count: int | None = None  # on the first axis of a frame; None if it is not known

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, t: int) -> Array: ...

    def __iter__(self) -> Iterator[Array]:
        return (self[t] for t in range(len(self)))

    def file_of(self, t: int) -> str | None:
        """Return the name of the file that holds a frame."""
        return self.description.get("path")

    def other_channels(self) -> Mapping[str, Movie]:
        """Return the channels that were not chosen, by name."""
        return {}


class InMemory(Movie):
    """A caller's own frames, whose reader may not be safe for threads."""

    _lock = threading.RLock()  # one for all: images and labels may share a file

    def __init__(self, frames: Frames) -> None:
        self._frames = frames

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, t: int) -> Array:
        with self._lock:
            # A copy, since a reader may fill the same buffer again.
            return (np.asarray if isinstance(self._frames, np.ndarray) else np.array)(
                self._frames[t]
            )


@dataclass(frozen=True)
class Shot:
    """All that was given for one time."""

    index: int
    image: Array | None
    labels: Array | None = None
    points: Array | None = None  # (cell, axis), as pixel indices
    channels: Mapping[str, Array] = field(default_factory=dict)


Progress = Callable[[range], Iterable[int]]


def as_movie(frames: Frames) -> Movie:
    """Wrap what is no `Movie` yet."""
    return frames if isinstance(frames, Movie) else InMemory(frames)


def name_of(source: Frames, otherwise: str) -> str:
    """Return the path of a movie that came from files."""
    return as_movie(source).description.get("path", otherwise)


def check_lengths(images: Frames, other: Frames, kind: str = "the label movie") -> None:
    """Refuse labels, or a channel, without a frame for each image."""
    if len(other) != len(images):
        raise InputError(
            f"{name_of(images, 'the movie')} has {len(images)} frames, "
            f"but {name_of(other, kind)} has {len(other)}"
        )


@contextmanager
def naming_files(t: int, *movies: Movie | None) -> Iterator[None]:
    """Add a frame's files to any complaint about it."""
    try:
        yield
    except InputError as error:
        files = [name for movie in movies if movie and (name := movie.file_of(t))]
        if not files or any(file in str(error) for file in files):
            raise
        raise InputError(f"{error} ({', '.join(files)})") from None
