"""Writing files so that a failure, or a kill at any moment, leaves one whole set of them.

Files are written into a scratch folder. Renaming that folder commits them; they are then moved
into place, and if that is cut short, the next command that uses the folder finishes it.
"""

from __future__ import annotations

import filecmp
import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from ..records.errors import InputError

UNFINISHED, COMMITTED = ".mitodix-unfinished-", ".mitodix-committed"
GONE = ".mitodix-remove"  # an empty file with this ending asks for its namesake's removal
LAST = ("run.json", "batch.json")  # so they never describe files that are not there yet


@contextmanager
def staging(folder: Path, *, replaces: bool = True) -> Iterator[Path]:
    """Yield a scratch folder whose files and folders replace their namesakes in `folder`.

    Unless it `replaces`, a namesake with other contents stops it, and nothing is written.
    """
    with _scratch(folder) as scratch:
        yield scratch
        for new in () if replaces else sorted(scratch.iterdir()):
            old = folder / new.name
            if old.exists() and not filecmp.cmp(old, new, shallow=False):
                raise InputError(f"{old} exists, and would be replaced: move it, or save elsewhere")
        try:
            scratch.rename(folder / COMMITTED)
            finish(folder)
        except KeyboardInterrupt:
            finish(folder)
            raise
        for left in folder.glob(f"{UNFINISHED}*"):
            shutil.rmtree(left, ignore_errors=True)


def check_writable(folder: Path) -> None:
    """Fail now, not after the work, if nothing can be written to `folder`."""
    with _scratch(folder) as scratch:
        (scratch / "trial").write_bytes(b"0")


def finish(folder: Path) -> None:
    """Move any committed files into place."""
    committed = folder / COMMITTED
    if not committed.is_dir():
        return
    old = Path(tempfile.mkdtemp(prefix=UNFINISHED, dir=folder))
    for file in sorted(committed.iterdir(), key=lambda file: file.name in LAST):
        target = folder / (file.stem if file.suffix == GONE else file.name)
        if target.is_dir() or (file.suffix == GONE and target.exists()):
            os.replace(target, old / target.name)
        os.replace(file, old / file.name if file.suffix == GONE else target)
    committed.rmdir()
    shutil.rmtree(old, ignore_errors=True)


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        finish(folder)
        scratch = Path(tempfile.mkdtemp(prefix=UNFINISHED, dir=folder))
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        cause = error.strerror or f"{error}: is the disk full?"
        raise InputError(f"cannot write to {folder}: {cause}") from error
