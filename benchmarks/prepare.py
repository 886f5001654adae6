"""Lay out the benchmark movies from unzipped Cell Tracking Challenge training data."""

from __future__ import annotations

import argparse
import json
import shutil
from pathlib import Path
from typing import Iterable

import numpy as np
import tifffile
from scipy import ndimage as ndi
from skimage.feature import peak_local_max
from skimage.filters import threshold_otsu
from skimage.segmentation import watershed

from mitodix_core.readers import open_movie
from mitodix_core.records.arrays import Array
from mitodix_core.simulation.mask_errors import shuffle_labels

# Sequence, where its curated masks are, mean radius, width of the border without annotation.
SOURCES = {
    "hela01": ("Fluo-N2DL-HeLa/01", "_ST/SEG", 12.7, 25),
    "hela02": ("Fluo-N2DL-HeLa/02", "_ST/SEG", 13.4, 25),
    "sim01": ("Fluo-N2DH-SIM+/01", "_GT/TRA", 23.6, 0),
    "sim02": ("Fluo-N2DH-SIM+/02", "_GT/TRA", 22.1, 0),
    "gowt01": ("Fluo-N2DH-GOWT1/01", None, 30.0, 50),
}


def rough_labels(image: Array, radius: float) -> Array:
    """Segment by threshold and watershed, with the merges and splits of an untuned pipeline."""
    smooth = ndi.gaussian_filter(image.astype(np.float32), radius / 8)
    noise = smooth[smooth <= np.median(smooth)].std() + 1e-6
    contrast = np.log1p(np.maximum(smooth - np.percentile(smooth, 20), 0) / (8 * noise))
    mask = ndi.binary_fill_holes(contrast > threshold_otsu(contrast))
    depth = ndi.gaussian_filter(ndi.distance_transform_edt(mask), radius / 8)
    peaks = peak_local_max(depth, min_distance=int(0.6 * radius), exclude_border=False)
    seeds = np.zeros(mask.shape, int)
    seeds[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    labels = watershed(-depth, seeds, mask=mask)
    labels[np.bincount(labels.ravel())[labels] < 0.2 * radius**2] = 0
    return labels


def _write_masks(frames: Iterable[Array], folder: Path) -> None:
    """Save under random numbers: the published masks carry the true track numbers."""
    folder.mkdir(exist_ok=True)
    for t, labels in enumerate(frames):
        shuffled = shuffle_labels(labels, np.random.default_rng(t))
        tifffile.imwrite(folder / f"mask{t:03d}.tif", shuffled, compression="zlib")


def prepare(downloads: Path, name: str, folder: Path) -> None:
    """Write one movie's images, masks, truth and scoring rules."""
    sequence, curated, radius, margin = SOURCES[name]
    shutil.copytree(downloads / sequence, folder / "images", dirs_exist_ok=True)
    shutil.copytree(downloads / f"{sequence}_GT/TRA", folder / "truth", dirs_exist_ok=True)
    if curated:
        with open_movie(downloads / f"{sequence}{curated}") as masks:
            _write_masks(masks, folder / "curated")
    with open_movie(folder / "images") as images:
        _write_masks((rough_labels(image, radius) for image in images), folder / "rough")
    facts = {"radius": radius, "margin": margin, **dict(zip(("height", "width"), images.shape))}
    (folder / "movie.json").write_text(json.dumps(facts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.prepare", description=__doc__)
    parser.add_argument("downloads", type=Path, help="Holds Fluo-N2DL-HeLa/ and the others.")
    parser.add_argument("movies", type=Path, help="The folder to fill, outside this repository.")
    options = parser.parse_args()
    for movie, (source, *_) in SOURCES.items():
        if found := (options.downloads / source).is_dir():
            prepare(options.downloads, movie, options.movies / movie)
        print(f"{movie}: {'ready' if found else f'left out, there is no {source}'}")
