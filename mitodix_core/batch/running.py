"""Running jobs in other processes. Each writes its own folder, so a kill loses nothing finished."""

from __future__ import annotations

import logging
import multiprocessing
import os
import signal
import threading
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Iterator, Sequence

from ..api.job import Job
from ..records.errors import InputError, in_one_line
from ..system.extras import require

DIED = "its process was killed, perhaps for lack of memory"


def run_one(fields: dict[str, Any], threads: int) -> str:
    """Return what went wrong, or nothing."""
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # a bad file gets one line: ours
    try:
        Job(**fields).run(threads)
    except Exception as error:  # whatever one movie does, the others must finish
        return in_one_line(error)
    return ""


def outcomes(
    jobs: Sequence[Job], scheduler: str | None, workers: int, threads: int
) -> Iterator[tuple[int, str]]:
    """Yield each job's index and what went wrong, as they end."""
    todo = dict(enumerate(jobs))
    if scheduler:
        with _cluster(scheduler) as cluster:
            yield from _drain(cluster, todo, threads, len(todo))
    while todo:
        lost = {}
        with _pool(workers) as pool:
            for index, error in _drain(pool, todo, threads, workers):
                if error is DIED:
                    lost[index] = jobs[index]
                else:
                    yield index, error
        # A death takes the whole pool along. Alone, each job shows whether it was the cause.
        for index, job in lost.items():
            with _pool(1) as pool:
                yield from _drain(pool, {index: job}, threads, 1)


def _drain(
    pool: Executor, todo: dict[int, Job], threads: int, at_once: int
) -> Iterator[tuple[int, str]]:
    """Take jobs from `todo` until it is empty or the pool breaks."""
    running: dict[Future[str], int] = {}
    broken = False
    while running or (todo and not broken):
        try:
            while todo and not broken and len(running) < at_once:
                index = next(iter(todo))
                running[pool.submit(run_one, asdict(todo[index]), threads)] = index
                del todo[index]
        except BrokenProcessPool:
            broken = True
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            try:
                error = future.result()
            except BrokenProcessPool:
                error, broken = DIED, True
            except Exception as failure:  # a lost scheduler, or a job that kills its workers
                error = in_one_line(failure)
            yield running.pop(future), error


@contextmanager
def _pool(workers: int) -> Iterator[Executor]:
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_driver) as pool:
        try:
            yield pool
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise


def _follow_driver() -> None:
    """Leave Ctrl-C to the driver, and end when it does, however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    driver = multiprocessing.parent_process()

    def watch() -> None:
        assert driver
        driver.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    distributed = require("distributed", "cluster", "--scheduler")
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the scheduler at {address}: {error}") from error
    with client:
        yield client.get_executor(pure=False)
