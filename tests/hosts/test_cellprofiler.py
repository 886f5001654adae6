"""The real CellProfiler 4.2.8 on Python 3.8, with a bundle that was zipped and unzipped."""

import json
import re
import shutil
import sqlite3
import subprocess
import zipfile
from contextlib import closing

import numpy as np
import pytest
import tifffile
from helpers import ROOT, assert_same_tables, need, places, read_csv

from mitodix_core import detect, load
from mitodix_core.analysis.evaluation import evaluate
from mitodix_core.cli import main
from mitodix_core.readers.divisions import read_divisions
from mitodix_core.records.decisions import REJECT, Decision
from mitodix_core.records.divisions import Fate
from mitodix_core.store.decisions import decisions_bytes

pytestmark = pytest.mark.host
HOST, MOVIES = ROOT / ".envs" / "cellprofiler" / "bin", ("first", "second")


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    home = tmp_path_factory.mktemp("bundle")
    assert main(["install", "cellprofiler", str(home / "written")]) == 0
    with zipfile.ZipFile(shutil.make_archive(home / "sent", "zip", home / "written")) as archive:
        archive.extractall(home / "my plugins")
    return home / "my plugins"


@pytest.fixture(scope="module")
def cellprofiler(plugins, tmp_path_factory):
    """Run a pipeline's text. Return the output folder, or with `fails` what was printed."""

    def run(pipeline, images, *more, fails=False, stops=False, out=None):
        out = out or tmp_path_factory.mktemp("out")
        (out / "pipeline.cppipe").write_text(pipeline)
        words = ["-c", "-r", "-p", out / "pipeline.cppipe", "-i", images, "-o", out, *more]
        done = subprocess.run(
            [need(HOST / "cellprofiler"), *words, "--plugins-directory", plugins],
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert bool(done.returncode) == (fails or stops), done.stderr
        assert not (fails and list(out.glob("*/events.csv")))
        return done.stderr if fails else out

    return run


def example(name, **changes):
    text = (ROOT / "example_pipelines" / f"{name}.cppipe").read_text()
    for start, value in changes.items():
        text, found = re.subn(
            rf"(?m)^( +{start.replace('_', ' ')}[^:]*:).*", rf"\g<1>{value}", text
        )
        assert found
    return text


def module(name, revision, *values):
    """Return a module's text. CellProfiler reads its settings by their order alone."""
    header = f"{name}:[module_num:10|variable_revision_number:{revision}|enabled:True]"
    return "\n    :".join([header, *values])


def filter_on(feature):
    values = ["Nuclei", "Kept", "Measurements", "Limits", "None", "Elsewhere...|", "", "1", "1"]
    values += ["0", "Both parents", "No", "Removed", feature, "Yes", "0.5", "No", "1", "No"]
    return module("FilterObjects", 10, *values)


def followed_by(text):
    return example("from_labels").replace("Count:9", "Count:10") + f"\n{text}\n"


def simulated(folder, *options):
    assert main(["simulate", str(folder), *options]) == 0
    return folder


def by_command_line(images, name, out, *options):
    for kind in ("image", "labels"):
        (out / name / kind).mkdir(parents=True)
        for file in images.glob(f"{name}_t*_{kind}.tif"):
            shutil.copy(file, out / name / kind)
    words = [out / name / "image", "--labels", out / name / "labels", "--out", out / name]
    assert main(["detect", *map(str, words), "--no-report", *options]) == 0
    return out / name / "events.csv"


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    return simulated(tmp_path_factory.mktemp("frames"))


@pytest.fixture(scope="module")
def first_pass(cellprofiler, frames):
    return cellprofiler(example("from_labels", Trace_other="Yes", Select_the_other="DNA"), frames)


def assert_same_lineage(first, second, labels=True):
    names = ["frame", "x", "y", "track", "parent", "mitotic", *["label"] * labels]
    ours, theirs = (read_csv(folder / "tracks.csv") for folder in (first, second))
    assert [[row[k] for k in names] for row in ours] == [[row[k] for k in names] for row in theirs]
    assert read_csv(first / "mitoses.csv") == read_csv(second / "mitoses.csv")


def measured(table, **where):
    """Return a spreadsheet's rows, with Mitodix's own columns under their short names."""
    rows = [row for row in read_csv(table) if where.items() <= row.items()]
    return [{name.replace("Mitosis_", ""): value for name, value in row.items()} for row in rows]


def number(text):
    return float(text or "nan")


def assert_measurements_follow(out, name, folder, objects="Nuclei"):
    """Compare a movie's rows in the spreadsheets with the tables of a result folder."""
    images = measured(out / "Image.csv", Metadata_Movie=name)
    frame = {row["ImageNumber"]: row[f"Frame_{objects}"] for row in images}
    rows = measured(out / f"{objects}.csv", Metadata_Movie=name)
    own = {(frame[row["ImageNumber"]], row["ObjectNumber"]): row for row in rows}
    tracks = read_csv(folder / "tracks.csv")
    assert sum(row["Track"] != "0" for row in rows) == len(tracks)
    for cell in tracks:
        row = own[cell["frame"], cell["label"]]
        assert (row["Track"], row["ParentTrack"]) == (cell["track"], cell["parent"])
        np.testing.assert_equal(number(row["Mitotic"]), number(cell["mitotic"]))
    by_track = {(row["Track"], t): row for (t, _), row in own.items()}
    mitoses = read_csv(folder / "mitoses.csv")
    assert sum(row["Fate"] != "0" for row in rows) == len(mitoses) > 0
    for one in mitoses:
        row = by_track[one["track"], one["last_frame"]]
        assert (row["Number"], Fate.ALL[int(row["Fate"]) - 1]) == (one["mitosis"], one["fate"])
        np.testing.assert_equal(number(row["DurationFrames"]), number(one["duration_frames"]))
    assert sum(row["Role"] == "1" for row in rows) == len(read_csv(folder / "events.csv"))
    np.testing.assert_allclose(
        [number(row[f"MitoticIndex_{objects}"]) for row in images],
        [number(row["mitotic_index"]) for row in read_csv(folder / "frames.csv")],
        rtol=1e-5,
    )


def from_the_manual(out, nth):
    page = (ROOT / "docs" / "cellprofiler-measurements.md").read_text(encoding="utf-8")
    query = re.findall(r"(?s)```sql\n(.*?)```", page)
    with closing(sqlite3.connect(out / "measurements.db")) as database:
        return database.execute(query[nth]).fetchall()


def assert_database_equals_spreadsheets(out):
    with closing(sqlite3.connect(out / "measurements.db")) as database:
        for owner, order in (("Image", ""), ("Nuclei", ", Nuclei_Number_Object_Number")):
            rows = read_csv(out / f"{owner}.csv")
            names = [name for name in rows[0] if name.startswith("Mitosis_")]
            columns = ", ".join(f"{owner}_{name}" for name in names)
            stored = database.execute(
                f"SELECT {columns} FROM Per_{owner} ORDER BY ImageNumber{order}"
            ).fetchall()
            expected = [[number(row[name]) for name in names] for row in rows]
            np.testing.assert_allclose(np.array(stored, float), expected)


def test_the_host_lacks_what_the_app_lacks():
    code = "import importlib.util as u, sys; assert sys.version_info[:2] == (3, 8); "
    code += "assert not any(map(u.find_spec, ['numba', 'pandas', 'mitodix_core']))"
    subprocess.run([need(HOST / "python"), "-I", "-c", code], check=True)


def test_two_movies_in_one_run_equal_the_command_line(first_pass, frames, tmp_path):
    for name in MOVIES:
        assert_same_tables(
            first_pass / name / "events.csv", by_command_line(frames, name, tmp_path)
        )
        assert_same_lineage(first_pass / name, tmp_path / name)
        assert_measurements_follow(first_pass, name, tmp_path / name)


def test_other_images_are_traced(first_pass, frames, tmp_path):
    images, labels = (
        np.array([tifffile.imread(file) for file in sorted(frames.glob(f"first_*_{kind}.tif"))])
        for kind in ("image", "labels")
    )
    detect(images, labels, channels={"DNA": images}).save(tmp_path, report=False)
    traces = read_csv(first_pass / "first" / "traces.csv")
    assert traces and traces == read_csv(tmp_path / "traces.csv")


def test_a_review_is_taken_up_by_running_again(cellprofiler, frames, first_pass, tmp_path):
    folder = shutil.copytree(first_pass / "first", tmp_path / "first")
    before = load(folder)
    decisions = decisions_bytes(before, [Decision(REJECT, before.events[0])])
    (folder / "first-decisions-20270104120000.json").write_bytes(decisions)
    cellprofiler(example("from_labels"), frames, "-g", "Metadata_Movie=first", out=tmp_path)
    for own, events in ((folder, before.events), (folder / "reviewed", before.events[1:])):
        np.testing.assert_array_equal(places(load(own).events), places(events))
    assert (folder / "reviewed" / "roles").is_dir()
    assert_measurements_follow(tmp_path, "first", folder / "reviewed")
    for out, flag in ((first_pass, "0"), (tmp_path, "1")):
        images = measured(out / "Image.csv", Metadata_Movie="first")
        assert {row["Reviewed_Nuclei"] for row in images} == {flag}


def test_the_spreadsheet_has_the_final_values(first_pass):
    images, nuclei = (read_csv(first_pass / name) for name in ("Image.csv", "Nuclei.csv"))
    objects = {(row["ImageNumber"], row["ObjectNumber"]): row for row in nuclei}
    for name in MOVIES:
        own = [row for row in images if row["Metadata_Movie"] == name]
        number = {row["Mitosis_Frame_Nuclei"]: row["ImageNumber"] for row in own}
        events = read_csv(first_pass / name / "events.csv")
        assert sum(int(row["Mitosis_DivisionCount_Nuclei"]) for row in own) == len(events)
        for event in events:
            mother = number[event["mother_frame"]], event["mother_label"]
            daughter = objects[number[event["frame"]], event["daughter1_label"]]
            assert (objects[mother]["Mitosis_Role"], daughter["Mitosis_Role"]) == ("1", "2")
            assert daughter["Mitosis_Event"] == objects[mother]["Mitosis_Event"] == event["event"]
            assert daughter["Mitosis_MotherImageNumber"] == mother[0]
            assert daughter["Mitosis_MotherObjectNumber"] == mother[1]
            assert daughter["Mitosis_SisterObjectNumber"] == event["daughter2_label"]
            assert daughter["Mitosis_Candidate"] == "1"
            assert daughter["Mitosis_ProvisionalMother"] == mother[1]
            assert daughter["Mitosis_ProvisionalSister"] == event["daughter2_label"]
    for row in nuclei:
        assert int(row["Mitosis_Candidate"]) == (float(row["Mitosis_Similarity"]) <= 0.5)
        assert int(row["Mitosis_ProvisionalDaughter"]) == (float(row["Mitosis_PairScore"]) > 0.05)
    provisional = sum(row["Mitosis_ProvisionalDaughter"] == "1" for row in nuclei)
    assert provisional < 1.5 * sum(row["Mitosis_Role"] == "2" for row in nuclei)


def test_raw_images(cellprofiler, frames):
    out = cellprofiler(example("from_images"), frames, "-g", "Metadata_Movie=first")
    tables = out / "first" / "events.csv", frames / "first_divisions.csv"
    assert evaluate(*map(read_divisions, tables), radius=10).f1 > 0.8


@pytest.fixture(scope="module")
def tracked(cellprofiler, frames):
    return cellprofiler(example("instead_of_trackobjects"), frames)


def test_the_database_has_the_final_values_and_links(tracked):
    assert_database_equals_spreadsheets(tracked)
    nuclei, listed = (measured(tracked / f"{n}.csv") for n in ("Nuclei", "Object relationships"))
    for kind, earlier in (("Parent", "Mother"), ("Track", "Previous")):
        ends = [f"{earlier}ImageNumber", f"{earlier}ObjectNumber", "ImageNumber", "ObjectNumber"]
        expected = sorted([int(row[k]) for k in ends] for row in nuclei if row[ends[1]] != "0")
        ends = [f"{end} {n} Number" for end in ("First", "Second") for n in ("Image", "Object")]
        own = [[int(row[k]) for k in ends] for row in listed if row["Relationship"] == kind]
        with closing(sqlite3.connect(tracked / "measurements.db")) as database:
            stored = database.execute(
                "SELECT image_number1, object_number1, image_number2, object_number2 "
                "FROM Per_RelationshipsView WHERE relationship = ?",
                [kind],
            ).fetchall()
        assert sorted(own) == sorted(map(list, stored)) == expected != []
    daughters = from_the_manual(tracked, 0)
    assert len(daughters) == sum(row["MotherObjectNumber"] != "0" for row in nuclei)
    assert not any(None in row for row in daughters)


def test_each_object_continues_its_previous_one(tracked):
    nuclei = {(r["ImageNumber"], r["ObjectNumber"]): r for r in measured(tracked / "Nuclei.csv")}
    errors = []
    for row in nuclei.values():
        before = nuclei.get((row["PreviousImageNumber"], row["PreviousObjectNumber"]))
        # A newborn may hide in a neighbour's object, which keeps the neighbour's track.
        if before and (before["Role"] != "2" or before["Lifetime"] == "1"):
            assert before["Track"] in (row["Track"], row["ParentTrack"])
            assert before["FounderTrack"] == row["FounderTrack"]
            born = before["Track"] != row["Track"]
            assert int(row["Generation"]) == int(before["Generation"]) + born
            for axis in "XY" * (not born):
                step = float(row[f"Location_Center_{axis}"]) - float(
                    before[f"Location_Center_{axis}"]
                )
                errors.append(abs(step - float(row[f"Trajectory{axis}"])))
    assert np.quantile(errors, 0.9) < 0.01


def test_provisional_daughters_are_objects(tracked):
    nuclei = measured(tracked / "Nuclei.csv", Mitosis_ProvisionalDaughter="1")
    daughters = measured(tracked / "ProvisionalDaughters.csv")
    assert [row["Parent_Nuclei"] for row in daughters] == [row["ObjectNumber"] for row in nuclei]
    for name in ("ImageNumber", "Location_Center_X", "PairScore", "ProvisionalMother"):
        own, parents = ([float(row[name]) for row in rows] for rows in (daughters, nuclei))
        assert own and own == pytest.approx(parents)
    counted = sum(float(row["Count_Candidates"]) for row in read_csv(tracked / "Image.csv"))
    assert counted == len(measured(tracked / "Nuclei.csv", Mitosis_Candidate="1"))


def test_a_drug_study_from_load_data(cellprofiler, frames, tmp_path):
    images = shutil.copytree(frames, tmp_path / "in")
    shutil.copy(ROOT / "example_pipelines" / "drug_study.csv", images)
    out = cellprofiler(example("drug_study"), images)
    assert_database_equals_spreadsheets(out)
    divided = {row[0]: row[2:] for row in from_the_manual(out, 1) if row[1] == 1}
    for treatment, well in (("control", "A01"), ("drug", "A02")):
        mitoses = measured(out / well / "mitoses.csv", fate="divided")
        minutes = np.nanmean([number(row["duration_min"]) for row in mitoses])
        assert divided[treatment] == (len(mitoses), pytest.approx(minutes))


def test_reading_a_final_measurement_too_early_stops_the_run(cellprofiler, frames):
    printed = cellprofiler(followed_by(filter_on("Mitosis_Role")), frames, fails=True)
    assert "FilterObjects (module 10) reads Mitosis_Role too early" in printed
    assert "second_pass.cppipe" in printed and "Image # 1" not in printed


def test_what_the_editor_shows(plugins, tmp_path):
    relate = module("RelateObjects", 5, "Nuclei", "Nuclei", "None", "Yes", "No", "No", "A", "None")
    statistics = ["Mitosis_MitoticIndex_Nuclei", "Metadata_Time", "No", "No", "", "Elsewhere...|"]
    pipelines = {
        "default": example("from_labels"),
        "published": example("from_labels", Method="published"),
        "provisional": followed_by(filter_on("Mitosis_PairScore")),
        "means": followed_by(relate),
        "at_the_end": followed_by(module("CalculateStatistics", 2, *statistics)),
    }
    for name, text in pipelines.items():
        (tmp_path / f"{name}.cppipe").write_text(text)
    script = ROOT / "tests" / "hosts" / "cellprofiler_editor.py"
    subprocess.run([need(HOST / "python"), script, plugins, tmp_path], check=True, timeout=600)
    shown = json.loads((tmp_path / "shown.json").read_text())
    assert [name for name in pipelines if "Random seed" in shown[name]["settings"]] == ["published"]
    assert [name for name in pipelines if shown[name]["faults"]] == ["means"]
    assert "Mean_Nuclei_Mitosis_Role too early" in shown["means"]["faults"][0]
    assert shown["provisional"]["last"] == "FilterObjects"
    assert shown["at_the_end"]["last"] == "CalculateStatistics"
    assert {"Candidate", "PairScore", "Track"} <= set(shown["default"]["offered"])


def test_the_published_method_an_empty_frame_and_an_empty_well(cellprofiler, frames, tmp_path):
    images = shutil.copytree(frames, tmp_path / "in", ignore=shutil.ignore_patterns("second*"))
    for stem in ("first_t001", "bare_t000", "bare_t001"):
        shutil.copy(frames / "first_t001_image.tif", images / f"{stem}_image.tif")
        tifffile.imwrite(images / f"{stem}_labels.tif", np.zeros((256, 256), np.uint16))
    out = cellprofiler(example("from_labels", Method="published"), images)
    expected = by_command_line(images, "first", tmp_path, "--method", "published")
    assert_same_tables(out / "first" / "events.csv", expected)
    assert_measurements_follow(out, "first", expected.parent)
    bare = measured(out / "Image.csv", Metadata_Movie="bare")
    assert [row["DivisionCount_Nuclei"] for row in bare] == ["0", "0"]


def test_whole_cells_without_an_image_and_with_a_speck(cellprofiler, frames, tmp_path):
    images = shutil.copytree(frames, tmp_path / "in", ignore=shutil.ignore_patterns("second*"))
    labels = tifffile.imread(images / "first_t002_labels.tif")
    labels[tuple(np.argwhere(labels == 0)[0])] = labels.max() + 1
    tifffile.imwrite(images / "first_t002_labels.tif", labels)
    out, speck = cellprofiler(example("whole_cells"), images), len(np.unique(labels)) - 1
    words = ["--labels", images / "first_t*_labels.tif", "--out", tmp_path / "cli"]
    assert main(["detect", *map(str, words), "--no-report"]) == 0
    assert_same_tables(out / "first" / "events.csv", tmp_path / "cli" / "events.csv", labels=False)
    assert_same_lineage(out / "first", tmp_path / "cli", labels=False)
    assert_measurements_follow(out, "first", out / "first", "Cells")
    assert (out / "first" / "report.html").exists()
    objects = {(r["ImageNumber"], r["ObjectNumber"]): r for r in read_csv(out / "Cells.csv")}
    empty = objects["3", str(speck)]
    assert (empty["Mitosis_Track"], empty["Mitosis_Similarity"].lower()) == ("0", "nan")


def test_multi_page_movies(cellprofiler, first_pass, tmp_path):
    out = cellprofiler(example("multi_page"), simulated(tmp_path, "--multi-page"))
    for name in MOVIES:
        assert_same_tables(out / name / "events.csv", first_pass / name / "events.csv")


def test_volumes_of_one_group(cellprofiler, tmp_path):
    images = simulated(tmp_path / "in", "--3d")
    out = cellprofiler(example("volumes"), images, "-g", "Metadata_Movie=second")
    expected = by_command_line(images, "second", tmp_path, "--spacing", "2,1,1")
    assert_same_tables(out / "second" / "events.csv", expected)
    assert_same_lineage(out / "second", expected.parent)
    assert any(float(row["Mitosis_TrajectoryZ"]) for row in read_csv(out / "Nuclei.csv"))
    assert not (out / "first").exists()


def test_volumes_of_objects_alone_keep_their_spacing(cellprofiler, tmp_path):
    pipeline, images = example("volumes", Use_an_image="No"), simulated(tmp_path, "--3d")
    result = load(cellprofiler(pipeline, images, "-g", "Metadata_Movie=first") / "first")
    assert result.settings.spacing == (2, 1, 1) and "z_step" not in result.estimated


def test_a_second_pass_measures_mothers_and_daughters(cellprofiler, frames, first_pass, tmp_path):
    for file in (*frames.glob("*_image.tif"), *first_pass.glob("*/roles/*.tif")):
        shutil.copy(file, tmp_path)
    out = cellprofiler(example("second_pass"), tmp_path)
    first = read_csv(first_pass / "Nuclei.csv")
    for role, name in (("1", "Mothers.csv"), ("2", "Daughters.csv")):
        lit = [r for r in read_csv(out / name) if float(r["Intensity_MaxIntensity_DNA"]) > 0]
        assert [(r["ImageNumber"], r["ObjectNumber"]) for r in lit] == [
            (r["ImageNumber"], r["ObjectNumber"]) for r in first if r["Mitosis_Role"] == role
        ]


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        ({}, ["-f", "1", "-l", "6"], "Split the work by group"),
        ({"Do_you_want_to_group": "No"}, [], "its own group"),
        ({"Least_probability": "high"}, [], "must be a number"),
    ],
    ids=["cut", "ungrouped", "setting"],
)
def test_what_would_be_silently_wrong_fails(cellprofiler, frames, changes, options, cause):
    assert cause in cellprofiler(example("from_labels", **changes), frames, *options, fails=True)


