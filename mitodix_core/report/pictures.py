"""The report's pictures: filmstrips of divisions and mitoses, and a small copy of each frame."""

from __future__ import annotations

import io
import json
import math
import zipfile
from collections import defaultdict
from functools import reduce
from pathlib import Path
from typing import Any, Mapping

import numpy as np
from PIL import Image

from ..analysis.outcome import Outcome
from ..imaging.display import dots, levels_of, outlined, shown, to_bytes
from ..records.arrays import Array, box_around
from ..records.divisions import Division
from ..system.parallel import in_threads, thread_count
from .depth import cut_section, dotted_section, section_of, slabs_of
from .earlier import Earlier, digest
from .movie import outline_picture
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
    times, grid = range(len(result.cells_per_frame)), _grid(result)
    step, slabs, earlier = grid["step"], grid["slabs"], Earlier(result, grid)
    corner = result.bounds[0]  # once: for points alone it takes a look at them all
    strips, digests, kept = {}, {}, {}
    wanted: dict[int, dict[str, Any]] = defaultdict(dict)  # the windows to cut from each frame
    tiles = defaultdict(list)
    for name, division in divisions.items():
        places = np.array([cell.position for cell in division.cells])
        digests[name] = digest([division.mother.frame, division.frame], places, result)
    for name, path_of in paths.items():
        digests[name] = digest(path_of, np.array([*path_of.values()]), result)
    for name, known in digests.items():
        if same := earlier.strip(name, known):
            strips[name] = same[0]
            kept.update(same[1])
            continue
        if name in divisions:
            strips[name] = _around(divisions[name], result)
            windows = dict.fromkeys(strips[name]["frames"], strips[name])
        else:
            windows = {t: _window(place[None], result) for t, place in paths[name].items()}
            corners = [(one["x"], one["y"]) for one in windows.values()]
            side = windows[max(windows)]["side"]
            strips[name] = {"side": side, "frames": list(windows), "corners": corners}
        for t, window in windows.items():
            wanted[t][name] = window
    cells = result.tracks.cells
    digests.update(
        (f"frame-{t}", digest([t], cells.position[cells.rows_in(t)], result)) for t in times
    )

    def files(t: int, views: list[Array]) -> dict[str, bytes]:
        """Return the whole frame, then its slabs in the same greys."""
        names = [f"frame-{t}", *(f"frame-{t}-{i}" for i in range(len(slabs)))]
        levels = levels_of(views[0], result)
        return {f"{n}.jpg": jpeg(to_bytes(view, levels), 70) for n, view in zip(names, views)}

    def sections(t: int) -> dict[str, Any]:
        return {
            f"{n}-section": w["section"] for n, w in wanted.get(t, {}).items() if "section" in w
        }

    def draw(t: int) -> tuple[dict[str, bytes], dict[str, Array]]:
        where = result.cells.position[result.cells.rows_in(t)]
        canvas = round(grid["covered"][1] / step), round(grid["covered"][0] / step)
        parts = [where, *(where[(where[:, 0] >= a) & (where[:, 0] < b)] for a, b in slabs)]
        views = [dots(part, result.radius, corner, step, canvas) for part in parts]
        crops = {name: _dotted(where, one, result) for name, one in wanted.get(t, {}).items()}
        crops.update((n, dotted_section(where, one, result)) for n, one in sections(t).items())
        return {**files(t, views), f"cells-{t}.json": targets(result, t, None).encode()}, crops

    def cut(t: int) -> tuple[dict[str, bytes], dict[str, Array]]:
        every = slice(step // 2, None, step)
        labels = None if result.labels is None else np.asarray(result.labels[t])
        thinned = None if labels is None else np.ascontiguousarray(labels[..., every, every])
        made = {f"cells-{t}.json": targets(result, t, labels).encode()}
        windows = wanted.get(t, {}).items()
        if result.images is None:
            assert labels is not None and thinned is not None
            crops = {name: _outlined_tile(labels, one) for name, one in windows}
            frame = outlined(labels) if sections(t) else labels
            small = outlined(thinned)  # anew, or thinning would break the outlines
        else:
            frame = shown(result, t)
            crops = {name: _tile(frame, one) for name, one in windows}
            small = frame[..., every, every]
            if thinned is not None:
                made[f"outlines-{t}.png"] = outline_picture(thinned)
        views = [small.max(axis=0) if small.ndim == 3 else small]
        views += [small[int(a) : int(b)].max(axis=0) for a, b in slabs]
        crops.update((n, cut_section(frame, one, result)) for n, one in sections(t).items())
        return {**files(t, views), **made}, crops

    def one_frame(t: int) -> tuple[dict[str, bytes], dict[str, Array]]:
        same = earlier.frame(t, digests[f"frame-{t}"])
        return (same, {}) if same and t not in wanted else (cut if result.has_pixels else draw)(t)

    with zipfile.ZipFile(path, "w") as archive:
        for name, content in kept.items():
            archive.writestr(zipfile.ZipInfo(name), content)
        threads = thread_count(None, result.shape) if result.has_pixels else 1
        for t, (whole, crops) in enumerate(in_threads(one_frame, times, threads)):
            for name, content in whole.items():
                archive.writestr(zipfile.ZipInfo(name), content)
            for name, crop in crops.items():
                tiles[name].append(crop)
                if t == strips[name.replace("-section", "")]["frames"][-1]:
                    film = np.hstack(tiles.pop(name))
                    picture = jpeg(to_bytes(film, levels_of(film, result)), 85)
                    archive.writestr(zipfile.ZipInfo(f"{name}.jpg"), picture)
        index = {**grid, "strips": strips, "digests": digests}
        archive.writestr(zipfile.ZipInfo("index.json"), json.dumps(index))


def _grid(result: Outcome) -> dict[str, Any]:
    """Return the small frames' step and slabs and, for points alone, the field that they cover."""
    slabs, (height, width) = slabs_of(result), np.ptp(result.bounds, axis=0)
    area = len(result.cells_per_frame) * (1 + len(slabs)) * height * width
    step = max(math.sqrt(area / OVERVIEW_PIXELS), result.radius / 8)
    if result.has_pixels:
        return {"step": math.ceil(step), "slabs": slabs}
    step = max(step, height / LONGEST, width / LONGEST)
    covered = [math.ceil(side / step) * step for side in (width, height)]
    return {"step": step, "slabs": slabs, "covered": covered}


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


def _outlined_tile(labels: Array, window: dict[str, Any]) -> Array:
    """Outline the window alone. A pixel around it shows where the masks end."""
    y, x, side = window["y"], window["x"], window["side"]
    top, left = max(y - 1, 0), max(x - 1, 0)
    near = outlined(labels[..., top : y + side + 1, left : x + side + 1])
    return _tile(near, {**window, "y": y - top, "x": x - left})


def _tile(frame: Array, window: dict[str, Any]) -> Array:
    side, step, corner = window["side"], window["step"], (window["y"], window["x"])
    rows, columns = (slice(max(at, 0), at + side) for at in corner)
    crop = frame[..., rows, columns]
    crop = crop[slice(*window["z"])].max(axis=0) if window["z"] else crop
    tile = crop.astype(np.float32)
    if crop.shape != (side, side):  # at the frame's edge
        tile, (top, left) = np.full((side, side), tile.min()), (max(-at, 0) for at in corner)
        tile[top : top + len(crop), left : left + crop.shape[1]] = crop
    if step == 1:
        return tile
    lines = reduce(np.add, (tile[i::step] for i in range(step)))
    return reduce(np.add, (lines[:, i::step] for i in range(step))) / step**2


def jpeg(pixels: Array, quality: int) -> bytes:
    """Return 8-bit grey as a file."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality)
    return file.getvalue()
