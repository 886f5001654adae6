"""Tracks, the biology that rests on them, and the exports, each read back by another's reader."""

from dataclasses import replace

import numpy as np
import pytest
import tifffile
from helpers import read_csv

from mitodix_core import detect
from mitodix_core.analysis.summary import of_movie
from mitodix_core.readers import open_movie
from mitodix_core.readers.divisions import read_divisions
from mitodix_core.records.cells import Cells, Moves
from mitodix_core.simulation import Scene, simulate


def save_tracks(tracks, parents, folder, prefix, table):
    folder.mkdir(parents=True)
    for t, frame in enumerate(tracks):
        tifffile.imwrite(folder / f"{prefix}{t:03d}.tif", frame.astype(np.uint16))
    lives = {k: np.flatnonzero((tracks == k).any(axis=(1, 2))) for k in np.unique(tracks)[1:]}
    (folder / table).write_text(
        "".join(f"{k} {t[0]} {t[-1]} {parents.get(k, 0)}\n" for k, t in lives.items())
    )


def challenge_scores(movie, folder, scratch):
    from ctc_metrics import evaluate_sequence

    save_tracks(
        movie.tracks, movie.lineage.parents, scratch / "GT" / "TRA", "man_track", "man_track.txt"
    )
    return evaluate_sequence(str(folder), str(scratch / "GT"), ["Valid", "TRA", "BC"], threads=1)


@pytest.fixture(scope="module")
def result(movie):
    return detect(movie.images, movie.labels, interval=30, pixel_size=0.5)


@pytest.mark.extras
def test_the_challenge_folder_is_the_true_lineage(movie, method, tmp_path):
    found = detect(movie.images, movie.labels, method=method)
    found.save(tmp_path, report=False, export=["ctc"])
    scores = challenge_scores(movie, tmp_path / "ctc", tmp_path)
    assert (scores["Valid"], scores["TRA"] > 0.99, scores["BC(0)"] > 0.85) == (1, True, True)
    with open_movie(tmp_path / "ctc") as masks:
        np.testing.assert_array_equal(np.array(list(masks)) > 0, movie.labels > 0)


@pytest.mark.extras
@pytest.mark.parametrize("cells", ["rough", "binary", "points"])
def test_it_stays_valid_on_any_kind_of_cells(cells, tmp_path):
    movie = simulate(Scene(cells=30, merged=0.2, cut=0.03, missing=0.05, seed=2))
    labels = {"rough": movie.labels, "binary": movie.labels > 0}.get(cells)
    found = detect(movie.images, labels, points=movie.points if labels is None else None)
    found.save(tmp_path, export=["ctc", "rois", "movie"])
    assert challenge_scores(movie, tmp_path / "ctc", tmp_path)["Valid"] == 1
    assert len(read_divisions(tmp_path / "ctc")) == len(found.events) > 0
    assert tifffile.imread(tmp_path / "annotated.tif").shape == (*movie.images.shape, 3)


@pytest.mark.extras
def test_another_trackers_lineage_gets_its_divisions(movie, files, mitodix, tmp_path):
    tracks = movie.tracks.copy()  # as from a tracker that follows one daughter, and knows no parent
    for division in movie.divisions[::-1]:
        tracks[tracks == division.daughter1.label] = division.mother.label
    save_tracks(tracks, {}, tmp_path / "theirs", "mask", "res_track.txt")
    mitodix(
        "detect", files / "images.tif", "--lineage", tmp_path / "theirs", "--out", tmp_path / "o"
    )
    scores = challenge_scores(movie, tmp_path / "o" / "ctc", tmp_path)
    assert (scores["TRA"], scores["BC(0)"]) == (1, 1)


@pytest.mark.extras
@pytest.mark.parametrize("deep", [False, True])
def test_trackmate_and_geff_hold_the_same_graph(result, volume, deep, tmp_path):
    import geff
    import pycellin

    found = (
        detect(volume.images, volume.labels, spacing=(2, 1, 1), pixel_size=0.5) if deep else result
    )
    replace(found, inputs={"images": {"path": '<a & "b">\x01.tif'}}).save(
        tmp_path, export=["trackmate", "geff"]
    )
    graph, families = (
        geff.read(tmp_path / "lineage.geff")[0],
        pycellin.load_TrackMate_XML(tmp_path / "trackmate.xml"),
    )
    mothers = sorted(event.mother.position[-1] for event in found.events)
    assert sorted(graph.nodes[n]["x"] for n in graph if graph.out_degree(n) == 2) == pytest.approx(
        mothers, abs=0.01
    )
    lineages = list(families.data.cell_data.values())
    assert sum(one.number_of_edges() for one in lineages) == graph.number_of_edges()
    in_micrometres = sorted(one.nodes[n]["cell_x"] for one in lineages for n in one.get_divisions())
    assert in_micrometres == pytest.approx(np.multiply(mothers, 0.5), abs=0.01)


def test_too_many_tracks_for_16_bits_do_not_wrap(result, tmp_path):
    labels = np.arange(70_000).reshape(1, 250, 280) + 1
    where, ones = np.argwhere(labels[0]).astype(float), np.ones(labels.size)
    cells = Cells.of(0 * labels.ravel(), labels.ravel(), where, ones, ones, ones)
    moves = Moves(*np.zeros((3, 0), int))
    many = replace(
        result,
        events=[],
        cells=cells,
        moves=moves,
        labels=labels,
        shape=(250, 280),
        cells_per_frame=[70_000],
    )
    many.save(tmp_path, report=False, export=["ctc"])
    assert len(np.unique(tifffile.imread(tmp_path / "ctc" / "mask000.tif"))) == 70_000


def test_the_biology_is_that_of_the_simulation():
    scene = Scene(
        (320, 320), frames=80, cells=20, interval=10, cycle=480, asymmetry=0.3, asymmetric=0.5
    )
    movie = simulate(scene)
    found = detect(movie.images, movie.labels, interval=10)
    figures, events = of_movie(found), found.biology
    assert figures["rate_per_hour_low"] < np.log(2) / 8 < figures["rate_per_hour_high"]
    assert figures["doubling_hours"] == pytest.approx(8, rel=0.25)
    assert np.nanmedian(events["cycle_hours"]) == pytest.approx(8, rel=0.15)
    assert 20 <= np.nanmedian(events["mitosis_min"]) <= 50
    uneven = events["asymmetric"] == 1
    assert 0.3 < figures["asymmetric_share"] == uneven.mean() < 0.7
    assert np.median(events["intensity_ratio"][uneven]) == pytest.approx(1.3 / 0.7, rel=0.1)
    assert np.median(events["intensity_ratio"][~uneven]) < 1.15


def test_the_angle_is_anticlockwise_from_x(result):
    for event, angle in zip(result.events, np.radians(result.biology["angle"])):
        down, right = np.subtract(event.daughter1.position, event.daughter2.position)
        assert np.cos(angle) * -down == pytest.approx(np.sin(angle) * right, abs=1e-6)


def test_other_channels_are_measured(movie, files, mitodix):
    stack = np.stack([(7 * movie.tracks).astype(np.uint16), movie.images], axis=1)
    tifffile.imwrite(files / "two.tif", stack, imagej=True, metadata={"axes": "TCYX"})
    mitodix(
        "detect",
        files / "two.tif",
        "--channel",
        1,
        "--labels",
        files / "labels.tif",
        "--out",
        files / "o",
    )
    means = sorted(float(row["mother_channel_0"]) for row in read_csv(files / "o" / "events.csv"))
    assert means == pytest.approx(sorted(7 * d.mother.label for d in movie.divisions), rel=0.01)
