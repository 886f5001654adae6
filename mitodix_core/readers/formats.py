"""Which reader opens which file."""

from __future__ import annotations

from pathlib import Path

from .arrays import open_hdf5, open_npy, open_npz
from .source import Source, reading
from .tiff import Tiff
from .vendor import PLUGINS, Vendor
from .zarr_store import is_zarr, open_zarr

__all__ = ["ARRAY_SUFFIXES", "is_zarr", "open_source"]

# Frames only in a folder without pictures: Cellpose and ilastik leave theirs beside the images.
ARRAY_SUFFIXES = (".npy", ".npz", ".h5", ".hdf5")


def open_source(path: Path, position: int | str | None) -> Source:
    """Open one file or store."""
    suffix = path.suffix.lower()
    with reading(path):
        if is_zarr(path):
            return open_zarr(path, position)
        if suffix == ".npy":
            return open_npy(path)
        if suffix == ".npz":
            return open_npz(path, position)
        if suffix in (".h5", ".hdf5", ".hdf"):
            return open_hdf5(path, position)
    if suffix in PLUGINS and suffix != ".zarr":
        return Vendor(path, suffix, position)
    if suffix == ".png":
        from .png import Png

        return Png(path)
    return Tiff(path, position)
