import pydoc

import numpy as np
import pytest
from helpers import assert_same_events

import mitodix_core
from mitodix_core import Cancelled, InputError, Session, detect, load
from mitodix_core.analysis.tables import TABLES
from mitodix_core.records.divisions import Doubt
from mitodix_core.simulation.movie import simulate
from mitodix_core.simulation.scene import Scene


@pytest.fixture(scope="module")
def result(movie):
    return detect(movie.images, movie.labels)


def test_paths_give_what_arrays_give_and_can_be_saved_later(files, result, tmp_path):
    found = detect(str(files / "images.tif"), files / "labels.tif")
    assert_same_events(found, result)
    found.save(tmp_path / "out", export=["ctc"])
    assert_same_events(load(tmp_path / "out"), result)


def test_channels_in_an_array_are_named_or_refused(movie, result):
    stack = np.stack([movie.images[::-1], movie.images], axis=1)
    found = detect(stack, movie.labels, axes="TCYX", channel=1)
    assert_same_events(found, result)
    assert "mother_channel_0" in found.columns()
    for labels in (None, movie.labels):
        with pytest.raises(InputError, match="`axes=TCYX` and `channel`"):
            detect(stack, labels)


def test_a_session_equals_detect(movie, method):
    session, buffer = Session(method=method), np.empty_like(movie.images[0])
    for buffer[:], labels in zip(movie.images, movie.labels):
        session.add(buffer, labels)
    assert session.result().table() == detect(movie.images, movie.labels, method=method).table()
    np.testing.assert_array_equal(session.result().images[3], movie.images[3])


def test_a_session_makes_the_same_checks(movie):
    session = Session()
    with pytest.raises(InputError, match="out of step"):
        for image, labels in zip(movie.images[1:], movie.labels):
            session.add(image, labels)
    with pytest.raises(InputError, match="what the first had"):
        session.add(movie.images[0])


@pytest.mark.parametrize("threshold", [0.01, 0.995, 1])
def test_another_threshold_equals_detecting_again(method, threshold, tmp_path):
    movie = simulate(Scene(frames=14, cells=30, merged=0.3, cut=0.1, missing=0.1, dying=0.2))
    usual = detect(movie.images, movie.labels, method=method)
    usual.save(tmp_path, report=False)
    again = detect(movie.images, movie.labels, method=method, threshold=threshold)
    assert usual.with_threshold(threshold).table() == again.table()
    if threshold < 0.5:  # the saved probabilities are rounded
        assert_same_events(load(tmp_path).with_threshold(threshold), again)
    assert usual.with_threshold(threshold).with_threshold(0.5).events == usual.events


def test_an_event_below_a_higher_threshold_has_that_as_its_reason(result):
    reasons = {miss.division.cells: miss.reason for miss in result.with_threshold(1).near_misses}
    assert {reasons[event.cells] for event in result.events} == {Doubt.THRESHOLD}


def test_a_loaded_result_is_saved_whole_at_another_threshold(files, tmp_path):
    detect(files / "images.tif").save(tmp_path / "first")
    load(tmp_path / "first").with_threshold(1).save(tmp_path / "second")
    assert {p.name for p in (tmp_path / "first").iterdir()} == {
        p.name for p in (tmp_path / "second").iterdir()
    }
    assert load(tmp_path / "second").events == []


@pytest.mark.extras
@pytest.mark.parametrize("table", TABLES)
def test_pandas_takes_each_table_as_it_is_saved(result, table, tmp_path):
    import pandas

    result.save(tmp_path, report=False)
    ours, saved = (
        pandas.DataFrame(result.columns(table)),
        pandas.read_csv(tmp_path / f"{table}.csv"),
    )
    assert (list(ours), len(ours)) == (list(saved), len(saved))


def test_napari_gets_tracks_in_order_and_each_daughter_with_her_mother(result):
    data, graph = result.napari_tracks()
    assert data[:, :2].tolist() == sorted(data[:, :2].tolist())
    assert len(graph) == 2 * len(result.events)
    ends = {tuple(data[data[:, 0] == parent][-1, 1:]) for (parent,) in graph.values()}
    mothers = [(event.mother.frame, *event.mother.position) for event in result.events]
    np.testing.assert_allclose(sorted(ends), sorted(mothers))


def test_progress_can_cancel(movie):
    with pytest.raises(Cancelled, match="after 5 of 16"):
        detect(movie.images, movie.labels, progress=lambda frames: frames[:5])


def test_help_shows_the_api():
    text = pydoc.render_doc(mitodix_core, renderer=pydoc.plaintext)
    for name in ("detect(", "load(", "class Session", "class Result", "with_threshold("):
        assert name in text
    assert "class Job" not in text


def test_named_columns_of_points_go_by_their_names(movie):
    frame, y, x = movie.points.T
    named = detect(points={"X": x, "Y": y, "area": 0 * x, "frame": frame})
    plain = detect(points=movie.points)
    assert [e.mother.position for e in named.events] == [e.mother.position for e in plain.events]
    assert named.events


def test_points_that_are_no_table_are_refused():
    with pytest.raises(InputError, match="one table of numbers"):
        detect(points=[np.zeros((2, 2)), np.zeros((3, 2))])


def test_one_export_needs_no_list(result, tmp_path):
    result.save(tmp_path, report=False, export="trackmate")
    assert (tmp_path / "trackmate.xml").exists()


def test_a_session_that_keeps_no_frames_refuses_to_draw_them(movie, tmp_path):
    session = Session(keep_frames=False)
    for frame in zip(movie.images[:3], movie.labels):
        session.add(*frame)
    with pytest.raises(InputError, match="keep_frames"):
        session.result().save(tmp_path, export="ctc")
    session.result().save(tmp_path)
    assert (tmp_path / "events.csv").exists() and not (tmp_path / "report.html").exists()
