"""The fastest peer: divisions from laptrack on centroids. It never opens the images.

python benchmarks/laptrack_peer.py MOVIE_FOLDER curated|rough|points.csv
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

import numpy as np
from laptrack import LapTrack

folder, cells = Path(sys.argv[1]), Path(sys.argv[1], sys.argv[2])
facts = json.loads((folder / "movie.json").read_text())
if cells.suffix == ".csv":
    table = np.loadtxt(cells, delimiter=",", skiprows=1)
    centres = [table[table[:, 0] == t, 1:] for t in np.unique(table[:, 0])]
else:
    import tifffile
    from skimage.measure import regionprops

    centres = [
        np.array([cell.centroid for cell in regionprops(tifffile.imread(path))])
        for path in sorted(cells.glob("*.tif"))
    ]
move, split = ((radii * facts["radius"]) ** 2 for radii in (3, 2.5))
graph = LapTrack(cutoff=move, splitting_cutoff=split, gap_closing_cutoff=False).predict(centres)
print(sum(graph.out_degree(cell) == 2 for cell in graph), "divisions")
