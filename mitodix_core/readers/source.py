"""What every kind of file or host image looks like to `Movie`: an array with named axes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import contextmanager
from typing import Any, Iterator, Sequence, Tuple, Union

import numpy as np

from ..records.arrays import Array
from ..records.errors import InputError
from .scale import Scale

Index = Tuple[Union[int, slice], ...]


class Source(ABC):
    """`axes` has T, Z, C, Y, X, S for the colours of RGB, and any other letter for unnamed axes."""

    name: str
    shape: tuple[int, ...]
    axes: str
    scale = Scale()
    channel_names: Sequence[str] = ()
    position: str | None = None  # the one that was chosen, where there are several

    @abstractmethod
    def read(self, index: Index) -> Array:
        """Return `array[index]`, with an entry of `index` for each axis."""

    def close(self) -> None:  # noqa: B027
        """Release the file."""


class Ambiguous(InputError):
    """A file holds several positions, and none was chosen."""

    def __init__(self, message: str, names: Sequence[str]) -> None:
        super().__init__(message)
        self.names = names


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Name the file in whatever its library raises."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged file raises whatever its codec raises
        raise InputError(f"cannot read {name}: {str(error) or type(error).__name__}") from error


def pick(choice: int | str, names: Sequence[str], kind: str, owner: str) -> int:
    """Return the index of a channel or position, given its name or its number from 0."""
    named = [i for i, name in enumerate(names) if name.casefold() == str(choice).casefold()]
    if str(choice).isdecimal() and int(choice) < len(names):
        return int(choice)
    if len(named) != 1:
        raise InputError(f"{owner} has no {kind} {choice}: it has {listed(names)}")
    return named[0]


def pick_position(choice: int | str | None, names: Sequence[str], owner: str) -> int:
    """Return the index of a position, which must be chosen if there are several."""
    if choice is None and len(names) > 1:
        advice = f"choose one with `position`: {listed(names)}"
        raise Ambiguous(f"{owner} holds {len(names)} positions: {advice}", names)
    return pick(choice or 0, names, "position", owner)


def listed(names: Sequence[str]) -> str:
    """Return choices for a message."""
    shown = [f"{i} ({name})" if name else str(i) for i, name in enumerate(names)]
    return ", ".join(shown if len(shown) < 7 else [*shown[:4], "...", shown[-1]])


class InArray(Source):
    """An array whose axes the caller names."""

    name = "the array"

    def __init__(self, array: Any) -> None:
        self._array, self.shape = array, tuple(array.shape)
        self.axes = "Q" * (len(self.shape) - 2) + "YX"

    def read(self, index: Index) -> Array:
        """Index the array."""
        return np.asarray(self._array[index])
