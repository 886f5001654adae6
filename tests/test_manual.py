"""The manual's Python runs as it is printed, its tables are complete, and its links hold."""

import re

import pytest
from helpers import ROOT

from mitodix_core import detect


def run(page):
    text, names = (ROOT / "docs" / page).read_text(encoding="utf-8"), {}
    for number, block in enumerate(re.findall(r"```python\n(.*?)```", text, re.DOTALL), 1):
        exec(compile(block, f"{page}, example {number}", "exec"), names)
    return names


@pytest.mark.extras
def test_the_tutorial_finds_the_drugs_delay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    assert run("tutorial.md")["medians"] == pytest.approx({"control": 50, "drug": 230}, rel=0.21)


def test_the_results_page_names_every_column(movie):
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    result = detect(movie.images, movie.labels, interval=30, channels={"1": movie.images})
    for table in ("mitoses", "tracks", "traces", "frames", "summary"):
        for name in result.columns(table):
            stem = re.sub(r"_(low|high|min|hours)$|^mitoses_", "", name)
            assert re.search(rf"`(\w+_)?{stem}(_\w+)?`", page), (table, name)


@pytest.mark.extras
def test_every_example_of_the_python_page_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = run("api.md")
    true = len(names["movie"].divisions)
    for name in ("result", "from_arrays", "from_masks", "second", "again", "streamed"):
        assert len(names[name].events) == true > 0, name
    for name in ("from_images", "from_points", "centres", "from_model"):
        assert len(names[name].events) > true / 2, name
    printed = capsys.readouterr().out
    assert "the label movie has 15" in printed
    assert "cancelled after 3 of 16 frames" in printed


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
        for file, anchor in links:
            target = page.parent / (file or page.name)
            assert target.exists(), (page.name, file)
            if anchor:
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in anchors, (page.name, file, anchor)
