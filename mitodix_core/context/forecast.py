"""What each cell is expected to do next, as far as its past and its neighbours predict.

All are regressions on what does not depend on where the cell itself goes.
"""

from __future__ import annotations

from typing import Sequence

import numpy as np
from scipy.sparse import csr_matrix

from ..records.arrays import Array, length, ranked, solved, sum_by, tree_of
from ..system.parallel import in_blocks
from . import constants as c
from .edges import FRAMES_APART, Edges
from .graph import Forecast, Graph
from .outlines import MASK


class Forecaster:
    """Fits the `Forecast` of a graph."""

    def __init__(self, graph: Graph) -> None:
        self._graph, masks = graph, np.flatnonzero(graph.cells.kind == MASK)
        where, most = graph.places().spacetime(), max(c.NEIGHBOURHOODS)
        tree, axes = tree_of(where[masks]), graph.cells.centre.T.astype(np.float32, order="C")
        masks, near = np.append(masks, 0), np.empty((len(graph), most), np.int32)
        closeness = np.empty(near.shape, np.float32)
        # Near 0 amid other cells, and 0.6 at their rim.
        self.rim = np.empty((len(c.NEIGHBOURHOODS), len(graph)), np.float32)

        def look_around(rows: slice) -> None:
            apart, found = tree.query(where[rows], most + 1, distance_upper_bound=FRAMES_APART / 2)
            # The nearest is the cell itself, or the mask that it is a rival of.
            apart, found = apart[:, 1:].astype(np.float32), masks[found[:, 1:]]
            near[rows], closeness[rows] = found, 1 / (1 + apart)
            towards = np.array([(x.take(found) - x[rows, None]) / (apart + 1e-6) for x in axes])
            for rim, k in zip(self.rim, c.NEIGHBOURHOODS):
                rim[rows] = length(np.einsum("ink->ni", towards[:, :, :k])) / k

        in_blocks(look_around, len(graph), 4096)
        starts = np.arange(len(graph) + 1, dtype=np.int32)
        self._means = [  # each takes values of all hypotheses to sums over the neighbours
            csr_matrix(
                (closeness[:, :k].ravel(), near[:, :k].ravel(), k * starts), (len(graph),) * 2
            )
            for k in c.NEIGHBOURHOODS
        ]
        self.coefficients: dict[str, list[float]] = {}

    def fit(self, edges: Edges, moves: Array, splits: Array) -> Forecast:
        """Return the forecast, given the probability of each move and each split."""
        graph, count, frame = self._graph, len(self._graph), self._graph.cells.frame
        (pairs, moves), (triples, splits) = (
            (own.compress(kept, 0), belief[kept])
            for own, belief in ((edges.moves, moves), (edges.splits, splits))
            for kept in [(belief > c.LEAST_WEIGHT) & (frame[own[:, 1]] - frame[own[:, 0]] == 1)]
        )
        if not len(pairs):
            return graph.forecast
        early, late = pairs.T
        newborn, share = triples[:, 1:].T.ravel(), np.tile(splits, 2)
        born = np.bincount(newborn, share, count)

        def before(values: Array) -> Array:
            """Carry a value of each move to the hypothesis that it leads to."""
            return sum_by(late, (values.T * moves).T, count)

        steps = graph.displacement(pairs)
        sources, both = (
            np.append(early, triples[:, 0]),
            np.vstack([steps, graph.displacement(triples)]),
        )
        weights = np.append(moves, splits) * _trust(
            length(both - graph.forecast.step.take(sources, 0))
        )
        around = self._around(sources, both, weights)
        outward = np.subtract(*graph.cells.centre[triples[:, 1:].T])
        parting = sum_by(newborn, np.vstack([outward, -outward]) * share[:, None], count)
        trust = weights[: len(pairs)]
        own = before((steps - around[-1].take(early, 0)) * (trust / moves)[:, None])
        step = self._regress("step", [*around, own, parting], early, steps, trust)

        small = np.minimum(graph.relative_size, 0)
        grown = np.log(graph.cells.size[late] / graph.cells.size[early]) * bool(graph.amounts)
        trust = moves * _trust(abs(grown - graph.forecast.growth[early]))
        growth = self._regress(
            "growth", [born, small, before(grown.clip(-c.ALIKE, c.ALIKE))], early, grown, trust
        )

        def scale(name: str, errors: Array) -> Array:
            """Return each hypothesis's likely error, over a typical one's."""
            logs = np.log(errors + ranked(errors, 0.5) / 2 + 1e-6)
            logs -= np.average(logs, weights=moves)
            cues = [
                *self._around(early, logs, moves),
                before(logs),
                born,
                small,
                np.log(graph.unit),
                np.ones(count),
            ]
            return np.exp(self._regress(name, cues, early, logs, moves).clip(*c.ERROR_RANGE))

        stray = scale("stray", length(steps - step.take(early, 0)))
        return Forecast(step, stray, growth, scale("unrest", abs(grown - growth[early])))

    def _around(self, rows: Array, values: Array, weights: Array) -> list[Array]:
        """Return the neighbours' mean value in each neighbourhood, shrunk where few are known."""
        count = len(self._graph)
        known, sums = np.bincount(rows, weights, count), sum_by(rows, (values.T * weights).T, count)
        sums, known = sums.astype(np.float32), known.astype(np.float32)
        return [((mean @ sums).T / (mean @ known + 0.1)).T for mean in self._means]

    def _regress(
        self, name: str, cues: Sequence[Array], rows: Array, values: Array, weights: Array
    ) -> Array:
        """Return a prediction for every hypothesis, from a ridge regression on `rows`."""
        every = len(rows) // (2 * c.SAMPLE) + 1
        rows, values, weights = rows[::every], values[::every], every * weights[::every]
        x = np.transpose([cue.take(rows, 0).ravel() for cue in cues])
        weighted = x.T * weights.repeat(len(x) // len(rows))
        ridge = c.PRIOR_EVENTS * np.maximum((x**2).mean(axis=0), (values**2).mean()) + 1e-9
        fit = solved(weighted @ x + np.diag(ridge), weighted @ values.ravel())
        self.coefficients[name] = fit.tolist()
        return sum((cue * factor for cue, factor in zip(cues, fit)), np.zeros(1))


def _trust(errors: Array) -> Array:
    """As under Student's t, a large error says little about the next."""
    return 1 / (1 + errors**2 / (c.FREEDOM * ranked(errors, 0.5) ** 2 + 1e-12))
