"""One command at a time writes into a folder. The system frees the lock of one that is killed."""

from __future__ import annotations

import logging
import os
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterator

LOCK = ".mitodix-lock"
PAUSE, QUIET = 0.05, 40  # seconds between attempts, and attempts before the user is told
_TURNS: dict[Path, threading.RLock] = {}  # the system's locks tell processes apart, not threads
_HELD: set[Path] = set()

if sys.platform == "win32":
    import msvcrt

    def _lock(file: int) -> None:
        msvcrt.locking(file, msvcrt.LK_NBLCK, 1)

    def _release(file: int, path: Path) -> None:
        os.close(file)
        with suppress(OSError):  # another has opened it, and will remove it
            path.unlink()
else:

    def _lock(file: int) -> None:  # not fcntl, which CellProfiler's app may lack
        os.lockf(file, os.F_TLOCK, 0)

    def _release(file: int, path: Path) -> None:
        with suppress(OSError):
            path.unlink()
        os.close(file)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other process or thread holds the folder, and hold it. Calls may nest."""
    path = folder.resolve() / LOCK
    with _TURNS.setdefault(path, threading.RLock()):
        if path in _HELD:
            yield
            return
        attempts = 0
        while (file := _take(path)) is None:
            if (attempts := attempts + 1) == QUIET:
                logging.getLogger("mitodix").warning("waiting for another command in %s", folder)
            time.sleep(PAUSE)
        try:
            _HELD.add(path)
            yield
        finally:
            _HELD.discard(path)
            _release(file, path)


def _take(path: Path) -> int | None:
    """Return the locked file, or None if another holds it."""
    try:
        file = os.open(path, os.O_CREAT | os.O_RDWR, 0o666)
    except PermissionError:
        if sys.platform == "win32" or not path.exists():
            raise
        _clear_if_abandoned(path)
        return None
    try:
        _lock(file)
        if os.path.samestat(os.fstat(file), path.stat()):  # its last holder has not removed it
            return file
    except (BlockingIOError, PermissionError, FileNotFoundError):
        pass
    except OSError:  # some network drives have no locks
        return file
    os.close(file)
    return None


def _clear_if_abandoned(path: Path) -> None:
    """A colleague's file, which we may only read, cannot be taken over after a kill."""
    with suppress(BlockingIOError, FileNotFoundError), path.open("rb") as file:
        try:
            os.lockf(file.fileno(), os.F_TEST, 0)
        except PermissionError:  # it is held
            return
        path.unlink()
