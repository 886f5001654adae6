"""A quick start, for a process that is ours alone: on a short movie it is a third of the time."""

from __future__ import annotations

import gc
import sys
from importlib import import_module, util

UNUSED = "f2py", "testing"  # slow parts of numpy, which scipy loads by naming all that numpy has


def load_libraries() -> None:
    """Import what every command needs. It stays to the end, so none of it can be garbage."""
    gc.disable()
    numpy = import_module("numpy")
    for name in UNUSED:
        spec = util.find_spec(f"numpy.{name}")
        if spec and spec.loader and spec.name not in sys.modules:
            spec.loader = util.LazyLoader(spec.loader)
            sys.modules[spec.name] = vars(numpy)[name] = module = util.module_from_spec(spec)
            spec.loader.exec_module(module)  # which waits until it is first used
    import_module("..api", __package__)
    gc.freeze()
    gc.enable()
