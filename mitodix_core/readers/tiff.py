"""One TIFF file as an array with named axes, read a few pages at a time."""

from __future__ import annotations

from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, cast

import numpy as np
import tifffile

from ..arrays import Array
from ..errors import InputError


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # a damaged file raises whatever its codec raises
        raise InputError(f"cannot read {path}: {error}") from error


class Tiff:
    """An open TIFF. `axes` has tifffile's letters: T, Z, C, Y, X, S for colour, others unnamed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with _reading(path):
            self._file = tifffile.TiffFile(path)
            try:
                self._inspect()
            except BaseException:
                self.close()
                raise

    def _inspect(self) -> None:
        series = self._file.series
        first = series[0]
        self.shape, self.axes = tuple(first.shape), first.axes
        self._appended = len(series) > 1  # written a frame at a time
        if self._appended:
            if self._file.is_ome or any(other.shape != first.shape for other in series):
                raise InputError(f"{self.path} holds {len(series)} separate images: save one alone")
            self.shape, self.axes = (len(series), *self.shape), "I" + self.axes
        imagej = self._file.imagej_metadata or {}
        if imagej.get("images", 0) * first.keyframe.size > np.prod(self.shape):
            raise InputError(f"{self.path} is cut short: it should hold {imagej['images']} images")
        self.has_z_step = "spacing" in imagej or "PhysicalSizeZ=" in (self._file.ome_metadata or "")

    def read(self, index: tuple[int | slice, ...]) -> Array:
        """Return `array[index]`, with an entry of `index` for each axis."""
        with _reading(self.path):
            series = self._file.series[cast(int, index[0]) if self._appended else 0]
            index = index[self._appended :]
            page, shape = series.keyframe.size, series.shape
            if len(series.pages) * page < np.prod(shape):  # over 4 GB, ImageJ lists one page alone
                return np.array(tifffile.memmap(self.path, mode="r")[index])
            outer = next(n for n in range(len(shape)) if np.prod(shape[n:]) == page)
            pages = np.arange(len(series.pages)).reshape(shape[:outer])[index[:outer]]
            data = self._file.asarray(key=np.ravel(pages).tolist(), series=series)
            return data.reshape(np.shape(pages) + shape[outer:])[(..., *index[outer:])]

    def close(self) -> None:
        """Release the file."""
        self._file.close()
