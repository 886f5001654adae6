"""OME-Zarr and the microscope makers' formats, through bioio."""

from __future__ import annotations

import threading
from datetime import timedelta
from pathlib import Path

import numpy as np

from ..records.arrays import Array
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
            self.scale = Scale(x, y, z, unit, minutes(*timed))

    def read(self, index: Index) -> Array:
        """Read the chunks that hold the index."""
        with self._lock, reading(self.name):
            return np.asarray(self._data[index].compute(scheduler="synchronous"))
