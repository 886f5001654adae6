"""The real CellProfiler, on a computer like a user's: odd paths, and only what the app holds."""

import json
import os
import subprocess

import pytest
from helpers import assert_same_tables, need, read_csv
from test_cellprofiler import HOST, by_command_line, example

from mitodix_core.cli import main
from mitodix_core.records.files import EXPORTS, NOT_SAVED

pytestmark = pytest.mark.host
OFFERED = [name for name, export in EXPORTS.items() if not export.needs]

# The app is frozen with the modules that CellProfiler's own code imports.
CELLPROFILERS_OWN = """
import importlib, json, pkgutil, sys
import cellprofiler_core.preferences
cellprofiler_core.preferences.set_headless()
import cellprofiler.__main__, cellprofiler.modules, cellprofiler_core.modules
for package in (cellprofiler.modules, cellprofiler_core.modules):
    for module in pkgutil.iter_modules(package.__path__, package.__name__ + "."):
        if not module.ispkg:
            importlib.import_module(module.name)
print(json.dumps([*sys.modules, *sys.builtin_module_names]))"""
# A headless run does not load these, but a PyInstaller analysis of the Windows app found them.
ALSO_FROZEN = {"filecmp"}

# CellProfiler, noting what the bundle imports. The disk is full for one export of the second movie.
WATCHED = """
import builtins, sys
real, notes = builtins.__import__, open(sys.argv.pop(1), "w", buffering=1)
def noting(name, globals=None, locals=None, fromlist=(), level=0):
    module = real(name, globals, locals, fromlist, level)
    if not level and "my plugins" in str((globals or {}).get("__file__")):
        for one in (name, *(f"{name}.{part}" for part in fromlist or ())):
            if one in sys.modules:
                print(one, file=notes)
    return module
def refuse(event, arguments):
    if event == "open" and "second" in str(arguments[0]) and "annotated" in str(arguments[0]):
        raise OSError(28, "No space left on device")
builtins.__import__ = noting
sys.addaudithook(refuse)
from cellprofiler.__main__ import main
sys.exit(main())"""

# Small movies have no hard conflict. This adds one to each decision, on the host's own stack.
WITH_A_TANGLE = """
def choose(*arguments, real=choose):
    rng = np.random.RandomState(6)
    limits = each_once(rng.choice(40, 3, replace=False).tolist() for _ in range(60))
    assert np.flatnonzero(real(np.ones(60), limits)).sum() == 248
    return real(*arguments)
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Run both methods on two movies, with the report and every export."""
    home = tmp_path_factory.mktemp("users") / "Zoë Smith"
    assert main(["install", "cellprofiler", str(home / "my plugins")]) == 0
    assert main(["simulate", str(home.parent / "frames")]) == 0
    (home / "Temp").mkdir()
    core = home / "my plugins" / "_mitodix" / "libraries" / "mitodix_core"
    with (core / "analysis" / "decision.py").open("a") as file:
        file.write(WITH_A_TANGLE)
    for method, exports in (("context", OFFERED), ("published", [])):
        pipeline = home.parent / f"{method}.cppipe"
        pipeline.write_text(example("from_labels", Method=method, Also_save=",".join(exports)))
        words = [
            "-c",
            "-r",
            "-p",
            pipeline,
            "-i",
            home.parent / "frames",
            "-o",
            home.parent / method,
        ]
        words += ["--plugins-directory", home / "my plugins"]
        done = subprocess.run(
            [need(HOST / "python"), "-I", "-c", WATCHED, home / f"{method}.txt", *words],
            env={**os.environ, "TMPDIR": str(home / "Temp")},
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stderr
    return home


def test_the_solver_runs_whatever_the_paths(home, tmp_path):
    assert "scipy.optimize" in (home / "published.txt").read_text().split()
    expected = by_command_line(home.parent / "frames", "first", tmp_path, "--method", "published")
    assert_same_tables(home.parent / "published" / "first" / "events.csv", expected)


def test_the_modules_import_only_what_the_app_holds(home):
    saved = {path.name for path in (home.parent / "context" / "first").iterdir()}
    assert saved >= {"report.html", *(EXPORTS[name].file for name in OFFERED)}
    own = subprocess.check_output([HOST / "python", "-I", "-c", CELLPROFILERS_OWN])
    imported = {name for notes in home.glob("*.txt") for name in notes.read_text().split()}
    others = {name for name in imported if not name.startswith(("mitodix_core", "_mitodix"))}
    assert "PIL.Image" in others
    assert others - set(json.loads(own.splitlines()[-1])) <= ALSO_FROZEN


def test_a_failed_export_costs_neither_the_result_nor_the_spreadsheet(home):
    out = home.parent / "context"
    assert "movie export" in (out / "second" / NOT_SAVED).read_text()
    rows = [row for row in read_csv(out / "Image.csv") if row["Metadata_Movie"] == "second"]
    counted = sum(int(row["Mitosis_DivisionCount_Nuclei"]) for row in rows)
    assert counted == len(read_csv(out / "second" / "events.csv")) > 0
