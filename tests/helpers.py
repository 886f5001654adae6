import csv
import os
from pathlib import Path

import numpy as np
import pytest

from mitodix_core import Settings
from mitodix_core.analysis.evaluation import evaluate
from mitodix_core.imaging.frame import frame_from_labels
from mitodix_core.simulation.files import save_movie
from mitodix_core.simulation.movie import simulate
from mitodix_core.simulation.scene import Scene

ROOT = Path(__file__).parents[1]


def need(path):
    """Return the path of a host's file. Without it a test skips, but in CI it fails."""
    if not (path and Path(path).exists()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{path} is missing: run bin/test")
    return Path(path)


def assert_same_tables(first, second, labels=True):
    """Compare two events.csv files as the interfaces must agree."""
    ours, theirs = read_csv(first), read_csv(second)
    assert len(ours) == len(theirs) > 0
    for one, other in zip(ours, theirs):
        assert float(one["probability"]) == pytest.approx(float(other["probability"]), abs=1e-3)
        ends = ("frame", "_x", "_y", "_z", "flags", *["_label"] * labels)
        assert [one[k] for k in one if k.endswith(ends)] == [
            other[k] for k in other if k.endswith(ends)
        ]


def score(result, movie):
    scene = movie.scene
    return evaluate(result.events, movie.divisions, radius=scene.radius, aspect=scene.aspect)


def places(events):
    return np.array([[e.frame, *np.ravel([cell.position for cell in e.cells])] for e in events])


def assert_same_events(first, second):
    assert len(first.events) == len(second.events) > 0
    np.testing.assert_allclose(places(first.events), places(second.events), atol=0.01)
    probabilities = [[event.probability for event in r.events] for r in (first, second)]
    np.testing.assert_allclose(*probabilities, atol=1e-3)


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def frame_of(image, labels, **settings):
    return frame_from_labels(0, image, labels, Settings(**settings))


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def make_plate(folder, count):
    rows = ["Name;Images;Labels;Treatment;Dose"]
    for i in range(count):
        treated = i % 2
        scene = Scene(
            (128, 128), frames=8, cells=9, radius=7, cycle=500 * (1 + 2 * treated), seed=i
        )
        save_movie(simulate(scene), folder / "movies", f"{i}_")
        files = f"movies/{i}_images.tif;movies\\{i}_labels.tif"
        rows.append(f"well {i};{files};{['control', '=drug'][treated]};{-treated},5")
    (folder / "plate.csv").write_text("\n".join(rows))
    return folder / "plate.csv"
