"""ImageJ's kinds of image, as the core's reading layer sees a file."""

from __future__ import annotations

import threading
from dataclasses import replace
from typing import Any

import numpy as np

from mitodix_core import InputError
from mitodix_core.readers.scale import Scale, minutes
from mitodix_core.readers.source import Index, Source
from mitodix_core.records.arrays import Array

from .java import java

DIMS = {"t": "T", "time": "T", "pln": "Z", "row": "Y", "col": "X", "ch": "C", "channel": "C"}


def source_of(image: Any, *, labels: bool = False) -> Source:
    """Wrap an ImagePlus, a Dataset or an xarray."""
    if hasattr(image, "getStackIndex"):
        return ImagePlusSource(image)
    if hasattr(image, "getImgPlus"):
        return _from_dataset(image, labels)
    if hasattr(image, "dims") and hasattr(image, "coords"):
        return XarraySource(image, rgb=labels)
    raise InputError(
        f"give an ImagePlus, a Dataset or an xarray, not {type(image).__name__}. "
        "Plain arrays go to mitodix_core.detect."
    )


class ImagePlusSource(Source):
    """Planes are fetched when asked for, so a virtual stack stays on disk."""

    def __init__(self, image: Any) -> None:
        self.name, self._stack, self._lock = (
            str(image.getTitle()),
            image.getStack(),
            threading.Lock(),
        )
        width, height, channels, slices, frames = map(int, image.getDimensions())
        self._depth, calibration = int(image.getBitDepth()), image.getCalibration()
        self._signed = bool(calibration.isSigned16Bit())
        outer = {a: n for a, n in zip("TZC", (frames, slices, channels)) if n > 1}
        self._planes = np.arange(frames * slices * channels).reshape(tuple(outer.values())) + 1
        self._plane = (height, width, 3)[: 2 + (self._depth == 24)]
        self.shape = self._planes.shape + self._plane
        self.axes = "".join(outer) + "YXS"[: len(self._plane)]
        unit, z = str(calibration.getUnit()), float(calibration.pixelDepth)
        self.scale = Scale.of_imagej(
            float(calibration.pixelWidth),
            float(calibration.pixelHeight),
            None if z == 1 else z,
            unit,
            minutes(calibration.frameInterval, calibration.getTimeUnit()),
            frames > 1,
        ).converted(str(calibration.getYUnit()), str(calibration.getZUnit()))

    def read(self, index: Index) -> Array:
        """Copy the planes that hold the index."""
        outer = self._planes.ndim
        numbers = self._planes[index[:outer]]
        planes = np.array([self._pixels(int(number)) for number in np.ravel(numbers)])
        return planes.reshape(np.shape(numbers) + self._plane)[(..., *index[outer:])]

    def _pixels(self, number: int) -> Array:
        with self._lock:
            pixels = np.asarray(memoryview(self._stack.getPixels(number)))
        if self._depth == 24:
            return pixels.astype(">i4").view(np.uint8).reshape(-1, 4)[:, 1:]
        if self._depth == 32:
            return pixels
        pixels = pixels.view(f"u{pixels.itemsize}")  # Java has no unsigned types
        return (pixels ^ np.uint16(2**15)).view(np.int16) if self._signed else pixels


class XarraySource(Source):
    """Axes go by name. Coordinates have no units, so they give the z step alone.

    Three 8-bit channels are colours only with `rgb`: PyImageJ gives three stains the same form.
    """

    def __init__(self, image: Any, *, rgb: bool) -> None:
        self.name, self._image = str(image.name or "image"), image.squeeze()
        self.shape, dims = self._image.shape, self._image.dims
        names = (str(dim).lower() for dim in dims)
        self.axes = "".join(DIMS.get(n, n.upper() if n in tuple("zyxc") else "Q") for n in names)
        steps = {}
        for axis, dim in zip(self.axes, dims):
            values = np.asarray(image.coords[dim]) if dim in image.coords else np.zeros(2)
            if values.dtype.kind in "fiu":
                steps[axis] = abs(float(values[1]) - float(values[0])) or None
            elif axis == "C":
                self.channel_names = [str(name) for name in values]
        z = None if steps.get("Z") == 1 and "T" not in self.axes else steps.get("Z")
        self.scale = Scale(steps.get("X"), steps.get("Y"), z)
        if rgb and self.axes.endswith("C") and self.shape[-1] == 3 and image.dtype == np.uint8:
            self.axes = self.axes[:-1] + "S"

    def read(self, index: Index) -> Array:
        """Index the array."""
        return np.asarray(self._image[index])


def _from_dataset(dataset: Any, labels: bool) -> Source:
    """PyImageJ adds `py` to every gateway; this one shares the caller's context."""
    gateway, axes = java("net.imagej.ImageJ")(dataset.getContext()), java("net.imagej.axis.Axes")
    source = XarraySource(gateway.py.from_java(dataset), rgb=labels or dataset.isRGBMerged())
    x, y, z, time = (dataset.dimensionIndex(kind) for kind in (axes.X, axes.Y, axes.Z, axes.TIME))
    interval = minutes(dataset.averageScale(time), dataset.axis(time).unit()) if time >= 0 else None
    unit = str(dataset.axis(x).unit())
    others = (str((n >= 0 and dataset.axis(n).unit()) or unit) for n in (y, z))
    source.scale = replace(source.scale, unit=unit, interval=interval).converted(*others)
    return source
