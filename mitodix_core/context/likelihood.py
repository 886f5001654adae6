"""How likely each edge's changes are: under a move, a division, or an error of the masks."""

from __future__ import annotations

from dataclasses import replace
from typing import Dict, Mapping

import numpy as np
from scipy.special import softmax

from ..records.arrays import TINY, Array, length, sum_by
from . import constants as c
from .densities import Student, rate
from .graph import Changes, Graph

Density = Dict[str, Student]  # independent, over the changes of these names
FREE_CENTRES = {
    "own_size": 0,
    "size": 0,
    "intensity": 0,
    "apart": np.log(c.APART),
    "contact": c.CONTACT,
}


def _log_density(density: Density, found: Changes) -> Array:
    return sum(
        (one.log_density(found[name]) for name, one in density.items()), np.zeros(1, np.float32)
    )


def _fitted(prior: Density, found: Changes, weights: Array) -> Density:
    used = np.flatnonzero(weights > c.LEAST_WEIGHT)
    used, every = used[:: len(used) // c.SAMPLE + 1], len(used) // c.SAMPLE + 1
    return {
        name: one.fitted(found[name][used], every * weights[used]) for name, one in prior.items()
    }


def _never_required(ratio: Array) -> Array:
    """Bound a log ratio from below. Its top is cut only where single precision ends."""
    return np.log(np.exp(np.minimum(ratio, 80)) + np.float32(c.NEVER_REQUIRED))


class Likelihood:
    """Densities that start from their priors, and are fitted to the movie.

    Each is over all that the later frame holds: positions, log sizes and log intensities. Shape
    counts as a ratio to the shapes of all cells, so it weighs nothing where it says nothing.
    """

    def __init__(self, graph: Graph) -> None:
        self.ndim, self._shapes = graph.ndim, graph.ndim * (graph.ndim + 1) // 2 - 1
        self._known = {
            "step",
            "own_step",
            *(f"own_{n}" for n in graph.amounts),
            "apart",
            "contact",
            *graph.amounts,
            *(f"unequal_{n}" for n in graph.amounts),
        }
        self._has_shape = bool(graph.amounts)
        self.regimes = [self._prior(scales) for scales, _ in c.REGIMES.values()]
        self.regime_shares, self.form_shares = np.array(c.REGIME_SHARES), np.array(c.FORM_SHARES)
        self.division, self.touching = self._prior(c.DIVISION), self._prior(c.TOUCHING)
        norms = length(graph.shape)
        self._any_shape = Student(0, 0.1, self._shapes, pinned=True).fitted(
            norms, np.ones(len(norms))
        )
        self._new_shape, self.shape_memory = self._any_shape, 0.0
        self._shape_variance = float((norms**2).mean()) / self._shapes + 1e-6
        self._along = dict.fromkeys(["mother_along", "parts_along"] * self._has_shape, 0.0)

    def move(self, found: Changes) -> Array:
        """Return the log density of moves."""
        density = np.log(self._by_regime(found).sum(axis=0), dtype=float)
        return density - self._dilution(found) - found["stretch"]

    def divide(self, found: Changes) -> Array:
        """Return the log density of splits as divisions."""
        density = (
            np.logaddexp.reduce(self._by_form(found))
            - self._dilution(found)
            - found["unit"]
            + self._pair(found)
        )
        for name, mean in self._along.items():  # of two normal densities, about `mean` and about 0
            ratio = mean * (found[name] - mean / 2) / self._along_variance()
            density += c.AXIS_WEIGHT * _never_required(ratio)
        return density

    def mask_error(self, found: Changes) -> Array:
        """One mask moves like any cell, while the other frame has two masks for it."""
        return self.move(found) + _log_density(self.touching, found) + self._pair(found)

    def fit_moves(self, found: Changes, weights: Array) -> float:
        """Fit the moves, given each one's probability. Return a typical one's log density."""
        used = np.flatnonzero(weights > c.LEAST_WEIGHT)
        used, every = used[:: len(used) // c.SAMPLE + 1], len(used) // c.SAMPLE + 1
        found, weights = (
            {name: values[used] for name, values in found.items()},
            every * weights[used],
        )
        for _ in range(2):
            regimes = self._by_regime(found)
            shares = weights * regimes / regimes.sum(axis=0)
            calm = _fitted(self._prior(c.REGIMES["calm"][0]), found, shares[0])
            self.regimes[0] = calm
            self.regimes[1:] = [
                {
                    name: replace(one, scale=max(scales[name], times * one.scale))
                    for name, one in calm.items()
                }
                for scales, times in list(c.REGIMES.values())[1:]
            ]
            counts = sum_by(found["clipped"], shares.T, 2) + 3 * c.PRIOR_EVENTS * np.array(
                c.REGIME_SHARES
            )
            self.regime_shares = counts / counts.sum(axis=1, keepdims=True)
        if self._has_shape:
            self.shape_memory = (
                weights @ found["shape_kept"] / (weights @ found["shape_before"] ** 2 + 1e-6)
            )
            self._new_shape = self._any_shape.fitted(self._reshaping(found), weights)
        likely = self.move(found)[weights > every / 2]
        return float(likely.sum() / (len(likely) + 1 / every))

    def fit_divisions(self, found: Changes, weights: Array) -> None:
        """Fit the densities of divisions, given each split's probability of being one."""
        found, weights = (
            {name: x[weights > 1e-3] for name, x in found.items()},
            weights[weights > 1e-3],
        )
        forms = (
            weights * softmax(self._by_form(found), axis=0) if len(weights) else np.zeros((3, 0))
        )
        times, least = c.MOTHER_STEP
        step = np.clip(times * self.regimes[0]["own_step"].scale, least, c.DIVISION["step"])
        self.division = _fitted(self._prior({**c.DIVISION, "step": step}), found, forms[0])
        if self._has_shape:  # whole cells touch, however large they are
            contact = _fitted({"contact": Student(0, c.DIVISION["apart"])}, found, forms[0])
            if contact["contact"].scale < self.division["apart"].scale:
                del self.division["apart"]
                self.division.update(contact)
        self.form_shares = rate(forms.sum(axis=1), weights.sum(), np.array(c.FORM_SHARES))
        self._along = {
            n: weights @ found[n] / (weights.sum() + c.PRIOR_EVENTS) for n in self._along
        }

    def fit_touching(self, found: Changes, weights: Array) -> None:
        """Fit the density of two cells in one mask, given each merge's probability."""
        self.touching = _fitted(self._prior(c.TOUCHING), found, weights)

    def _prior(self, scales: Mapping[str, float]) -> Density:
        """A centre is pinned where symmetry sets it."""
        return {
            name: Student(
                FREE_CENTRES.get(name, 0),
                scale * (1 if self._has_shape or name.endswith("step") else c.WITHOUT_SIZE),
                self.ndim if name.endswith("step") else 1,
                pinned=name not in FREE_CENTRES,
            )
            for name, scale in scales.items()
            if name in self._known
        }

    def _by_regime(self, found: Changes) -> Array:
        """Return the density (regime, move), times the regime's share. It is never 0."""
        logs = np.array([_log_density(regime, found) for regime in self.regimes])
        if self._has_shape:
            new, usual = self._new_shape, self._any_shape
            ratio = new.log_density(self._reshaping(found)) - usual.log_density(found["shape"])
            logs[0] += c.SHAPE_WEIGHT * _never_required(ratio)
        shares = self.regime_shares.T.astype(np.float32).take(found["clipped"], axis=1)
        return shares * np.exp(logs) + np.float32(TINY)

    def _by_form(self, found: Changes) -> Array:
        """Return the log weight (form, split) of an even, an uneven and an odd division."""
        even = self.division
        uneven = {name: one for name, one in even.items() if not name.startswith("unequal")}
        if "intensity" in even:  # unequal daughters are still equally bright
            uneven["unequal_intensity"] = Student(0, c.UNEVEN)
            uneven["unequal_brightness"] = Student(0, c.EQUALLY_BRIGHT)
        elif "size" in even:
            uneven["unequal_size"] = Student(0, c.UNEVEN)
        odd = {
            name: replace(
                one,
                scale=max(
                    one.scale, c.DIVISION.get(name, c.DIVISION["apart"]) * c.ODD.get(name, 1)
                ),
            )
            for name, one in even.items()
        }
        return np.log(self.form_shares)[:, None] + [
            _log_density(d, found) for d in (even, uneven, odd)
        ]

    def _reshaping(self, found: Changes) -> Array:
        """Return the length of (new shape - memory * old shape)."""
        memory = float(self.shape_memory)
        squared = (
            found["shape"] ** 2
            - 2 * memory * found["shape_kept"]
            + (memory * found["shape_before"]) ** 2
        )
        return np.sqrt(np.maximum(squared, 0))

    def _along_variance(self) -> float:
        """Of a shape along an axis that has nothing to do with it."""
        return self._shape_variance * (1 - 1 / self.ndim)

    def _dilution(self, found: Changes) -> Array:
        """Over a gap, a cell could have gone to more places."""
        return self.ndim / 2 * np.log(found["gap"] + np.float32(1))

    def _pair(self, found: Changes) -> Array:
        """Turn a density of log separation into one of the vector between an unordered pair."""
        return -self.ndim * found["apart"] - found["unit"] - np.log(np.pi * (self.ndim - 1))
