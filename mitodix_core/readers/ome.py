"""The XML of OME-TIFF, which may lie in a companion file."""

from __future__ import annotations

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import tifffile

from ..records.errors import InputError
from .scale import Scale, micrometres, minutes


def open_tiff(path: Path) -> tifffile.TiffFile:
    """Open a TIFF with the metadata that it points to, or the TIFFs of a companion file."""
    if path.suffix.lower() == ".ome":
        xml = path.read_text("utf-8")
        named = ElementTree.fromstring(xml).find(".//{*}UUID[@FileName]")
        if named is None:
            raise InputError(f"{path} names no TIFF file")
        return tifffile.TiffFile(path.parent / named.attrib["FileName"], omexml=xml)
    file = tifffile.TiffFile(path)
    if "BinaryOnly" not in (file.ome_metadata or ""):
        return file
    with file:
        pointer = ElementTree.fromstring(file.ome_metadata or "").find("{*}BinaryOnly")
        if pointer is None or file.is_micromanager:  # which has an index of its own
            return tifffile.TiffFile(path)
    companion = path.with_name(Path(pointer.attrib["MetadataFile"]).name)
    if not companion.is_file():
        raise InputError(f"{path} keeps its axes in {companion.name}: put that file beside it")
    if companion.suffix.lower() in (".tif", ".tiff"):
        return tifffile.TiffFile(companion)  # given its XML, tifffile takes our pages for its
    return tifffile.TiffFile(path, omexml=companion.read_text("utf-8"))


def absent_files(root: ElementTree.Element, image: ElementTree.Element, path: Path) -> list[str]:
    """Return the other files of an image that were written, but are not there."""
    named = image.findall(".//{*}UUID[@FileName]")
    names = {uuid.attrib["FileName"] for uuid in named if uuid.text != root.get("UUID")}
    return sorted(name for name in names if not (path.parent / name).exists())


def scale_of(pixels: ElementTree.Element) -> Scale:
    """Return the calibration of a Pixels element."""
    x, y, z = (
        micrometres(pixels.get(size), pixels.get(f"{size}Unit", "um"))
        for size in ("PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ")
    )
    interval = minutes(pixels.get("TimeIncrement"), pixels.get("TimeIncrementUnit", "s"))
    return Scale(x, y, z, "um", interval or _between_planes(pixels))


def _between_planes(pixels: ElementTree.Element) -> float | None:
    """Return the median minutes between frames, from the planes' own times."""
    planes = [p for p in pixels.findall("{*}Plane") if p.get("TheZ") == p.get("TheC") == "0"]
    times = sorted(float(plane.get("DeltaT", 0)) for plane in planes)
    return (
        minutes(np.median(np.diff(times)), planes[0].get("DeltaTUnit", "s")) if times[1:] else None
    )
