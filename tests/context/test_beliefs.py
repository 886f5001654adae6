"""The marginals, against the enumeration of every state of a small graph."""

from itertools import product

import numpy as np
import pytest

from mitodix_core.context.beliefs import Weights, propagate
from mitodix_core.context.edges import Edges
from mitodix_core.context.outlines import Conflicts


def enumerated(edges, sets, weights):
    listed = [
        (weight, own[outgoing], own[incoming])
        for rows, logs, (outgoing, incoming) in zip(
            edges, weights.edges, [np.s_[:1, 1:], np.s_[:1, 1:], np.s_[1:, :1]]
        )
        for own, weight in zip(rows, logs)
    ]
    count, states, chances = len(weights.real), [], []
    for used in product([0, 1], repeat=len(listed)):
        ports = np.zeros((2, count), int)
        for on, (_, sources, targets) in zip(used, listed):
            ports[0, sources] += on
            ports[1, targets] += on
        for real in map(np.array, product([0, 1], repeat=count)) if ports.max() < 2 else ():
            if (ports <= real).all() and all(real[one].sum() < 2 for one in sets):
                leaves, appears = real - ports
                own = real @ weights.real + appears @ weights.appears + leaves @ weights.leaves
                chances.append(np.exp(own + np.dot(used, [edge[0] for edge in listed])))
                states.append([*used, *real, *appears, *leaves])
    return np.average(states, axis=0, weights=chances)


def both(moves, splits, merges, sets, seed):
    rng = np.random.default_rng(seed)
    edges = Edges(
        *(np.array(x, int).reshape(-1, n) for x, n in zip((moves, splits, merges), (2, 3, 3)))
    )
    count = 1 + max(own.max(initial=0) for own in edges)
    weights = Weights(
        [rng.normal(0, 1.5, len(own)) for own in edges],
        *rng.normal([[2], [-1], [-1]], 1, (3, count)),
    )
    members = np.array([(i, n) for n, one in enumerate(sets) for i in one], int).reshape(-1, 2)
    conflicts = Conflicts(*members.T)
    found = propagate(edges, conflicts, weights, propagate(edges, conflicts, weights))
    ours = np.concatenate([*found.edges, found.real, found.appears, found.leaves])
    return ours, enumerated(edges, sets, weights)


@pytest.mark.parametrize("seed", range(4))
def test_without_loops_they_are_exact(seed):
    ours, exact = both([(0, 3), (1, 4), (5, 7)], [(0, 1, 2)], [(7, 3, 6)], [], seed)
    np.testing.assert_allclose(ours, exact, atol=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_conflict_set_is_exact_too_and_matters(seed):
    graph = [(0, 1), (2, 3)], [(3, 4, 5)], []
    ours, exact = both(*graph, [[1, 3]], seed)
    np.testing.assert_allclose(ours, exact, atol=1e-3)
    assert abs(ours - both(*graph, [], seed)[0]).max() > 0.1


@pytest.mark.parametrize("seed", range(4))
def test_with_loops_they_are_close(seed):
    moves = [(0, 2), (0, 3), (1, 3), (1, 4), (1, 2)]
    ours, exact = both(moves, [(0, 2, 3), (1, 3, 4)], [(3, 0, 1)], [], seed)
    assert abs(ours - exact).mean() < 0.05
