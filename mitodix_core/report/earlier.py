"""The pictures of the folder that a result was loaded from. At another threshold, most still do."""

from __future__ import annotations

import json
import re
import zipfile
import zlib
from collections import defaultdict
from contextlib import suppress
from typing import Any, Iterable, Mapping

import numpy as np

from ..analysis.outcome import Outcome
from ..readers.source import reading
from ..records.arrays import Array
from ..records.errors import InputError
from ..records.files import PICTURES


def digest(frames: Iterable[int], places: Array, result: Outcome) -> str:
    """Return what a picture is known by: its movie, and its cells as the tables give them."""
    cells = np.rint(np.round(places, result.decimals) * 10**result.decimals).astype(np.int64)
    return f"{zlib.crc32(cells.tobytes(), zlib.crc32(result.identity.encode()))}{[*frames]}"


class Earlier:
    """It has nothing if the pictures are missing, damaged or on another grid."""

    def __init__(self, result: Outcome, grid: Mapping[str, Any]) -> None:
        self._files: dict[str, bytes] = {}
        self._of_frame: dict[int, dict[str, bytes]] = defaultdict(dict)
        self._index: dict[str, Any] = {"digests": {}}
        if result.folder:
            with suppress(InputError), reading(PICTURES):
                with zipfile.ZipFile(result.folder / PICTURES) as archive:
                    self._files = {name: archive.read(name) for name in archive.namelist()}
                index = json.loads(self._files["index.json"])
                if "digests" in index and all(index[name] == grid[name] for name in grid):
                    self._index = index
        self._names = {known: name for name, known in self._index["digests"].items()}
        for name, content in self._files.items():
            if found := re.match(r"(?:frame|outlines|cells)-(\d+)", name):
                self._of_frame[int(found[1])][name] = content

    def frame(self, t: int, known: str) -> dict[str, bytes]:
        """Return the files of a frame with this digest, if there are any."""
        return self._of_frame[t] if self._names.get(known) == f"frame-{t}" else {}

    def strip(self, name: str, known: str) -> tuple[dict[str, Any], dict[str, bytes]] | None:
        """Return the window of a filmstrip with this digest, and its files under a new name."""
        old = self._names.get(known)
        if old not in self._index.get("strips", ()):
            return None
        ends = (end for end in (".jpg", "-section.jpg") if f"{old}{end}" in self._files)
        return self._index["strips"][old], {name + end: self._files[f"{old}{end}"] for end in ends}
