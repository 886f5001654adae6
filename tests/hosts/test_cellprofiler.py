"""The real CellProfiler 4.2.8 on Python 3.8, with a bundle that was zipped and unzipped."""

import re
import shutil
import sqlite3
import subprocess
import zipfile
from contextlib import closing

import numpy as np
import pytest
import tifffile
from helpers import ROOT, assert_same_tables, need, read_csv

from mitodix_core import load
from mitodix_core.analysis.evaluation import evaluate
from mitodix_core.cli import main
from mitodix_core.readers.divisions import read_divisions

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

    def run(pipeline, images, *more, fails=False, stops=False):
        out = tmp_path_factory.mktemp("out")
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
    return cellprofiler(example("from_labels"), frames)


def test_the_host_lacks_what_the_app_lacks():
    code = "import importlib.util as u, sys; assert sys.version_info[:2] == (3, 8); "
    code += "assert not any(map(u.find_spec, ['numba', 'pandas', 'mitodix_core']))"
    subprocess.run([need(HOST / "python"), "-I", "-c", code], check=True)


def test_two_movies_in_one_run_equal_the_command_line(first_pass, frames, tmp_path):
    for name in MOVIES:
        assert_same_tables(
            first_pass / name / "events.csv", by_command_line(frames, name, tmp_path)
        )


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
            assert float(daughter["Mitosis_Similarity"]) < 0.8
    # Each was a candidate in her own cycle, since nothing rewrites that. Few others were.
    assert np.mean([row["Mitosis_Candidate"] == "1" for row in nuclei]) < 0.15


def test_raw_images_with_tracking_reach_the_database(cellprofiler, frames):
    out = cellprofiler(example("from_images"), frames)
    events = {name: read_divisions(out / name / "events.csv") for name in MOVIES}
    for name, found in events.items():
        assert evaluate(found, read_divisions(frames / f"{name}_divisions.csv"), radius=10).f1 > 0.8
    count = sum(map(len, events.values()))
    manual = (ROOT / "docs" / "cellprofiler.md").read_text()
    with closing(sqlite3.connect(out / "measurements.db")) as database:
        daughters = database.execute(re.search(r"(?s)```sql\n(.*?)```", manual)[1]).fetchall()
        total = "SELECT SUM(Image_Mitosis_DivisionCount_Nuclei) FROM Per_Image"
        assert database.execute(total).fetchone() == (count,)
        related = "SELECT COUNT(*) FROM Per_RelationshipsView WHERE module_number = 11"
        assert database.execute(related).fetchone() == (len(daughters),)
    assert count < len(daughters) <= 2 * count
    assert not any(None in row for row in daughters)


def test_the_published_method_and_an_empty_frame(cellprofiler, frames, tmp_path):
    images = shutil.copytree(frames, tmp_path / "in", ignore=shutil.ignore_patterns("second*"))
    tifffile.imwrite(images / "first_t001_labels.tif", np.zeros((256, 256), np.uint16))
    out = cellprofiler(example("from_labels", Method="published"), images)
    expected = by_command_line(images, "first", tmp_path, "--method", "published")
    assert_same_tables(out / "first" / "events.csv", expected)


def test_objects_alone_with_a_speck(cellprofiler, frames, tmp_path):
    images = shutil.copytree(frames, tmp_path / "in", ignore=shutil.ignore_patterns("second*"))
    labels = tifffile.imread(images / "first_t002_labels.tif")
    speck = labels[tuple(np.argwhere(labels == 0)[0])] = labels.max() + 1
    tifffile.imwrite(images / "first_t002_labels.tif", labels)
    pipeline = example("from_labels", Use_an_image="No").replace("the image:DNA", "the image:None")
    out = cellprofiler(pipeline, images)
    words = ["--labels", images / "first_t*_labels.tif", "--out", tmp_path / "cli"]
    assert main(["detect", *map(str, words), "--no-report"]) == 0
    assert_same_tables(out / "first" / "events.csv", tmp_path / "cli" / "events.csv")
    assert (out / "first" / "report.html").exists()
    objects = {(r["ImageNumber"], r["ObjectNumber"]): r for r in read_csv(out / "Nuclei.csv")}
    empty = objects["3", str(speck)]
    assert (empty["Mitosis_Role"], empty["Mitosis_Similarity"].lower()) == ("0", "nan")


def test_multi_page_movies(cellprofiler, first_pass, tmp_path):
    out = cellprofiler(example("multi_page"), simulated(tmp_path, "--multi-page"))
    for name in MOVIES:
        assert_same_tables(out / name / "events.csv", first_pass / name / "events.csv")


def test_volumes_of_one_group(cellprofiler, tmp_path):
    images = simulated(tmp_path / "in", "--3d")
    out = cellprofiler(example("volumes"), images, "-g", "Metadata_Movie=second")
    expected = by_command_line(images, "second", tmp_path, "--spacing", "2,1,1")
    assert_same_tables(out / "second" / "events.csv", expected)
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
    batch = """
CreateBatchFiles:[module_num:10|svn_version:'Unknown'|variable_revision_number:8|enabled:True]
    Store batch files in default output folder?:Yes
    Output folder path:
    Are the cluster computers running Windows?:No
    Hidden- in batch mode:No
    Hidden- in distributed mode:No
    Hidden- default input folder at time of save:
    Hidden- revision number:0
    Hidden- from old matlab:No
    Local root path:
    Cluster root path:
"""
    pipeline = example("from_labels").replace("Count:9", "Count:10") + batch
    out = cellprofiler(pipeline, frames, stops=True)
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
