"""A record with all that follows from it."""

from __future__ import annotations

from functools import cached_property

from ..records.arrays import Array
from ..records.record import Record
from . import biology
from .linking import Tracks, link
from .mitoses import Course, follow
from .order import Order


class Outcome(Record):
    """The lineage and the biology are worked out when first asked for."""

    @cached_property
    def tracks(self) -> Tracks:
        """Every cell, linked through time around the events."""
        return link(self.cells, self.moves, self.events, self.aspect, self.radius)

    @cached_property
    def order(self) -> Order:
        """The same cells, along their tracks."""
        return Order(self.tracks)

    @cached_property
    def course(self) -> Course:
        """Each cell's state, the mitoses with their fates, and the deaths."""
        return follow(self, self.tracks, self.order)

    @cached_property
    def biology(self) -> dict[str, Array]:
        """The biological columns of events.csv."""
        return biology.of_events(self, self.tracks, self.course)
