"""Input that would give a wrong result without a word, or would use up the memory."""

from __future__ import annotations

import math
from typing import Sequence

import numpy as np

from ..records.arrays import TINY, Array
from ..records.errors import InputError
from .background import background, imaged

MOST_PIXELS = 2**30  # in a frame
MOST_CELLS = 200_000  # in a frame
SAMPLES = 10_000  # pixels of a frame that the checks look at
OVERRIDE = "If the input is right, give `skip_checks`"


def check_frame_size(shape: Sequence[int], name: str) -> None:
    """Refuse a frame past the limit, before it is read."""
    if math.prod(shape) > MOST_PIXELS:
        raise InputError(
            f"{name} has frames of {' x '.join(map(str, shape))} pixels, and the limit is "
            f"{MOST_PIXELS:,}: crop or bin it"
        )


def check_cell_count(index: int, count: int) -> None:
    """Refuse a frame past the limit."""
    if count > MOST_CELLS:
        raise InputError(f"frame {index} has {count:,} cells, and the limit is {MOST_CELLS:,}")


def check_labels(index: int, labels: Array) -> None:
    """Refuse an image given as labels, and a background given as an object."""
    rows = labels.reshape(-1, labels.shape[-1])[:: max(labels.size // (10 * SAMPLES), 1)]
    inside = rows[:, 1:] != 0
    if inside.mean() > 0.05 and (rows[:, 1:] != rows[:, :-1])[inside].mean() > 0.5:
        raise InputError(
            f"the labels of frame {index} look like an image: are the images and `labels` swapped?"
        )
    if labels.dtype.kind not in "bu" and not np.array_equal(labels, np.floor(abs(labels))):
        raise InputError(f"the labels of frame {index} are not all whole numbers from 0 up")
    sides = labels[..., 0], labels[..., -1], labels[..., 0, :], labels[..., -1, :]
    rim = np.sort(np.concatenate([side.ravel() for side in sides]))
    value = rim[len(rim) // 2]
    if value and (rim == value).mean() > 0.5 and (rows == value).mean() > 0.25:
        raise InputError(
            f"label {value} of frame {index} fills the background, which must be 0: "
            "set it to 0, or invert the mask"
        )


def check_fluorescence(image: Array) -> None:
    """Refuse bright-field: its flat, even parts lie above much of its structure."""
    plane = image.max(axis=0) if image.ndim == 3 else image
    plane = plane[imaged(plane)]
    step = max(min(plane.shape) // 256, 1)
    plane = plane[::step, ::step].astype(float)
    if min(plane.shape) < 32:
        return
    size = np.array(plane.shape) // 4
    blocks = plane[: size[0] * 4, : size[1] * 4].reshape(size[0], 4, size[1], 4)
    level, rough = blocks.mean(axis=(1, 3)), blocks.std(axis=(1, 3))
    flat = rough <= np.median(rough)
    light = background(level, flat, size / 30)
    level, uneven = level - light, np.ptp(light)  # vignetting leaves dark corners behind
    level = level * (rough > 1.5 * np.median(rough))  # objects have edges
    dark, bright = np.percentile(level, [0.5, 99.5]) * (-1, 1)
    if dark > 0.7 * bright and dark > 3 * np.median(rough) + uneven / 3 + TINY:
        raise InputError(
            "the movie looks like bright-field or phase contrast: its objects are not bright on "
            f"a dark background. Choose a fluorescent `channel`, or use `model`. {OVERRIDE}"
        )


class Alignment:
    """Whether the cells lie on the light, over the frames so far."""

    def __init__(self) -> None:
        self._points = False
        self._last: tuple[Array, Array] | None = None
        self._fits: list[float] = []
        self._steps: list[list[float]] = []  # a frame's own fit, and with the last and next image

    def add(self, signal: Array, regions: Array, *, points: bool) -> None:
        """Take the next frame."""
        self._points |= points and bool(regions.any())
        some = (slice(None, None, max(round((signal.size / SAMPLES) ** (1 / signal.ndim)), 1)),)
        light, inside = (one[some * signal.ndim].ravel() for one in (signal, regions))
        light = np.clip(light, *np.sort(light)[[len(light) // 100, -1 - len(light) // 100]])
        last, self._last = self._last, None
        if 0 < np.count_nonzero(inside) < len(inside) and light.std() > 0:
            # Their product is how much brighter the cells are than the rest, in deviations.
            inside = inside > 0
            weights = inside / inside.sum() - ~inside / (~inside).sum()
            self._last = light, weights = light / light.std(), weights
            self._fits.append((light * weights).sum())
            if last and len(last[0]) == len(light):
                own = sum(self._fits[-2:]) / 2
                self._steps.append([own, (last[0] * weights).sum(), (light * last[1]).sum()])

    def check(self) -> None:
        """Raise an error that names the likely cause."""
        kind = "points" if self._points else "labels"
        own, late, early = np.mean(self._steps, axis=0) if len(self._steps) > 2 else np.zeros(3)
        if self._fits and max(np.mean(self._fits), late, early) < (0.7 if self._points else 0.4):
            causes = "Are they flipped, is `channel` wrong, or is the movie bright-field?"
            if self._points:
                causes = "Are x and y swapped, or is `units` or `channel` wrong?"
            raise InputError(f"the {kind} do not fall on bright cells. {causes} {OVERRIDE}")
        if max(late, early) > 1.02 * own + 0.01:
            advice = "Check `frame_base`" if self._points else "Check where each series starts"
            raise InputError(
                f"the {kind} are out of step: they fit the images of the frame "
                f"{'before' if late > early else 'after'} better. {advice}. {OVERRIDE}"
            )
