"""Each mitosis from entry to fate, and the deaths."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..records.arrays import TINY, Array, length
from ..records.divisions import Fate, FateDecision, Flag
from ..records.record import Record
from .linking import Tracks
from .order import Order
from .signs import HALFWAY, Signs, signs_of
from .states import DEAD, INTERPHASE, MITOTIC, decode, onset

USUAL_MINUTES = 60  # of a mitosis, where none that ends in a division is seen
PROPHASE_MINUTES = 30  # the most that chromatin takes to condense halfway
PROLONGED = 1.5  # times the usual duration. Slippage, and death in mitosis, come after a delay.
FEWEST_FRAMES = 3  # of such a delay: a shorter spell may be a fault of the masks or the focus
UNMARKED = 2  # times as long a delay, and a plain sign, where there is no marker
SHRUNK = 0.3  # the log by which a cell's light falls, at least, when she comes to pieces
REGROWN = 0.6  # the log of her area at rest, over the least that a daughter grows to
PIECES_REACH = 2.5  # radii
LOST = "lost"  # her track ends before the movie does
NO_EVENT = "no_event"  # she gave cells that grew, but events.csv does not have her division
HALVED = "halved"  # she left mitosis with about half her light: perhaps a division that was missed


@dataclass(frozen=True)
class Mitosis:
    """One entry into mitosis."""

    track: int
    entry: int | None  # her first frame in it; None if she was in it when first seen
    exit: int | None  # the first frame after it; None if that was not seen
    frame: int  # her last frame in it
    position: tuple[float, ...]  # and her place then
    fate: str
    event: int | None  # the index of its division
    flags: tuple[str, ...]
    first_frame: int  # in which she is seen in it

    @property
    def duration(self) -> int | None:
        """In frames, if both ends were seen."""
        return None if self.entry is None or self.exit is None else self.exit - self.entry


@dataclass(frozen=True)
class Course:
    """What became of the cells."""

    state: Array  # for each row of the tracks' cells
    mitoses: list[Mitosis]  # in order of last frame and position
    deaths: list[tuple[int, bool]]  # the frame of each, and whether it was in mitosis
    hidden: str  # why entry into mitosis cannot be seen, if it cannot


def follow(result: Record, tracks: Tracks, order: Order) -> Course:
    """Decode the states, and read the mitoses and deaths from them."""
    signs = signs_of(result, tracks, order)
    reader = _Reader(result, tracks, order)
    if isinstance(signs, str):
        for mother in tracks.anchors[:, 0]:
            reader.add(np.array([mother]), seen=False)
    else:
        reader.read(signs)
    for decision in result.fates:
        reader.obey(decision)
    state = np.where(reader.dead, DEAD, INTERPHASE)
    for _, rows in reader.spells * (not isinstance(signs, str)):
        state[rows] = MITOTIC
    mitoses = sorted((one for one, _ in reader.spells), key=lambda one: (one.frame, one.position))
    in_mitosis = [
        (one.frame + 1 if one.exit is None else one.exit, True)
        for one in mitoses
        if one.fate == Fate.DIED
    ]
    return Course(
        state, mitoses, reader.deaths + in_mitosis, signs if isinstance(signs, str) else ""
    )


class _Reader:
    """Collects the spells of mitosis, each with its rows."""

    def __init__(self, result: Record, tracks: Tracks, order: Order) -> None:
        self._result, self._tracks, self._order, self._cells = result, tracks, order, tracks.cells
        self._events = {row: i for i, row in enumerate(tracks.anchors[:, 0].tolist())}
        self._where = tracks.cells.position * result.aspect / result.radius
        self._new = np.flatnonzero(tracks.previous < 0)  # the rows of cells that turn up
        self._new_frames = tracks.cells.frame[self._new]
        self._ramp = np.inf  # frames
        self.spells: list[tuple[Mitosis, Array]] = []
        self.deaths: list[tuple[int, bool]] = []
        self.dead = np.zeros(len(tracks.cells), bool)

    def add(
        self,
        rows: Array,
        *,
        seen: bool,
        fate: str = Fate.UNRESOLVED,
        exit: int | None = None,
        flags: tuple[str, ...] = (),
    ) -> None:
        """Add a mitosis. `seen` says that its entry was. A division sets its own end."""
        cells, last, number = self._cells, rows[-1], self._events.get(rows[-1])
        if number is not None:
            event = self._result.events[number]
            fate, exit = (
                Fate.MULTIPOLAR if Flag.THREE_DAUGHTERS in event.flags else Fate.DIVIDED,
                event.frame,
            )
        first, place = int(cells.frame[rows[0]]), tuple(cells.position[last].tolist())
        track, frame = int(self._tracks.track[last]), int(cells.frame[last])
        one = Mitosis(
            track, first if seen else None, exit, frame, place, fate, number, flags, first
        )
        self.spells.append((one, rows))

    def read(self, signs: Signs) -> None:
        """Take the divisions first, since they show how long a mitosis usually lasts."""
        tracks, mitotic = self._tracks, decode(signs, self._tracks, self._order)
        self._amount = signs.amount
        runs, interval = [], self._result.settings.interval
        for track in np.unique(tracks.track[mitotic]).tolist():
            rows = self._order.rows_of(track)
            edges = np.flatnonzero(np.diff(mitotic[rows], prepend=False, append=False))
            runs += [(rows, start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
        divided = [run for run in runs if run[0][run[2] - 1] in self._events]
        lengths = [stop - start for _, start, stop in divided]
        self._ramp = min(PROPHASE_MINUTES / (interval or TINY), float(np.median(lengths or np.inf)))
        for rows, start, stop in divided:
            start = self._onset(signs.sign[rows], start)
            self.add(rows[start:stop], seen=start > 0)
        durations = [one.duration for one, _ in self.spells if one.duration]
        usual = USUAL_MINUTES / (interval or np.inf)
        if durations:  # the quicker ones, since a drug may hold up the others
            usual = min(float(np.percentile(durations, 25)), usual or np.inf)
        for rows, start, stop in runs:
            if not (self.dead[rows[start]] or rows[stop - 1] in self._events):
                start = self._onset(signs.sign[rows], start)
                self._read_run(signs, rows, start, stop, max(PROLONGED * usual, FEWEST_FRAMES))

    def _onset(self, sign: Array, crossing: int) -> int:
        """A rise that takes longer than chromatin does to condense began as drift."""
        return int(max(onset(sign, crossing), np.ceil(crossing - self._ramp)))

    def _read_run(self, signs: Signs, rows: Array, start: int, stop: int, prolonged: float) -> None:
        """Read a spell of condensation that ends in no division."""
        frames, sign, amount = self._cells.frame[rows], signs.sign[rows], self._amount[rows]
        had = amount[start]
        if np.isnan(signs.amount[rows]).all():  # no marker: a mask may shrink for other reasons
            prolonged *= UNMARKED
            if (sign[start:stop] > 2 * HALFWAY).mean() < 0.5:
                return
        if start and np.median(amount[start:stop]) > amount[start - 1] + SHRUNK:
            return  # light that she did not have is a neighbour's
        less = amount[start : stop + 2] < had - SHRUNK
        lasting = np.flatnonzero(less & np.append(less[1:], True) & (np.arange(len(less)) > 0))
        broken = start + lasting[0] if len(lasting) else len(rows)
        while broken < len(rows) and broken > start + 1 and amount[broken - 1] < had - SHRUNK / 2:
            broken -= 1
        pieces = self._pieces(rows[broken - 1], had) if broken <= stop + 1 else rows[:0]
        if start and (broken < len(rows) or len(pieces)):
            self._read_break(signs, rows, start, broken, pieces, prolonged)
        elif stop == len(rows):
            lost = int(frames[-1] + 1 < len(self._result.cells_per_frame))
            if not lost or frames[-1] + 1 - frames[start] >= prolonged:
                self.add(rows[start:], seen=start > 0, flags=(LOST,) * lost)
        elif start and np.nanmin(sign[stop:], initial=1) < HALFWAY / 2:  # else, perhaps newborn
            top = np.median(np.nan_to_num(sign[start:stop], nan=1))
            stop = onset(1 - sign / max(top, HALFWAY), stop)
            if stop > start and frames[stop] - frames[start] >= prolonged:
                self.add(rows[start:stop], seen=True, fate=Fate.SLIPPED, exit=int(frames[stop]))

    def _read_break(
        self, signs: Signs, rows: Array, start: int, broken: int, pieces: Array, prolonged: float
    ) -> None:
        """She has less from `broken` on: she died, or else she divided and that was missed."""
        frames, area = self._cells.frame[rows], signs.area[rows]
        time = int(frames[broken - 1] + 1)
        waited, parts = (
            time - frames[start] >= prolonged,
            [rows[broken:], *map(self._order.rows_of, self._tracks.track[pieces])],
        )
        # Daughters decondense, and fragments stay as they are.
        regrown = [
            np.nanmax(signs.area[own], initial=-np.inf) > area[start - 1] - REGROWN for own in parts
        ]
        if sum(regrown) > 1:
            fate = Fate.DIVIDED if sum(regrown) == 2 else Fate.MULTIPOLAR
            self.add(rows[start:broken], seen=True, fate=fate, exit=time, flags=(NO_EVENT,))
            return
        if any(regrown) or max(map(len, parts)) < FEWEST_FRAMES:
            if waited or np.nanmax(signs.sign[rows[start:broken]], initial=0) > 2 * HALFWAY:
                self.add(rows[start:broken], seen=True, flags=(HALVED,))
            return
        self.dead[np.concatenate([*parts, rows[: 0 if waited else None][start:]])] = True
        if waited:
            self.add(rows[start:broken], seen=True, fate=Fate.DIED, exit=time)
        else:
            self.deaths.append((int(frames[start]), False))

    def _pieces(self, row: int, had: float) -> Array:
        """Return the small things that turn up beside a cell in the two frames after this one."""
        t = self._cells.frame[row]
        new = self._new[slice(*self._new_frames.searchsorted([t + 1, t + 3]))]
        return new[
            (length(self._where[new] - self._where[row]) < PIECES_REACH)
            & (self._amount[new] < had - SHRUNK)
        ]

    def obey(self, decision: FateDecision) -> None:
        """Apply a reviewer's word to the nearest mitosis without a division, if one is there."""
        place = np.multiply(decision.position, self._result.aspect) / self._result.radius
        away = [
            length(
                self._where[rows[abs(self._cells.frame[rows] - decision.frame) <= 1]] - place
            ).min(initial=np.inf)
            if one.event is None
            else np.inf
            for one, rows in self.spells
        ]
        if min(away, default=np.inf) < 1:
            one, rows = self.spells.pop(int(np.argmin(away)))
            own = self._order.rows_of(one.track)
            self.dead[own[own > rows[-1]]] = decision.fate == Fate.DIED
            if decision.fate != Fate.REJECTED:
                exit = None if decision.fate == Fate.UNRESOLVED else one.exit or one.frame + 1
                self.spells.append(
                    (
                        replace(
                            one,
                            fate=decision.fate,
                            exit=exit,
                            flags=(
                                *one.flags,
                                Flag.CORRECTED if decision.fate != one.fate else Flag.ACCEPTED,
                            ),
                        ),
                        rows,
                    )
                )
