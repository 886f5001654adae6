"""States, fates and the figures that rest on them."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import read_csv
from scipy import ndimage as ndi

from benchmarks.mitoses import DRUGS, compare, scene_of
from mitodix_core import detect, load
from mitodix_core.analysis.summary import of_movie
from mitodix_core.analysis.survival import median_time
from mitodix_core.records.divisions import Cell, cells_at
from mitodix_core.simulation import Scene, simulate


@pytest.mark.parametrize("interval", [5, 30])
@pytest.mark.parametrize("drug", list(DRUGS)[:3])
def test_durations_and_fates(interval, drug):
    true, fates, durations, extra = compare(simulate(scene_of(interval, seed=1, **DRUGS[drug])))
    assert true > 10
    assert (min(fates, durations) / true >= 0.9, extra) == (True, 0)


def test_at_a_minute_a_frame_the_slow_start_of_a_mitosis_counts():
    movie = simulate(Scene(frames=90, cells=8, interval=1, wave=70, cycle=6000, seed=1))
    assert np.nanmedian(
        detect(movie.images, movie.labels).biology["mitosis_frames"]
    ) == pytest.approx(50, rel=0.1)


def test_a_well_that_arrests_differs_from_one_that_rests():
    resting, arrested = (
        detect(m.images, m.labels).columns("frames")["mitotic_index"]
        for m in map(simulate, (Scene(cycle=np.inf), Scene(arrested=1, cycle=700)))
    )
    assert (resting.max(), arrested[-1] > 0.9) == (0, True)


def test_death_in_interphase_is_no_mitosis():
    movie = simulate(Scene(dying=1, wave=150, cycle=1e5, frames=16))
    figures = of_movie(detect(movie.images, movie.labels, interval=30))
    assert figures["mitoses"] <= 1
    assert 12 <= figures["interphase_deaths"] <= 18  # nine in ten of the 20 cells die


@pytest.mark.parametrize("masks", ["parted", "shared at first"])
def test_a_multipolar_division_keeps_all_its_daughters(masks, tmp_path):
    movie = simulate(Scene(frames=16, cells=24, seed=3, tripolar=0.5))
    labels, parents = movie.labels.copy(), list(movie.lineage.parents.values())
    mothers = {p for p in parents if p and parents.count(p) == 3}
    for mother in mothers if masks != "parted" else ():
        _, second, third = (k for k, p in movie.lineage.parents.items() if p == mother)
        t = movie.lineage.tracks[third][0].frame
        labels[t][movie.tracks[t] == third] = labels[t][movie.tracks[t] == second][0]
    detect(movie.images, labels).save(tmp_path, report=False)
    result = load(tmp_path)
    graph = [parent for (parent,) in result.napari_tracks()[1].values()]
    found = [one.track for one in result.course.mitoses if one.fate == "multipolar"]
    assert len(found) >= len(mothers) - 1 > 0
    assert {graph.count(track) for track in found} == {3}


def test_what_cannot_show_entry_leaves_the_columns_empty(movie, tmp_path):
    result = detect(None, points=movie.points)
    result.save(tmp_path)
    rows = read_csv(tmp_path / "mitoses.csv")
    assert len(rows) == len(result.events) > 0
    assert {row["entry_frame"] + row["duration_frames"] for row in rows} == {""}
    assert {row["mitotic_index"] for row in read_csv(tmp_path / "frames.csv")} == {""}
    assert result.course.hidden in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_masks_alone_show_entry_if_mothers_shrink(movie):
    assert np.nanmedian(detect(None, movie.labels).biology["mitosis_frames"]) in (1, 2)


def test_the_median_allows_for_ends_that_were_not_seen():
    rng = np.random.default_rng(0)
    true, watched = rng.normal(40, 10, 2000), rng.uniform(0, 60, 2000)
    assert np.median(true[true < watched]) < 36
    assert median_time(np.minimum(true, watched), true < watched) == pytest.approx(40, abs=1)
    assert np.isnan(median_time(np.arange(5), np.arange(5) == 0))


def test_a_daughter_that_the_edge_cuts_is_not_called_asymmetric(movie):
    division = movie.divisions[2]
    edge = round(max(cell.position[1] for cell in division.cells[1:])) - 1
    result = detect(movie.images[..., :edge], movie.labels[..., :edge], threshold=0.01)
    (row,) = (
        r
        for r in result.table()
        if r["frame"] == division.frame
        and r["mother_x"] > edge - 25
        and abs(r["mother_y"] - division.mother.position[0]) < 3
    )
    sizes = row["daughter1_size"], row["daughter2_size"]
    assert (max(sizes) / min(sizes) > 1.5, row["asymmetric"]) == (True, None)


def test_an_impossibly_short_cycle_is_flagged(movie):
    result = detect(movie.images, movie.labels)
    tracks, first = result.tracks, result.events[0]
    mother = tracks.following[tracks.anchors[0, 1]]
    cells = cells_at(tracks.cells, np.array([mother, tracks.following[mother]]))
    again = replace(
        first, mother=cells[0], daughter1=cells[1], daughter2=Cell(cells[1].frame, (5.0, 5.0))
    )
    flags = replace(result, events=[*result.events, again]).columns("mitoses")["flags"]
    assert flags.count("short_cycle") == 1


def test_traces_are_aligned_and_have_no_background(movie, tmp_path):
    """The reporter is 300 in mothers' nuclei, 100 in all others and 40 around them."""
    mothers = [division.mother.label for division in movie.divisions]
    inside = np.where(np.isin(movie.tracks, mothers), 300, 100)
    around = 40 * (ndi.maximum_filter(movie.tracks, (1, 19, 19)) > 0)
    reporter = 1000 + np.arange(256) / 4 + np.where(movie.tracks, inside, around)
    detect(movie.images, movie.labels, channels={"Cdt1 (RFP)": reporter}).save(tmp_path)
    traces = load(tmp_path).columns("traces")
    before = traces["frames_from_division"] < 0
    assert list(before) == [role == "mother" for role in traces["role"]]
    medians = [
        np.nanmedian(x)
        for x in (traces["signal"][before], traces["signal"][~before], traces["ring"])
    ]
    assert medians == pytest.approx([300, 100, 40], abs=8)


def test_a_look_that_all_cells_drift_into_is_no_sign_of_mitosis():
    """Each cell brightens all through her cycle, and the masks are all alike."""
    movie = simulate(Scene((320, 320), frames=40, cells=20, cycle=900))
    y, x = np.indices((320, 320))
    images = np.random.default_rng(0).normal(500, 5, movie.images.shape)
    labels = np.zeros_like(movie.labels)
    for track, cells in movie.lineage.tracks.items():
        for cell in cells:
            disc = np.hypot(y - cell.position[0], x - cell.position[1]) < 8
            labels[cell.frame][disc] = track
            images[cell.frame][disc] -= 600 - 15 * (cell.frame - cells[0].frame)
    result = detect(images, labels)
    assert len(result.events) > 10
    assert result.course.hidden
