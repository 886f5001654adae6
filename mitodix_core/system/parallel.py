"""Work on several frames at once, in threads: numpy and the decoders let go of the interpreter."""

from __future__ import annotations

import math
import os
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, Callable, Generator, Generic, Iterable, Iterator, Sequence, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

MOST_THREADS = 6  # beyond this they only wait for the interpreter
PIXELS_AT_ONCE = 2**27
_CHOSEN: ContextVar[int | None] = ContextVar("threads", default=None)


def cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def with_threads(chosen: int | None) -> Iterator[None]:
    """Let the user's choice hold for all work that is started within."""
    token = _CHOSEN.set(chosen)
    try:
        yield
    finally:
        _CHOSEN.reset(token)


def thread_count(chosen: int | None, shape: Sequence[int]) -> int:
    """Return the user's choice, or as many as the cores and frames of this shape allow."""
    chosen = chosen or _CHOSEN.get()
    return chosen or max(min(cores(), MOST_THREADS, PIXELS_AT_ONCE // max(math.prod(shape), 1)), 1)


class Workers(Generic[Value]):
    """Threads that give their outcomes in order. Only a few ever wait, so memory does not grow."""

    def __init__(self, threads: int) -> None:
        self._threads, self._pool = threads, ThreadPoolExecutor(threads)
        self._waiting: deque[Future[Value]] = deque()

    def start(self, work: Callable[..., Value], *arguments: Any) -> list[Value]:
        """Start some work, and return the oldest outcome if too many wait."""
        if self._threads == 1:
            return [work(*arguments)]
        self._waiting.append(self._pool.submit(work, *arguments))
        return [self._waiting.popleft().result()] if len(self._waiting) > self._threads else []

    def rest(self) -> Iterator[Value]:
        """Yield the outcomes that still wait."""
        while self._waiting:
            yield self._waiting.popleft().result()

    def close(self) -> None:
        """Let the threads end."""
        self._pool.shutdown()


class SpareCore:
    """One thread, for work that may as well be left undone."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1)
        self._last: Future[None] | None = None

    def offer(self, work: Callable[[], None]) -> None:
        """Start this work, unless the last is still running."""
        if self._last is None or self._last.done():
            self._last = self._pool.submit(work)

    def wait(self) -> None:
        """Let the last work end. If it fails, whoever needs it will meet the error again."""
        if self._last is not None:
            self._last.exception()


def in_threads(
    work: Callable[[Item], Value], items: Iterable[Item], threads: int
) -> Generator[Value, None, None]:
    """Like `map`, by `Workers`."""
    with closing(Workers[Value](threads)) as workers:
        for item in items:
            yield from workers.start(work, item)
        yield from workers.rest()


def together(*tasks: Callable[[], Any], most: int = MOST_THREADS) -> list[Any]:
    """Run tasks that do not depend on each other, and return their outcomes in order."""
    threads = min(thread_count(None, ()), len(tasks) or 1, most)
    return list(in_threads(lambda task: task(), tasks, threads))


def in_blocks(work: Callable[[slice], None], rows: int, size: int = 2**14) -> None:
    """Work on a long table a block of rows at a time, which needs little memory and fits caches."""
    together(*(partial(work, slice(at, at + size)) for at in range(0, rows, size)))
