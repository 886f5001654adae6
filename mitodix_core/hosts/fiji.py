"""The menu script for Fiji. It runs this very Python, so Fiji needs nothing else."""

from __future__ import annotations

import sys
from pathlib import Path

from ..records.errors import InputError
from ..records.files import EVENT_ROIS, TRACK_ROIS
from ..system.atomic import staging

SCRIPT = "Detect_Divisions.py"
TEMPLATE = Path(__file__).parents[2] / "imagej_bridge" / f"{SCRIPT}.in"


def install(folder: Path) -> str:
    """Write the script into Fiji's menus, or into any other folder. Return what to do next."""
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}: name Fiji's own, which holds 'jars'")
    if folder.resolve().suffix == ".app" and not (folder / "jars").is_dir():
        beside = folder.resolve().parent  # on macOS, Fiji.app is now only the launcher
        folder = beside if (beside / "jars").is_dir() else folder
    is_fiji = any((folder / part).is_dir() for part in ("jars", "plugins", "scripts"))
    if folder.suffix == ".app" and not is_fiji:
        raise InputError(f"{folder} has no 'jars' in it or beside it: name Fiji's own folder")
    home = folder / "scripts" / "Plugins" / "Mitodix" if is_fiji else folder
    text = TEMPLATE.read_text(encoding="utf-8")
    text = text.replace("@ROI_NAMES@", repr((EVENT_ROIS, TRACK_ROIS)))
    text = text.replace("@COMMAND@", f'[u{sys.executable!a}, "-m", "mitodix_core"]')
    with staging(home) as scratch:
        (scratch / SCRIPT).write_bytes(text.encode())
    then = "Restart Fiji, and choose Plugins > Mitodix > Detect Divisions."
    return f"Installed {home / SCRIPT}. {then if is_fiji else 'Open it in Fiji, and press Run.'}"
