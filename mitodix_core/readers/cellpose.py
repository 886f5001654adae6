"""The masks in Cellpose's `_seg.npy`, which is a pickle and so could name any function."""

from __future__ import annotations

import pickle
import re
from typing import IO, Any

import numpy as np

from ..records.arrays import Array
from ..records.errors import InputError

_ALLOWED = {
    ("numpy", "ndarray"),
    ("numpy", "dtype"),
    ("builtins", "set"),
    ("builtins", "frozenset"),
    *(
        (f"numpy.{core}.multiarray", name)
        for core in ("core", "_core")
        for name in ("_reconstruct", "scalar")
    ),
}


class _Inert:
    """Stands in for all that is allowed: NumPy's own constructors trust what they are given."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        if (module, name) not in _ALLOWED:
            named = f"{module}.{name}"
            raise pickle.UnpicklingError(f"it names {named!r}, and only arrays are read")
        return _Inert


def read_masks(file: IO[bytes], name: str) -> Array:
    """Read the pickle that follows the header of a .npy file."""
    items = _Unpickler(file).load().state[-1]
    masks = items[0].get("masks") if len(items) == 1 and isinstance(items[0], dict) else None
    if not isinstance(masks, _Inert):
        raise InputError(f"{name} holds Python objects, but not Cellpose's masks")
    _, shape, dtype, is_fortran, data = masks.state
    code = dtype.state[1] + dtype.arguments[0]
    if not re.fullmatch(r"[<>|=][buif][1248]", code):
        raise InputError(f"the masks in {name} are not numbers")
    return np.frombuffer(data, code).reshape(shape, order="F" if is_fortran else "C").copy()
