"""Writing files so that a failure leaves the earlier ones whole."""

from __future__ import annotations

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from ..errors import InputError


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `folder` once all are written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=folder))
        try:
            yield scratch
            for file in sorted(scratch.iterdir()):
                if file.is_dir() and (folder / file.name).exists():
                    os.replace(folder / file.name, scratch / f".old-{file.name}")
                os.replace(file, folder / file.name)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror or error}") from error


def check_writable(folder: Path) -> None:
    """Fail now, not after the work, if nothing can be written to `folder`."""
    with staging(folder):
        pass
