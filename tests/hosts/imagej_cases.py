"""Movies as ImageJ users have them, for the bridge and the menu script alike."""

import shutil
import subprocess

import numpy as np
import tifffile
from helpers import assert_same_tables, need, read_csv

IJ_JAR, JYTHON_JAR = "/usr/share/java/ij.jar", "/usr/share/java/jython.jar"
KINDS = ("plain", "hyperstack", "8-bit", "32-bit", "signed", "rgb", "3D")


def start_display():
    """Return an X server of our own and its name. It ends when its last client does."""
    words = [need(shutil.which("Xvfb")), "-displayfd", "1", "-terminate", "2"]
    server = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    return server, f":{server.stdout.readline().strip()}"


def save_case(kind, movie, volume, folder):
    """Write the movie and its labels. Return their paths and the channel from 0, or None."""
    source, axes, channel = volume if kind == "3D" else movie, "TYX", None
    images, about = source.images, {"unit": "um", "finterval": 1800}
    small = (images // 20).clip(0, 255).astype(np.uint8)
    if kind == "plain":
        axes, about = "ZYX", {}
    elif kind == "hyperstack":
        images, axes, channel = np.stack([images[::-1], images], axis=1), "TCYX", 1
    elif kind == "channels and slices":  # time is in the slices
        images, axes, channel, about = np.stack([images[::-1], images], axis=1), "ZCYX", 1, {}
    elif kind == "3D":
        axes, about = "TZYX", {**about, "spacing": 1.0}
    elif kind == "rgb":
        images, axes = small[..., None] * np.uint8([0, 1, 0]), "TYXS"
    else:
        signed = (images.astype(int) - 2000).astype(np.int16)
        images = {"8-bit": small, "32-bit": images / np.float32(7), "signed": signed}[kind]
    folder = folder / "mes données"
    folder.mkdir(exist_ok=True)
    paths = folder / "cellule é.tif", folder / "noyaux é.tif"
    for path, stack, names in zip(
        paths, (images, source.labels), (axes, axes.strip("S").replace("C", ""))
    ):
        metadata = {"axes": names, **about}
        tifffile.imwrite(path, stack, imagej=True, metadata=metadata, resolution=(2, 2))
    return *paths, channel


def assert_same_results(first, second, labels=True):
    """Compare the events, lineage and mitoses of two result folders."""
    assert_same_tables(first / "events.csv", second / "events.csv", labels)
    for table, names in (
        ("tracks", ["frame", "x", "y", "z", "track", "parent", *["label"] * labels]),
        ("mitoses", ["track", "entry_frame", "exit_frame", "duration_min", "fate", "event"]),
    ):
        ours, theirs = (
            [[row.get(name) for name in names] for row in read_csv(folder / f"{table}.csv")]
            for folder in (first, second)
        )
        assert ours == theirs


def with_z_in_nanometres(volume, path):
    """Write a volume whose z step is twice its pixel's 0.5 um."""
    about = {"axes": "TZYX", "unit": "um", "spacing": 1000, "zunit": "nm"}
    tifffile.imwrite(path, volume.images, imagej=True, metadata=about, resolution=(2, 2))
    return path


def by_command_line(mitodix, images, labels, channel, out):
    words = ["--labels", labels] * bool(labels) + ["--channel", channel] * (channel is not None)
    mitodix("detect", images, *words, "--out", out, "--no-report")
    return out
