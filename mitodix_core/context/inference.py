"""Expectation-maximisation: believe, refit, read the tracks, and believe again."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from ..records.arrays import Array
from ..system.parallel import together
from . import constants as c
from .beliefs import Beliefs, propagate
from .cues import Cues, weigh_cues
from .death import dying, regrowth
from .edges import Edges
from .graph import Graph
from .mask_errors import false_split_rates
from .model import Model
from .tracks import Direction, trace


@dataclass(frozen=True)
class Inference:
    """What is believed of a movie. Arrays have a row per split of the model."""

    model: Model
    beliefs: Beliefs
    past: Direction
    future: Direction
    genuine: Array  # the chance that the split, if it is used, is no error of the masks
    regrowth: Array
    dying: Array  # the chance that it is then a death
    cues: Cues


def infer(model: Model) -> Inference:
    """Weigh every split."""
    graph, beliefs = model.graph, None
    model.keep(model.hopeful())
    for_division = for_false_split = np.zeros(1)
    for done in range(sum(c.PASSES)):
        if beliefs and done == c.PASSES[0]:
            over_gaps = _over_gaps(model, beliefs)
            model.keep([belief > c.SETTLED for belief in beliefs.edges])
            model.add(over_gaps)
            beliefs, for_false_split = None, np.zeros(1)
        beliefs, genuine = _believe(model, for_division, for_false_split, beliefs)
        read = partial(_read_tracks, model, beliefs, model.plausibility(), genuine, done)
        tasks = read, partial(model.refit_moves, beliefs)
        (split_rate, cues), _ = together(*tasks, most=1 if len(graph) > c.VAST else 2)
        for_division = sum(cues.for_division.values(), np.zeros(1))
        for_false_split = sum(cues.for_false_split.values(), np.zeros(1))
        genuine = expit(model.division + for_division - model.false_split - for_false_split)
        model.refit(beliefs, beliefs.edges[1] * genuine, split_rate)
    beliefs, genuine = _believe(model, for_division, for_false_split, beliefs)
    past, future = trace(graph, model.edges, beliefs, model.plausibility())
    divisions = beliefs.edges[1] * genuine
    regrown = regrowth(graph, model.edges.splits, past, future, divisions)
    deaths = dying(regrown, divisions) * bool(graph.amounts)
    return Inference(model, beliefs, past, future, genuine, regrown, deaths, cues)


def first_beliefs(graph: Graph, edges: Edges) -> Array:
    """Return each split's chance of being a division by the priors, with no look along tracks."""
    beliefs, genuine = _believe(Model(graph, edges), np.zeros(1), np.zeros(1), None)
    return beliefs.edges[1] * genuine


def _read_tracks(
    model: Model, beliefs: Beliefs, plausibility: Array, genuine: Array, done: int
) -> tuple[float, Cues]:
    """Return the rate of false splits, and the cues that are read after `done` passes."""
    graph, edges = model.graph, model.edges
    tracks, cues = trace(graph, edges, beliefs, plausibility), Cues({}, {}, {})
    if done >= c.PASSES[0]:
        cues = weigh_cues(graph, edges.splits, *tracks, beliefs, genuine)
    split_rate, cues.for_false_split["merges"] = false_split_rates(graph, edges, beliefs, *tracks)
    return split_rate, cues


def _believe(
    model: Model, for_division: Array, for_false_split: Array, last: Beliefs | None
) -> tuple[Beliefs, Array]:
    """Return the beliefs, and each split's chance of being genuine if it is used."""
    division, false_split = model.division + for_division, model.false_split + for_false_split
    weights = model.weights(np.logaddexp(division, false_split), c.TEMPERATURE)
    return propagate(model.edges, model.graph.conflicts, weights, last), expit(
        division - false_split
    )


def _over_gaps(model: Model, beliefs: Beliefs) -> Edges:
    """Return moves and splits from where a track may end to where one may start."""
    graph, (moves, splits, merges), count = model.graph, model.edges, len(model.graph)
    followed = np.zeros(count, bool)  # by the same amount in the same place: no gap is there
    for edges, found in zip((moves, splits), model.changes):
        amount = [np.zeros(len(edges)), *(found[name] for name in graph.amounts)][-1]
        even = abs(found.get("unequal_intensity", found.get("unequal_size", np.zeros(1)))) < c.ALIKE
        followed[
            edges[(found["step"] < c.FOLLOWED_STEP) & (abs(amount) < c.PLAIN_CHANGE) & even, 0]
        ] = True
    # A cell that comes back may pass for a daughter, and one that is lost for part of a merge.
    born, merging = (
        np.bincount(own[:, 1:].ravel(), belief.repeat(2), count)
        for own, belief in zip((splits, merges), beliefs.edges[1:])
    )
    longest = np.clip(c.FINDABLE / model.likelihood.regimes[0]["own_step"].scale, *c.GAPS)
    found_edges = []
    for gap in range(1, int(longest) + 1):
        least = c.LOOSE_ENDS[gap > c.GAPS[0]]
        ends, starts = (
            (beliefs.leaves + merging > least) & ~followed,
            beliefs.appears + born > least,
        )
        found_edges.append(graph.edges_between(ends, starts, gap + 1))
    return Edges.joined((one.moves, one.splits, one.merges[:0]) for one in found_edges)
