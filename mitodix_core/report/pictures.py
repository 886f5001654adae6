"""The report's pictures: a filmstrip for each division, and a small copy of each frame."""

from __future__ import annotations

import io
import json
import math
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any, Mapping

import numpy as np
from PIL import Image

from ..analysis.outcome import Outcome
from ..imaging.display import levels_of, shown, to_bytes
from ..records.arrays import Array, box_around
from ..records.divisions import Division
from ..system.parallel import in_threads, thread_count

BEFORE, AFTER = 3, 3  # tiles up to the mother's frame, and from the daughters'
TILE = 96  # most pixels along a side
OVERVIEW_PIXELS = 60e6  # in all frames together


def write_pictures(result: Outcome, divisions: Mapping[str, Division], path: Path) -> None:
    """Write a zip of JPEG files in one pass over the movie, with their places in index.json."""
    times, (height, width) = range(len(result.cells_per_frame)), result.shape[-2:]
    strips = {name: _window(division, result) for name, division in divisions.items()}
    wanted, tiles = defaultdict(list), defaultdict(list)
    for name, strip in strips.items():
        for t in strip["frames"]:
            wanted[t].append(name)
    step = math.ceil(
        max(math.sqrt(len(times) * height * width / OVERVIEW_PIXELS), result.radius / 8)
    )

    def cut(t: int) -> tuple[bytes, dict[str, Array]]:
        frame = shown(result, t)
        flat = (frame.max(axis=0) if frame.ndim == 3 else frame)[
            step // 2 :: step, step // 2 :: step
        ]
        crops = {name: _tile(frame, strips[name]) for name in wanted.get(t, ())}
        return _jpeg(to_bytes(flat, levels_of(flat)), 70), crops

    with zipfile.ZipFile(path, "w") as archive:
        for t, (overview, crops) in enumerate(
            in_threads(cut, times, thread_count(None, result.shape))
        ):
            archive.writestr(zipfile.ZipInfo(f"frame-{t}.jpg"), overview)
            for name, crop in crops.items():
                tiles[name].append(crop)
                if t == strips[name]["frames"][-1]:
                    film = np.hstack(tiles.pop(name))
                    picture = _jpeg(to_bytes(film, levels_of(film)), 85)
                    archive.writestr(zipfile.ZipInfo(f"{name}.jpg"), picture)
        archive.writestr(
            zipfile.ZipInfo("index.json"), json.dumps({"step": step, "strips": strips})
        )


def _window(division: Division, result: Outcome) -> dict[str, Any]:
    """Return a square that holds the three cells and their neighbours, and in 3D their slices."""
    where, first = np.array([cell.position for cell in division.cells]), division.mother.frame
    middle, extent = (where.max(axis=0) + where.min(axis=0)) / 2, np.ptp(where, axis=0)
    side = max(7 * result.radius, extent[-2:].max() + 4 * result.radius)
    step = math.ceil(side / TILE)
    side = math.ceil(side / step) * step
    frames = [*range(first - BEFORE + 1, first + 1), *range(division.frame, division.frame + AFTER)]
    slab = box_around(middle, extent / 2 + result.radius / np.array(result.aspect), result.shape)[0]
    return {
        "x": round(middle[-1] - side / 2),
        "y": round(middle[-2] - side / 2),
        "z": [slab.start, slab.stop] if len(middle) == 3 else None,
        "side": side,
        "step": step,
        "frames": [t for t in frames if 0 <= t < len(result.cells_per_frame)],
    }


def _tile(frame: Array, window: dict[str, Any]) -> Array:
    side, step, corner = window["side"], window["step"], (window["y"], window["x"])
    rows, columns = (slice(max(at, 0), at + side) for at in corner)
    crop = frame[..., rows, columns]
    crop = crop[slice(*window["z"])].max(axis=0) if window["z"] else crop
    tile, (top, left) = (
        np.full((side, side), crop.min(), np.float32),
        (max(-at, 0) for at in corner),
    )
    tile[top : top + len(crop), left : left + crop.shape[1]] = crop
    return np.mean([tile[i::step, j::step] for i in range(step) for j in range(step)], axis=0)


def _jpeg(pixels: Array, quality: int) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality)
    return file.getvalue()
