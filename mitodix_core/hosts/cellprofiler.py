"""The bundle for CellProfiler's plugins folder. The official app has no pip."""

from __future__ import annotations

import shutil
from pathlib import Path

from ..records.errors import InputError
from ..system.atomic import staging

CORE = Path(__file__).parents[1]
PLUGINS = CORE.with_name("cellprofiler_plugins")
MODULES = ("detectmitosiscandidates.py", "pairdaughters.py", "selectmitoticevents.py")


def install(folder: Path) -> str:
    """Write the modules and `_mitodix`, which holds the core. Return what to do next."""
    if {CORE, PLUGINS} & {folder.resolve(), *folder.resolve().parents}:
        raise InputError(f"{folder} is part of Mitodix itself: name CellProfiler's plugins folder")
    with staging(folder) as scratch:
        for name in MODULES:
            shutil.copyfile(PLUGINS / name, scratch / name)
        _copy(PLUGINS / "_mitodix", scratch / "_mitodix")
        _copy(CORE, scratch / "_mitodix" / "libraries" / CORE.name)
    return f"Installed in {folder}. Make it CellProfiler's plugins directory, and restart that."


def _copy(source: Path, target: Path) -> None:
    """Copy a package without its permissions, which may be for its installer alone."""
    for file in source.rglob("*"):
        if file.is_file() and file.parent.name != "__pycache__":
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
