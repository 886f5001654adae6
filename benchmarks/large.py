"""Large movies for timing, laid out like the benchmark movies."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Iterable

import numpy as np
import tifffile

from mitodix_core.records.arrays import Array
from mitodix_core.simulation import Scene, simulate
from mitodix_core.simulation.files import save_movie

VOLUME = Scene((40, 130, 130), z_step=2, frames=20, cells=70, radius=6, cycle=1800)


def tiled(source: Path, folder: Path, tiles: tuple[int, int]) -> Path:
    """Write the last 20 frames, repeated in y and x."""
    for kind in ("images", "curated"):
        files = sorted((source / kind).glob("*.tif"))[-20:]
        _write(map(tifffile.imread, files), folder / kind, tiles)
    shutil.copy(source / "movie.json", folder)
    return folder


def lengthened(source: Path, folder: Path, frames: int) -> Path:
    """Link a movie that plays forwards and backwards in turn."""
    for kind in ("images", "curated"):
        files = sorted((source / kind).absolute().glob("*.tif"))
        (folder / kind).mkdir(parents=True)
        for t, file in zip(range(frames), (files + files[-2:0:-1]) * frames):
            (folder / kind / f"t{t:04d}.tif").symlink_to(file)
    return folder


def volumes(folder: Path) -> Path:
    """Write 20 simulated frames of 40 x 780 x 780 voxels, with 2,500 cells or more in each."""
    movie = simulate(VOLUME)
    for kind, stack in (("images", movie.images), ("curated", movie.labels)):
        _write(stack, folder / kind, (6, 6))
    return folder


def small(folder: Path) -> Path:
    """Write one small simulated movie."""
    movie = simulate(Scene())
    for kind, stack in (("images", movie.images), ("curated", movie.labels)):
        _write(stack, folder / kind, (1, 1))
    return folder


def plate(folder: Path, count: int) -> Path:
    """Write simulated movies, and return their table."""
    rows = ["images,labels"]
    for seed in range(count):
        save_movie(simulate(Scene(seed=seed)), folder, f"{seed}_")
        rows.append(f"{seed}_images.tif,{seed}_labels.tif")
    (folder / "plate.csv").write_text("\n".join(rows))
    return folder / "plate.csv"


def _write(frames: Iterable[Array], folder: Path, tiles: tuple[int, int]) -> None:
    folder.mkdir(parents=True)
    for t, frame in enumerate(frames):
        whole = np.tile(frame, tiles)
        if folder.name == "curated":
            tile = np.arange(np.prod(tiles), dtype=np.uint16).reshape(tiles)
            whole += (whole > 0) * frame.max() * np.kron(tile, np.ones(frame.shape[-2:], np.uint16))
        packing = "zlib" if folder.name == "curated" else "lzw"  # as in the benchmark movies
        tifffile.imwrite(folder / f"t{t:03d}.tif", whole, compression=packing)
