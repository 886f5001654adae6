"""A movie on disk, as a lazy sequence of frames."""

from __future__ import annotations

import re
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any, Iterator

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .axes import is_one_colour, name_axes
from .tiff import Tiff


class Movie:
    """Frames of one channel, each (y, x) or (z, y, x), read when asked for."""

    def __init__(self, path: Path, channel: int | None, axes: str | None) -> None:
        self.files = frame_files(path) if path.is_dir() else [path]
        self._first = Tiff(self.files[0])
        self._channel = channel
        try:
            self._axes = name_axes(self._first, axes, holds_time=len(self.files) == 1)
            self._sizes = dict(zip(self._axes, self._first.shape))
            self._check_channel()
        except InputError:
            self.close()
            raise
        self.description: dict[str, Any] = {
            "path": str(path),
            "files": len(self.files),
            "axes": self._axes,
            "channel": "colours added" if channel is None and "C" in self._axes else channel,
        }

    def __len__(self) -> int:
        return self._sizes.get("T", len(self.files))

    def __getitem__(self, t: int) -> Array:
        colours = self._read(range(len(self))[t])
        return colours[0] if len(colours) == 1 else colours[:3].sum(axis=0, dtype=np.float32)

    def __iter__(self) -> Iterator[Array]:
        return (self[t] for t in range(len(self)))

    def file_of(self, t: int) -> Path:
        """Return the file that holds a frame."""
        return self.files[t if len(self.files) > 1 else 0]

    def close(self) -> None:
        """Release the files."""
        self._first.close()

    def __enter__(self) -> Movie:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _read(self, t: int) -> Array:
        """Return a frame as (channel, [z,] y, x)."""
        picked = {"T": t} if self._channel is None else {"T": t, "C": self._channel}
        index = tuple(picked.get(axis, slice(None)) for axis in self._axes)
        if len(self.files) == 1:
            data = self._first.read(index)
        else:
            with closing(Tiff(self.files[t])) as tiff:
                if tiff.shape != self._first.shape:
                    raise InputError(
                        f"{tiff.path} has shape {tiff.shape}, "
                        f"but {self._first.path} has {self._first.shape}"
                    )
                data = tiff.read(index)
        left = [axis for axis in self._axes if axis not in picked]
        data = data.transpose([left.index(axis) for axis in "CZYX" if axis in left])
        data = data if "C" in left else data[np.newaxis]
        return data[:, 0] if self._sizes.get("Z") == 1 else data

    def _check_channel(self) -> None:
        count, path = self._sizes.get("C", 1), self._first.path
        if self._channel is not None and not 0 <= self._channel < count:
            raise InputError(f"{path} has no channel {self._channel}: it has {count}, from 0")
        if self._channel is None and count > 1:
            is_rgb = self._first.axes.endswith("S")
            if not (is_rgb and is_one_colour(self._read(0))):
                raise InputError(
                    f"{path} has {count} channels: choose the nuclear one with --channel "
                    f"(0 to {count - 1}), or if they are times, say so with --axes"
                )


def open_movie(
    path: str | PathLike[str], *, channel: int | None = None, axes: str | None = None
) -> Movie:
    """Open a multi-page TIFF, or a folder with a TIFF for each frame."""
    if not Path(path).exists():
        raise InputError(f"{path} does not exist")
    return Movie(Path(path), channel, axes)


def frame_files(folder: Path) -> list[Path]:
    """Return a folder's TIFFs in time order. Their names differ in one number, with no gap."""
    files = sorted(
        file
        for file in folder.iterdir()
        if file.suffix.lower() in (".tif", ".tiff") and not file.name.startswith(".")
    )
    if not files:
        raise InputError(f"{folder} holds no TIFF files")
    if len(files) == 1:
        return files
    parts = [re.split(r"(\d+)", file.stem.lower()) for file in files]
    mixed = f"{folder} holds more than one series of frames"
    for file, name in zip(files, parts):
        if name[::2] != parts[0][::2]:
            raise InputError(f"{mixed} ({files[0].name}, {file.name}): give each its own folder")
    numbers = np.array([[int(number) for number in name[1::2]] for name in parts], object)
    varying = numbers[:, (numbers != numbers[0]).any(axis=0).astype(bool)]
    if varying.shape[1] != 1:
        raise InputError(f"{mixed} ({files[0].name}, {files[-1].name}): give each its own folder")
    order = np.argsort(varying[:, 0])
    steps = np.diff(varying[order, 0])
    if steps.min() != steps.max():
        at = np.argmax(steps) if steps.min() else np.argmin(steps)
        pair = f"{files[order[at]].name} and {files[order[at + 1]].name}"
        raise InputError(f"{folder} has a missing or repeated frame between {pair}")
    return [files[i] for i in order]
