"""The Cell Tracking Challenge's format: label images of tracks, and their parents."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import tifffile

from ..analysis.outcome import Outcome
from ..analysis.painting import paint
from ..imaging.masks import measure_masks
from ..system.parallel import in_threads, thread_count


def write(result: Outcome, folder: Path) -> None:
    """Write mask000.tif and so on, and res_track.txt. Past 65,535 tracks the images have 32 bits.

    The format allows no gap, so a track that resumes gets a new number, with the old as parent.
    """
    tracks, times = result.tracks, range(len(result.cells_per_frame))
    cells, previous = tracks.cells, tracks.previous
    resumed = (previous >= 0) & (cells.frame - cells.frame[previous] > 1)
    most = tracks.track.max(initial=0) + resumed.sum()
    number = np.zeros(len(cells), np.uint16 if most < 2**16 else np.uint32)
    lines: list[list[int]] = []  # number, first frame, last frame, parent
    folder.mkdir()
    images = in_threads(lambda t: paint(result, t), times, thread_count(None, result.shape))
    for t, painted in zip(times, images):
        rows = cells.rows_in(t)
        seen = measure_masks(painted, np.ones(painted.ndim)).key
        for row in (rows.start - 1 + np.sort(seen)).tolist():
            earlier = previous[row]
            while earlier >= 0 and not number[earlier]:
                earlier = previous[earlier]
            parent = int(number[earlier]) if earlier >= 0 else 0
            if (
                parent
                and tracks.track[earlier] == tracks.track[row]
                and lines[parent - 1][2] == t - 1
            ):
                number[row], lines[parent - 1][2] = parent, t
            else:
                lines.append([len(lines) + 1, t, t, parent])
                number = number.astype(np.uint32) if len(lines) == 2**16 else number
                number[row] = len(lines)
        image = np.insert(number[rows], 0, 0)[painted]
        path = folder / f"mask{t:0{max(len(str(times[-1])), 3)}d}.tif"
        tifffile.imwrite(path, image, photometric="minisblack", compression="zlib")
    text = "".join(" ".join(map(str, line)) + "\n" for line in lines)
    (folder / "res_track.txt").write_bytes(text.encode())
