"""How likely each explanation of a body is: it moves, divides, appears, leaves, or its mask errs.

Each pass refits the priors to the movie.
"""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

import numpy as np
from scipy.special import softmax

from ..imaging.masks import radius_of
from ..records.arrays import Array, best_by, sum_by
from .beliefs import Beliefs, Links, propagate
from .bodies import KINDS, MASK, UNMASKED, wholeness
from .densities import rate
from .graph import LONGEST_GAP, Graph
from .priors import FORMS, PRIOR_RATES, REGIMES, prior_densities

HOPELESS = 16  # log odds against a link at which it is dropped
# Log odds that a whole nucleus is real. They are of the order of what its appearing and leaving
# cost, so a mask is given up only for a rival, and an unmasked body needs a track of its own.
TRUST_IN_MASKS, TRUST_UNMASKED = 18, 14
RIVAL_DOUBT = 1  # where the evidence is even, the user's mask stands
LAPSE_WEIGHT = 0.5  # a lapse ends too, and its two links share the cost


class Explanations:
    """The model of one movie."""

    def __init__(self, graph: Graph) -> None:
        self.ndim = graph.bodies.centre.shape[1]
        self.priors = prior_densities(self.ndim)
        self.densities, self.rates = dict(self.priors), dict(PRIOR_RATES)
        self._typical_move = 0.0
        self._weighed: Array | None = None  # the moves, by the present densities and rates
        self.use(graph)
        self._fit_moves(self._mutual_nearest())

    def use(self, graph: Graph) -> None:
        """Take up a graph with other links."""
        self.graph, self._weighed = graph, None
        self.moves, self.forks, self.joins = map(
            graph.changes, (graph.moves, graph.forks, graph.joins)
        )

    def prune(self) -> None:
        """Drop the links that are far less likely than the moves that they would displace."""
        graph, links = self.graph, self._links(np.logaddexp(*self.fork_weights()))
        leaving, arriving = prices = np.full((2, len(graph.bodies)), -5.0)
        for price, ends in zip(prices, graph.moves.T):
            np.maximum.at(price, ends, links[0].log_weight / 2)
        kept = [
            link.log_weight - leaving[link.sources].sum(axis=1) - arriving[link.targets].sum(axis=1)
            > -HOPELESS
            for link in links
        ]
        self.use(
            replace(
                graph,
                moves=graph.moves[kept[0]],
                forks=graph.forks[kept[1]],
                joins=graph.joins[kept[2]],
            )
        )

    def fork_weights(self) -> tuple[Array, Array]:
        """Return the log weight of each fork as a division, and as a split of masks."""
        forks, rates = self.forks, self.rates
        division = np.logaddexp.reduce(self._division_forms()) + self._pair_volume(forks)
        division += np.log(rates["division"] * rates["fork_gap"][forks["gap"]]) - self._dilution(
            forks
        )
        return division, self._mask_error(forks) + np.log(
            rates["split"] * rates["gap"][forks["gap"]]
        )

    def believe(self, fork_weight: Array) -> Beliefs:
        """Let all explanations compete."""
        return propagate(self._links(fork_weight), *self._own_weights(), self.graph.claims)

    def plausibility(self) -> Array:
        """Return each move's log weight beside a typical one's, with no regard to rivals."""
        return self._move_weights() - self._typical_move

    def refit(self, beliefs: Beliefs, dividing: Array) -> None:
        """Fit densities and rates to beliefs, and to each fork's chance of being no mere split."""
        moves, forks, joins = beliefs.links
        bodies, cells, divisions = self.graph.bodies, beliefs.real.sum(), forks * dividing
        forms = divisions * softmax(self._division_forms(), axis=0)
        self._fit_moves(moves)
        self._fit("division", self.forks, forms[0])
        self._fit("touching", self.joins, joins)
        sort, inner = self._sorts(), [bodies.frame != end for end in bodies.frame[[0, -1]]]
        counts = {
            "division": (divisions.sum(), cells),
            "form": (forms.sum(axis=1), divisions.sum()),
            "merge": (joins.sum(), cells),
            "lapse": (moves @ self.moves["lapses"], cells),
            # What merges splits again, so merges vouch for splits.
            "split": (0.9 * joins.sum() + 0.1 * (forks.sum() - divisions.sum()), cells),
            "gap": (sum_by(self.moves["gap"], moves, LONGEST_GAP + 1), moves.sum()),
            "fork_gap": (sum_by(self.forks["gap"], divisions, LONGEST_GAP + 1), divisions.sum()),
            "appear": [sum_by(sort, p * inner[0], 3) for p in (beliefs.appears, beliefs.real)],
            "leave": [sum_by(sort, p * inner[1], 3) for p in (beliefs.leaves, beliefs.real)],
            "kind": [
                sum_by(bodies.kind, p, len(KINDS)) for p in (beliefs.real, np.ones(len(bodies)))
            ],
        }
        self._weighed = None
        self.rates.update(
            {name: rate(n, of, PRIOR_RATES[name]) for name, (n, of) in counts.items()}
        )

    def summary(self) -> dict[str, float]:
        """Return the main things learnt: a length in radii, and rates for each cell and frame."""
        rates = {f"{name}_rate": float(self.rates[name]) for name in ("division", "merge", "split")}
        return {"typical_step": self.densities["calm"]["shift"].scale, **rates}

    def _move_weights(self) -> Array:
        if self._weighed is None:
            self._weighed = self._move(self.moves) + np.log(self.rates["gap"])[self.moves["gap"]]
        return self._weighed

    def _links(self, fork_weight: Array) -> list[Links]:
        graph, rates = self.graph, self.rates
        join_weight = self._mask_error(self.joins) + np.log(rates["merge"])
        return [
            Links(graph.moves[:, :1], graph.moves[:, 1:], self._move_weights()),
            Links(graph.forks[:, :1], graph.forks[:, 1:], fork_weight),
            Links(graph.joins[:, 1:], graph.joins[:, :1], join_weight),
        ]

    def _mutual_nearest(self) -> Array:
        bodies, moves = self.graph.bodies, self.graph.moves
        closeness = np.where(
            (bodies.kind[moves] == MASK).all(axis=1), -self.moves["shift"], -np.inf
        )
        best = [best_by(ends, closeness, len(bodies))[ends] for ends in moves.T]
        return 1.0 * ((best[0] == best[1]) & np.isfinite(closeness))

    def _log_density(self, name: str, found: dict[str, Array]) -> Array:
        return reduce(
            np.add, (d.log_density(found[key]) for key, d in self.densities[name].items())
        )

    def _fit(self, name: str, found: dict[str, Array], weights: Array) -> None:
        self.densities[name] = {
            k: p.fitted(found[k], weights) for k, p in self.priors[name].items()
        }

    def _division_forms(self) -> Array:
        """Return the log weight (form, fork) of each form of division."""
        return np.log(self.rates["form"])[:, None] + [
            self._log_density(f, self.forks) for f in FORMS
        ]

    def _regimes(self, found: dict[str, Array]) -> Array:
        shares = np.log(self.rates["regime"]).T[:, found["clipped"]]
        return np.exp(shares + [self._log_density(name, found) for name in REGIMES])

    def _move(self, found: dict[str, Array]) -> Array:
        return np.log(self._regimes(found).sum(axis=0)) - self._dilution(found)

    def _dilution(self, found: dict[str, Array]) -> Array:
        """Over a gap, a cell could have wandered to more places."""
        return self.ndim / 2 * np.log1p(found["gap"]) - LAPSE_WEIGHT * found["lapses"] * np.log(
            self.rates["lapse"]
        )

    def _fit_moves(self, weights: Array) -> None:
        used = weights > 0.01
        found, weights = {key: values[used] for key, values in self.moves.items()}, weights[used]
        for _ in range(2):
            regimes = self._regimes(found)
            shares = weights * regimes / regimes.sum(axis=0)
            self._fit("calm", found, shares[0])
            # The other regimes must stay wide, however many calm cells there are.
            for name, times in (("reshaping", 1.5), ("restless", 3)):
                self.densities[name] = {
                    key: replace(
                        prior, scale=max(prior.scale, times * self.densities["calm"][key].scale)
                    )
                    for key, prior in self.priors[name].items()
                }
            counts = sum_by(found["clipped"], shares.T, 2) + 20 * PRIOR_RATES["regime"]
            self.rates["regime"] = counts / counts.sum(axis=1, keepdims=True)
        self._typical_move = float(weights @ self._move(found) / (weights.sum() + 1))

    def _pair_volume(self, found: dict[str, Array]) -> Array:
        """Turn a density of log separation into one of the vector between an unordered pair."""
        return -self.ndim * found["apart"] - np.log(np.pi * (self.ndim - 1))

    def _mask_error(self, found: dict[str, Array]) -> Array:
        """One mask moves like any cell, while the other frame has two masks for it."""
        return self._move(found) + self._log_density("touching", found) + self._pair_volume(found)

    def _sorts(self) -> Array:
        """Tell whole nuclei (0) from those at the edge (1) and from small or faint things (2)."""
        bodies = self.graph.bodies
        slight = (
            (radius_of(bodies.size, self.ndim) < 0.5)
            | (bodies.contrast < 2)
            | (bodies.kind == UNMASKED)
        )
        return np.where(bodies.clipped, 1, 2 * slight)

    def _own_weights(self) -> tuple[Array, Array, Array]:
        """Return the log weights of each body's being real, appearing and leaving."""
        bodies, rates, sort = self.graph.bodies, self.rates, self._sorts()
        # A body pays what a typical move earns, so that more bodies are not better in themselves.
        real = TRUST_IN_MASKS * bodies.worth - self._typical_move
        real += np.where(bodies.kind == MASK, 0, np.log(rates["kind"][bodies.kind]) - RIVAL_DOUBT)
        unmasked = (
            TRUST_UNMASKED * wholeness(bodies.size, self.ndim) - TRUST_IN_MASKS * bodies.worth
        )
        real += bodies.bare * np.maximum(unmasked, 0)
        # Two lobes speak against a mask as far as they are rare: in a spotted marker they are not.
        real += (
            2 * bodies.lobed * np.log(rate(bodies.lobed.sum(), (bodies.kind == MASK).sum(), 0.05))
        )
        # A new body could be anywhere, with any of about ten units of log mass by log size.
        anywhere = np.log(self.graph.cell_density / 10)
        first, last = (bodies.frame == end for end in bodies.frame[[0, -1]])
        appears = np.where(first, self._typical_move, np.log(rates["appear"][sort]) + anywhere)
        return real, appears, np.where(last, 0, np.log(rates["leave"][sort]))
