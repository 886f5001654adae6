"""Whether masks or points belong to their images, whatever makes cells stand out in those."""

from __future__ import annotations

import math

import numpy as np

from ..records.arrays import TINY, Array
from ..records.errors import InputError
from .checks import OVERRIDE, SAMPLES
from .frame import Frame

OWN, FLIPS, SWAPPED = 0, ((-2,), (-1,), (-2, -1), (-3,)), -1  # placings, in this order
CLEARLY = 1.5  # times the masks' own fit
CHANCE = 3.0  # standard errors
LEAST_FIT, AMPLE_FIT = 0.15, 0.4  # the fewer the cells, the more may be chance
LEAST_CHANGE_FIT = 0.05
FEWEST_EMPTY = 3  # frames: fewer are a gap
FIRST, IN_A_ROW, EVERY = 20, 3, 16  # the frames looked at: the first, then so many in every so many


class Alignment:
    """How well the masks fit the images as they lie, and in other placings.

    A fit is a correlation, averaged over frames, of the masks' insides or outlines with the image's
    light or texture: the strongest of the four, of either sign. An image that shows nothing of the
    cells fits no placing, and so is accepted.
    """

    def __init__(self) -> None:
        self._kind, self._filled = "labels", 0  # frames with masks
        self._skipped: Frame | None = None  # the last frame, if it was not looked at
        self._stretch: float | None = None
        self._fits: list[Array] = []  # (placing, 4)
        self._steps: list[Array] = []  # (3, 4): own fit, and with the image before and after
        self._changes: list[Array] = []  # the same, of what changed between two frames
        self._change: Array | None = None  # in the masks and in the image, up to the last frame
        self._patches: list[float] = []  # of a cell's size, in the field
        self._last: tuple[Array, Array] | None = None  # the last frame's masks and image
        self._masks: Array | None = None  # of the last frame that had any
        self._left: list[Array] = []  # their fit to each image since

    def add(self, frame: Frame) -> None:
        """Take the next frame. A few in a row, now and then, tell as much as all."""
        self._filled += bool(len(frame.masks))
        skipped, self._skipped = self._skipped, None
        if len(frame.masks) and frame.index > FIRST and frame.index % EVERY >= IN_A_ROW:
            self._skipped, self._last = frame, None
            return
        if skipped and not len(frame.masks):  # the masks may end here
            self._take(skipped)
        self._take(frame)

    def _take(self, frame: Frame) -> None:
        shape = frame.grid.shape
        stride = max((math.prod(shape) / SAMPLES) ** (1 / len(shape)), 1)
        lines = [np.arange(stride / 2 % size, size, stride).astype(int) for size in shape]
        image, last, self._last = _looks(frame, lines), self._last, None
        earlier, self._change = self._change, None
        if not len(frame.masks):
            if self._masks is not None:
                self._left.append(_fit(self._masks, image))
            return
        if not frame.has_masks and self._kind != "points":
            self._kind, self._stretch = "points", _stretch(frame)
        placed = _placings(frame, lines)
        self._fits.append(_fit(placed, image))
        self._patches.append(math.prod(shape[-2:]) / (np.pi * frame.radius**2))
        self._last, self._masks, self._left = (placed[OWN], image), placed[OWN], []
        if last:
            own = (self._fits[-1][OWN] + self._fits[-2][OWN]) / 2
            self._steps.append(np.array([own, _fit(placed[OWN], last[1]), _fit(last[0], image)]))
            self._change = _standard(np.subtract(self._last, last))
            masks, light = self._change
            if earlier is not None:
                pairs = (masks, light), (masks, earlier[1]), (earlier[0], light)
                self._changes.append(np.array([_fit(*pair) for pair in pairs]))

    def check(self, *, ended: bool) -> None:
        """Raise an error that names the likely cause."""
        if not self._fits:
            return
        points, fits = self._kind == "points", abs(np.mean(self._fits, axis=0)).max(axis=1)
        least = np.clip(CHANCE / np.sqrt(np.median(self._patches)), LEAST_FIT, AMPLE_FIT)
        if fits.max() > max(CLEARLY * fits[OWN], least):
            how = "with x and y swapped" if fits[SWAPPED] == fits.max() else "flipped"
            self._refuse(f"do not belong to these images as they lie: they fit much better {how}")
        if self._stretch and fits[OWN] < least:
            self._refuse(f"fit the images at {self._stretch:.2g} times their scale. Check `units`")
        if len(self._changes) < 2:
            return
        steps = np.mean(self._steps, axis=0)
        way, cue = map(int, np.unravel_index(abs(steps).argmax(), steps.shape))
        sign = np.sign(steps[way, cue])
        # A frame off, most cells are still in place. What changes between frames tells plainly.
        own, best = sign * np.array(self._changes)[:, [OWN, way], cue].T
        gain = best - CLEARLY * np.maximum(own, 0) - LEAST_CHANGE_FIT
        if abs(steps).max() > least and gain.mean() > CHANCE * gain.std() / np.sqrt(len(gain)):
            advice = "Check `frame_base`" if points else "Check where each series starts"
            side = "before" if way == 1 else "after"
            self._refuse(
                f"are out of step: they fit the images of the frame {side} better. {advice}"
            )
        if ended and len(self._left) >= max(FEWEST_EMPTY, self._filled / 10):
            still = sign * np.array(self._left)[:FEWEST_EMPTY, cue].mean()
            if still > max(sign * steps[2, cue] / 2, LEAST_FIT):
                self._refuse(
                    f"end {len(self._left)} frames before the images, which still show cells"
                )

    def _refuse(self, cause: str) -> None:
        raise InputError(f"the {self._kind} {cause}. {OVERRIDE}")


