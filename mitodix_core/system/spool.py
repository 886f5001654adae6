"""Frames that wait in a temporary file, so that memory does not grow with the movie."""

from __future__ import annotations

import tempfile
import threading
import weakref
from pathlib import Path
from typing import Any, Sequence

import numpy as np

from ..records.arrays import Array, runs_of
from ..records.movie import Movie

SPARSE = 0.5  # share of zeros from which a frame, such as a label image, may be shorter as runs


class Spool(Movie):
    """A sequence of frames. `files` are where they came from, if that is known."""

    def __init__(self, files: Sequence[Path] = ()) -> None:
        self.files = files
        self._file = tempfile.TemporaryFile(prefix="mitodix-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._index: dict[int, tuple[tuple[int, ...], list[tuple[int, int, np.dtype[Any]]]]] = {}

    def __setitem__(self, t: int, frame: Array) -> None:
        parts = [frame.ravel()]
        if frame.size and np.count_nonzero(frame) < SPARSE * frame.size:
            starts, runs = runs_of(frame)
            packed = [parts[0][starts], runs.astype(np.min_scalar_type(frame.shape[-1]))]
            parts = min(parts, packed, key=lambda some: sum(part.nbytes for part in some))
        with self._lock:
            places = []
            for part in parts:
                places.append((self._file.seek(0, 2), part.nbytes, part.dtype))
                self._file.write(part.data)
            self._index[t] = frame.shape, places

    def __len__(self) -> int:
        return len(self._index)

    def __getitem__(self, t: int) -> Array:
        shape, places = self._index[range(len(self))[t]]
        values, *runs = (self._read(*place) for place in places)
        return (values.repeat(*runs) if runs else values).reshape(shape)

    def _read(self, start: int, size: int, dtype: np.dtype[Any]) -> Array:
        with self._lock:
            self._file.seek(start)
            return np.frombuffer(self._file.read(size), dtype)
