"""The Python page of the manual runs as it is printed."""

import re

import pytest
from helpers import ROOT


@pytest.mark.extras
def test_every_example_of_the_python_page_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    names = {}
    for number, block in enumerate(re.findall(r"```python\n(.*?)```", page, re.DOTALL), 1):
        exec(compile(block, f"api.md, example {number}", "exec"), names)

    true = len(names["movie"].divisions)
    for name in ("result", "from_arrays", "from_masks", "second", "again", "streamed"):
        assert len(names[name].events) == true > 0, name
    for name in ("from_images", "from_points", "centres", "from_model"):
        assert len(names[name].events) > true / 2, name
    printed = capsys.readouterr().out
    assert "the label movie has 15" in printed
    assert "cancelled after 3 of 16 frames" in printed
