"""Arrays in NumPy's files and in HDF5."""

from __future__ import annotations

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Sequence

import numpy as np

from ..records.arrays import Array
from ..records.errors import InputError
from .cellpose import read_masks
from .source import Index, Source, listed, pick, reading

_LETTERS = {"time": "T", "frame": "T", "channel": "C", "position": "R", "p": "R"}


class Stored(Source):
    """An array in a file. Axes of length 1 are left out, as in a TIFF."""

    def __init__(self, path: Path, array: Any, names: Sequence[str | None] = ()) -> None:
        self.name, self._array, shape = str(path), array, tuple(array.shape)
        self.held = ExitStack()
        self._kept = [i for i, n in enumerate(shape) if n != 1]
        self.shape = tuple(shape[i] for i in self._kept)
        if len(self.shape) < 2 or 0 in shape or array.dtype.kind not in "buif":
            raise InputError(f"{path} holds no image, but {array.dtype} of shape {shape}")
        letters = [_letter(name or "") for name in names]
        if len(letters) == len(shape) and "X" in letters:
            self.axes = "".join(letters[i] for i in self._kept)
        else:
            plane = "YXS" if len(self.shape) > 2 and self.shape[-1] in (3, 4) else "YX"
            self.axes = plane.rjust(len(self.shape), "Q")
            if len(letters) == len(shape):  # such as time, row, column
                self.axes = "".join(letters[i] for i in self._kept[: -len(plane)]) + plane

    def read(self, index: Index) -> Array:
        """Read what the index holds."""
        chosen = dict(zip(self._kept, index))
        with reading(self.name):
            part = np.asarray(self._array[tuple(chosen.get(i, 0) for i in range(self._array.ndim))])
            return part.astype(part.dtype.newbyteorder("="))

    def close(self) -> None:
        """Release the file."""
        self.held.close()
        self._array = None  # a mapped file closes with its last reference


def open_npy(path: Path) -> Source:
    """Open an array, or the masks that Cellpose saved."""
    with path.open("rb") as file:
        header = np.lib.format
        is_old = header.read_magic(file) == (1, 0)
        dtype = (header.read_array_header_1_0 if is_old else header.read_array_header_2_0)(file)[2]
        if dtype.hasobject:
            return Stored(path, read_masks(file, str(path)))
    return Stored(path, np.load(path, mmap_mode="r", allow_pickle=False))


def open_npz(path: Path, position: int | str | None) -> Source:
    """Open an array of an archive. It is read whole, since a compressed one has no index."""
    with np.load(path, allow_pickle=False) as archive:
        name, chosen = choose_array(archive.files, position, path)
        source = Stored(path, archive[name])
    source.position = chosen
    return source


def open_hdf5(path: Path, position: int | str | None) -> Source:
    """Open a dataset, with the axes that ilastik's tags or HDF5's own labels give."""
    import h5py  # CellProfiler's modules must not need it

    names: list[str] = []
    with ExitStack() as held:
        file = held.enter_context(h5py.File(path, "r"))
        file.visititems(
            lambda name, item: names.append(name) if getattr(item, "ndim", 0) > 1 else None
        )
        name, chosen = choose_array(names, position, path)
        data = file[name]
        if "axistags" in data.attrs:
            axes = [axis["key"] for axis in json.loads(data.attrs["axistags"])["axes"]]
        else:
            axes = [axis.label for axis in data.dims]
        source = Stored(path, data, axes)
        source.position, source.held = chosen, held.pop_all()
    return source


def choose_array(
    names: Sequence[str], choice: int | str | None, path: Path
) -> tuple[str, str | None]:
    """Return the name of the array to read, and its number if there are several."""
    if not names:
        raise InputError(f"{path} holds no image")
    if len(names) == 1:
        return names[0], None
    if choice is None:
        raise InputError(
            f"{path} holds {len(names)} arrays: save one alone, or choose the movie with "
            f"`position`: {listed(names)}"
        )
    number = pick(choice, names, "array", str(path))
    return names[number], str(number)


def _letter(name: str) -> str:
    return name.upper() if name.upper() in tuple("TZCYX") else _LETTERS.get(name.lower(), "Q")
