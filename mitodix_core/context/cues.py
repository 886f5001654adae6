"""What the tracks before and after each split say about it, as log likelihood ratios."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..records.arrays import Array
from . import constants as c
from .appearance import learn
from .beliefs import Beliefs
from .chromatin import condensation, valley, weigh_condensation, weigh_valley
from .graph import Graph
from .tracks import Direction


@dataclass(frozen=True)
class Cues:
    """Arrays have a row per split."""

    for_division: dict[str, Array]
    for_false_split: dict[str, Array]
    taught: dict[str, dict[str, float]]  # the weight of each look, for mothers and for newborns


def weigh_cues(
    graph: Graph,
    splits: Array,
    past: Direction,
    future: Direction,
    beliefs: Beliefs,
    genuine: Array,
) -> Cues:
    """`genuine` is each split's chance, in the last pass, of being no error of the masks."""
    mother, daughters, divisions = splits[:, 0], splits[:, 1:].T, beliefs.edges[1] * genuine
    divides = np.bincount(mother, divisions, len(graph))
    born = np.bincount(daughters.ravel(), np.tile(divisions, 2), len(graph))
    (as_mother, mothers), (as_newborn, newborns) = (
        learn(graph, way, chance, beliefs.real) for way, chance in ((past, divides), (future, born))
    )
    division = {
        "mother": as_mother[mother],
        "newborns": c.SISTERS_WEIGHT * as_newborn[daughters].sum(axis=0),
    }
    false_split = {}
    if graph.evidence.marker:
        division = {name: c.BESIDE_CHROMATIN * ratio for name, ratio in division.items()}
        false_split["oversize"] = c.OVERSIZE * graph.relative_size[mother].clip(0, 1)
        division["condensation"] = weigh_condensation(
            condensation(graph, splits, past, future), divisions
        )
        ratio = weigh_valley(valley(graph, splits, future), divisions, beliefs.edges[1] - divisions)
        # It tells the two apart, and must lift neither above a mere move.
        division["valley"], false_split["valley"] = np.minimum(ratio, 0), np.minimum(-ratio, 0)
    return Cues(division, false_split, {"mothers": mothers, "newborns": newborns})
