"""What the pixels say of an axis that the file does not name."""

from __future__ import annotations

from functools import lru_cache
from typing import Callable, cast

import numpy as np

from ..records.arrays import Array
from ..records.errors import InputError
from .source import InArray, Index, Source

Pages = Callable[[int], Array]
IN_FIJI = "make it a hyperstack in Fiji (Stack to Hyperstack)"


def check_pages(source: Source, given: str | None, *, holds_time: bool, labels: bool) -> Source:
    """Return the source to read, or refuse one whose pages belie the axes we would assume."""
    vague = source.axes[0] in "QIZ" and source.axes[1:] in ("YX", "YXS")
    if not vague or isinstance(source, InArray):
        return source
    count, page = source.shape[0], _previews(source, labels)
    if given:
        if holds_time and source.axes[1:] == "YX" and given.upper() in ("TCYX", "TZYX"):
            return _unfolded(source, page, given.upper())
    elif source.scale.z:
        pass
    elif not holds_time:
        few = count <= 4 and source.axes[0] != "Z"
        if not labels and (few or (count <= 8 and _has_unlike_neighbours(page, count))):
            raise InputError(
                f"{source.name} has {count} pages, which may be channels or slices: "
                "give `axes=TCYX` or `axes=TZYX`"
            )
    elif (count >= 24 or not labels) and (period := _period(page, count)):  # masks may flicker
        raise InputError(
            f"the pages of {source.name} come in rounds of {period}: give `axes=TCYX` for "
            "channels, `axes=TZYX` for slices, or `axes=TYX` if each page is a time"
        )
    elif _fades_at_both_ends(page, count):
        raise InputError(
            f"{source.name} fades at both ends, as one z-stack does: "
            "if its pages are times, give `axes=TYX`"
        )
    return source


class _Unfolded(Source):
    """Pages that come in rounds, as two axes."""

    def __init__(self, flat: Source, period: int, axes: str) -> None:
        self._flat, self.name, self.axes = flat, flat.name, axes
        self.scale, self.position = flat.scale, flat.position
        self.shape = (flat.shape[0] // period, period, *flat.shape[1:])
        self._numbers = np.arange(flat.shape[0]).reshape(self.shape[:2])

    def read(self, index: Index) -> Array:
        numbers = self._numbers[index[:2]]
        planes = np.array([self._flat.read((int(n), *index[2:])) for n in np.ravel(numbers)])
        return planes.reshape(np.shape(numbers) + planes.shape[1:])

    def close(self) -> None:
        self._flat.close()


def _unfolded(source: Source, page: Pages, axes: str) -> Source:
    count = source.shape[0]
    period = _period(page, count)
    if not period:
        return source  # the axes will be found not to fit
    if count % period or _period(lambda n: page(n * period), count // period):
        raise InputError(f"the pages of {source.name} are not plain rounds of {period}: {IN_FIJI}")
    return _Unfolded(source, period, axes)


def _previews(source: Source, labels: bool) -> Pages:
    """Return a reader of pages, binned so that noise counts for little."""

    @lru_cache(None)
    def page(number: int) -> Array:
        plane = source.read((number, *[slice(None)] * (len(source.shape) - 1)))
        plane = np.atleast_3d(plane != 0 if labels else plane)
        step = min(max(max(plane.shape) // 96, 1), *plane.shape[:2])
        rows, columns = (n // step for n in plane.shape[:2])
        blocks = plane[: rows * step, : columns * step].reshape(rows, step, columns, -1)
        with np.errstate(invalid="ignore"):  # NaN pixels are refused later, with their frame
            return np.nan_to_num(blocks.mean(axis=(1, 3), dtype=float), posinf=0, neginf=0)

    return page


def _period(page: Pages, count: int) -> int | None:
    """Frames differ more the further apart they are. Channels and slices come round again."""

    def apart(samples: int, lags: tuple[int, ...]) -> Array:
        # An even spread could meet the same slice of every round.
        starts = np.random.default_rng(0).permutation(count - max(lags))[:samples].tolist()
        return np.array([[np.abs(page(n + lag) - page(n)).mean() for n in starts] for lag in lags])

    found = {}
    for period in range(2, min(count // 3, 128) + 1):
        if count % period and period > 4:
            continue
        whole, half = apart(3, (period, period // 2))  # most movies need no closer look
        if not whole.any():  # copies of a page are neither
            return None
        if whole.sum() >= 0.9 * half.sum():
            continue
        whole, half, *beside = apart(24, (period, period // 2, period - 1, period + 1))
        closer = whole.sum() < 0.75 * half.sum() and np.mean(whole < half) >= 0.75
        if closer and all(whole.sum() < other.sum() for other in beside):
            found[period] = whole.mean()
    return next((n for n in found if found[n] <= 1.1 * min(found.values())), None)


def _fades_at_both_ends(page: Pages, count: int) -> bool:
    """A movie may bleach or fill up, but only a sweep of the focus rises and then falls."""
    if count < 7:
        return False
    contrast = np.array([page(n).std() for n in np.linspace(0, count - 1, 7).astype(int).tolist()])
    peak = np.sort(contrast)[-2]  # one bright page is a flash
    return bool(contrast[[0, -1]].max() < 0.5 * peak and contrast[[1, -2]].min() < 0.8 * peak)


def _has_unlike_neighbours(page: Pages, count: int) -> bool:
    """Say whether two pages in a row each show something, but not the same thing."""
    shows = [_correlation(page(n)[1:], page(n)[:-1]) > 0.6 for n in range(count)]
    return any(
        shows[n] and shows[n + 1] and _correlation(page(n), page(n + 1)) < 0.2
        for n in range(count - 1)
    )


def _correlation(first: Array, second: Array) -> float:
    if not (first.size and first.std() and second.std()):
        return 0.0
    return cast(float, np.corrcoef(first.ravel(), second.ravel())[0, 1])
