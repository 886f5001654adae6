"""The built-in segmentation and the size estimate, on planted nuclei."""

import numpy as np
import pytest
from scipy import ndimage as ndi

from mitodix_core.imaging.background import less_background
from mitodix_core.imaging.nuclei import find_nuclei, smoothed
from mitodix_core.imaging.segmentation import segment
from mitodix_core.imaging.size import movie_radius
from mitodix_core.records.settings import Settings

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


Y, X = np.indices((260, 260))
CLUTTER = {
    "nothing": 0 * X,
    "soft dirt": 3000 * np.exp(-((Y - 210) ** 2 + (X - 210) ** 2) / (2 * 22**2)),
    "sharp dirt": ndi.gaussian_filter(5000.0 * (np.hypot(Y - 210, X - 110) < 38), 1.5),
    "fibre": 4000 * np.exp(-((Y - 200 - 0.1 * X) ** 2) / 50),
    "bright wall": 3000 / (1 + np.exp((215 - X) / 8)),
    "dark wall": 2000 / (1 + np.exp((np.hypot(Y - 85, X - 85) - 130) / 4)),
    "uneven light": 6000 * np.exp(-((Y - 100) ** 2 + (X - 70) ** 2) / (2 * 130**2)),
    "haze": ndi.gaussian_filter(600.0 * (np.maximum(Y, X) < 170), 20),
}


def found_alone(image, aspect=FLAT):
    """Return the estimated radius, and the labels that it gives."""
    radius = movie_radius([image], Settings(spacing=tuple(aspect)))
    return radius, segment(image, radius, aspect)


@pytest.mark.parametrize("aspect", [FLAT, np.array([3.0, 1, 1])], ids=["2D", "3D"])
@pytest.mark.parametrize("kind", CLUTTER)
def test_clutter_sets_no_size_and_is_no_nucleus(kind, aspect):
    deep = len(aspect) - 2
    balls = [((15,) * deep + home, RADIUS, 1000) for home in HOMES]
    light = drawn(balls, (11,) * deep + X.shape, aspect) + CLUTTER[kind]
    radius, labels = found_alone(filmed(light), aspect)
    assert radius == pytest.approx(RADIUS, rel=0.3)
    assert_one_mask_each(labels, [(5,) * deep + home for home in HOMES])


def test_shot_noise_on_a_bright_wall_is_no_nucleus():
    light = drawn([(home, RADIUS, 1000) for home in HOMES], X.shape) + 6 * CLUTTER["bright wall"]
    image = filmed(np.random.default_rng(1).poisson(light))
    assert_one_mask_each(found_alone(image)[1], HOMES)


def test_a_few_nuclei_in_a_wide_empty_field():
    image = filmed(drawn([(home, RADIUS, 300) for home in HOMES[:3]], (900, 900)))
    assert_one_mask_each(found_alone(image)[1], HOMES[:3])


def test_many_colonies_do_not_set_the_size():
    colony = [(19 * j, 21 * i + 10 * (j % 2)) for i in range(4) for j in range(4)]
    corners = [(40 + 160 * a, 40 + 160 * b) for a in range(3) for b in range(3)]
    homes = [(y + dy, x + dx) for y, x in corners for dy, dx in colony]
    image = filmed(drawn([(home, RADIUS, 1000) for home in homes], (480, 480)))
    assert_one_mask_each(found_alone(image)[1], homes)


def test_noise_that_shows_only_in_the_haze_is_no_nucleus():
    homes = [(y + 40, x + 40) for y, x in HOMES]
    light = drawn([(home, 4, 150) for home in homes], X.shape)
    light += ndi.gaussian_filter(22.0 * (np.hypot(Y - 125, X - 125) < 100), 5)
    grain = ndi.gaussian_filter(np.random.default_rng(2).normal(0, 9, X.shape), 1)
    image = np.clip(light + grain - 10, 0, 255).astype(np.uint8)
    assert_one_mask_each(found_alone(image)[1], homes)


def test_uneven_light_is_taken_from_under_the_masks():
    light = drawn([(home, RADIUS, 1000) for home in HOMES], X.shape)
    signal = less_background(filmed(light + CLUTTER["uneven light"]), light < 5, RADIUS * FLAT)
    assert np.percentile(abs(signal - light), 99) < 80


@pytest.mark.parametrize("shape", [(5, 5), (6, 300), (64, 64), (1, 40, 40), (4, 40, 40)])
@pytest.mark.parametrize("kind", ["blank", "constant", "ramp", "one pixel", "noise"])
def test_frames_without_nuclei_raise_no_warning(kind, shape):
    image, aspect = np.zeros(shape, np.float32), np.ones(len(shape))
    if kind == "one pixel":
        image.flat[image.size // 2] = 9
    else:
        fill = {"blank": 0, "constant": 700, "ramp": np.arange(shape[-1]), "noise": filmed(image)}
        image += fill[kind]
    assert found_alone(image, aspect)[0] > 0
    assert segment(image, RADIUS, aspect).max() <= (kind not in ("blank", "constant"))
    for free in (np.ones(shape, bool), np.zeros(shape, bool)):
        signal = less_background(image, free, RADIUS * aspect)
        assert np.isfinite(signal).all()
        find_nuclei(*smoothed(signal, RADIUS * aspect), RADIUS * aspect, fine=True)
