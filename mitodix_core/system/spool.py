"""Frames that wait in a temporary file, so that memory does not grow with the movie."""

from __future__ import annotations

import tempfile
import threading
import weakref
import zlib
from pathlib import Path
from typing import Any, Sequence

import numpy as np

from ..records.arrays import Array
from ..records.movie import Movie

SPARSE = 0.5  # share of zeros from which a frame, such as a label image, is worth compressing


class Spool(Movie):
    """A sequence of frames. `files` are where they came from, if that is known."""

    def __init__(self, files: Sequence[Path] = ()) -> None:
        self.files = files
        self._file = tempfile.TemporaryFile(prefix="mitodix-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._index: dict[int, tuple[int, int, bool, np.dtype[Any], tuple[int, ...]]] = {}

    def __setitem__(self, t: int, frame: Array) -> None:
        data, packed = frame.tobytes(), bool(np.count_nonzero(frame) < SPARSE * frame.size)
        data = zlib.compress(data, 1) if packed else data
        with self._lock:
            self._index[t] = self._file.seek(0, 2), len(data), packed, frame.dtype, frame.shape
            self._file.write(data)

    def __len__(self) -> int:
        return len(self._index)

    def __getitem__(self, t: int) -> Array:
        start, size, packed, dtype, shape = self._index[range(len(self))[t]]
        with self._lock:
            self._file.seek(start)
            data = self._file.read(size)
        return np.frombuffer(zlib.decompress(data) if packed else data, dtype).reshape(shape)