def test_frames_out_of_order_fail(cellprofiler, frames, tmp_path):
    for file in frames.glob("first_t*"):
        shutil.copy(file, tmp_path / re.sub(r"_t0+(?=\d)", "_t", file.name))
    pipeline = example("from_labels", Metadata_data_type="Text")
    assert "out of order" in cellprofiler(pipeline, tmp_path, fails=True)


def test_a_missing_module_is_named(cellprofiler, frames):
    pipeline = re.sub(r"(PairDaughters:.*enabled:)True", r"\1False", example("from_labels"))
    assert "needs a PairDaughters module" in cellprofiler(pipeline, frames, fails=True)


def test_reinstalling_replaces_only_our_own_files(mitodix, tmp_path):
    mitodix("install", "cellprofiler", tmp_path)
    theirs, stale = tmp_path / "runcellpose.py", tmp_path / "_mitodix" / "old.py"
    for file in (theirs, stale):
        file.write_text("text")
    mitodix("install", "cellprofiler", tmp_path)
    assert theirs.read_text() == "text"
    assert not stale.exists()


def test_a_cluster_job_from_a_batch_file(cellprofiler, plugins, frames, first_pass):
    batch = module("CreateBatchFiles", 8, "Yes", "", "No", "No", "No", "", "0", "No", "", "")
    out = cellprofiler(followed_by(batch), frames, stops=True)
    job = ["-c", "-r", "-p", out / "Batch_data.h5", "-g", "Metadata_Movie=second"]
    subprocess.run([HOST / "cellprofiler", *job, "--plugins-directory", plugins], check=True)
    assert_same_tables(out / "second" / "events.csv", first_pass / "second" / "events.csv")
    assert not (out / "first").exists()


def test_a_pipeline_saved_by_0_1_0_gives_its_columns(cellprofiler, frames, first_pass):
    released = ROOT / "tests" / "released" / "0.1.0"
    out = cellprofiler((released / "from_labels.cppipe").read_text(), frames)
    assert_same_tables(out / "first" / "events.csv", first_pass / "first" / "events.csv")
    columns = {*read_csv(out / "Image.csv")[0], *read_csv(out / "Nuclei.csv")[0]}
    assert set((released / "columns.txt").read_text().split()) <= columns


def test_masks_that_are_a_frame_off_fail(cellprofiler, frames, tmp_path):
    for t in range(13):
        shutil.copy(frames / f"first_t{t:03d}_image.tif", tmp_path)
        shutil.copy(
            frames / f"first_t{t + 1:03d}_labels.tif", tmp_path / f"first_t{t:03d}_labels.tif"
        )
    printed = cellprofiler(example("from_labels"), tmp_path, fails=True)
    assert "out of step" in printed and '"Skip the input checks?"' in printed
