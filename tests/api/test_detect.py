import tracemalloc

import numpy as np
import pytest
from helpers import assert_same_events, places, score
from scipy import ndimage as ndi

from mitodix_core import InputError, detect
from mitodix_core.simulation import Scene, simulate


def test_labels_give_the_divisions_under_the_users_own_numbers(movie, method):
    labels = movie.labels.astype(np.int64) * 1_000_003
    result = detect(movie.images, labels, method=method)
    assert score(result, movie).f1 == 1
    for cell in (cell for event in result.events for cell in event.cells):
        centre = np.argwhere(labels[cell.frame] == cell.label).mean(axis=0)
        assert cell.position == pytest.approx(centre)


def test_binary_masks(movie, method):
    touching = ndi.maximum_filter(movie.labels, (1, 3, 3)) > movie.labels
    result = detect(movie.images, 255 * ((movie.labels > 0) & ~touching), method=method)
    assert score(result, movie).f1 == 1
    assert {event.mother.label for event in result.events} == {255}


def test_centres_alone(movie, method):
    result = detect(movie.images, points=movie.points, method=method)
    assert score(result, movie).f1 >= 0.85
    assert result.estimated["radius"] == pytest.approx(movie.scene.radius, rel=0.2)
    assert {cell.label for event in result.events for cell in event.cells} == {None}


@pytest.mark.parametrize("given", ["labels", "points"])
def test_3d_divisions_along_any_axis(volume, method, given):
    cells = {given: getattr(volume, given)}
    result = detect(volume.images, **cells, spacing=(1, 0.5, 0.5), method=method)
    found = score(result, volume)
    assert found.f1 >= 0.8
    axes = [np.subtract(d.daughter1.position, d.daughter2.position) for d in volume.divisions]
    steep = np.array([2 * abs(z) > np.hypot(y, x) for z, y, x in axes])
    assert (steep & ~found.missed).any()


def test_shuffled_labels_change_nothing(movie, method):
    numbers = np.append(0, np.random.default_rng(0).permutation(500) + 1)
    runs = (detect(movie.images, x, method=method) for x in (movie.labels, numbers[movie.labels]))
    assert_same_events(*runs)


@pytest.mark.parametrize(("gain", "offset"), [(1, 32768), (1 / 65535, 0), (3.7, -2000)])
def test_gain_and_offset_change_nothing(movie, method, gain, offset):
    changed = movie.images.astype(float) * gain + offset
    assert_same_events(*(detect(x, movie.labels, method=method) for x in (movie.images, changed)))


@pytest.mark.parametrize("axis", [1, 2])
def test_flipping_keeps_the_clear_events(movie, method, axis):
    def clear(result, least):
        return {
            (e.frame, e.mother.label, frozenset((e.daughter1.label, e.daughter2.label)))
            for e in result.events
            if e.probability >= least
        }

    plain = detect(movie.images, movie.labels, method=method)
    flipped = detect(np.flip(movie.images, axis), np.flip(movie.labels, axis), method=method)
    assert set() < clear(plain, 0.9) <= clear(flipped, 0)


def test_inputs_are_not_altered(movie, method):
    images, labels = movie.images.astype(np.float32), movie.labels.astype(np.int32)
    detect(images, labels, method=method)
    np.testing.assert_array_equal(images, movie.images)
    np.testing.assert_array_equal(labels, movie.labels)


def test_pixel_memory_does_not_grow_with_the_movie(movie, method):
    def peak(times):
        frames, masks = (
            np.pad(stack[:2], [(0, 0), (0, 500), (0, 500)], "constant", constant_values=fill)
            for stack, fill in ((movie.images, 400), (movie.labels, 0))
        )
        tracemalloc.start()
        detect([*frames] * times, [*masks] * times, method=method, threads=1, skip_checks=True)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most, frames[0].nbytes

    peak(1)  # imports count too
    (short, frame), (long, _) = peak(3), peak(13)
    assert long - short < 5 * frame  # keeping the 20 more frames would take 20


@pytest.mark.parametrize("masks", [True, False])
def test_threads_change_nothing(movie, method, masks):
    labels = movie.labels if masks else None
    one, many = (detect(movie.images, labels, method=method, threads=n) for n in (1, 5))
    assert one.events and one.table() == many.table()
    np.testing.assert_equal(one.columns("tracks"), many.columns("tracks"))


def test_one_frame_and_empty_frames_give_valid_results(movie, method):
    assert detect(movie.images[:1], movie.labels[:1], method=method).events == []
    assert detect(0 * movie.images, 0 * movie.labels, method=method).events == []
    assert detect(movie.images, points=[], method=method).events == []
    labels = movie.labels.copy()
    labels[[0, 7]] = 0
    clear_of_gaps = [d for d in movie.divisions if d.frame not in (1, 7, 8)]
    found = places(detect(movie.images, labels, method=method).events)[:, 0]
    assert {d.frame for d in clear_of_gaps} <= set(found)


def test_the_cap_on_events_is_off_unless_asked_for(method):
    wave = simulate(Scene(frames=8, cells=14, wave=105, cycle=6000, seed=2))
    free = detect(wave.images, wave.labels, method=method)
    capped = detect(wave.images, wave.labels, method=method, cycle_frames=48)
    assert len(free.events) >= 6
    assert len(capped.events) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: {"labels": m.labels[1:]}, "16 frames, but .* 15"),
        (lambda m: {"labels": m.labels[:, 1:]}, r"\(256, 256\), but its labels \(255, 256\)"),
        (lambda m: {"labels": m.labels / 3}, "whole numbers"),
        (lambda m: {"images": m.images[0], "labels": m.labels[0]}, "time first"),
        (lambda m: {"images": m.images * np.nan}, "NaN"),
        (lambda m: {"spacing": (2, 1, 1)}, "3 values, but the frames are 2D"),
        (lambda m: {"threshold": 2}, "between 0 and 1"),
        (lambda m: {"labels": None, "points": [(16, 5, 5)]}, "from 0 to 15"),
        (lambda m: {"labels": None, "points": [(0, 5, 900)]}, "x=900, y=5 lies outside"),
    ],
)
def test_bad_input_is_named(movie, change, message):
    with pytest.raises(InputError, match=message):
        detect(**{"images": movie.images, "labels": movie.labels, **change(movie)})
