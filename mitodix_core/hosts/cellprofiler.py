"""The bundle for CellProfiler's plugins folder. The official app has no pip."""

from __future__ import annotations

import shutil
from importlib.metadata import distribution
from pathlib import Path

from ..records.errors import InputError
from ..system.atomic import staging

CORE = Path(__file__).parents[1]
PLUGINS = CORE.with_name("cellprofiler_plugins")
MODULES = ("detectmitosiscandidates.py", "pairdaughters.py", "selectmitoticevents.py")


def install(folder: Path) -> str:
    """Write the modules and `_mitodix`, which holds the core and PuLP. Return what to do next."""
    if {CORE, PLUGINS} & {folder.resolve(), *folder.resolve().parents}:
        raise InputError(f"{folder} is part of Mitodix itself: name CellProfiler's plugins folder")
    pulp, unwanted = distribution("pulp"), shutil.ignore_patterns("__pycache__")
    with staging(folder) as scratch:
        for name in MODULES:
            shutil.copy(PLUGINS / name, scratch)
        shutil.copytree(PLUGINS / "_mitodix", scratch / "_mitodix", ignore=unwanted)
        libraries = scratch / "_mitodix" / "libraries"
        shutil.copytree(CORE, libraries / CORE.name, ignore=unwanted)
        shutil.copytree(str(pulp.locate_file("pulp")), libraries / "pulp", ignore=unwanted)
        for file in pulp.files or ():
            if file.name == "LICENSE":
                shutil.copy(str(file.locate()), libraries / "pulp")
    return f"Installed in {folder}. Make it CellProfiler's plugins directory, and restart that."
