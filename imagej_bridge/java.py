"""Java classes, from a JVM that is running already."""

from __future__ import annotations

from typing import Any

from mitodix_core import InputError
from mitodix_core.api import require


def java(name: str) -> Any:
    """Return a class. scyjava's own import would start a JVM."""
    jpype = require("jpype", "imagej", "working with ImageJ")
    if not jpype.isJVMStarted():
        raise InputError("ImageJ is not running: call imagej.init() first")
    return jpype.JClass(name)
