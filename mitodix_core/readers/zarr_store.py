"""Zarr stores: a plain array, an OME-Zarr image, or a plate or collection of such images."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Iterator

from ..records.errors import InputError
from .arrays import Stored, choose_array
from .source import Source, pick_position
from .vendor import Vendor

_METADATA = (".zattrs", ".zarray", ".zgroup", "zarr.json")
# A store names its own codecs, and one of those that the library knows is pickle.
_CODECS = {
    *("blosc", "zstd", "gzip", "zlib", "bz2", "lz4", "lzma", "delta", "shuffle", "packbits"),
    *("bytes", "transpose", "sharding_indexed", "crc32c", "crc32", "adler32", "fletcher32"),
    *("fixedscaleoffset", "quantize", "bitround", "astype", "vlen-utf8", "vlen-bytes"),
}


def is_zarr(path: Path) -> bool:
    """Say whether a folder is a Zarr store."""
    return any((path / name).is_file() for name in _METADATA)


def open_zarr(root: Path, position: int | str | None) -> Source:
    """Open the one image of a store, or the one that is chosen."""
    images = _images(root)
    number = pick_position(position, images, str(root)) if images[1:] else 0
    path = root / images[number] if images else root
    arrays = list(_checked_arrays(path))
    if "multiscales" in _attributes(path):
        source: Source = Vendor(path, ".zarr", None if images else position)
        source.position = str(number) if images[1:] else source.position
        return source
    import zarr  # CellProfiler lacks it

    names = [array.relative_to(path).as_posix() for array in arrays]
    name, chosen = choose_array(names, position, path)
    folder = (path / name).resolve()  # so that the library cannot take it for an address
    axes = _json(folder / "zarr.json").get("dimension_names")
    axes = axes or _attributes(folder).get("_ARRAY_DIMENSIONS", ())  # xarray's
    source = Stored(root, zarr.open_array(str(folder), mode="r"), axes)
    source.position = chosen
    return source


def _images(root: Path) -> list[str]:
    """Return the images of a plate, a well or bioformats2raw's collection."""
    about = _attributes(root)
    if "plate" in about:
        wells = [_inside(well["path"]) for well in about["plate"]["wells"]]
        return [f"{well}/{image}" for well in wells for image in _images(root / well)]
    if "well" in about:
        return [_inside(image["path"]) for image in about["well"]["images"]]
    if "bioformats2raw.layout" in about:
        return sorted((sub.name for sub in root.iterdir() if sub.name.isdecimal()), key=int)
    return []


def _inside(name: str) -> str:
    if Path(name).anchor or ".." in Path(name).parts:
        raise ValueError(f"it names {name!r}, which lies outside it")
    return name


def _checked_arrays(folder: Path) -> Iterator[Path]:
    """Yield the arrays of two axes or more, having checked the codecs of every array."""
    about = [_json(folder / name) for name in (".zarray", "zarr.json", ".zmetadata")]
    for codec in _codecs(about):
        if codec.replace("numcodecs.", "") not in _CODECS:
            raise InputError(f"{folder} needs the codec {codec!r}, which is not read")
    shape = about[0].get("shape", about[1].get("shape"))
    if shape is None:
        for sub in sorted(filter(Path.is_dir, folder.iterdir())):
            yield from _checked_arrays(sub)
    elif len(shape) > 1:
        yield folder


def _codecs(node: Any, listed: bool = False) -> Iterator[str]:
    if isinstance(node, list):
        for item in node:
            yield from _codecs(item, listed)
    elif isinstance(node, dict):
        if listed:
            yield from (str(node[key]) for key in ("id", "name") if key in node)
        for key, value in node.items():
            yield from _codecs(value, key in ("compressor", "filters", "codecs", "index_codecs"))
    elif listed and node:
        yield str(node)


def _attributes(folder: Path) -> dict[str, Any]:
    about = _json(folder / ".zattrs") or _json(folder / "zarr.json").get("attributes", {})
    return about.get("ome", about)


def _json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}
