"""One TIFF file, read a few pages at a time."""

from __future__ import annotations

import threading
from pathlib import Path
from typing import Any, cast
from xml.etree import ElementTree

import numpy as np
import tifffile

from ..records.arrays import Array
from ..records.errors import InputError
from .scale import Scale, micrometres, minutes
from .source import Index, Source, pick_position, reading


def read_plane(path: Path) -> Array:
    """Read a file of one grey image. libtiff takes its hundreds of strips in a single call."""
    import imagecodecs  # CellProfiler lacks it

    with reading(path):
        return imagecodecs.tiff_decode(path.read_bytes(), index=None)


class Tiff(Source):
    """Plain, ImageJ and OME-TIFF."""

    spans_files = False

    def __init__(self, path: Path, position: int | str | None = None) -> None:
        self.name, self._lock = str(path), threading.Lock()
        with reading(path):
            self._file = tifffile.TiffFile(path)
            try:
                self._inspect(position)
            except BaseException:
                self.close()
                raise

    def read(self, index: Index) -> Array:
        """Decode only the pages that hold the index."""
        with self._lock, reading(self.name):
            appended = len(self._series) > 1
            series = self._series[cast(int, index[0]) if appended else 0]
            index, page, shape = index[appended:], series.keyframe.size, series.shape
            if len(series.pages) * page < np.prod(shape):  # over 4 GB, ImageJ lists one page alone
                return np.array(tifffile.memmap(self.name, mode="r")[index])
            outer = next(n for n in range(len(shape)) if np.prod(shape[n:]) == page)
            pages = np.arange(len(series.pages)).reshape(shape[:outer])[index[:outer]]
            data = self._file.asarray(key=np.ravel(pages).tolist(), series=series, maxworkers=1)
            return data.reshape(np.shape(pages) + shape[outer:])[(..., *index[outer:])]

    def close(self) -> None:
        """Release the file."""
        self._file.close()

    def _inspect(self, position: int | str | None) -> None:
        self._series = series = self._file.series
        if not series:
            raise InputError(f"{self.name} is cut short: it holds no image")
        if self._file.is_ome:
            self._choose_ome(position)
        else:
            self.scale = self._tagged_scale()
        first = self._series[0]
        self.shape, self.axes = tuple(first.shape), first.axes
        if len(self._series) > 1:  # written a frame at a time
            if any(other.shape != first.shape for other in series):
                raise InputError(f"{self.name} holds images of different sizes: save one alone")
            self.shape, self.axes = (len(series), *self.shape), "I" + self.axes
        if self._is_cut_short():
            raise InputError(f"{self.name} is cut short: some of its images are missing")

    def _is_cut_short(self) -> bool:
        """tifffile gives what is left of such a file, or zeros."""
        file, first = self._file, self._series[0]
        if file.is_imagej and not file.is_ome:
            return (file.imagej_metadata or {}).get("images", 0) * first.keyframe.size > np.prod(
                self.shape
            )
        file.filehandle.seek(file.pages.next_page_offset or 0)
        next_page = file.filehandle.read(file.tiff.offsetsize)
        return any(next_page) or (file.is_ome and any(page is None for page in first.pages))

    def _tagged_scale(self) -> Scale:
        tags, imagej = self._series[0].keyframe.tags, self._file.imagej_metadata or {}
        ratios: list[Any] = [tags[n].value if n in tags else (1, 1) for n in (282, 283)]
        x, y = (below / above if above else None for above, below in ratios)
        unit = imagej.get("unit", "cm" if 296 in tags and tags[296].value == 3 else "")
        interval = minutes(imagej.get("finterval"), imagej.get("tunit", "sec"))
        return Scale.of_imagej(x, y, imagej.get("spacing"), unit, interval, "frames" in imagej)

    def _choose_ome(self, position: int | str | None) -> None:
        images = ElementTree.fromstring(self._file.ome_metadata or "").findall("{*}Image")
        names = [series.name or "" for series in self._series]
        chosen = pick_position(position, names, self.name) if len(names) > 1 else 0
        self._series, self.position = [self._series[chosen]], str(chosen) if names[1:] else None
        self.spans_files = self._series[0].is_multifile
        pixels = images[chosen].findall("{*}Pixels")[0]
        self.channel_names = [c.get("Name", "") for c in pixels.findall("{*}Channel")]
        x, y, z = (
            micrometres(pixels.get(size), pixels.get(f"{size}Unit", "um"))
            for size in ("PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ")
        )
        interval = minutes(pixels.get("TimeIncrement"), pixels.get("TimeIncrementUnit", "s"))
        self.scale = Scale(x, y, z, "um", interval or _between_planes(pixels))


def _between_planes(pixels: ElementTree.Element) -> float | None:
    """Return the median minutes between frames, from the planes' own times."""
    planes = [p for p in pixels.findall("{*}Plane") if p.get("TheZ") == p.get("TheC") == "0"]
    times = sorted(float(plane.get("DeltaT", 0)) for plane in planes)
    return (
        minutes(np.median(np.diff(times)), planes[0].get("DeltaTUnit", "s")) if times[1:] else None
    )
