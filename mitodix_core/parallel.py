"""Work on several frames at once, in threads: numpy and the decoders let go of the interpreter."""

from __future__ import annotations

import math
import os
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Callable, Generator, Iterable, Sequence, TypeVar

import numpy as np

from .arrays import Array, Frames

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MOST_THREADS = 6  # beyond this they only wait for the interpreter
PIXELS_AT_ONCE = 2**27


class _OneAtATime:
    """A sequence whose reader may not be safe for threads."""

    _lock = threading.RLock()  # one for all: images and labels may share a file

    def __init__(self, frames: Frames) -> None:
        self._frames = frames

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, t: int) -> Array:
        with self._lock:
            return np.array(self._frames[t])


def shareable(frames: Frames) -> Frames:
    """Return frames that several threads can read."""
    safe = isinstance(frames, np.ndarray) or getattr(frames, "thread_safe", False)
    return frames if safe else _OneAtATime(frames)


def cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(chosen: int | None, shape: Sequence[int]) -> int:
    """Return the user's choice, or as many as the cores and frames of this shape allow."""
    return chosen or max(min(cores(), MOST_THREADS, PIXELS_AT_ONCE // max(math.prod(shape), 1)), 1)


def in_threads(
    work: Callable[[Item], Outcome], items: Iterable[Item], threads: int
) -> Generator[Outcome, None, None]:
    """Like `map`, but only a few outcomes ever wait, so that memory does not grow."""
    if threads == 1:
        yield from map(work, items)
        return
    waiting: deque[Future[Outcome]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
