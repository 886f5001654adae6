"""Run mitodix for bin/mitodix. If a command lacks an extra, install that and run it again.

Commands ask for their extras before their work, and a batch keeps the movies that it has finished.
"""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType

from mitodix_core import InputError
from mitodix_core.system import extras
from mitodix_core.system.locking import locked

ROOT, HOME = Path(__file__).resolve().parents[1], Path(sys.prefix)
ADDED = "MITODIX_LAUNCH_ADDED"  # the extras that this command has installed already
require = extras.require


def wanted_by(process: int) -> Path:
    return HOME / f"wanted-by-{process}"


def noting(module: str, extra: str, purpose: str) -> ModuleType:
    """Like `require`, but note a missing extra in a file, since a batch's worker may ask."""
    try:
        return require(module, extra, purpose)
    except extras.MissingExtra as error:
        if extra in os.environ.get(ADDED, "").split(","):
            raise
        wanted_by(os.getpid() if __name__ == "__main__" else os.getppid()).write_text(extra)
        raise InputError(f"{purpose} needs the extra {extra}") from error


def launch() -> int:
    from mitodix_core.cli import program

    note, status = wanted_by(os.getpid()), program()
    if not note.exists():
        return status
    extra = note.read_text()
    note.unlink()
    if status == 130:  # interrupted
        return status
    print(f"Installing the extra {extra} in {HOME}, then running the command", file=sys.stderr)
    os.environ[ADDED] = ",".join(filter(None, [os.environ.get(ADDED), extra]))
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--editable"]
    with locked(HOME):
        if subprocess.call([*pip, f"{ROOT}[{os.environ[ADDED]}]"], stdout=sys.stderr):
            sys.exit(f"mitodix: the extra {extra} could not be installed")
    sys.stdout.flush()
    os.execv(sys.executable, [sys.executable, *sys.argv])  # pip may have changed what is loaded


extras.require = noting  # a batch's workers run this line too
if __name__ == "__main__":
    sys.exit(launch())
