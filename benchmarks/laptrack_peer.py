"""The fastest peer: divisions from laptrack on mask centroids. It never opens the images.

python benchmarks/laptrack_peer.py MOVIE_FOLDER curated|rough
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

import numpy as np
import tifffile
from laptrack import LapTrack
from skimage.measure import regionprops

folder, masks = Path(sys.argv[1]), sys.argv[2]
radius = json.loads((folder / "movie.json").read_text())["radius"]
centres = [
    np.array([cell.centroid for cell in regionprops(tifffile.imread(path))])
    for path in sorted((folder / masks).glob("*.tif"))
]
tracker = LapTrack(
    cutoff=(3 * radius) ** 2, splitting_cutoff=(2.5 * radius) ** 2, gap_closing_cutoff=False
)
graph = tracker.predict(centres)
print(sum(graph.out_degree(cell) == 2 for cell in graph), "divisions")
