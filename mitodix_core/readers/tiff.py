"""One TIFF file, read a few pages at a time."""

from __future__ import annotations

import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any, cast
from xml.etree import ElementTree

import numpy as np
import tifffile

from ..records.arrays import Array
from ..records.errors import InputError
from .ome import absent_files, open_tiff, scale_of
from .source import Index, Source, pick_position, reading
from .tiff_scale import tagged_scale


def read_plane(path: Path) -> Array:
    """Read a file of one grey image. libtiff takes its hundreds of strips in a single call."""
    import imagecodecs  # CellProfiler lacks it

    with reading(path):
        return imagecodecs.tiff_decode(path.read_bytes(), index=None)


class Tiff(Source):
    """Plain, ImageJ, OME, Micro-Manager, MetaMorph and LSM."""

    spans_files = False

    def __init__(self, path: Path, position: int | str | None = None) -> None:
        self.name, self._lock = str(path), threading.Lock()
        self._fixed: dict[int, int] = {}  # the chosen position, along the axes that hold several
        with reading(path):
            self._file = open_tiff(path)
            try:
                self._inspect(path, position)
            except BaseException:
                self.close()
                raise

    def read(self, index: Index) -> Array:
        """Decode only the pages that hold the index."""
        entries = [slice(n) if i == slice(None) else i for i, n in zip(index, self.shape)]
        for axis, entry in self._fixed.items():
            entries.insert(axis, entry)
        index = tuple(entries)
        with self._lock, reading(self.name):
            appended = len(self._series) > 1
            series: Any = self._series[cast(int, index[0]) if appended else 0]
            index, page, shape = index[appended:], series.keyframe.size, series.shape
            if len(series.pages) * page < np.prod(shape):  # over 4 GB, ImageJ lists one page alone
                return np.array(tifffile.memmap(self.name, mode="r")[index])
            outer = len(_outer_shape(series))
            pages = np.arange(len(series.pages)).reshape(shape[:outer])[index[:outer]]
            keys = np.ravel(pages).tolist()
            with ExitStack() as opened:
                for key in keys if self.spans_files else ():
                    if (handle := series.pages[key].parent.filehandle).closed:
                        handle.open()  # or tifffile does, with a warning
                        opened.callback(handle.close)
                data = self._file.asarray(key=keys, series=series, maxworkers=1)
            return data.reshape(np.shape(pages) + shape[outer:])[(..., *index[outer:])]

    def close(self) -> None:
        """Release the file."""
        self._file.close()

    def _inspect(self, path: Path, position: int | str | None) -> None:
        file = self._file
        self._series = series = list(file.series)
        if not series:
            raise InputError(f"{self.name} is cut short: it holds no image")
        ome = ElementTree.fromstring(file.ome_metadata or "") if file.is_ome else None
        images = [] if ome is None else ome.findall("{*}Image")
        chosen = 0
        if not images:
            self._series = series = _without_thumbnails(series)
        elif len(series) > 1:
            chosen = pick_position(position, [one.name or "" for one in series], self.name)
            self._series, self.position = [series[chosen]], str(chosen)
        first = self._series[0]
        self.shape, self.axes = tuple(first.shape), first.axes
        self.spans_files = first.is_multifile
        if len(self._series) > 1:  # written a frame at a time
            if any(other.shape != first.shape for other in series):
                raise InputError(f"{self.name} holds images of different sizes: save one alone")
            self.shape, self.axes = (len(series), *self.shape), "I" + self.axes
        if self._is_cut_short():
            raise InputError(f"{self.name} is cut short: some of its images are missing")
        if self.position is None:
            chosen = self._choose_along_axes(position)
        if images:
            image = images[chosen if chosen < len(images) else 0]
            pixels = image.findall("{*}Pixels")[0]
            self.channel_names = [c.get("Name", "") for c in pixels.findall("{*}Channel")]
            self.scale = scale_of(pixels)
        else:
            self.scale = tagged_scale(file, first)
        if (file.is_ome or file.is_micromanager) and not all(map(_is_written, first.pages)):
            if ome is not None and images and (absent := absent_files(ome, image, path)):
                raise InputError(f"{self.name} is cut short: {absent[0]} is missing")
            self._end_where_it_stopped()

    def _choose_along_axes(self, position: int | str | None) -> int:
        """tifffile names positions R, or in an LSM file P, and the tiles of a mosaic M."""
        sizes = {i: self.shape[i] for i, axis in enumerate(self.axes) if axis in "RPM"}
        if not sizes:
            return 0
        count = int(np.prod(list(sizes.values())))
        about = self._file.micromanager_metadata or {}
        index, summary = about.get("IndexMap"), about.get("Summary", {})
        # Its OME metadata may give every position the first one's name.
        stages = summary.get("StagePositions") or summary.get("InitialPositionList") or ()
        labels = [stage.get("Label", stage.get("label", "")) for stage in stages]
        if position is None and index is not None and len(set(index[:, 3])) == 1:
            chosen = int(index[0, 3])  # a file for each position, and this one was named
        else:
            names = labels if len(labels) == count else [""] * count
            chosen = pick_position(position, names, self.name)
            self.position = str(chosen)
        self._fixed = dict(zip(sizes, map(int, np.unravel_index(chosen, tuple(sizes.values())))))
        self.shape = tuple(n for i, n in enumerate(self.shape) if i not in sizes)
        self.axes = "".join(a for i, a in enumerate(self.axes) if i not in sizes)
        return chosen

    def _is_cut_short(self) -> bool:
        """tifffile gives what is left of such a file, or zeros."""
        file, first = self._file, self._series[0]
        if file.is_imagej and not (file.is_ome or file.is_micromanager):
            return (file.imagej_metadata or {}).get("images", 0) * first.keyframe.size > np.prod(
                self.shape
            )
        file.filehandle.seek(file.pages.next_page_offset or 0)
        return any(file.filehandle.read(file.tiff.offsetsize))

    def _end_where_it_stopped(self) -> None:
        """A file that was closed in good order may lack the last frames that were planned."""
        series = self._series[0]
        written = np.reshape([_is_written(page) for page in series.pages], _outer_shape(series))
        written = written[tuple(self._fixed.get(i, slice(None)) for i in range(written.ndim))]
        if written.all():
            return
        at = self.axes.find("T")
        if at >= 0:
            frames = np.moveaxis(written, at, 0).reshape(self.shape[at], -1)
            count = int(frames.all(axis=1).argmin())
            if count and not frames[count + 1 :].any():
                self.shape = (*self.shape[:at], count, *self.shape[at + 1 :])
                return
        raise InputError(f"{self.name} is cut short: some of its images are missing")


def _outer_shape(series: Any) -> tuple[int, ...]:
    """Return the axes that run over pages."""
    shape = series.shape
    return shape[: next(n for n in range(len(shape)) if np.prod(shape[n:]) == series.keyframe.size)]


def _is_written(page: Any) -> bool:
    return page is not None and any(page.dataoffsets)


def _without_thumbnails(series: list[Any]) -> list[Any]:
    """A thumbnail is marked as one, or is far smaller and comes once, or once for each page."""
    areas = [one.keyframe.imagelength * one.keyframe.imagewidth for one in series]
    largest = max(areas)
    small = [s for s, a in zip(series, areas) if a < largest]
    large = [s for s, a in zip(series, areas) if a == largest]
    if all(one.keyframe.is_reduced for one in small):
        return large
    tiny = all(area == largest or 4 * area <= largest for area in areas)
    previews, pages = (sum(len(one.pages) for one in kind) for kind in (small, large))
    return large if tiny and previews in (1, pages) else series
