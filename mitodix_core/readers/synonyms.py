"""Columns of a movie table that plainly mean one of ours, under another name."""

from __future__ import annotations

import math
import os
import re
from typing import Collection

from ..records.errors import InputError
from .tables import Sheet, number

_PLACE = r"_?(?:path|file|file_?name|folder|dir|directory)s?"
HEADERS = "image|movie|video|file|path|label|masks?|.*_path|.*_file|.*file_?name"
FILES = {
    "images": rf"(?:image|img|movie|video)s?(?:{_PLACE})?|{_PLACE}|file_?path",
    "labels": rf"(?:\w+_)?(?:label|mask|seg|segmentation)s?(?:_?images?)?(?:{_PLACE})?",
    "points": rf"(?:point|centroid|spot)s?(?:{_PLACE})?",
    "lineage": rf"lineage{_PLACE}",
}
_SUFFIX = re.compile(r"\.(tiff?|png|zarr|h5|hdf5|np[yz]|nd2|czi|lif|lsm|stk|csv|tsv|xlsx)$", re.I)
_SCALES = {  # the name, our unit, and others in ours
    "interval": (
        r"(?:frame_?|time_?)?interval|time_?step",
        "minutes",
        {"min(ute)?s?": 1.0, "s|sec(ond)?s?": 1 / 60, "h|hrs?|hours?": 60.0},
    ),
    "pixel_size": (
        r"(?:pixel|px)_?(?:size|width)",
        "micrometres",
        {"([u\xb5\u03bc]m|microns?)((/|_per_)(px|pixel))?": 1.0, "nm": 0.001},
    ),
}


def meant_columns(sheet: Sheet, wanted: Collection[str]) -> dict[str, list[str]]:
    """Return those of the `wanted` columns that the table has under other names alone."""
    meant = {}
    for ours in sorted(set(wanted) - set(sheet.columns)):
        read = _files if ours in FILES else _scale
        found = {
            written.strip(): texts
            for name, written in zip(sheet.columns, sheet.header)
            if name and (ours in FILES or ours in _SCALES)
            if (texts := read(sheet, ours, name, written.strip()))
        }
        if len(found) > 1:
            raise InputError(f"{sheet.path} has {' and '.join(found)}: name the one to use {ours}")
        if found:
            (meant[ours],) = found.values()
    return meant


def _files(sheet: Sheet, ours: str, name: str, written: str) -> list[str]:
    """A column "label" may as well hold "control", so its values must look like files."""
    if not re.fullmatch(FILES[ours], name) or not any(texts := sheet.texts(name)):
        return []
    paths = [text.replace("\\", "/") for text in texts if text]
    says_so = re.search(f"{_PLACE}$", name)
    if any(
        _SUFFIX.search(path) or ((says_so or "/" in path) and _exists(sheet, path))
        for path in paths
    ):
        return texts
    plain = says_so or re.fullmatch("masks?|segmentations?", name)
    if ours == "labels" and (plain or all(_exists(sheet, path) for path in paths)):
        raise InputError(
            f"{sheet.path} has a column {written}: if it holds the masks, name it labels, "
            "and if not, give it another name"
        )
    return []


def _exists(sheet: Sheet, path: str) -> bool:
    return os.path.exists(sheet.path.parent / path)


def _scale(sheet: Sheet, ours: str, name: str, written: str) -> list[str]:
    pattern, our_unit, units = _SCALES[ours]
    words = re.sub(r"[\s_()\[\],-]+", "_", written.lower()).strip("_")
    found = re.fullmatch(rf"(?:{pattern})(?:_in)?(?:_([^_]+|.+_per_.+))?", words)
    if not found or not any(texts := sheet.texts(name)):
        return []
    factor = next((f for unit, f in units.items() if re.fullmatch(unit, found[1] or "")), None)
    values = [number(text, sheet.separator) if text else 0 for text in texts]
    if factor is None or any(map(math.isnan, values)):
        raise InputError(
            f"{sheet.path} has a column {written}: name it {ours} and fill it with numbers of "
            f"{our_unit}, or give it another name"
        )
    return [text and f"{value * factor:.9g}" for text, value in zip(texts, values)]
