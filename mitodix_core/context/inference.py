"""The passes of the context method: believe, read the tracks, refit, believe again."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Collection

import numpy as np
from scipy.special import expit

from ..records.arrays import Array
from .beliefs import Beliefs
from .cues import Context
from .evidence import Cues, fragmenting, weigh
from .explanations import Explanations
from .graph import Graph
from .tracks import Direction, trace

PASSES = 2


@dataclass(frozen=True)
class Inference:
    """What is believed of a movie. Arrays have a row per fork of the model's graph."""

    model: Explanations
    beliefs: Beliefs
    past: Direction
    future: Direction
    no_split: Array  # the chance that the fork, if real, is no mere split of masks
    dying: Array  # the chance that it is then a death
    cues: Cues


def infer(graph: Graph, without: Collection[str] = ()) -> Inference:
    """Weigh every fork. `without` names cues, or "gaps", to leave out for an ablation."""
    model = Explanations(graph)
    model.prune()
    if "gaps" not in without:
        beliefs = model.believe(np.logaddexp(*model.fork_weights()))
        model.use(model.graph.bridged(beliefs.leaves > 1e-3, beliefs.appears > 1e-3))
    beliefs = model.believe(np.logaddexp(*model.fork_weights()))
    graph = model.graph
    dividing = splitting = np.zeros(len(graph.forks))
    for _ in range(PASSES):
        context = Context(graph.bodies, *trace(graph, beliefs, model.plausibility()))
        cues = {**context.history(graph.forks), **context.parting(graph.forks)}
        ordinary = beliefs.links[0] * context.far_from_forks(graph.moves)
        for_division, for_split = (
            sum(ratio for name, ratio in side.items() if name not in without)
            for side in weigh(cues, context.history(graph.moves), ordinary, dividing, splitting)
        )
        division, split = model.fork_weights()
        model.refit(beliefs, expit(division + for_division - split - for_split))
        division, split = model.fork_weights()
        division, split = division + for_division, split + for_split
        beliefs, share = (
            model.believe(np.logaddexp(division, split)),
            expit(division - split),
        )
        dividing, splitting = beliefs.links[1] * share, beliefs.links[1] * (1 - share)
    dying = fragmenting(cues["regrowth"], dividing) * ("regrowth" not in without)
    past, future = trace(graph, beliefs, model.plausibility())
    return Inference(model, beliefs, past, future, share, dying, cues)
