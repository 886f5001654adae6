"""Which reader opens which file."""

from __future__ import annotations

from pathlib import Path

from .source import Source
from .tiff import Tiff
from .vendor import PLUGINS, Vendor

# Frames only in a folder without pictures: Cellpose and ilastik leave theirs beside the images.
ARRAY_SUFFIXES = (".npy", ".npz", ".h5", ".hdf5")


def is_zarr(path: Path) -> bool:
    """Say whether a folder is a Zarr store."""
    return any((path / name).is_file() for name in (".zattrs", ".zarray", ".zgroup", "zarr.json"))


def open_source(path: Path, position: int | str | None) -> Source:
    """Open one file or store."""
    suffix = ".zarr" if is_zarr(path) else path.suffix.lower()
    if suffix in PLUGINS:
        return Vendor(path, suffix, position)
    if suffix == ".png":
        from .png import Png

        return Png(path)
    return Tiff(path, position)
