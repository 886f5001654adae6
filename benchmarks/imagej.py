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
import os, sys, time
from ij import IJ, ImageJ
from java.awt import GraphicsEnvironment
from java.lang import System
imp = IJ.openImage(os.path.abspath("images.tif"))
values = dict(imp=imp, nuclei="Label image or mask", source="labels.tif",
              channel=0, method="context", threshold=0, folder=".", report=False, options=u"")
if not GraphicsEnvironment.isHeadless():
    ImageJ(ImageJ.NO_SHOW)
    imp.show()
status = 1
try:
    start = time.time()
    execfile(sys.argv[1], values)
    print time.time() - start
    status = 0
finally:
    System.exit(status)
"""
HEADLESS, WINDOWS = ["java", "-Djava.awt.headless=true"], ["xvfb-run", "-a", "java"]
RUNS = 3  # the quickest counts


def report(movies: Path) -> None:
    """Print the table."""
    jpype.startJVM("-Djava.awt.headless=true", classpath=JARS[:1])
    print_table(
        "ImageJ",
        ["Movie", "Bridge over the core", "Menu script over the command line", "With its windows"],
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
            words = [paths[0], "--labels", paths[1], "--out", Path(scratch, "out"), "--no-report"]
            runs = [
                [
                    measure([*MITODIX, "detect", *words], 2)[0],
                    *(_script_seconds(java, scratch) for java in (HEADLESS, WINDOWS)),
                ]
                for _ in range(RUNS)
            ]
        command, *scripts = map(min, zip(*runs))
        yield name, f"{bridge:.2f}", *(f"{script / command:.2f}" for script in scripts)


def _script_seconds(java: list[str], folder: str) -> float:
    """Time the script's first run in an ImageJ that has the movie open."""
    jython = ["-cp", os.pathsep.join(JARS), "org.python.util.jython", "-c", DRIVER, SCRIPT]
    return float(subprocess.check_output([*java, *jython], cwd=folder).split()[-1])


def _seconds(work: Callable[..., Any], *inputs: Any) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        work(*inputs)
        times.append(time.perf_counter() - start)
    return min(times)
