from itertools import combinations

import numpy as np
import pytest
from scipy.spatial import Delaunay

from mitodix_core.published.neighbours import stochastic_delaunay


def edges(points, seed=0):
    found = stochastic_delaunay(np.array(points, float), np.random.default_rng(seed))
    assert found.shape[1] == 2
    return set(map(tuple, found.tolist()))


@pytest.mark.parametrize("ndim", [2, 3])
@pytest.mark.parametrize("count", range(4))
def test_up_to_three_cells_are_all_neighbours(count, ndim):
    points = np.random.default_rng(0).random((count, ndim))
    assert edges(points) == set(combinations(range(count), 2))


@pytest.mark.parametrize("direction", [(0, 1), (1, 1), (0, 1, 1)])
def test_collinear_cells_are_joined_in_a_chain(direction):
    assert edges(np.outer(20 * np.arange(8), direction)) >= {(i, i + 1) for i in range(7)}


def test_a_square_gets_both_diagonals():
    assert len(edges([(0, 0), (0, 20), (20, 0), (20, 20)])) == 6


def test_it_adds_a_few_edges_to_the_plain_triangulation_and_follows_its_seed():
    points = np.random.default_rng(1).random((200, 2)) * 500
    plain = {pair for s in Delaunay(points).simplices for pair in combinations(sorted(s), 2)}
    assert plain < edges(points) == edges(points) != edges(points, seed=1)
    assert len(edges(points)) < 1.3 * len(plain)
