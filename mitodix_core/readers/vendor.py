"""OME-Zarr and the microscope makers' formats, through bioio."""

from __future__ import annotations

import threading
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np

from ..records.arrays import Array
from ..records.errors import InputError
from ..system.extras import require
from .scale import Scale, micrometres, minutes
from .source import Index, Source, pick_position, reading

PLUGINS = {
    ".zarr": "bioio_ome_zarr",
    ".nd2": "bioio_nd2",
    ".czi": "bioio_czi",
    ".lif": "bioio_lif",
}


class Vendor(Source):
    """One position of a file. Axes of length 1 are left out, as in a TIFF."""

    def __init__(self, path: Path, suffix: str, position: int | str | None) -> None:
        self.name, self._lock = str(path), threading.Lock()
        bioio, plugin = (
            require(m, "formats", f"reading {path}") for m in ("bioio", PLUGINS[suffix])
        )
        with reading(path):
            image = bioio.BioImage(path.resolve(), reader=plugin.Reader)
            if len(image.scenes) > 1:
                image.set_scene(pick_position(position, image.scenes, self.name))
                self.position = str(image.current_scene_index)
            interval = _lif_interval(path, image.current_scene_index) if suffix == ".lif" else None
            for axis, size in image.reader.dims.items():
                if axis not in "TCZYXSM" and size > 1:  # bioio would take the first, silently
                    raise InputError(f"{path} has {size} images along {axis}: export one alone")
            self._data = image.dask_data.squeeze()
            self.shape = self._data.shape
            self.axes = "".join(a for a, n in zip(image.dims.order, image.shape) if n > 1)
            self.channel_names = [str(name) for name in image.channel_names]
            sizes, units, step = image.scale, image.dimension_properties, image.time_interval
            if suffix == ".zarr":  # it alone has no fixed units, and may have none
                steps = [getattr(sizes, a) for a in "XYZ"]
                known = [micrometres(s, getattr(units, a).unit) for a, s in zip("XYZ", steps)]
                x, y, z = known if known[0] else steps
                unit = "um" if known[0] else ""
                z = z if known[2] or z != 1 else None
            else:
                x, y, z, unit = sizes.X, sizes.Y, sizes.Z, "um"
            timed = (
                (step.total_seconds(), "s") if isinstance(step, timedelta) else (step, units.T.unit)
            )
            x, y, z = (size and abs(float(size)) for size in (x, y, z))
            self.scale = Scale(x, y, z, unit, interval or minutes(*timed))
            if suffix == ".nd2":
                self.scale = _nd2_scale(path, self.scale)

    def read(self, index: Index) -> Array:
        """Read the chunks that hold the index."""
        with self._lock, reading(self.name):
            return np.asarray(self._data[index].compute(scheduler="synchronous"))


def _lif_interval(path: Path, scene: int) -> float | None:
    """Return the minutes between frames, and refuse the scans that bioio would misread."""
    with require("liffile", "formats", f"reading {path}").LifFile(path) as file:
        image = file.images[scene]
        axes = "".join(image.sizes)
        if not axes.rstrip("S").endswith("YX"):
            raise InputError(f"{image.name} in {path} is not scanned in XY planes: it has {axes}")
        if other := sorted(set(axes) - set("TCZYXSM")):
            kind = "wavelengths" if other[0].lower() == "\u03bb" else f"the axis {other[0]}"
            raise InputError(f"{image.name} in {path} is a sweep over {kind}: export one alone")
        return minutes(np.median(np.diff(image.coords["T"])), "s") if "T" in axes else None


def _nd2_scale(path: Path, scale: Scale) -> Scale:
    """An axis without a calibration has a step of 1, and the interval is the one asked for."""
    with require("nd2", "formats", f"reading {path}").ND2File(path) as file:
        if file.is_legacy:
            return replace(scale, x=None, y=None) if scale.x == 1 else scale
        if not file.metadata.channels[0].volume.axesCalibrated[0]:
            scale = replace(scale, x=None, y=None)
        firsts = [
            number
            for number, at in enumerate(file.loop_indices[: file.attributes.sequenceCount])
            if not any(step for axis, step in at.items() if axis != "T")
        ]
        firsts = firsts[:: max(len(firsts) // 50, 1)]
        if len(firsts) < 2:
            return scale
        frames = [file.loop_indices[number]["T"] for number in firsts]
        times = [file.frame_metadata(n).channels[0].time.relativeTimeMs for n in firsts]
        kept = minutes(np.median(np.diff(times) / np.diff(frames)), "ms")
    on_time = kept and scale.interval and abs(kept / scale.interval - 1) < 0.02
    return replace(scale, interval=kept) if kept and not on_time else scale
