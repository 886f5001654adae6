import json

import pytest
from helpers import contents


@pytest.mark.parametrize("name", ["events", "tracks"])
@pytest.mark.parametrize("whole_lines", [True, False])
def test_a_cut_table_is_named(words, mitodix, files, name, whole_lines):
    mitodix(*words)
    path = words[-1] / f"{name}.csv"
    text = path.read_text()[:-30]
    path.write_text(text[: text.rindex("\n") + 1] if whole_lines else text)
    assert f"{path} is cut short" in mitodix("report", words[-1], fails=True)
    if name == "events":
        assert "cut short" in mitodix(
            "evaluate", path, "--truth", files / "divisions.csv", fails=True
        )


def test_a_record_that_lacks_any_field_is_named_or_whole(words, mitodix):
    mitodix(*words)
    path = words[-1] / "run.json"
    record, optional = (
        json.loads(path.read_text()),
        {"program_version", "rows", "conflict_sets", "files"},
    )
    for name in record.keys() - optional:
        path.write_text(json.dumps({k: v for k, v in record.items() if k != name}))
        assert f"{path} is damaged" in mitodix("report", words[-1], fails=True), name


def test_a_batch_runs_a_movie_with_a_cut_summary_again(files, mitodix):
    words = "batch", files / "images.tif", "--out", files / "out", "--no-report", "--workers", 1
    mitodix(*words)
    whole = (files / "out" / "summary.csv").read_text()
    (files / "out" / "images" / "summary.csv").write_text("name,frames,divisions\n")
    assert "0 done before" in mitodix(*words)
    assert (files / "out" / "summary.csv").read_text() == whole


@pytest.mark.parametrize(
    ("command", "theirs"),
    [
        (["demo", "--out"], "movie/images.tif"),
        (["simulate", "--multi-page"], "first_labels.tif"),
        pytest.param(
            ["evaluate", "{}", "--truth", "{}", "--radius", "5", "--out"],
            "curves.csv",
            marks=pytest.mark.extras,
        ),
    ],
)
def test_no_command_replaces_a_strangers_file(files, mitodix, tmp_path, command, theirs):
    words = [word.format(files / "divisions.csv") for word in command]
    for _ in range(2):  # its own, it does replace
        mitodix(*words, tmp_path / "own")
    (tmp_path / "out" / theirs).parent.mkdir(parents=True)
    (tmp_path / "out" / theirs).write_text("a year's work")
    assert "would be replaced" in mitodix(*words, tmp_path / "out", fails=True)
    assert list(contents(tmp_path / "out").values()) == [b"a year's work"]
