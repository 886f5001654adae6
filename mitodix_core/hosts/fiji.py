"""The menu script for Fiji. It runs this very Python, so Fiji needs nothing else."""

from __future__ import annotations

import sys
from pathlib import Path

from ..system.atomic import staging

SCRIPT = "Detect_Divisions.py"
TEMPLATE = Path(__file__).parents[2] / "imagej_bridge" / f"{SCRIPT}.in"


def install(folder: Path) -> str:
    """Write the script into Fiji's menus, or into any other folder. Return what to do next."""
    is_fiji = any((folder / part).is_dir() for part in ("jars", "plugins", "scripts"))
    home = folder / "scripts" / "Plugins" / "Mitodix" if is_fiji else folder
    command = f'[u{sys.executable!a}, "-m", "mitodix_core"]'
    with staging(home) as scratch:
        text = TEMPLATE.read_text(encoding="utf-8").replace("@COMMAND@", command)
        (scratch / SCRIPT).write_bytes(text.encode())
    then = "Restart Fiji, and choose Plugins > Mitodix > Detect Divisions."
    return f"Installed {home / SCRIPT}. {then if is_fiji else 'Open it in Fiji, and press Run.'}"
