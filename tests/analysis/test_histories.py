import numpy as np
import pytest

from mitodix_core import detect
from mitodix_core.analysis.histories import histories
from mitodix_core.simulation import Scene, simulate


def test_each_track_is_measured_from_its_own_start():
    movie = simulate(Scene((200, 200), frames=30, cells=8, radius=8, cycle=400, missing=0.03))
    result = detect(None, movie.labels, spacing=(2, 1))
    tracks, found = result.tracks, histories(result)
    assert found.generation.max() >= 2 and (found.age[found.is_last] > 5).any()
    parent = dict(zip(tracks.track, tracks.parent))
    for track in parent:
        rows = tracks.track == track
        own, frames, where = found[rows], tracks.cells.frame[rows], tracks.cells.position[rows]
        line = [track]
        while parent[line[-1]]:
            line.append(parent[line[-1]])
        assert {*own.founder} == {line[-1]} and {*own.generation} == {len(line) - 1}
        assert own.age.tolist() == (frames - frames[0] + 1).tolist()
        assert np.flatnonzero(own.is_last).tolist() == [len(own) - 1]
        steps = np.diff(where, axis=0, prepend=where[:1]) * (2, 1)
        assert own.step == pytest.approx(steps)
        assert own.path == pytest.approx(np.hypot(*steps.T).cumsum())
        assert own.displacement == pytest.approx(np.hypot(*steps.cumsum(axis=0).T))
