"""Label movies, written a plane at a time."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import tifffile

from ..records.movie import Frames
from ..system.parallel import thread_count


def write_labels(path: Path, labels: Frames) -> None:
    """Write a compressed stack that Fiji opens with its axes. Past 16 bits it has floats."""
    times, shape = range(len(labels)), labels[0].shape
    dtype = np.uint16 if all(labels[t].max() < 2**16 for t in times) else np.float32
    tifffile.imwrite(
        path,
        (plane for t in times for plane in labels[t].astype(dtype).reshape(-1, *shape[-2:])),
        shape=(len(labels), *shape),
        dtype=dtype,
        imagej=True,
        metadata={"axes": "T" + "ZYX"[-len(shape) :]},
        compression="zlib",
        maxworkers=thread_count(None, shape),
    )
