"""What the three Mitodix modules share. CellProfiler does not scan this folder."""

import os
import sys
from contextlib import suppress
from pathlib import Path

_LIBRARIES = Path(__file__).with_name("libraries")  # written by `mitodix install cellprofiler`

if _LIBRARIES.is_dir():
    sys.path.insert(0, str(_LIBRARIES))
    for solver in _LIBRARIES.glob("pulp/solverdir/cbc/*/*/cbc"):
        if not os.access(solver, os.X_OK):  # unzipping drops the permission
            with suppress(OSError):  # the check before the first frame reports it
                solver.chmod(0o755)
    import pulp  # noqa: F401  CellProfiler may reset sys.path once the modules are loaded
