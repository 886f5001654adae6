"""Masks alone, points alone, objects that are no cells, and volumes without a spacing."""

import json

import numpy as np
import pytest
from helpers import assert_same_events, assert_same_tables, read_csv, score

from mitodix_core import InputError, Session, detect, load
from mitodix_core.records.files import EXPORTS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def filled(columns, end):
    return {np.isfinite(v).any() for k, v in columns.items() if k.endswith(end)}


def write_points(path, points):
    np.savetxt(path, points, delimiter=",", header="frame,y,x", comments="")
    return path


def test_masks_alone(movie, method):
    result = detect(None, movie.labels, method=method)
    assert score(result, movie).f1 > 0.5
    for table in ("events", "tracks"):
        assert filled(result.columns(table), "intensity") == {False}
        assert filled(result.columns(table), "size") == {True}


@pytest.mark.parametrize("deep", [False, True])
@pytest.mark.parametrize("kind", ["labels", "points"])
def test_a_session_without_images_equals_detect(movie, volume, deep, kind):
    one, session = volume if deep else movie, Session()
    for t, labels in enumerate(one.labels):
        points = one.points[one.points[:, 0] == t, 1:]
        session.add(None, **{kind: labels if kind == "labels" else points})
    ours, theirs = session.result(), detect(None, **{kind: getattr(one, kind)})
    np.testing.assert_equal(ours.columns("tracks"), theirs.columns("tracks"))
    assert (ours.identity, ours.settings) == (theirs.identity, theirs.settings)


def test_the_fingerprint_ignores_numbering_and_order(movie):
    labels, points = movie.labels[:2], movie.points[movie.points[:, 0] < 2]
    numbers = np.append(0, np.random.default_rng(0).permutation(500) + 1)
    one, same, other = (detect(None, x).identity for x in (labels, numbers[labels], labels[::-1]))
    assert one == same != other
    assert detect(points=points).identity == detect(points=points[::-1]).identity


@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1e-6, -1e-3), (1e4, 1e9)])
def test_points_alone_in_any_unit(movie, unit, origin, mitodix, tmp_path):
    points = movie.points * [1, unit, unit] + [0, origin, origin]
    result, out = detect(points=points), tmp_path / "out"
    assert result.radius == pytest.approx(unit * detect(points=movie.points).radius)
    assert filled(result.columns("tracks"), ("size", "intensity", "elongation")) == {False}
    table = write_points(tmp_path / "p.csv", points)
    mitodix("detect", "--points", table, "--out", out, "--export", "trackmate")
    saved = load(out)
    np.testing.assert_allclose(saved.cells.position, result.cells.position, 0, unit / 10)
    cells = [points[points[:, 0] == t][i, :0:-1].tolist() for t, i in ((0, 0), (1, 0), (1, 1))]
    added = {"verdict": "accept", "about": {"mother_frame": 0, "frame": 1, "cells": cells}}
    record = {"format_version": 1, "movie": saved.identity, "decisions": [added]}
    (tmp_path / "d.json").write_text(json.dumps(record))
    table.unlink()
    mitodix("review", out, tmp_path / "d.json")
    assert "added" in [row["flags"] for row in read_csv(out / "reviewed" / "events.csv")]
    (out / "pictures.zip").unlink()
    mitodix("report", out)
    assert "needs images or masks" in mitodix("report", out, "--export", "ctc", fails=True)


def test_masks_alone_give_every_export_now_or_later(files, mitodix, tmp_path):
    exports = ",".join(name for name, export in EXPORTS.items() if not export.needs) + ",rois"
    first, second = tmp_path / "first", tmp_path / "second"
    mitodix("detect", "--labels", files / "labels.tif", "--out", first, "--export", exports)
    mitodix("detect", "--labels", files / "labels.tif", "--out", second, "--no-report")
    mitodix("report", second, "--export", exports)
    for name in ("ctc/mask005.tif", "ctc/res_track.txt", "roles/t0005_mothers.tif"):
        assert (first / name).read_bytes() == (second / name).read_bytes()
    mitodix("detect", "--lineage", first / "ctc", "--out", tmp_path / "third")
    assert len(load(tmp_path / "third").events) == len(load(first).events)


