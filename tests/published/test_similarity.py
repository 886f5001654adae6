import numpy as np
import pytest
from helpers import frame_of
from scipy import ndimage as ndi

from mitodix_core.published import symmetry
from mitodix_core.published.change import compare, view
from mitodix_core.published.otsu import candidate_cut
from mitodix_core.published.similarity import similarity, soft_masks
from mitodix_core.published.symmetry import axes_along, mirror_similarity


def test_similarity_follows_equations_1_to_5():
    first, second, w = np.random.default_rng(0).random((3, 30))
    w /= np.sqrt(w @ w)
    big_w = np.diag(w)
    c = first @ big_w @ second / np.sqrt((first @ big_w @ first) * (second @ big_w @ second))
    m = min(w @ first, w @ second) / max(w @ first, w @ second)
    assert similarity(first[None], second[None], 7 * w[None]) == pytest.approx((c + 1) / 2 * m)


def test_empty_patches_are_not_similar():
    assert similarity(np.zeros((1, 4)), np.zeros((1, 4)), np.ones((1, 4))) == 0


def test_soft_masks_are_logistic_in_signed_distance_and_stay_apart():
    masks = np.zeros((2, 9, 9), bool)
    masks[0, :, :4] = masks[1, :, 4:] = True
    expected = 1 / (1 + np.exp(-2 * (3.5 - np.arange(9)) * 1.5 / np.pi))
    np.testing.assert_allclose(soft_masks(masks, 1.5)[:, 4], [expected, 1 - expected], atol=1e-6)


def test_otsu_cuts_again_only_when_the_low_class_is_large():
    rng = np.random.default_rng(0)
    values = rng.normal(np.repeat([0.2, 0.5, 0.95], [120, 130, 750]), 0.01)
    assert (values < candidate_cut(values, 0.3)).sum() == pytest.approx(250, abs=3)
    assert (values < candidate_cut(values, 0.1)).sum() == pytest.approx(120, abs=3)


def comet(centre, axes, shape):
    """A nucleus with no symmetry of its own."""
    inner = (np.moveaxis(np.indices(shape), 0, -1) - centre) @ axes
    inside = np.linalg.norm(inner / [5, 8, 6.5][: len(shape)], axis=-1) < 1
    spot = np.exp(-np.sum((inner - [2, 4, 1][: len(shape)]) ** 2, axis=-1) / 8)
    return ndi.gaussian_filter(inside * (1 + 6 * spot), 0.7), inside


def sisters(direction, *, mirrored=True, mask_shift=0):
    ndim = len(direction)
    axes = axes_along(np.array([direction], float))[0]
    other = axes * (np.append(-1, np.ones(ndim - 1)) if mirrored else -1)
    a, in_a = comet(24 - 10 * axes[:, 0], axes, (48,) * ndim)
    b, in_b = comet(24 + 10 * axes[:, 0], other, (48,) * ndim)
    frame = frame_of(a + b, in_a + 2 * np.roll(in_b, mask_shift, axis=-1))
    return mirror_similarity(frame, np.array([[0, 1]]), frame.radius)[0]


@pytest.mark.parametrize("direction", [(0, 1), (-1, 2), (1, 0, 0), (0, 0, 1), (1, -1, 2)])
def test_mirror_images_are_symmetric_along_any_axis(direction):
    assert sisters(direction) > 0.97 > sisters(direction, mirrored=False)


def test_refinement_makes_up_for_a_misplaced_mask_within_its_bounds(monkeypatch):
    refined, far_off = sisters((1, 0), mask_shift=2), sisters((1, 0), mask_shift=9)
    monkeypatch.setattr(symmetry, "STEPS", 0)
    assert refined > 0.98 > sisters((1, 0), mask_shift=2)
    assert far_off < 0.95


def test_a_cell_that_moves_and_turns_stays_similar_to_itself():
    still, turned = (axes_along(np.array([d]))[0] for d in ((1.0, 0.0), (-1.0, 1.0)))
    before, after = (frame_of(*comet(c, axes, (48, 48))) for c, axes in ((20, still), (26, turned)))
    score, distance = compare(view(before, 6), view(after, 6))
    assert score > 0.95
    assert distance == pytest.approx(6 * np.sqrt(2), abs=0.3)
