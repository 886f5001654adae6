"""The report's pictures: filmstrips of divisions and mitoses, and a small copy of each frame."""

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
from ..imaging.display import dots, levels_of, shown, to_bytes
from ..records.arrays import Array, box_around
from ..records.divisions import Division
from ..system.parallel import in_threads, thread_count
from .depth import cut_section, dotted_section, section_of, slabs_of
from .targets import targets

BEFORE, AFTER = 3, 3  # tiles up to the mother's frame, and from the daughters'
TILE = 96  # most pixels along a side
LONGEST = 4000  # pixels along a side of a frame that is drawn from points
OVERVIEW_PIXELS = 60e6  # in all frames together


def write_pictures(
    result: Outcome,
    divisions: Mapping[str, Division],
    paths: Mapping[str, Mapping[int, Array]],
    path: Path,
) -> None:
    """Write a zip of JPEG files in one pass over the movie, with their places in index.json.

    `paths` has the cells to follow: for each, her position in each frame to show.
    """
    times, (height, width) = range(len(result.cells_per_frame)), np.ptp(result.bounds, axis=0)
    strips = {name: _around(division, result) for name, division in divisions.items()}
    wanted: dict[int, dict[str, Any]] = defaultdict(dict)
    tiles = defaultdict(list)
    for name, strip in strips.items():
        for t in strip["frames"]:
            wanted[t][name] = strip
    for name, places in paths.items():
        corners = []
        for t, place in places.items():
            window = wanted[t][name] = _window(place[None], result)
            corners.append((window["x"], window["y"]))
        strips[name] = {"side": window["side"], "frames": list(places), "corners": corners}
    slabs = slabs_of(result)
    area = len(times) * (1 + len(slabs)) * height * width
    step = max(math.sqrt(area / OVERVIEW_PIXELS), result.radius / 8)
    if result.has_pixels:
        step = math.ceil(step)
        every = slice(step // 2, None, step)
        index: dict[str, Any] = {"step": step, "strips": strips}
    else:
        step = max(step, height / LONGEST, width / LONGEST)
        canvas = math.ceil(height / step), math.ceil(width / step)
        index = {"step": step, "strips": strips, "covered": [n * step for n in canvas[::-1]]}
    index["slabs"] = slabs
    result.tracks  # noqa: B018  # worked out once, before the threads ask for it

    def files(t: int, views: list[Array]) -> dict[str, bytes]:
        """Return the whole frame, then its slabs in the same greys, and its cells."""
        names = [f"frame-{t}", *(f"frame-{t}-{i}" for i in range(len(slabs)))]
        levels = levels_of(views[0], result)
        made = {f"{n}.jpg": jpeg(to_bytes(view, levels), 70) for n, view in zip(names, views)}
        return {**made, f"cells-{t}.json": targets(result, t, shapes=True).encode()}

    def sections(t: int) -> dict[str, Any]:
        return {
            f"{n}-section": w["section"] for n, w in wanted.get(t, {}).items() if "section" in w
        }

    def draw(t: int) -> tuple[dict[str, bytes], dict[str, Array]]:
        where = result.cells.position[result.cells.rows_in(t)]
        parts = [where, *(where[(where[:, 0] >= a) & (where[:, 0] < b)] for a, b in slabs)]
        views = [dots(part, result.radius, result.bounds[0], step, canvas) for part in parts]
        crops = {name: _dotted(where, one, result) for name, one in wanted.get(t, {}).items()}
        crops.update((n, dotted_section(where, one, result)) for n, one in sections(t).items())
        return files(t, views), crops

    def cut(t: int) -> tuple[dict[str, bytes], dict[str, Array]]:
        frame = shown(result, t)
        # Outlines are drawn anew, or thinning would break them.
        small = frame[..., every, every] if result.images else shown(result, t, int(step))
        views = [small.max(axis=0) if small.ndim == 3 else small]
        views += [small[int(a) : int(b)].max(axis=0) for a, b in slabs]
        crops = {name: _tile(frame, one) for name, one in wanted.get(t, {}).items()}
        crops.update((n, cut_section(frame, one, result)) for n, one in sections(t).items())
        return files(t, views), crops

    with zipfile.ZipFile(path, "w") as archive:
        made = (
            in_threads(cut, times, thread_count(None, result.shape))
            if result.has_pixels
            else map(draw, times)
        )
        for t, (whole, crops) in enumerate(made):
            for name, content in whole.items():
                archive.writestr(zipfile.ZipInfo(name), content)
            for name, crop in crops.items():
                tiles[name].append(crop)
                if t == strips[name.replace("-section", "")]["frames"][-1]:
                    film = np.hstack(tiles.pop(name))
                    picture = jpeg(to_bytes(film, levels_of(film, result)), 85)
                    archive.writestr(zipfile.ZipInfo(f"{name}.jpg"), picture)
        archive.writestr(zipfile.ZipInfo("index.json"), json.dumps(index))


def _around(division: Division, result: Outcome) -> dict[str, Any]:
    """Return the one window in which a division is shown, and its frames."""
    first = division.mother.frame
    frames = [*range(first - BEFORE + 1, first + 1), *range(division.frame, division.frame + AFTER)]
    window = _window(np.array([cell.position for cell in division.cells]), result)
    if len(result.shape) == 3:
        window["section"] = section_of(division, window["side"], result)
    return {**window, "frames": [t for t in frames if 0 <= t < len(result.cells_per_frame)]}


def _window(where: Array, result: Outcome) -> dict[str, Any]:
    """Return a square that holds some cells and their neighbours, and in 3D their slices."""
    middle, extent = (where.max(axis=0) + where.min(axis=0)) / 2, np.ptp(where, axis=0)
    side = max(7 * result.radius, extent[-2:].max() + 4 * result.radius)
    reach, deep = extent / 2 + result.radius / np.array(result.aspect), len(middle) == 3
    if not result.has_pixels:  # like a pixel's, the corner lies half a unit before x and y
        y, x = middle[-2:] - side / 2 + 0.5
        z = [middle[0] - reach[0], middle[0] + reach[0]] if deep else None
        return {"x": x, "y": y, "z": z, "side": side, "step": side / TILE}
    step = math.ceil(side / TILE)
    side = math.ceil(side / step) * step
    slab = box_around(middle, reach, result.shape)[0]
    return {
        "x": round(middle[-1] - side / 2),
        "y": round(middle[-2] - side / 2),
        "z": [slab.start, slab.stop] if deep else None,
        "side": side,
        "step": step,
    }


def _dotted(where: Array, window: dict[str, Any], result: Outcome) -> Array:
    if window["z"]:
        where = where[(where[:, 0] >= window["z"][0]) & (where[:, 0] <= window["z"][1])]
    corner = np.array([window["y"], window["x"]]) - 0.5
    return dots(where, result.radius, corner, window["step"], (TILE, TILE))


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


def jpeg(pixels: Array, quality: int) -> bytes:
    """Return 8-bit grey as a file."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality)
    return file.getvalue()
