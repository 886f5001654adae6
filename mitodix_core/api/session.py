"""The frame loop of every interface."""

from __future__ import annotations

from contextlib import closing
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence

import numpy as np

from ..analysis.fusion import moves_along
from ..analysis.method import Candidates, CellMethod, Method, Pairs
from ..context.method import Context
from ..imaging.frame import fingerprint
from ..records.arrays import Array
from ..records.errors import Cancelled, InputError
from ..records.movie import InMemory, Movie, Progress, Shot, name_of, naming_files
from ..records.settings import FOREST, Settings
from ..system.memory import keep_freed_memory
from ..system.parallel import SpareCore, in_threads, thread_count, with_threads
from ..system.spool import Spool
from .result import Result

PLAIN_NAMES = ("images", "labels", "masks", "points")


class Session:
    """Detection on a movie that arrives a frame at a time.

    Parameters
    ----------
    model, name, skip_checks, threads, **settings
        As for `detect`.
    keep_frames
        Keep the frames in a temporary file, so that the result can draw its report and exports.
        That is also quicker on good masks, since work that they may not need can wait.
    files
        Where the frames came from, if that is known. Exports are named after them.

    Examples
    --------
    >>> from mitodix_core.simulation import Scene, simulate
    >>> movie, session = simulate(Scene(frames=12, cells=20, seed=1)), Session()
    >>> for image, labels in zip(movie.images, movie.labels):
    ...     session.add(image, labels)
    >>> len(session.result().events) == len(movie.divisions)
    True
    """

    def __init__(
        self,
        *,
        model: Any = None,
        name: str | None = None,
        skip_checks: bool = False,
        threads: int | None = None,
        keep_frames: bool = True,
        files: Sequence[Path] = (),
        **settings: Any,
    ) -> None:
        Settings.of(settings)
        keep_freed_memory()
        self._model, self._name, self._chosen = model, name, settings
        self._skip_checks, self._threads = skip_checks, threads
        self._keeps, self._files, self._frames = keep_frames, files, 0
        self._given: dict[str, Movie] = {}  # "images", "labels" or "points", or images and either
        self._spare = SpareCore()

    def add(
        self,
        image: Array | None,
        labels: Array | None = None,
        *,
        points: Array | None = None,
        channels: Mapping[str, Array] | None = None,
    ) -> None:
        """Take the next frame: its image, its masks or points, or both. A point is ([z,] y, x)."""
        offered = {"images": image, "labels": labels, "points": points}
        given = {kind: np.array(one) for kind, one in offered.items() if one is not None}
        if "points" in given and not given["points"].size and self._frames:
            given["points"] = np.zeros((0, len(self._shape)))
        if not self._frames:
            self._start({kind: InMemory([one]) for kind, one in given.items()})
            self._spools = {kind: Spool(self._files) for kind in given}
            self._given.update(self._spools)
        if given.keys() != self._given.keys():
            raise InputError(
                f"give frame {self._frames} what the first had: {' and '.join(self._given)}"
            )
        measured = self._measure(self._frames, given, channels or {})
        self._take(measured)
        self._last = measured
        for kind, one in given.items() if self._keeps else ():
            self._spools[kind][self._frames - 1] = one

    def anticipate(self) -> None:
        """Let a spare core work on the last frame while you make the next, for a quicker `result`.

        It returns at once, and changes no outcome.
        """
        if self._frames and self._thread_count > 1:
            self._spare.offer(partial(self._method.anticipate, self._last))

    def candidates(self) -> Candidates:
        """Return the last frame's `cells`, their `similarity`, and whether each is a `candidate`.

        The similarity is to the frame before. Pairing starts from the candidates.
        """
        return self._cell_method().candidates()

    def pairs(self) -> Pairs:
        """Return each `daughter` of the last frame's pairs, her likeliest `sister` and `mother`.

        Their `score` comes from the last two frames alone. `result` weighs the same pairs again.
        """
        return self._cell_method().pairs()

    def result(self) -> Result:
        """Decide on the frames so far."""
        if not self._frames:
            raise InputError("the movie has no frames")
        self._spare.wait()
        return self._finish()

    def _cell_method(self) -> CellMethod:
        if not (self._frames and isinstance(self._method, CellMethod)):
            raise InputError("nothing is provisional before the first frame, or with a model")
        return self._method

    def _run(
        self,
        given: Mapping[str, Movie],
        channels: Mapping[str, Movie],
        progress: Progress,
        parents: Mapping[int, int] | None,
    ) -> Result:
        """Take whole movies, whose frames threads can read ahead."""
        times = range(len(next(iter(given.values()))))
        self._start(given)

        def measure(t: int) -> Any:
            with naming_files(t, *given.values()):
                frames, others = (
                    {k: one[t] for k, one in group.items()} for group in (given, channels)
                )
                return self._measure(t, frames, others)

        with closing(in_threads(measure, times, self._thread_count)) as measured:
            for _, t, one in zip(progress(times), times, measured):
                with naming_files(t, *given.values()):
                    self._take(one)
        if self._frames < len(times):
            raise Cancelled(f"cancelled after {self._frames} of {len(times)} frames")
        with naming_files(times[-1], *given.values()):
            return self._finish(parents)

    def _start(self, given: Mapping[str, Movie]) -> None:
        cells = [
            *(kind for kind in given if kind != "images"),
            *["model"] * (self._model is not None),
        ]
        if len(cells) > 1:
            raise InputError(f"give `{cells[0]}` or `{cells[1]}`, not both")
        if "images" not in given and cells in ([], ["model"]):
            raise InputError("give the images" + ("" if cells else ", `labels` or `points`"))
        self._given, (self._kind, movie) = dict(given), next(iter(given.items()))
        firsts = {kind: one[0] for kind, one in given.items()}
        first = firsts[self._kind]
        self._thread_count = thread_count(self._threads, first.shape)
        self._method = self._new_method(movie.scale, segments=not cells)
        later = ({kind: one[t] for kind, one in given.items()} for t in range(1, len(movie)))
        self._method.calibrate(_shot(t, one, {}) for t, one in enumerate(chain([firsts], later)))
        self._first_shape = self._shape = first.shape
        if self._kind == "images":
            self._shape = self._method.preview(movie) or first.shape
        elif self._kind == "points":
            self._shape = (1,) * first.shape[-1] if first.ndim else ()  # until the end is known
        self._fingerprints: dict[int, tuple[str, bool]] = {}

    def _note_fingerprint(self, t: int, frame: Array) -> None:
        if self._model is not None:
            frame = frame[0] if frame.ndim > len(self._shape) else frame  # of the channels
            frame = frame[None] if frame.ndim == 2 else frame
        if all(blank for n, (_, blank) in self._fingerprints.copy().items() if n < t):
            self._fingerprints[t] = fingerprint(frame, self._kind)

    def _fingerprint(self) -> str:
        """A blank first frame tells no movie from another, so the first that does is added."""
        (first, blank), *later = (one for _, one in sorted(self._fingerprints.items()))
        telling = [digest for digest, empty in later if blank and not empty]
        return ".".join([first, *telling[:1]])

    def _new_method(self, scale: Mapping[str, Any], *, segments: bool) -> Method:
        """Each is imported when it is chosen, since their libraries take long to load."""
        if self._model is not None:
            from ..forest.method import HoughForest

            return HoughForest(self._model, scale, self._chosen, self._thread_count)
        settings = Settings.of(scale, self._chosen)
        if settings.method == FOREST:
            raise InputError("the forest method needs a `model`, from mitodix train")
        again = partial(_read_again, self._given, self._thread_count)
        options: Any = {
            "segments": segments,
            "skip_checks": self._skip_checks,
            "again": again if self._keeps else None,
        }
        if settings.method == "published":
            if self._kind == "points":
                raise InputError("`method=published` compares pixels, so it needs images or masks")
            from ..published.method import Published

            return Published(settings, **options)
        return Context(settings, **options)

    def _measure(self, t: int, given: Mapping[str, Array], channels: Mapping[str, Array]) -> Any:
        shape = given[self._kind].shape
        if self._kind == "points" and channels:
            raise InputError("`channels` need images or masks, not points alone")
        if shape[self._kind == "points" :] != self._first_shape[self._kind == "points" :]:
            raise InputError(f"frame {t} has shape {shape}, but the first has {self._first_shape}")
        for name, channel in channels.items():
            if np.shape(channel) != shape:
                raise InputError(
                    f"frame {t} has shape {shape}, but its channel {name} {np.shape(channel)}"
                )
        measured = self._method.measure(_shot(t, given, channels))
        self._note_fingerprint(t, given[self._kind])
        return measured

    def _take(self, measured: Any) -> None:
        self._method.add(measured)
        self._frames += 1

    def _finish(self, parents: Mapping[int, int] | None = None) -> Result:
        kept = self._given if self._keeps else {}
        with with_threads(self._thread_count):
            found = vars(self._method.find(kept.get("images")))
        inputs = {kind: dict(one.description) or "in memory" for kind, one in self._given.items()}
        if isinstance(self._model, (str, PathLike)):
            inputs["model"] = {"path": str(Path(self._model).absolute())}
        elif self._model is not None:
            inputs["model"] = "in memory"
        own = {"labels": found["labels"] or kept.get("labels")}
        if parents is not None:  # another tracker's links take the place of ours
            own["moves"] = moves_along(found["cells"], found["cells"].label, parents)
        if self._kind == "points":
            self._shape = tuple(int(at) + 1 for at in found["cells"].position.max(0, initial=0))
        return Result(
            **{**found, **own},
            settings=self._method.settings,
            shape=self._shape,
            fingerprint=self._fingerprint(),
            name=self._name or title_of(name_of(self._given[self._kind], "movie")),
            inputs=inputs,
            images=kept.get("images"),
            segmented=found["labels"] is not None,
            folder=None,
        )


def _read_again(
    given: Mapping[str, Movie], threads: int, work: Callable[[Shot], Any], times: Sequence[int]
) -> list[Any]:
    def read(t: int) -> Any:
        with naming_files(t, *given.values()):
            return work(_shot(t, {kind: one[t] for kind, one in given.items()}, {}))

    return list(in_threads(read, times, threads))


def _shot(t: int, given: Mapping[str, Array], channels: Mapping[str, Array]) -> Shot:
    return Shot(t, given.get("images"), given.get("labels"), given.get("points"), channels)


def title_of(path: str) -> str:
    """Return a movie's name. A folder named "images" says less than the folder that holds it."""
    file = Path(path)
    return file.parent.name if file.stem.lower() in PLAIN_NAMES or "*" in file.name else file.stem
