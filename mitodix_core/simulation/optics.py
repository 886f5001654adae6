"""Drawing a culture as a microscope would see it."""

from __future__ import annotations

import numpy as np
from scipy import ndimage as ndi

from ..arrays import Array
from .culture import WAVES, Culture, Nucleus

CAMERA_OFFSET, TYPICAL_BRIGHTNESS = 400, 1000


def draw(culture: Culture, stage: Array) -> tuple[Array, Array]:
    """Return the light from the nuclei, and the image of their track numbers."""
    scene = culture.scene
    light, tracks = np.zeros(scene.shape, np.float32), np.zeros(scene.shape, np.int32)
    closest = np.ones(scene.shape, np.float32)
    for nucleus in culture.nuclei:
        semi_axes = nucleus.semi_axes(culture.time, scene)
        box, inner = _coordinates(culture, nucleus, nucleus.centre + stage, semi_axes)
        depth = np.linalg.norm(inner, axis=-1)
        waves = np.cos(inner @ nucleus.texture[:, :-1].T + nucleus.texture[:, -1])
        texture = np.exp(0.18 * waves.sum(axis=-1) / np.sqrt(WAVES / 2))
        density = nucleus.amount(culture.time) / 1.5 / np.prod(semi_axes / scene.radius)
        faded = nucleus.mitosis - culture.time < scene.fading
        light[box] += (depth < 1) * texture * density * (0.05 if faded else 1)
        if not faded:
            tracks[box][depth < closest[box]] = nucleus.track
            closest[box] = np.minimum(depth, closest[box])
    return ndi.gaussian_filter(light, scene.radius / 12 / np.array(scene.aspect)), tracks


def expose(light: Array, noise: float, rng: np.random.Generator) -> Array:
    """Return 16-bit camera counts, with an offset, read noise and shot noise."""
    noisy = light + noise * np.sqrt((1 + light) / 2) * rng.standard_normal(light.shape, np.float32)
    return np.clip(np.rint(CAMERA_OFFSET + TYPICAL_BRIGHTNESS * noisy), 0, 65535).astype(np.uint16)


def _coordinates(
    culture: Culture, nucleus: Nucleus, centre: Array, semi_axes: Array
) -> tuple[tuple[slice, ...], Array]:
    """Return a box around a nucleus, and its pixels in a frame where the nucleus is a unit ball."""
    scene = culture.scene
    low, high = ((centre + side * semi_axes.max()) / scene.aspect for side in (-1, 1))
    ends = np.clip([np.floor(low), np.ceil(high) + 1], 0, scene.shape).astype(int)
    box = tuple(slice(start, stop) for start, stop in ends.T)
    offsets = np.moveaxis(np.mgrid[box], 0, -1) * scene.aspect - centre
    return box, offsets @ nucleus.axes / semi_axes
