"""Label images that hold the mothers alone, and the daughters alone."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path

import numpy as np
import tifffile

from ..errors import InputError
from ..result import Result


def write(result: Result, folder: Path) -> None:
    """Write two files for each frame, named after the frame's own file where it has one."""
    if result.labels is None:
        raise InputError("the roles export needs masks, not points")
    kept = defaultdict(list)
    for event in result.events:
        for role, cell in zip(("mothers", "daughters", "daughters"), event.cells):
            kept[cell.frame, role].append(cell.label or 0)
    stems = [file.stem for file in getattr(result.images, "files", ())]
    if len(set(stems)) != len(result.labels):
        stems = [f"t{t:04d}" for t in range(len(result.labels))]
    folder.mkdir()
    for t, stem in enumerate(stems):
        labels = np.asarray(result.labels[t])
        dtype = np.promote_types(np.uint16, np.min_scalar_type(int(labels.max())))
        for role in ("mothers", "daughters"):
            image = (labels * np.isin(labels, kept[t, role])).astype(dtype)
            path = folder / f"{stem}_{role}.tif"
            tifffile.imwrite(path, image, photometric="minisblack", compression="zlib")
