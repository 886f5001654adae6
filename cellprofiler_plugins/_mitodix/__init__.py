"""What the three Mitodix modules share. CellProfiler does not scan this folder."""

import sys
from pathlib import Path

_LIBRARIES = Path(__file__).with_name("libraries")  # written by `mitodix install cellprofiler`

if _LIBRARIES.is_dir():
    sys.path.insert(0, str(_LIBRARIES))
