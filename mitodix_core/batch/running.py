"""Running jobs in other processes. Each writes its own folder, so a kill loses nothing finished."""

from __future__ import annotations

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from typing import Any, Callable, Iterator, Sequence

from ..api.job import Job
from ..readers.files import LISTS_ONCE
from ..records.errors import ExportError, InputError, in_one_line
from ..system.extras import require

DIED = "its process was killed, perhaps for lack of memory"
MOST_IN_A_POOL = 61  # Windows allows no more
PATIENCE = 300.0  # seconds that a cluster has to replace the last of its workers
Start = Callable[[Job], "Future[str]"]


def run_one(fields: dict[str, Any], threads: int) -> str:
    """Return what went wrong, or nothing."""
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # a bad file gets one line: ours
    log = logging.getLogger("mitodix")
    level = log.level
    log.setLevel(logging.ERROR)  # the batch names unused reviews itself
    try:
        Job(**fields).run(threads)
    except ExportError:  # the movie counts, and its folder says what is missing
        pass
    except Exception as error:  # whatever one movie does, the others must finish
        return in_one_line(error)
    finally:
        log.setLevel(level)
    return ""


def outcomes(
    jobs: Sequence[Job], scheduler: str | None, workers: int, threads: int
) -> Iterator[tuple[int, str]]:
    """Yield each job's index and what went wrong, as they end."""
    todo = dict(enumerate(jobs))
    if scheduler:
        yield from _on_cluster(scheduler, jobs, threads)
        return
    while todo:
        lost = {}
        with _pools(workers, threads) as start:
            for index, error in _drain(start, todo, workers):
                if error is DIED:
                    lost[index] = jobs[index]
                else:
                    yield index, error
        # A death takes the whole pool along. Alone, each job shows whether it was the cause.
        for index, job in lost.items():
            with _pools(1, threads) as start:
                yield from _drain(start, {index: job}, 1)


def _drain(start: Start, todo: dict[int, Job], at_once: int) -> Iterator[tuple[int, str]]:
    """Take jobs from `todo` until it is empty or the pool breaks."""
    running: dict[Future[str], int] = {}
    broken = False
    while running or (todo and not broken):
        try:
            while todo and not broken and len(running) < at_once:
                index = next(iter(todo))
                running[start(todo[index])] = index
                del todo[index]
        except BrokenProcessPool:
            broken = True
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            try:
                error = future.result()
            except BrokenProcessPool:
                error, broken = DIED, True
            except Exception as failure:
                error = in_one_line(failure)
            yield running.pop(future), error


@contextmanager
def _pools(workers: int, threads: int) -> Iterator[Start]:
    """Yield a function that starts a job in the pool with the most idle workers."""
    context = multiprocessing.get_context("spawn")
    sizes = [min(workers - n, MOST_IN_A_POOL) for n in range(0, workers, MOST_IN_A_POOL)]
    busy: list[list[Future[str]]] = [[] for _ in sizes]
    with ExitStack() as stack:
        pools = [stack.enter_context(ProcessPoolExecutor(n, context, _start_worker)) for n in sizes]

        def start(job: Job) -> Future[str]:
            busy[:] = [[one for one in futures if not one.done()] for futures in busy]
            idlest = max(range(len(sizes)), key=lambda n: sizes[n] - len(busy[n]))
            busy[idlest].append(pools[idlest].submit(run_one, asdict(job), threads))
            return busy[idlest][-1]

        try:
            yield start
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise


def _start_worker() -> None:
    LISTS_ONCE.set(True)
    _follow_driver()


def _follow_driver() -> None:
    """Leave Ctrl-C to the driver, and end when it does, however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    driver = multiprocessing.parent_process()

    def watch() -> None:
        assert driver
        driver.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(address: str, jobs: Sequence[Job], threads: int) -> Iterator[tuple[int, str]]:
    """The first worker may wait in a queue for hours, so only the loss of all has a time limit."""
    distributed = require("distributed", "cluster", "--scheduler")
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the scheduler at {address}: {error}") from error
    with client:
        last_seen = time.monotonic() if _has_workers(client) else None
        if jobs and last_seen is None:
            print(f"mitodix: waiting for the first worker of {address}", file=sys.stderr)
        running = {
            client.submit(run_one, asdict(job), threads, pure=False): index
            for index, job in enumerate(jobs)
        }
        while running:
            ended = [future for future in running if future.done()]
            for future in ended:
                yield running.pop(future), _fault(future)
            if ended or _has_workers(client):
                last_seen = time.monotonic()
            elif last_seen is not None and time.monotonic() - last_seen > PATIENCE:
                lost = f"{address} has had no workers for {PATIENCE:g} s: start some, and run again"
                yield from ((index, lost) for index in running.values())
                return
            time.sleep(0 if ended else 0.5)


def _has_workers(client: Any) -> bool:
    try:
        return client.status == "running" and bool(client.nthreads())
    except OSError:
        return False


def _fault(future: Any) -> str:
    try:
        return str(future.result(timeout=PATIENCE))
    except Exception as failure:  # a lost scheduler, or a job that kills its workers
        return in_one_line(failure)
