"""Label images that hold the mothers alone, and the daughters alone."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import tifffile

from ..analysis.marks import marked
from ..analysis.outcome import Outcome
from ..analysis.painting import paint
from ..imaging.masks import recode


def write(result: Outcome, folder: Path) -> None:
    """Write two files for each frame, named after the frame's own file where it has one."""
    assert result.labels is not None
    marks = marked(result)
    stems = [file.stem for file in (result.images or result.labels).files]
    if len(set(stems)) != len(result.labels):
        stems = [f"t{t:04d}" for t in range(len(result.labels))]
    folder.mkdir()
    for t, stem in enumerate(stems):
        labels, painted = np.asarray(result.labels[t]), paint(result, t)
        dtype = np.promote_types(np.uint16, np.min_scalar_type(int(labels.max())))
        for role in ("mothers", "daughters"):
            own = [m.value for m in marks.get(t, ()) if bool(m.role) == (role == "daughters")]
            image = (labels * recode(painted, np.array(own, int), np.ones(len(own)))).astype(dtype)
            path = folder / f"{stem}_{role}.tif"
            tifffile.imwrite(path, image, photometric="minisblack", compression="zlib")
