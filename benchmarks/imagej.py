"""The bridge and the menu script in Debian's ImageJ, beside the core and the command line."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

import jpype
import tifffile

import imagej_bridge
from mitodix_core import detect
from mitodix_core.hosts.fiji import SCRIPT, install
from mitodix_core.simulation import Scene, simulate

from .markdown import print_table
from .movies import load
from .speed import MITODIX, measure

JARS = ["/usr/share/java/ij.jar", "/usr/share/java/jython.jar"]
DRIVER = """
import sys, time
from ij import IJ
values = dict(imp=IJ.openImage("images.tif"), nuclei="Label image or mask", source="labels.tif",
              channel=0, method="context", threshold=0, folder=".", report=False, options=u"")
start = time.time()
execfile(sys.argv[1], values)
print time.time() - start
"""


def report(movies: Path) -> None:
    """Print the table."""
    jpype.startJVM("-Djava.awt.headless=true", classpath=JARS[:1])
    print_table(
        "ImageJ",
        ["Movie", "Bridge over the core", "Menu script over the command line"],
        _rows(movies),
    )


def _rows(movies: Path) -> Iterator[Sequence[object]]:
    small, hela = simulate(Scene()), load(movies / "hela01", "curated")
    for name, images, labels in (
        ("Small, simulated", small.images, small.labels),
        ("hela01", hela.images, hela.labels),
    ):
        with tempfile.TemporaryDirectory() as scratch:
            paths = [Path(scratch, f"{kind}.tif") for kind in ("images", "labels")]
            for path, stack in zip(paths, (images, labels)):
                tifffile.imwrite(path, stack, imagej=True, metadata={"axes": "TYX"})
            opened = [jpype.JClass("ij.IJ").openImage(str(path)) for path in paths]
            bridge = _seconds(imagej_bridge.detect, *opened) / _seconds(detect, images, labels)
            install(Path(scratch))
            java = ["java", "-Djava.awt.headless=true", "-cp", os.pathsep.join(JARS)]
            printed = subprocess.check_output(
                [*java, "org.python.util.jython", "-c", DRIVER, SCRIPT], cwd=scratch
            )
            words = [paths[0], "--labels", paths[1], "--out", Path(scratch, "out"), "--no-report"]
            script = float(printed.split()[-1]) / measure([*MITODIX, "detect", *words], 2)[0]
        yield name, f"{bridge:.2f}", f"{script:.1f}"


def _seconds(work: Callable[..., Any], *inputs: Any) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work(*inputs)
        times.append(time.perf_counter() - start)
    return min(times)