def test_a_batch_without_images(files, movie, mitodix, tmp_path):
    write_points(files / "p.csv", movie.points)
    (files / "all.csv").write_text("labels,points\nlabels.tif,\n,p.csv\n")
    words = "batch", files / "all.csv", "--out", tmp_path / "out", "--workers", 1
    assert "0 done before" in mitodix(*words)
    assert "2 done before" in mitodix(*words)
    mitodix("detect", "--labels", files / "labels.tif", "--out", tmp_path / "one")
    assert_same_tables(tmp_path / "out" / "labels" / "events.csv", tmp_path / "one" / "events.csv")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "give the images, `labels`"),
        ({"points": []}, "no point"),
        ({"points": [(0, 1, 1)], "method": "published"}, "needs images or masks"),
        ({"points": [(0, 1, np.nan)]}, "NaN"),
        ({"points": [(0.5, 1, 1)]}, "whole numbers"),
        ({"points": [(0, 1, 1), (30, 1, 1), (60, 1, 1)]}, "no two frames in a row"),
        ({"points": [(0, 1)]}, r"a row of \(y, x\)"),
        ({"labels": np.zeros((2, 9, 9)), "channel": 1}, "needs the images"),
    ],
)
def test_what_cannot_be_done_is_named(given, message):
    with pytest.raises(InputError, match=message):
        detect(**given)


def test_lone_points_and_empty_frames_give_valid_results(tmp_path):
    for given in ({"points": [(2, 1, 1), (3, 1, 1)]}, {"labels": np.zeros((3, 9, 9), int)}):
        result = detect(**given)
        result.save(tmp_path)
        assert result.events == [] and (tmp_path / "report.html").exists()


def test_specks_and_a_giant_are_no_cells(movie):
    clean = np.pad(movie.labels, [(0, 0), (0, 0), (0, 200)])
    dirty = clean.copy()
    dirty[:, 20:200, 280:440] = 900
    dirty[:, 230, 260:440:3] = 1000 + np.arange(60)
    ours, theirs = detect(None, dirty), detect(None, clean)
    assert_same_events(ours, theirs)
    assert (ours.cells_per_frame, ours.radius) == (theirs.cells_per_frame, theirs.radius)
    assert ours.estimated["objects_left_out"] == 61 * len(dirty)


def test_a_small_daughter_is_a_cell_and_a_radius_is_honoured():
    labels = np.zeros((2, 40, 300), np.uint8)
    for i in range(8):
        labels[:, 5:25, 30 * i : 30 * i + 20] = i + 1
    labels[:, 30:36, 10:16] = 9  # a sixth of a mother who had shrunk by half
    assert detect(None, labels).cells_per_frame == [9, 9]
    assert detect(None, labels, radius=7).radius == 7


@pytest.mark.parametrize("kind", ["images", "labels"])
@pytest.mark.parametrize("every", [1, 2])
def test_the_z_step_comes_from_the_cells(volume, kind, every):
    result = detect(**{kind: getattr(volume, kind)[:2, ::every]})
    assert result.estimated["z_step"] == pytest.approx(2 * every, rel=0.2)
    assert result.settings.spacing == (result.estimated["z_step"], 1, 1)
    assert "z_step" not in detect(None, volume.labels[:2], spacing=(1, 1, 1)).estimated


def test_cells_that_the_stack_cuts_in_half_give_their_z_step():
    z, y, x = np.ogrid[:8, -25:25, -25:25]
    dome = (4 * z) ** 2 + y**2 + x**2 < 20**2
    assert detect(None, dome[None]).estimated["z_step"] == pytest.approx(4, rel=0.15)


@pytest.mark.parametrize(("step", "depth"), [(1, 6), (1, 1), (4, 6)])
def test_points_stay_cubic_unless_their_neighbours_say_otherwise(step, depth):
    where = np.argwhere(np.ones((depth, 7, 7))) * 10.0
    where = (where + np.random.default_rng(0).normal(0, 2, where.shape)) / (step, 1, 1)
    result = detect(points=np.column_stack([np.zeros(len(where)), where]))
    assert result.estimated["z_step"] == pytest.approx(step, rel=0.25)
