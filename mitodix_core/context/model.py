"""The weight of each explanation: a cell moves, divides, appears or leaves, or its mask errs."""

from __future__ import annotations

from typing import Any, Callable, Sequence

import numpy as np
from scipy.special import logit

from ..records.arrays import TINY, Array, sum_by
from ..system.parallel import in_blocks
from . import constants as c
from .beliefs import Beliefs, Weights
from .densities import histogram_density, log_odds, rate
from .edges import Edges
from .evidence import mutual_best
from .forecast import Forecaster
from .graph import Changes, Graph
from .hypotheses import wholeness
from .likelihood import Likelihood
from .outlines import KINDS, MASK, REDRAWN, UNMASKED


class Model:
    """The edges of one movie, and their weights: a log rate plus a log density."""

    # The log weight of each edge, and of a split in either meaning.
    move: Array
    division: Array
    false_split: Array
    merge: Array

    def __init__(self, graph: Graph, edges: Edges) -> None:
        self.graph, self.edges = graph, edges
        self.forecaster, self.likelihood = Forecaster(graph), Likelihood(graph)
        self.changes = [graph.changes(own) for own in edges]
        gaps = np.arange(1, c.GAPS[1] + 1)
        self._priors = {
            "division": np.array(c.DIVISION_RATE),
            "merge": np.array(c.MERGE_RATE),
            "split": np.array(c.SPLIT_RATE),
            "lapse": np.array(c.LAPSE_RATE),
            "gap": np.append(1, c.GAP_RATE / gaps),
            "division_gap": np.append(1, c.DIVISION_GAP_RATE / np.sqrt(gaps)),
            "kind": np.array(c.KIND_RATES),
        }
        self.rates = dict(self._priors)
        self._end_cues, self._end_prior = self._cues_of_ends()
        self._ends = [self._end_cues @ self._end_prior] * 2
        between_masks = (graph.cells.kind[edges.moves] == MASK).all(axis=1)
        closeness = np.where(between_masks, -self.changes[0]["step"], -np.inf)
        likely = mutual_best(edges.moves, closeness, len(graph)) & between_masks
        self._typical_move = self.likelihood.fit_moves(self.changes[0], 1.0 * likely)
        self._anything = self._population()
        self._weigh()

    def keep(self, kept: Sequence[Array]) -> None:
        """Drop the other edges."""
        kept = [np.flatnonzero(rows) for rows in kept]
        self.edges = Edges(
            *(own.take(rows, 0).astype(np.intp) for own, rows in zip(self.edges, kept))
        )
        for own, rows in zip(self.changes, kept):
            for name in own:  # one at a time, since this is when memory is fullest
                own[name] = own[name][rows]
        moves, splits, merges = kept
        self.move, self.merge = self.move[moves], self.merge[merges]
        self.division, self.false_split = self.division[splits], self.false_split[splits]

    def add(self, edges: Edges) -> None:
        """Take more edges."""
        self.edges = Edges.joined([self.edges, edges])
        more = map(self.graph.changes, edges)
        self.changes = [
            {k: np.append(v, new[k]) for k, v in own.items()}
            for own, new in zip(self.changes, more)
        ]
        self._weigh()

    def hopeful(self) -> list[Array]:
        """Say which edges are not far less likely than the moves that they would displace."""
        leaving, arriving = prices = np.full((2, len(self.graph)), c.LEAST_PRICE)
        for price, ends in zip(prices, self.edges.moves.T):
            np.maximum.at(price, ends, self.move / 2)
        weights = self.move, np.logaddexp(self.division, self.false_split), self.merge
        sides = (leaving, arriving), (leaving, arriving), (arriving, leaving)
        return [
            weight - first[own[:, 0]] - sum(other[rows] for rows in own.T[1:]) > -c.HOPELESS
            for own, weight, (first, other) in zip(self.edges, weights, sides)
        ]

    def plausibility(self) -> Array:
        """Return each move's log weight beside a typical one's, with no regard to rivals."""
        return self.move - self._typical_move

    def weights(self, splits: Array, temperature: float) -> Weights:
        """Return all log weights, given those of the splits."""
        cells = self.graph.cells
        # To redraw a mask is one choice, into however many regions, so they share its price. That
        # includes what a typical move earns, so that more cells are not better in themselves.
        share = np.where(cells.kind == REDRAWN, np.minimum(cells.coverage + cells.bare, 1), 1)
        doubt = np.where(
            cells.kind == MASK, 0, np.log(self.rates["kind"][cells.kind]) - c.RIVAL_DOUBT
        )
        real = c.TRUST_IN_MASKS * cells.coverage + share * (doubt - self._typical_move)
        unmasked = c.TRUST_UNMASKED * wholeness(cells.size, self.graph.ndim)
        real += cells.bare * np.maximum(unmasked - c.TRUST_IN_MASKS * cells.coverage, 0)
        if self.graph.evidence.marker:  # in a spotted one, lobes are not rare
            usual = (cells.kind == MASK) & (cells.size < c.ONE_CELL * np.median(cells.size))
            spotted = rate((cells.lobes[usual] > 0).sum(), usual.sum(), c.LOBED_RATE)
            real += c.LOBE_WEIGHT * cells.lobes * np.log(spotted)
        first, last = (cells.frame == end for end in cells.frame[[0, -1]])
        appears = np.where(first, self._typical_move, np.minimum(self._ends[0], 0) + self._anything)
        leaves = np.where(last, 0, np.minimum(self._ends[1], 0))
        *edges, real, appears, leaves = (
            x / temperature for x in (self.move, splits, self.merge, real, appears, leaves)
        )
        return Weights(edges, real, appears, leaves)

    def refit_moves(self, beliefs: Beliefs) -> None:
        """Fit the forecast and the moves to the beliefs. `refit` must follow."""
        graph, (moves, splits, _) = self.graph, beliefs.edges
        graph.forecast = self.forecaster.fit(self.edges, moves, splits)
        for found, edges in zip(self.changes, self.edges):
            found.update(graph.surprises(edges, found))
        self._typical_move = self.likelihood.fit_moves(self.changes[0], moves)

    def refit(self, beliefs: Beliefs, divisions: Array, split_rate: float) -> None:
        """Fit all else, and weigh anew. `divisions` is each split's chance of being one."""
        graph, (moves, _, merges), cells = self.graph, beliefs.edges, beliefs.real.sum()
        self.likelihood.fit_divisions(self.changes[1], divisions)
        self.likelihood.fit_touching(self.changes[2], merges)
        kind, gaps = graph.cells.kind, c.GAPS[1] + 1
        counts = {
            "division": (divisions.sum(), cells),
            "merge": (merges.sum(), cells),
            "lapse": (moves @ self.changes[0]["lapses"], cells),
            "gap": (sum_by(self.changes[0]["gap"], moves, gaps), moves.sum()),
            "division_gap": (sum_by(self.changes[1]["gap"], divisions, gaps), divisions.sum()),
            "kind": (
                sum_by(kind, beliefs.real, len(KINDS)),
                np.bincount(kind, minlength=len(KINDS)),
            ),
        }
        self.rates = {name: rate(n, of, self._priors[name]) for name, (n, of) in counts.items()}
        self.rates["split"] = np.array(split_rate)
        for side, (chance, end) in enumerate(
            zip((beliefs.appears, beliefs.leaves), graph.cells.frame[[0, -1]])
        ):
            seen = beliefs.real * (graph.cells.frame != end)
            outcome = np.where(seen > c.LEAST_WEIGHT, chance / (beliefs.real + TINY), 0)
            scale = np.full(len(self._end_prior), c.WIDE_SCALE)
            self._ends[side] = log_odds(self._end_cues, outcome, seen, self._end_prior, scale)[0]
        self._weigh()

    def summary(self) -> dict[str, Any]:
        """Return what was fitted: lengths in radii, log ratios, rates per cell and frame."""
        fit = self.likelihood
        return {
            "typical_step": fit.regimes[0]["own_step"].scale,
            **{f"{name}_rate": float(self.rates[name]) for name in ("division", "merge", "split")},
            "fitted": {
                "move": {name: [one.centre, one.scale] for name, one in fit.regimes[0].items()},
                "division": {name: [one.centre, one.scale] for name, one in fit.division.items()},
                "forecast": self.forecaster.coefficients,
                "shape_memory": float(fit.shape_memory),
                "rates": {name: one.tolist() for name, one in self.rates.items()},
            },
        }

    def _weigh(self) -> None:
        fit, logs = self.likelihood, {name: np.log(one) for name, one in self.rates.items()}

        def of_moves(found: Changes) -> Array:
            return fit.move(found) + logs["gap"][found["gap"]]

        def of_splits(found: Changes) -> Array:
            halving, gap = fit.divide(found), found["gap"]
            # Where several cells share a mask, it can come apart in any way that a cell can.
            falling_apart = np.logaddexp(fit.mask_error(found), halving + np.log(c.LOOK_ALIKE))
            return np.array(
                [
                    halving + logs["division"] + logs["division_gap"][gap],
                    falling_apart + logs["split"] + logs["gap"][gap],
                ]
            )

        def of_merges(found: Changes) -> Array:
            return fit.mask_error(found) + logs["merge"]

        self.move, (self.division, self.false_split), self.merge = (
            _weighed(weigh, found, c.LAPSE_WEIGHT * logs["lapse"])
            for weigh, found in zip((of_moves, of_splits, of_merges), self.changes)
        )

    def _population(self) -> Array:
        """Return the log density of a new cell: it could be anywhere, and like any other."""
        graph = self.graph
        density, masks = np.log(graph.density), 1.0 * (graph.cells.kind == MASK)
        if graph.amounts:
            density += histogram_density(np.log(graph.cells.size), masks)
        if graph.evidence.marker:
            density += histogram_density(np.log(graph.cells.intensity / graph.cells.size), masks)
        return density

    def _cues_of_ends(self) -> tuple[Array, Array]:
        """Return what may make a cell appear or leave, as (hypothesis, cue), and the priors."""
        graph, cells = self.graph, self.graph.cells
        radius = graph.radius / graph.unit if graph.amounts else np.ones(len(graph))
        slight = (
            (radius < c.SLIGHT_RADIUS)
            | (graph.evidence.marker & (cells.contrast < c.SLIGHT_CONTRAST))
            | (cells.kind == UNMASKED)
        )
        cues = [
            (np.ones(len(graph)), logit(c.END_RATE)),
            (cells.clipped, c.END_AT_EDGE),
            (slight & ~cells.clipped, c.END_IF_SLIGHT),
            (np.exp(-np.maximum(cells.margin, 0) / c.EDGE) * ~cells.clipped, 0),
            (np.log(radius).clip(-1, 1) * 2, 0),
            *((2 * rim, 0) for rim in self.forecaster.rim),
        ]
        return np.array([cue for cue, _ in cues], np.float32).T, np.array(
            [prior for _, prior in cues]
        )


def _weighed(weigh: Callable[[Changes], Array], found: Changes, lapse: Array) -> Array:
    """Weigh edges a block at a time, and add the log weight of their lapses."""
    some = weigh({name: values[:1] for name, values in found.items()})
    weights = np.empty((*some.shape[:-1], len(found["gap"])))

    def fill(rows: slice) -> None:
        block = {name: values[rows] for name, values in found.items()}
        weights[..., rows] = weigh(block) + lapse * block["lapses"]

    in_blocks(fill, len(found["gap"]))
    return weights