def _fit(masks: Array, image: Array) -> Array:
    return np.einsum("...is,js->...ij", masks, image).reshape(*masks.shape[:-2], 4)


def _standard(rows: Array) -> Array:
    """Return samples whose inner product is their correlation."""
    rows = rows - rows.mean(axis=-1, keepdims=True, dtype=np.float32)
    return rows / np.sqrt(np.einsum("...s,...s->...", rows, rows) + np.float32(TINY))[..., None]


def _sampled(image: Array, bins: Array, lines: list[Array], dy: int = 0, dx: int = 0) -> Array:
    """Read a working grid on lines of the full frame, which are the same in every frame."""
    for axis, (line, shift) in enumerate(zip(lines, (0, dy, dx)[-image.ndim :])):
        image = image.take(line // bins[axis] + shift, axis, mode="clip")
    return image.ravel()


def _looks(frame: Frame, lines: list[Array]) -> Array:
    """Return light and texture. Their roots, so that a few bright things do not decide."""
    light, up, down, left, right = (
        _sampled(frame.signal, frame.grid.bins, lines, *shift)
        for shift in ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1))
    )
    rows = np.array([light, abs(up - down) + abs(left - right)])
    return _standard(np.sign(rows) * np.sqrt(abs(rows)))


def _placings(frame: Frame, lines: list[Array]) -> Array:
    """Return inside and outline, as (placing, 2, sample)."""
    regions, shape = frame.regions, frame.grid.shape
    outline = np.zeros(regions.shape, bool)
    outline[..., 1:-1] = regions[..., 2:] != regions[..., :-2]
    outline[..., 1:-1, :] |= regions[..., 2:, :] != regions[..., :-2, :]
    both = (regions > 0).view(np.uint8) | outline.view(np.uint8) << 1
    placed = [
        _sampled(
            both,
            frame.grid.bins,
            [shape[a] - 1 - lines[a] if a in axes else lines[a] for a in range(-both.ndim, 0)],
        )
        for axes in ((), *FLIPS[: both.ndim + 1])
    ]
    order = [0, 2, 1] if both.ndim == 3 else [1, 0]
    placed.append(_sampled(both.transpose(order), frame.grid.bins[order], lines))
    return _standard(np.array([[one & 1, one >> 1] for one in placed], np.float32))


def _stretch(frame: Frame) -> float | None:
    """Return any factor that spreads points over the field, and onto its brightest parts."""
    where = frame.masks.centre[:: len(frame.masks) // 200 + 1]
    most = np.min(np.multiply(frame.grid.shape, frame.grid.aspect)[-2:] / (where.max(0)[-2:] + 2))
    factors = np.append(1, most * np.linspace(0.5, 1, 300))
    at = np.rint(frame.grid.indices(where.T[:, None] * factors[:, None])).astype(int)
    light = frame.signal.ravel()[np.ravel_multi_index(tuple(at), frame.signal.shape, mode="clip")]
    some = np.sort(frame.signal.ravel()[:: frame.signal.size // SAMPLES | 1])
    lead = np.searchsorted(some, light).mean(axis=1) / len(some) - 0.5  # in rank
    plain = max(0.35, CLEARLY * abs(lead[0]), 2 * CHANCE / np.sqrt(12 * len(where)))
    return float(factors[lead.argmax()]) if lead.max() > plain else None
