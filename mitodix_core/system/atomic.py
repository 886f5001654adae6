"""Writing files so that a failure, or a kill at any moment, leaves one whole set of them.

Files are written into a scratch folder. Renaming that folder commits them; they are then moved
into place, and if that is cut short, the next command that uses the folder finishes it. Commands
take turns, so any scratch folder that one finds was left by a kill.
"""

from __future__ import annotations

import filecmp
import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from typing import Iterable, Iterator

from ..records.errors import InputError
from .locking import locked

UNFINISHED, COMMITTED = ".mitodix-unfinished-", ".mitodix-committed"
GONE = ".mitodix-remove"  # an empty file with this ending asks for its namesake's removal
LAST = ("run.json", "batch.json")  # so they never describe files that are not there yet


@contextmanager
def staging(folder: Path, *, replaces: bool = True) -> Iterator[Path]:
    """Yield a scratch folder whose files and folders replace their namesakes in `folder`.

    Unless it `replaces`, a namesake with other contents stops it, and nothing is written.
    """
    with writing(folder), _scratch(folder) as scratch:
        yield scratch
        for new in () if replaces else sorted(scratch.iterdir()):
            old = folder / new.name
            if old.exists() and not filecmp.cmp(old, new, shallow=False):
                raise InputError(f"{old} exists, and would be replaced: move it, or save elsewhere")
        check_closed(_target(folder, new) for new in scratch.iterdir())
        try:
            scratch.rename(folder / COMMITTED)
            finish(folder)
        except KeyboardInterrupt:
            finish(folder)
            raise
        for left in folder.glob(f"{UNFINISHED}*"):
            shutil.rmtree(left, ignore_errors=True)


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Make a folder, and keep other commands from changing it. Its faults get one line."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            finish(folder)
            yield
    except OSError as error:
        cause = error.strerror or f"{error}: is the disk full?"
        raise InputError(f"cannot write to {folder}: {cause}") from error


def check_writable(folder: Path) -> None:
    """Fail now, not after the work, if nothing can be written to `folder`."""
    with writing(folder), _scratch(folder) as scratch:
        (scratch / "trial").write_bytes(b"0")


def check_closed(paths: Iterable[Path]) -> None:
    """Name any file, among or within these, that Windows would refuse to replace."""
    for path in paths:
        for file in filter(Path.is_file, sorted(path.rglob("*")) if path.is_dir() else [path]):
            try:
                os.rename(file, file)
            except PermissionError as error:
                raise InputError(
                    f"{file} is open in another program, or protected: close it, and try again"
                ) from error


def finish(folder: Path) -> None:
    """Move any committed files into place."""
    committed = folder / COMMITTED
    if not committed.is_dir():
        return
    with locked(folder), _scratch(folder) as old:
        if not committed.is_dir():  # the command that we waited for has moved them
            return
        files = sorted(committed.iterdir(), key=lambda file: file.name in LAST)
        check_closed(_target(folder, file) for file in files)
        for file in files:
            target = _target(folder, file)
            if target.is_dir() or (file.suffix == GONE and target.exists()):
                os.replace(target, old / target.name)
            os.replace(file, old / file.name if file.suffix == GONE else target)
        committed.rmdir()


def _target(folder: Path, file: Path) -> Path:
    return folder / (file.stem if file.suffix == GONE else file.name)


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    # Not mkdtemp: on Windows, what is made in its folder stays private to its maker.
    scratch = folder / f"{UNFINISHED}{os.urandom(4).hex()}"
    scratch.mkdir()
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
