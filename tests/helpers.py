import csv

import numpy as np

from mitodix_core import Settings
from mitodix_core.evaluation import evaluate
from mitodix_core.frames.frame import frame_from_labels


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
