"""A trained model, and its file: a zip of plain arrays."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..records.errors import InputError
from ..system.atomic import check_writable, staging
from .crf import TERMS, Field
from .growing import Forest
from .haar import BOX
from .judging import VIEWS
from .planes import KINDS, REACH, WIDEST

FORMAT_VERSION = 1
FORESTS = {"forest": 3, "judge": len(VIEWS)}  # and how many views each has


@dataclass(frozen=True)
class Model:
    """All that detection needs."""

    forest: Forest
    judge: Forest
    field: Field
    threshold: float
    radius: float  # of the nuclei that it was trained on, in pixels
    contrast: tuple[float, ...]  # in each channel, of a daughter's middle over her surroundings
    validation: dict[str, Any]

    @property
    def channels(self) -> int:
        """How many a movie must have."""
        return len(self.contrast)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the file."""
        about = {one.name: getattr(self, one.name) for one in fields(self)[3:]}
        about.update(format_version=FORMAT_VERSION, field=asdict(self.field))
        arrays = {
            f"{name}.{k}": v for name in FORESTS for k, v in vars(getattr(self, name)).items()
        }
        with staging(Path(path).parent) as scratch, (scratch / Path(path).name).open("wb") as file:
            np.savez_compressed(file, about=np.array(json.dumps(about)), **arrays)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Model:
        """Read a file, and check all that the compiled code will trust."""
        try:
            with open(path, "rb") as file, np.load(file, allow_pickle=False) as arrays:
                about = json.loads(str(arrays["about"]))
                if about.pop("format_version") > FORMAT_VERSION:
                    raise InputError(f"{path} was written by a later Mitodix: update this one")
                forest, judge = (
                    Forest(*(arrays[f"{name}.{one.name}"] for one in fields(Forest)))
                    for name in FORESTS
                )
            model = cls(forest, judge, Field(**about.pop("field")), **about)
            if not model._is_sound():
                raise ValueError("its arrays do not fit together")
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror or error}") from error
        except Exception as error:  # a damaged zip raises whatever its codec raises
            raise InputError(f"{path} is damaged, or is no Mitodix model") from error
        return model

    def _is_sound(self) -> bool:
        field = self.field
        return bool(
            all(_is_safe(getattr(self, name), n, self.channels) for name, n in FORESTS.items())
            and len(field.weights) == len(TERMS)
            and np.isfinite([*field.weights, field.bias, field.distance, *self.contrast]).all()
            and 0 < field.deviation < 100
            and 1 <= self.radius < 1e4
            and 0 <= self.threshold <= 1
        )


def _is_safe(forest: Forest, views: int, channels: int) -> bool:
    """Say whether every walk ends, and every index stays within its array."""
    nodes, arrays = len(forest.child), list(vars(forest).values())
    shapes = [(nodes,), (nodes, 2, BOX), (nodes,), (nodes, 3), (nodes + 1,)]
    inner, (view, plane, y, x, *halves) = np.flatnonzero(forest.child), forest.feature.T
    return bool(
        [array.dtype.str[1:] for array in arrays] == ["i8", "i8", "f4", "f4", "f4", "i8", "f4"]
        and [array.shape for array in arrays[1:]] == [*shapes, (forest.first_vote[-1], 6)]
        and forest.roots.ndim == 1
        and 0 <= forest.roots.min() <= forest.roots.max() < nodes
        and ((inner < forest.child[inner]) & (forest.child[inner] < nodes - 1)).all()
        and (np.diff(forest.first_vote, prepend=0) >= 0).all()
        and np.isin(view, range(-1, views)).all()
        and np.isin(plane, range(KINDS * channels)).all()
        and (np.hypot(y, x) <= REACH * 1.001).all()
        and (abs(np.array(halves) - WIDEST / 2) <= WIDEST / 2).all()
        and np.isin(forest.votes[:, 0], [1, 2]).all()
        and (abs(forest.votes) < 100).all()
    )


def check_model_path(path: Path) -> None:
    """Fail before training unless the file can be written. Only a model is ever replaced."""
    check_writable(path.parent)
    if path.exists():
        try:
            Model.load(path)
        except InputError:
            raise InputError(f"{path} exists and is no model: save it elsewhere") from None
