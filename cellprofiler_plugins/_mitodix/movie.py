"""One group of image sets, as the core's detector sees it."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Sequence

import numpy as np

from mitodix_core import InputError, Settings
from mitodix_core.arrays import Array
from mitodix_core.frames.frame import Frame, frame_from_labels
from mitodix_core.pipeline import new_detector
from mitodix_core.spool import Spool

TEST_FRAMES = 12  # Test mode looks back this far


class Movie:
    """The frames so far. Their pixels wait on disk, for the files that are drawn at the end."""

    def __init__(self, numbers: Sequence[int], files: Sequence[Path], *, testing: bool) -> None:
        self.numbers = [int(number) for number in numbers]
        self.seen: list[int] = []  # the image number of each of the detector's frames
        self.object_counts: dict[int, int] = {}
        self.images, self.labels = Spool(files), Spool(files)
        self.keeps_pixels = self.finished = False
        self._testing = testing
        self._recent: dict[int, tuple[Array, Array]] = {}
        self._frames: list[Frame] = []
        self._triplets: Array | None = None

    @property
    def current(self) -> int | None:
        """The image number of the last frame."""
        return self.seen[-1] if self.seen else None

    def add(self, number: int, image: Any, objects: Any, settings: Settings) -> Array:
        """Stage 1. Return the similarity of each object."""
        pixels, labels = _counts(image), np.asarray(objects.segmented)
        self.object_counts[number] = int(objects.count)
        if self._testing:
            self._replay(number, settings)
            self._recent[number] = pixels, labels
        else:
            self.check_none_skipped(self.numbers.index(number))
            if not self.seen:
                self.detector = new_detector(settings)
            if self.keeps_pixels:
                self.images[len(self.seen)], self.labels[len(self.seen)] = pixels, labels
        similarity = np.full(objects.count, np.nan)
        found = self._advance(number, pixels, labels)
        similarity[self._frames[-1].masks.label - 1] = found
        return similarity

    def pair(self) -> Array:
        """Stage 2. Return the rows of the masks of each likely (mother, daughter, daughter)."""
        if self._triplets is None:
            self._triplets = self.detector.pair_daughters()
        return self._triplets

    def masks(self, back: int = 0) -> Any:
        """Return the table of the last frame's masks, or of the frame before."""
        return self._frames[max(len(self._frames) - 1 - back, 0)].masks

    def check_none_skipped(self, frames: int) -> None:
        """Refuse to go on unless so many frames have been seen."""
        if len(self.seen) < frames:
            raise InputError(
                f"image set {self.numbers[len(self.seen)]} was skipped, by FlagImage or after an "
                "error. Divisions can be found only if every frame of the movie is analysed."
            )

    def _advance(self, number: int, pixels: Array, labels: Array) -> Array:
        if self.seen:
            self.pair()
        frame = frame_from_labels(len(self.seen), pixels, labels, self.detector.settings)
        self._frames, self._triplets = [*self._frames[-1:], frame], None
        self.seen.append(number)
        return self.detector.find_candidates(frame)

    def _replay(self, number: int, settings: Settings) -> None:
        """In Test mode frames repeat and skip: start again from those that lead up to this one."""
        first = number
        while first - 1 in self._recent and number - first < TEST_FRAMES:
            first -= 1
        self._recent = {n: self._recent[n] for n in range(first, number)}
        self.detector, self.seen, self._frames = new_detector(settings), [], []
        for earlier, (pixels, labels) in self._recent.items():
            self._advance(earlier, pixels, labels)


def _counts(image: Any) -> Array:
    """Undo CellProfiler's scaling, if the pixels are still a camera's counts, as in the file."""
    scaled = image.pixel_data * np.float32(image.scale or 1)
    counts = np.rint(scaled)
    whole = counts.min() >= 0 and 1 < counts.max() < 2**16 and abs(scaled - counts).max() < 0.02
    return counts.astype(np.uint16) if whole else np.asarray(image.pixel_data)
