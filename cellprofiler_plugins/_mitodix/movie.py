"""One group of image sets, as a session of the core."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Sequence

import numpy as np

from mitodix_core import InputError, Session
from mitodix_core.records.arrays import Array

TEST_FRAMES = 12  # Test mode looks back this far


class Movie:
    """The frames so far. Their pixels wait on disk, for whatever reads them at the end."""

    def __init__(self, numbers: Sequence[int], files: Sequence[Path], *, testing: bool) -> None:
        self.numbers = [int(number) for number in numbers]
        self.seen: list[int] = []  # the image number of each of the session's frames
        self.object_counts: dict[int, int] = {}
        self.finished = False
        self._files, self._testing = files, testing
        self._recent: dict[int, dict[str, Any]] = {}

    @property
    def current(self) -> int | None:
        """The image number of the last frame."""
        return self.seen[-1] if self.seen else None

    def add(self, number: int, frame: dict[str, Any], count: int, options: dict[str, Any]) -> None:
        """Take an image set with `count` objects. `frame` and `options` go to the `Session`."""
        self.object_counts[number], self._recent[number] = count, frame
        first = number
        if self._testing:  # frames repeat and skip: start again from those that lead up to this one
            self._recent = {n: f for n, f in self._recent.items() if _kinds(f) == _kinds(frame)}
            while first - 1 in self._recent and number - first < TEST_FRAMES:
                first -= 1
            self.seen = []
        elif len(self.seen) < self.numbers.index(number):
            raise InputError(
                f"image set {self.numbers[len(self.seen)]} was skipped, by FlagImage or after an "
                "error. Divisions can be found only if every frame of the movie is analysed."
            )
        self._recent = {n: self._recent[n] for n in range(first, number + 1)}
        if not self.seen:
            self.session = Session(files=self._files, **options)
        for earlier, own in self._recent.items():
            self.session.add(**own)
            self.seen.append(earlier)

    def by_object(self, labels: Array, values: Array, otherwise: float) -> Array:
        """Return a value for each of the last frame's objects, given those of some."""
        spread = np.full(self.object_counts[self.seen[-1]], otherwise, values.dtype)
        spread[labels - 1] = values
        return spread


def _kinds(frame: dict[str, Any]) -> tuple[bool, list[str]]:
    """In Test mode, the user may choose other images between two frames."""
    return frame["image"] is None, list(frame["channels"])


def camera_counts(image: Any) -> Array:
    """Undo CellProfiler's scaling, if the pixels are still a camera's counts, as in the file."""
    scaled = image.pixel_data * np.float32(image.scale or 1)
    counts = np.rint(scaled)
    whole = counts.min() >= 0 and 1 < counts.max() < 2**16 and abs(scaled - counts).max() < 0.02
    return counts.astype(np.uint16) if whole else np.asarray(image.pixel_data)
