"""Drawing a culture as a microscope would see it."""

from __future__ import annotations

import numpy as np
from scipy import ndimage as ndi

from ..records.arrays import Array, box_around, length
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
        faded = 0 <= nucleus.mitosis - culture.time < scene.fading
        light[box] += (depth < 1) * texture * density * (0.05 if faded else 1)
        if not faded:
            tracks[box][depth < closest[box]] = nucleus.track
            closest[box] = np.minimum(depth, closest[box])
    return ndi.gaussian_filter(light, scene.radius / 12 / np.array(scene.aspect)), tracks


def draw_membranes(culture: Culture, stage: Array) -> Array:
    """Return the light from the cells' walls. A cell in mitosis pushes its neighbours back."""
    scene = culture.scene
    pixels, nearest = np.moveaxis(np.indices(scene.shape), 0, -1), np.full((2, *scene.shape), 9.0)
    for nucleus in culture.nuclei:
        size = nucleus.semi_axes(culture.time, scene).max()
        box = box_around(nucleus.centre + stage, 3 * size, scene.shape)
        away = length(pixels[box] - nucleus.centre - stage) / size - 0.3 * nucleus.condensation(
            culture.time
        )
        nearest[:, box[0], box[1]] = np.sort([*nearest[:, box[0], box[1]], away], axis=0)[:2]
    wall = np.minimum((nearest[1] - nearest[0]) / 2, abs(nearest[0] - 1.5))
    return np.where(nearest[0] < 1.7, 0.1 + np.exp(-((wall / 0.12) ** 2)), 0).astype(np.float32)


def expose(light: Array, noise: float, rng: np.random.Generator) -> Array:
    """Return 16-bit camera counts, with an offset, read noise and shot noise."""
    noisy = light + noise * np.sqrt((1 + light) / 2) * rng.standard_normal(light.shape, np.float32)
    return np.clip(np.rint(CAMERA_OFFSET + TYPICAL_BRIGHTNESS * noisy), 0, 65535).astype(np.uint16)


def _coordinates(
    culture: Culture, nucleus: Nucleus, centre: Array, semi_axes: Array
) -> tuple[tuple[slice, ...], Array]:
    """Return a box around a nucleus, and its pixels in a frame where the nucleus is a unit ball."""
    scene = culture.scene
    box = box_around(centre / scene.aspect, semi_axes.max() / np.array(scene.aspect), scene.shape)
    offsets = np.moveaxis(np.mgrid[box], 0, -1) * scene.aspect - centre
    return box, offsets @ nucleus.axes / semi_axes
