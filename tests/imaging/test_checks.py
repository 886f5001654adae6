import numpy as np
import pytest
from scipy import ndimage as ndi

from mitodix_core import InputError, Settings, detect
from mitodix_core.imaging.alignment import Alignment
from mitodix_core.imaging.checks import check_fluorescence
from mitodix_core.imaging.frame import frame_from_labels

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
Y, X = np.indices((256, 256)) / 256


def filmed(movie, look):
    noise, inside = (
        np.random.default_rng(0).normal(0, 1, (2, *movie.labels.shape)),
        movie.labels > 0,
    )
    blurred = [ndi.gaussian_filter(1.0 * inside, (0, s, s)) for s in (1, 3)]
    light = {
        "bright": blurred[0],
        "dark": -blurred[0],
        "phase": blurred[0] - 0.6 * blurred[1],
        "membrane": 4 * blurred[0] * (1 - blurred[0]),
        "texture": inside * noise[1] / 2,
        "some cells": blurred[0] * (X < 0.3),
        "noise": 0,
        "dirt": np.hypot(X - 0.3, Y - 0.2) < 0.05,
    }
    return 2000 + 1000 * light[look] + 10 * noise[0]


def check(images, labels):
    alignment = Alignment()
    for t, pair in enumerate(zip(images, labels)):
        alignment.add(frame_from_labels(t, *pair, Settings()))
    alignment.check(ended=True)


@pytest.mark.parametrize("look", ["dark", "membrane", "texture", "some cells", "noise", "dirt"])
def test_any_image_goes_with_the_right_masks_or_points(movie, look, method):
    for given in ({"labels": movie.labels}, {"points": movie.points}):
        result = detect(filmed(movie, look), **given, method=method)
        assert np.isfinite(result.columns("summary")["rate_per_frame"]).all()
        assert np.isfinite(result.columns()["probability"]).all()
        assert 0.4 < result.radius / movie.scene.radius < 2


@pytest.mark.parametrize("look", ["bright", "dark", "membrane", "texture"])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda labels: labels[:, ::-1], "flipped"),
        (lambda labels: labels[:, :, ::-1], "flipped"),
        (lambda labels: labels.swapaxes(1, 2), "swapped"),
        (lambda labels: labels[1:], "frame after"),
        (lambda labels: labels * (np.arange(16) < 8)[:, None, None], "end 8 frames before"),
    ],
)
def test_misplaced_masks_are_refused(movie, look, change, cause):
    with pytest.raises(InputError, match=cause):
        check(filmed(movie, look), change(movie.labels))


def test_masks_may_end_with_the_cells(movie):
    images, labels = filmed(movie, "bright"), movie.labels.copy()
    images[8:], labels[8:] = filmed(movie, "noise")[8:], 0
    check(images, labels)


@pytest.mark.parametrize("look", ["dark", "phase"])
@pytest.mark.parametrize("margin", [0, 500])
def test_label_free_images_are_refused_however_sparse(movie, look, margin):
    field = np.random.default_rng(1).normal(2000, 10, (256 + margin,) * 2)
    field[:256, :256] = filmed(movie, look)[0]
    with pytest.raises(InputError, match="bright-field"):
        check_fluorescence(field)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: (image + 5000) * np.exp(-((X - 0.3) ** 2 + (Y - 0.3) ** 2) / 0.6),
        lambda image: image + 3000 / (1 + np.exp((0.8 - X) * 40)),
        lambda image: image + 3000 / (1 + np.exp((0.5 - np.hypot(X - 0.5, Y - 0.5)) * 60)),
        lambda image: image + 3000 * np.exp(-((X - 0.7) ** 2 + (Y - 0.7) ** 2) / 0.005),
        lambda image: image - 300 * (np.hypot(X - 0.7, Y - 0.7) < 0.03),
        lambda image: 0 * image,
    ],
    ids=["vignetting", "well", "round well", "bright dirt", "dark dirt", "blank"],
)
def test_spoilt_fluorescence_is_accepted(movie, spoil):
    check_fluorescence(spoil(movie.images[0].astype(float)))
