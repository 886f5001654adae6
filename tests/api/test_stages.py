"""What a session says of its last two frames is what its result is made from."""

import numpy as np
import pytest

from mitodix_core import InputError, Session
from mitodix_core.simulation import Scene, simulate


@pytest.fixture(scope="module")
def movie():
    return simulate(Scene(frames=12, cells=20, seed=1))


def frames(movie, given):
    for image, labels in zip(movie.images, movie.labels):
        if given == "points":
            centres = [np.argwhere(labels == n).mean(axis=0) for n in np.unique(labels)[1:]]
            yield {"image": None, "points": np.array(centres)}
        else:
            yield {"image": image if given == "both" else None, "labels": labels}


@pytest.mark.parametrize(
    ("method", "given"),
    [("context", "both"), ("context", "masks"), ("context", "points"), ("published", "both")],
)
def test_pairs_start_from_candidates_and_hold_the_events(movie, method, given):
    asked, unasked = Session(method=method), Session(method=method)
    likely = set()
    for frame in frames(movie, given):
        asked.add(**frame)
        unasked.add(**frame)
        (cells, _, candidate), pairs = asked.candidates(), asked.pairs()
        changed = set(map(tuple, cells.position[candidate]))
        for t, *family, score in zip(
            pairs.daughter.frame, *(map(tuple, one.position) for one in pairs[:3]), pairs.score
        ):
            assert changed & set(family[:2]) and 0 <= score <= 1
            if score > 0.05:
                likely.add((t, *family))
    events = asked.result().events
    assert events == unasked.result().events
    final = {
        (event.frame, one.position, other.position, event.mother.position)
        for event in events
        for one, other in (event.cells[1:], event.cells[:0:-1])
    }
    final, likely = ({(t, *np.round(xs, 1).flat) for t, *xs in own} for own in (final, likely))
    assert final and len(final & likely) >= 0.7 * len(final) and len(likely) <= 2 * len(final)


@pytest.mark.parametrize("method", ["context", "published"])
def test_first_empty_and_lonely_frames(method):
    session = Session(method=method)
    with pytest.raises(InputError, match="before the first frame"):
        session.pairs()
    empty, mother, daughters = np.zeros((3, 64, 64), int)
    mother[24:40, 24:40], daughters[26:37, 18:29], daughters[26:37, 34:46] = 7, 3, 5
    for labels in (mother, empty, mother):
        session.add(None, labels)
        assert not len(session.pairs().score)
        assert len(session.candidates().similarity) == labels.any()
    session.add(None, daughters)
    pairs = session.pairs()
    if method == "context":
        assert [one.label.tolist() for one in pairs[:3]] == [[3, 5], [5, 3], [7, 7]]
        assert pairs.score.min() > 0.5
