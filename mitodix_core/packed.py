"""Label images in memory."""

from __future__ import annotations

import zlib

import numpy as np

from .arrays import Array


class PackedLabels:
    """A sequence of label images, kept compressed: a few kilobytes a frame."""

    def __init__(self) -> None:
        self._frames: dict[int, tuple[bytes, str, tuple[int, ...]]] = {}

    def __setitem__(self, t: int, labels: Array) -> None:
        small = labels.astype(np.promote_types(np.uint16, np.min_scalar_type(int(labels.max()))))
        self._frames[t] = zlib.compress(small.tobytes(), 1), small.dtype.str, small.shape

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, t: int) -> Array:
        data, dtype, shape = self._frames[range(len(self))[t]]
        return np.frombuffer(zlib.decompress(data), dtype).reshape(shape)
