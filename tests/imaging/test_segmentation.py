"""The built-in segmentation and the size estimate, on planted nuclei."""

import numpy as np
import pytest
from scipy import ndimage as ndi

from mitodix_core.imaging.nuclei import find_nuclei, smoothed
from mitodix_core.imaging.segmentation import segment

pytestmark = pytest.mark.filterwarnings("error")

RADIUS, FLAT = 9.0, np.ones(2)
HOMES = [(30 + 36 * (i // 4), 30 + 36 * (i % 4)) for i in range(16)]


def drawn(balls, shape=(170, 170), aspect=FLAT, blur=1.0):
    """Return the light of (centre, radius, level) balls. Later ones cover earlier ones."""
    light, axes = np.zeros(shape, np.float32), np.indices(shape, sparse=True)
    for centre, radius, level in balls:
        light[sum((x * a - c) ** 2 for x, a, c in zip(axes, aspect, centre)) < radius**2] = level
    return ndi.gaussian_filter(light, blur / aspect)


def filmed(light, noise=15):
    return (light + np.random.default_rng(0).normal(200, noise, light.shape)).astype(np.float32)


def assert_one_mask_each(labels, centres):
    found = [labels[centre] for centre in centres]
    assert sorted(found) == list(range(1, labels.max() + 1))


@pytest.mark.parametrize("fine", [False, True])
def test_a_bright_daughter_is_parted_from_a_dim_neighbour(fine):
    light = drawn([((40, 40), 10, 500), ((40, 51), 5.5, 1100)], (80, 90), blur=1.3)
    radius = RADIUS * FLAT
    labels = find_nuclei(*smoothed(filmed(light) - 200, radius), radius, fine=fine)
    assert_one_mask_each(labels, [(40, 38), (40, 52)])


def test_spotted_nuclei_stay_whole():
    spots = [((y, x + side), 2.5, 1500) for y, x in HOMES for side in (-5, 5)]
    image = filmed(drawn([(home, 10, 500) for home in HOMES] + spots))
    assert_one_mask_each(segment(image, RADIUS, FLAT), HOMES)


def test_the_glow_between_nuclei_is_no_nucleus():
    light = drawn([(home, RADIUS, 1000) for home in HOMES])
    image = filmed(light + 0.6 * ndi.gaussian_filter(light, 12), noise=3)
    assert_one_mask_each(segment(image, RADIUS, FLAT), HOMES)
