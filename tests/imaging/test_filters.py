"""The quick filters against scipy's."""

import numpy as np
import pytest
from scipy import ndimage as ndi

from mitodix_core.imaging.filters import blur, climb, depth_in, extreme, stretch
from mitodix_core.imaging.grid import Grid
from mitodix_core.imaging.moments import measure


@pytest.fixture(params=[(40, 50), (7, 30, 20)])
def image(request):
    return ndi.gaussian_filter(np.random.default_rng(0).random(request.param, np.float32), 2)


def test_blur_extreme_and_depth(image):
    radius, mask = np.array([2.0, 5, 6])[-image.ndim :], image > np.median(image)
    np.testing.assert_allclose(
        blur(image, radius / 3), ndi.gaussian_filter(image, radius / 3, truncate=2.5), rtol=1e-5
    )
    np.testing.assert_array_equal(
        extreme(np.maximum, image, radius), ndi.maximum_filter(image, 2 * radius + 1)
    )
    exact = np.minimum(ndi.distance_transform_edt(mask, 1 / radius), 1.5)
    np.testing.assert_allclose(depth_in(mask, radius), exact, atol=2e-3)


def test_each_basin_holds_one_summit(image):
    inside = image > np.median(image)
    basins, heights = climb(image, inside)
    summits = inside & (image == ndi.maximum_filter(image, 3))
    np.testing.assert_array_equal(basins > 0, inside)
    np.testing.assert_array_equal(np.sort(basins[summits]), np.arange(1, len(heights)))
    np.testing.assert_allclose(ndi.maximum(image, basins, basins[summits]), image[summits])


def test_moments_are_those_of_the_pixels(image):
    regions, aspect = np.uint16(image > np.median(image)), np.array([3.0, 1, 1])[-image.ndim :]
    found = measure(image, regions, 1, Grid(image.shape, aspect, np.ones(image.ndim, int)))
    where, light = np.argwhere(regions) * aspect, image[regions > 0]
    np.testing.assert_allclose(found.centre[0], np.average(where, 0, light), rtol=1e-5)
    spread = np.cov(where.T, aweights=light, bias=True) + np.diag(aspect**2 / 12)
    np.testing.assert_allclose(found.spread[0], spread, atol=1e-3)


def test_stretch_interpolates_between_the_middles_of_the_bins(image):
    bins = np.array([1, 3, 2])[-image.ndim :]
    shape = tuple(image.shape * bins + bins - 1)
    at = Grid(shape, np.ones(image.ndim), bins).indices(np.indices(shape, float))
    exact = ndi.map_coordinates(image, at, order=1, mode="nearest")
    np.testing.assert_allclose(stretch(image, bins, shape), exact, rtol=1e-5)
