from dataclasses import replace

import numpy as np
import pytest
from helpers import assert_same_events, read_csv

from mitodix_core import InputError, detect
from mitodix_core.analysis.evaluation import evaluate
from mitodix_core.cli import main
from mitodix_core.simulation import CRYPT, Scene, simulate
from mitodix_core.simulation.files import save_movie

pytestmark = pytest.mark.extras
SMALL = ["--trees", "4", "--features", "25", "--depth", "14"]


@pytest.fixture(scope="module")
def crypt():
    return simulate(replace(CRYPT, frames=24, seed=9))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Two movies from a table: one with labels, one partly annotated and with lone mothers."""
    home = tmp_path_factory.mktemp("training")
    assert main(["simulate", str(home), "--crypt"]) == 0
    header, *rows = (home / "second_divisions.csv").read_text().splitlines()
    lone = [",".join(row.split(",")[:3]) + ",,,," for row in rows[1::4]]
    (home / "some.csv").write_text("\n".join([header, *rows[::2], *lone]))
    (home / "movies.csv").write_text(
        "images,labels,divisions\nfirst_images.tif,first_labels.tif,first_divisions.csv\n"
        "second_images.tif,,some.csv\n"
    )
    assert (
        main(["train", str(home / "movies.csv"), "--out", str(home / "crypt.model"), *SMALL]) == 0
    )
    return home / "crypt.model"


def test_haar_features_are_box_means_however_the_sample_is_turned():
    from mitodix_core.forest.haar import responses, turns_of
    from mitodix_core.forest.planes import Layout

    layout, image = Layout.of((40, 50), 5, 1), np.random.default_rng(0).random((1, 40, 50))
    flat = layout.integrals(image)
    level = np.diff(np.diff(flat.reshape(40 + 2 * layout.margin, -1, 2)[..., 0], axis=0), axis=1)
    level = level[layout.margin - 1 :, layout.margin - 1 :]
    feature = np.float32([[[1, 0, 1, 0, 0.4, 0.2], [-1, 0, 0, 0, 0, 0]]])
    place = np.tile([*[layout.address(20, 30)] * 3, *layout.strides], (2, 1))
    turns = turns_of(np.array([0, np.pi / 2]), np.ones(2), np.full(2, 5.0))
    expected = level[23:28, 29:32].mean(), level[19:22, 33:38].mean()
    np.testing.assert_allclose(responses(flat, place, turns, feature)[0], expected, rtol=1e-5)


def test_a_model_finds_and_outlines_the_divisions_of_another_crypt(model, crypt, mitodix, tmp_path):
    result = detect(crypt.images, model=model)
    assert evaluate(result.events, crypt.divisions, radius=CRYPT.radius).f1 > 0.7
    cells = [cell for event in result.events for cell in event.cells[1:]]
    true = [
        crypt.tracks[c.frame] == crypt.tracks[c.frame][tuple(map(round, c.position))] for c in cells
    ]
    assert np.median([c.size / own.sum() for c, own in zip(cells, true)]) == pytest.approx(
        1, abs=0.25
    )
    save_movie(crypt, tmp_path)
    mitodix(
        "detect",
        tmp_path / "images.tif",
        "--model",
        model,
        "--out",
        tmp_path / "o",
        "--export",
        "rois,ctc",
    )
    rows = read_csv(tmp_path / "o" / "events.csv")
    assert [float(row["mother_x"]) for row in rows] == [row["mother_x"] for row in result.table()]
    assert all(float(row["daughter1_elongation"]) >= 1 for row in rows)
    mitodix("report", tmp_path / "o", "--export", "movie")


def test_gain_and_offset_do_not_matter(model, crypt):
    first, second = (
        detect(images, model=model) for images in (crypt.images, crypt.images * 4.0 + 3e4)
    )
    assert_same_events(first, second)


def test_a_model_in_memory_gives_a_result_that_can_be_saved(model, crypt, tmp_path):
    from mitodix_core.forest import Model

    result = detect(crypt.images, model=Model.load(model))
    result.save(tmp_path)
    assert len(read_csv(tmp_path / "events.csv")) == len(result.events) > 0


def test_a_division_in_neighbouring_slices_is_reported_once(model, crypt):
    flat, quiet = (
        detect(crypt.images, model=model),
        np.broadcast_to(crypt.images[0], crypt.images.shape),
    )
    deep = detect(np.stack([quiet, crypt.images, crypt.images, quiet], axis=2), model=model)
    assert [e.frame for e in deep.events] == [e.frame for e in flat.events] != []
    assert {event.mother.position[0] for event in deep.events} <= {1, 2}


def test_one_movie_is_validated_over_time_and_its_own_events_can_annotate_it(movie, files, mitodix):
    mitodix("detect", files / "images.tif", "--out", files / "first")
    words = [files / "images.tif", "--divisions", files / "first" / "events.csv", *SMALL]
    assert "over blocks of time" in mitodix("train", *words, "--out", files / "m")
    found = detect(movie.images, model=files / "m").events
    assert evaluate(found, movie.divisions, radius=10).f1 > 0.8
    assert "no model" in mitodix("train", *words, "--out", files / "labels.tif", fails=True)
    assert "outside" in mitodix(
        "train", *words, "--units", "um", "--pixel-size", 0.1, "--out", files / "m", fails=True
    )


def test_a_wrong_channel_count(model, movie, files, mitodix):
    error = mitodix(
        "detect", files / "images.tif", "--model", model, "--out", files / "o", fails=True
    )
    assert "needs 2 channels" in error
    with pytest.raises(InputError, match="needs 2 channels"):
        detect(movie.images, model=model)


@pytest.mark.parametrize("harm", ["cut", "loop", "far box", "pickle", "later"])
def test_a_damaged_model_is_refused(model, crypt, tmp_path, harm):
    with np.load(model) as file:
        arrays = dict(file)
    if harm == "loop":
        arrays["forest.child"][1] = 1
    elif harm == "far box":
        arrays["judge.feature"][0, 0, 2] = 1e6
    elif harm == "pickle":
        arrays["about"] = np.array([{}])
    elif harm == "later":
        arrays["about"] = np.array('{"format_version": 2}')
    np.savez(path := tmp_path / "m.npz", **arrays)
    if harm == "cut":
        path.write_bytes(path.read_bytes()[:-999])
    with pytest.raises(InputError, match="later Mitodix" if harm == "later" else "damaged"):
        detect(crypt.images, model=path)


def test_training_on_coarse_z_stacks():
    from mitodix_core.forest import Annotated, Growth, train

    movie = simulate(Scene((3, 200, 200), z_step=8, frames=16, cells=24, cycle=700))
    taught = Annotated(movie.images, movie.divisions, movie.labels)
    model = train([taught], Growth(trees=4, features=25))
    found = detect(movie.images, model=model, spacing=movie.scene.aspect).events
    assert evaluate(found, movie.divisions, radius=10, aspect=movie.scene.aspect).f1 > 0.6


def test_a_few_divisions_cannot_turn_a_term_against_itself():
    """These two happen to have a lower verdict than the false candidates."""
    from mitodix_core.forest.crf import Field

    terms = np.random.default_rng(0).uniform(0.2, 0.5, (200, 4))
    terms[:2] = [[1.3, 1.2, 0.1, 0.1], [1.1, 1.4, 0.0, 0.1]]
    field, _ = Field(0.7, 0.5).fitted(terms, np.arange(200) < 2)
    plain, false = field.probability(np.array([[1.0, 1.0, 1.0, 1.0], [0.4] * 4]))
    assert field.weights[-1] > 4 and plain > 0.9 and false < 0.1


def test_a_sample_responds_alike_to_its_own_feature_and_to_many():
    """A split is chosen by the one, and followed by the other."""
    from mitodix_core.forest.haar import own_responses, random_features, responses, turns_of
    from mitodix_core.forest.planes import Layout

    rng, layout, rows = np.random.default_rng(0), Layout.of((40, 50), 5, 2), np.arange(60)
    flat = layout.integrals(rng.random((2, 40, 50)))
    views = layout.address(*rng.integers(40, size=(2, 60, 3)))
    place = np.column_stack([views, np.tile(layout.strides, (60, 1))])
    turns = turns_of(rng.uniform(0, 7, 60), rng.choice([-1, 1], 60), rng.uniform(4.5, 5.5, 60))
    features, own = random_features(60, 4, 3, rng), rng.permutation(60)
    np.testing.assert_allclose(
        own_responses(flat, place, turns, rows, features, own),
        responses(flat, place, turns, features)[own, rows],
        atol=1e-3,
    )


@pytest.mark.parametrize(("by_votes", "expected"), [(False, 1), (True, 2)])
def test_a_split_parts_the_classes_or_the_votes(by_votes, expected):
    from mitodix_core.forest.splits import best_test

    rng, kind, side = np.random.default_rng(0), np.repeat([1, 2], 40), np.tile([0, 1], 40)
    values = np.float32([np.zeros(80), kind - 1, side, rng.random(80)] + rng.random((4, 80)) / 1e4)
    given = values, kind, np.float32(np.outer(side, np.ones(4))), np.ones(3), by_votes, 50
    best, threshold = best_test(*given, 10)
    assert best == expected and (values[best] > threshold).sum() == 40
    assert best_test(*given, 41)[0] == -1
