"""The interface that the three methods meet."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import replace
from itertools import tee
from typing import Any, Callable, Iterable, NamedTuple, Sequence

import numpy as np

from ..imaging.alignment import Alignment
from ..imaging.channels import measure_channels
from ..imaging.checks import OVERRIDE, check_fluorescence
from ..imaging.depth import z_step
from ..imaging.frame import Frame, checked_aspect, frame_from_labels, frame_from_points, holds_dots
from ..imaging.masks import radius_of
from ..imaging.meaning import INSTANCES
from ..imaging.segmentation import segment
from ..imaging.size import movie_radius
from ..records.arrays import Array, best_by, concatenate, join_in_place, weighted_median
from ..records.cells import Cells, Moves, elongation
from ..records.divisions import ROLES, NearMiss
from ..records.errors import InputError
from ..records.movie import Movie, Shot, naming_files
from ..records.record import Findings
from ..records.settings import Settings
from ..system.spool import Spool
from .decision import decide

FIRST_CHECK = 10  # frames after which input that is out of step is refused
RADIUS_OFF = 2.5  # times too small or too large: a `radius` so far from nearly all masks is wrong

# Reads the frames at these times again, and gives what some work makes of each.
Again = Callable[[Callable[[Shot], Any], Sequence[int]], Iterable[Any]]


class Candidates(NamedTuple):
    """A row for each cell of the last frame."""

    cells: Cells
    similarity: Array  # to the frame before, from 0 to 1; NaN in the first
    candidate: Array  # it has changed so much that pairing starts from it


class Pairs(NamedTuple):
    """A row for each cell of the last frame that was paired, with her likeliest family."""

    daughter: Cells
    sister: Cells
    mother: Cells  # of the frame before
    score: Array  # from 0 to 1, by these two frames alone


class Light(NamedTuple):
    """What a method measures of each mask, over the background."""

    intensity: Array  # integrated
    covariance: Array
    brightness: Array  # the mean
    texture: Array  # the standard deviation


class Method(ABC):
    """Detection for one movie: `preview` once, `measure` and `add` for each frame, then `find`."""

    settings: Settings

    def calibrate(self, shots: Iterable[Shot]) -> None:  # noqa: B027
        """Complete the settings from the first of the frames known so far, before all else."""

    @abstractmethod
    def preview(self, images: Movie) -> tuple[int, ...]:
        """Look at a few of the frames that are known so far. Return the shape of one."""

    @abstractmethod
    def measure(self, shot: Shot) -> Any:
        """Do the work that needs no other frame. Threads call it, in any order."""

    @abstractmethod
    def add(self, measured: Any) -> None:
        """Take what `measure` gave for the next frame. Only the last few frames are kept."""

    def anticipate(self, measured: Any) -> None:  # noqa: B027
        """Do work on an added frame that `find` may need, and would otherwise do itself."""

    @abstractmethod
    def find(self, images: Movie | None) -> Findings:
        """Decide on the frames so far. `images` are those frames, if they were kept."""


class CellMethod(Method):
    """A method that works on masks or points: the user's, or else those that it segments."""

    def __init__(
        self, settings: Settings, *, segments: bool, skip_checks: bool, again: Again | None
    ) -> None:
        """`again` is None if the frames are not kept."""
        self.settings, self._skip_checks, self._again = settings, skip_checks, again
        self.cells_per_frame: list[int] = []
        self._masks, self._segment_radius = Spool() if segments else None, 0.0
        self._alignment = None if segments or skip_checks else Alignment()
        self._dots: bool | None = None  # whether the labels are, by the first frame that has any
        self._readings: Counter[str] = Counter()
        self._radii: list[float] = []
        self._cells: list[Cells] = []
        self._channel_names: tuple[str, ...] = ()
        self._estimated: dict[str, Any] = {"objects_left_out": 0}
        self._unmeasured: tuple[str, ...] = ()  # the columns that this input cannot fill

    @abstractmethod
    def _measure(self, frame: Frame) -> tuple[Light, Any]:
        """Return each mask's light, and whatever `_link` needs."""

    @abstractmethod
    def _link(self, frame: Frame, measured: Any) -> None:
        """Take the next frame, and keep what `_select` needs of it."""

    @abstractmethod
    def _compared(self) -> tuple[Array, Array]:
        """Return each last cell's similarity, and whether pairing starts from it."""

    @abstractmethod
    def _paired(self) -> tuple[Array, Array]:
        """Return the last triplets, as rows of the last two frames' cells, and score them."""

    @abstractmethod
    def _select(self) -> tuple[list[NearMiss], tuple[str, ...], dict[str, Any], Moves]:
        """Return the candidates, their cues' names, what was estimated, and the other links."""

    @property
    def radius(self) -> float:
        """The typical radius in the frames so far, in pixel widths."""
        return float(np.median(self._radii)) if self._radii else self.settings.radius or 1.0

    def calibrate(self, shots: Iterable[Shot]) -> None:
        """Tell dots from outlines, and estimate the z step of volumes that have no spacing."""
        shots, again = tee(shots)
        self._dots = next((dots for dots in map(holds_dots, again) if dots is not None), None)
        if self.settings.spacing is None and (step := z_step(shots)):
            self._estimated["z_step"] = step
            self.settings = replace(self.settings, spacing=(step, 1.0, 1.0))

    def preview(self, images: Movie) -> tuple[int, ...]:
        """Without masks, learn the size of the nuclei, and refuse a movie that shows none."""
        if self._masks is not None:
            self._segment_radius = self.settings.radius or movie_radius(images, self.settings)
            with naming_files(len(images) // 2, images):
                if not self._skip_checks:
                    check_fluorescence(images[len(images) // 2])
        return ()

    def measure(self, shot: Shot) -> tuple[Frame, Cells, tuple[str, ...], Any]:
        """Segment if need be, and measure the cells."""
        t, image, labels = shot.index, shot.image, shot.labels
        if self._masks is not None and image is not None:
            aspect = checked_aspect(t, image, self.settings)
            self._masks[t] = labels = segment(image, self._segment_radius, aspect)
        if self._dots is None:  # frames come one at a time, and all so far were empty
            self._dots = holds_dots(shot)
        if self._dots and image is None and (shot.channels or self.settings.method == "published"):
            raise InputError("the labels are dots: `channels` and `method=published` need images")
        frame = self._frame_of(replace(shot, labels=labels))
        masks, (light, measured) = frame.masks, self._measure(frame)
        cells = Cells(
            np.full(len(masks), t),
            masks.label,
            masks.centre / frame.grid.aspect,
            masks.size,
            light.intensity,
            elongation(light.covariance),
            light.brightness,
            light.texture,
            measure_channels(frame, list(shot.channels.values())),
        )
        return frame, cells, tuple(shot.channels), measured

    def add(self, measured: tuple[Frame, Cells, tuple[str, ...], Any]) -> None:
        """Record the cells of the next frame."""
        frame, cells, self._channel_names, own = measured
        if not frame.has_image:
            self._unmeasured = ("intensity",) + ("size", "elongation") * (not frame.has_masks)
            blank = {
                name: np.full(len(cells), np.nan)
                for name in (*self._unmeasured, "brightness", "texture")
            }
            cells = replace(cells, **blank)
        self._cells.append(cells)
        self._estimated["objects_left_out"] += frame.left_out
        self.cells_per_frame.append(len(cells))
        if frame.reading and self._masks is None:
            self._readings[frame.reading] += 1
            self._estimated["masks"] = _in_a_phrase(self._readings)
        if frame.index == FIRST_CHECK:
            self._check_radius()
        if len(cells) > (0 if frame.keys.size else 1):  # a lone point has no scale
            self._radii.append(frame.radius)
        self._link(frame, own)
        if self._alignment and frame.has_image:
            self._alignment.add(frame)
            if frame.index == FIRST_CHECK:
                self._alignment.check(ended=False)

    def candidates(self) -> Candidates:
        """Return the first stage's view of the last frame."""
        cells = self._cells[-1]
        if len(self._cells) == 1:
            return Candidates(cells, np.full(len(cells), np.nan), np.zeros(len(cells), bool))
        return Candidates(cells, *self._compared())

    def pairs(self) -> Pairs:
        """Return the second stage's. The scores are worked out only now."""
        cells = concatenate(self._cells[-2:])
        if len(self._cells) == 1:
            return Pairs(cells[:0], cells[:0], cells[:0], np.zeros(0))
        triplets, score = self._paired()
        families, score = np.vstack([triplets[:, ::-1], triplets[:, [1, 2, 0]]]), np.tile(score, 2)
        best = best_by(families[:, 0], score, len(cells))
        best = best[best >= 0]
        daughter, sister, mother = (cells[rows] for rows in families[best].T)
        return Pairs(daughter, sister, mother, score[best])

    def find(self, images: Movie | None) -> Findings:
        """Select the divisions."""
        self._check_radius()
        if self._alignment:
            self._alignment.check(ended=True)
        candidates, cue_names, estimated, moves = self._select()
        return Findings(
            *decide(map(self._as_measured, candidates), self.settings, self.cells_per_frame),
            cue_names,
            {"radius": self.radius if self._radii else None, **self._estimated, **estimated},
            join_in_place(self._cells),
            moves,
            list(self.cells_per_frame),
            self._channel_names,
            self._masks,
        )

    def _frame_of(self, shot: Shot) -> Frame:
        t, image, labels = shot.index, shot.image, shot.labels
        if labels is None:
            return frame_from_points(t, image, np.asarray(shot.points), self.settings)
        return frame_from_labels(t, image, labels, self.settings, dots=bool(self._dots))

    def _each_again(self, work: Callable[[Frame], Any], times: Sequence[int]) -> Iterable[Any]:
        """Read frames of the user's masks or points again, and work on them in threads."""
        assert self._again is not None and self._masks is None
        return self._again(lambda shot: work(self._frame_of(shot)), times)

    def _check_radius(self) -> None:
        """Refuse a `radius` that the user's masks contradict: all lengths are in its unit."""
        given = self.settings.radius
        if not given or not self._readings or self._dots or self._skip_checks:
            return
        cells = concatenate(self._cells)
        radii = radius_of(cells.size, cells.position.shape[1])
        fits = abs(np.log(radii / given)) < np.log(RADIUS_OFF)
        # By length, since specks are many and merged masks are large.
        if radii[fits].sum() < radii.sum() / 4:
            raise InputError(
                f"`radius` is {given:g} pixels, but that of the masks is about "
                f"{weighted_median(radii, radii):.3g}: correct it, or leave it out. {OVERRIDE}"
            )

    def _as_measured(self, candidate: NearMiss) -> NearMiss:
        """Empty what a method took from painted masks or from discs."""
        if not self._unmeasured:
            return candidate
        blank: Any = dict.fromkeys(self._unmeasured, np.nan)
        cells: Any = {r: replace(c, **blank) for r, c in zip(ROLES, candidate.division.cells)}
        return replace(candidate, division=replace(candidate.division, **cells))


def _in_a_phrase(readings: Counter[str]) -> str:
    """Name the commonest reading. Any kind of mask looks plain in a frame with few cells."""
    special = [phrase for phrase, _ in readings.most_common() if not phrase.startswith(INSTANCES)]
    if not special:
        return readings.most_common(1)[0][0]
    some, frames = readings[special[0]], sum(readings.values())
    return special[0] + f", in {some} of {frames} frames" * (some < frames)
