"""The least that any method must do: decode every frame, and pass once over its pixels.

python benchmarks/floor.py MOVIE_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import tifffile

files = (sorted(Path(sys.argv[1], kind).glob("*.tif")) for kind in ("images", "curated"))
for image, labels in zip(*files):
    np.bincount(tifffile.imread(labels).ravel(), tifffile.imread(image).ravel())
