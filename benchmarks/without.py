"""Switching off one part of the default method, from outside it."""

from __future__ import annotations

from contextlib import ExitStack, contextmanager
from typing import Any, Iterator
from unittest.mock import patch

from mitodix_core.context import constants, forecast, inference
from mitodix_core.context.edges import Edges

CUES = ("mother", "newborns", "condensation", "valley", "oversize")
PARTS = (*CUES, "regrowth", "gaps", "forecast", "merges that vouch")


@contextmanager
def without(*parts: str) -> Iterator[None]:
    """Run the method as if it lacked these `PARTS`."""
    weigh = vars(inference)["weigh_cues"]

    def fewer_cues(*arguments: Any) -> Any:
        cues = weigh(*arguments)
        for side in (cues.for_division, cues.for_false_split):
            side.update({name: 0 * side[name] for name in side.keys() & parts})
        return cues

    stand_ins = {
        "regrowth": (inference, "dying", lambda regrown, divisions: 0 * divisions),
        "gaps": (inference, "_over_gaps", lambda *_: Edges.joined([])),
        "forecast": (forecast.Forecaster, "fit", lambda self, *_: self._graph.forecast),
        "merges that vouch": (
            inference,
            "false_split_rates",
            lambda *_: (constants.SPLIT_RATE, 0.0),
        ),
    }
    with ExitStack() as stack:
        stack.enter_context(patch.object(inference, "weigh_cues", fewer_cues))
        for name in stand_ins.keys() & parts:
            stack.enter_context(patch.object(*stand_ins[name]))
        yield
