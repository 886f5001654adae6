"""Rivals are drawn where the masks need them, whenever the frames are read."""

import numpy as np
import pytest
from helpers import assert_same_events, score
from skimage.morphology import convex_hull_image

from mitodix_core import InputError, Session, detect
from mitodix_core.records.divisions import Flag
from mitodix_core.simulation import Scene, simulate
from mitodix_core.system.spool import Spool


@pytest.fixture(scope="module")
def busy():
    return simulate(Scene((320, 320), frames=14, cells=40, cycle=700, interval=30, seed=2))


def late_to_part(movie):
    """Return masks that hold each pair of daughters together in their first frame."""
    labels = movie.labels.copy()
    for division in movie.divisions:
        tracks = movie.tracks[division.frame]
        both = np.isin(tracks, [division.daughter1.label, division.daughter2.label])
        joined = both | (convex_hull_image(both) & (tracks == 0))
        labels[division.frame][joined] = labels[division.frame][both][0]
    return labels


def test_good_masks_get_no_rivals(busy):
    result = detect(busy.images, busy.labels)
    assert result.estimated["evidence"]["marker"]
    assert result.estimated["frames_with_rivals"] == 0
    assert score(result, busy).f1 == 1


def test_masks_that_part_late_get_rivals_in_every_frame(busy):
    result = detect(busy.images, late_to_part(busy))
    assert result.estimated["frames_with_rivals"] == len(busy.images)
    assert score(result, busy).f1 >= 0.9


def test_good_masks_get_rivals_where_they_lack_a_daughter(busy):
    labels, daughter = busy.labels.copy(), busy.divisions[3].daughter1
    labels[daughter.frame][busy.tracks[daughter.frame] == daughter.label] = 0
    result = detect(busy.images, labels)
    assert result.estimated["frames_with_rivals"] == 1
    assert score(result, busy).f1 == 1
    assert [e.frame for e in result.events if Flag.NO_MASK in e.flags] == [daughter.frame]


@pytest.mark.parametrize("keep_frames", [False, True])
@pytest.mark.parametrize("spoil", [lambda movie: movie.labels, late_to_part])
def test_a_session_gives_the_same_whether_or_not_it_can_read_again(busy, spoil, keep_frames):
    labels, session = spoil(busy), Session(keep_frames=keep_frames)
    for t, frame in enumerate(zip(busy.images, labels)):
        session.add(*frame)
        if t == 6:  # asking early must not change the end
            session.result()
    assert_same_events(session.result(), detect(busy.images, labels))


@pytest.mark.parametrize("spoil", [lambda movie: movie.labels, late_to_part])
def test_work_on_a_spare_core_changes_nothing_and_saves_the_second_reading(
    busy, spoil, monkeypatch
):
    labels, session = spoil(busy), Session(threads=2)
    expected = detect(busy.images, labels)
    monkeypatch.setattr(Spool, "_read", None)
    for frame in zip(busy.images, labels):
        session.add(*frame)
        session.anticipate()
        session.result()  # waits for the spare core
    assert_same_events(session.result(), expected)


def test_masks_that_change_between_the_two_readings_are_refused(busy):
    labels = busy.labels.copy()

    def overwrite_at_the_end(frames):
        for t in frames:
            if t == frames[-1]:
                labels[:-4] = 0
            yield t

    with pytest.raises(InputError, match="changed while the movie was read"):
        detect(busy.images, labels, progress=overwrite_at_the_end)
