"""Where `mitodix install fiji` puts the script."""

import pytest

MENU = "scripts/Plugins/Mitodix/Detect_Divisions.py"


@pytest.mark.parametrize(
    ("named", "jars"),
    [("Fiji.app", "Fiji.app"), ("Fiji", "Fiji"), ("Fiji/Fiji.app", "Fiji")],
)
def test_the_script_goes_beside_the_jars(named, jars, mitodix, tmp_path):
    (tmp_path / named / "Contents").mkdir(parents=True)
    (tmp_path / jars / "jars").mkdir()
    assert "Plugins > Mitodix" in mitodix("install", "fiji", tmp_path / named)
    assert list(tmp_path.rglob("*.py")) == [tmp_path / jars / MENU]


def test_a_missing_fiji_is_not_made(mitodix, tmp_path):
    assert "no folder" in mitodix("install", "fiji", tmp_path / "Fiji.app", fails=True)
    assert not list(tmp_path.iterdir())
    (tmp_path / "Fiji.app").mkdir()
    assert "no 'jars'" in mitodix("install", "fiji", tmp_path / "Fiji.app", fails=True)
    assert not list(tmp_path.rglob("*.py"))
