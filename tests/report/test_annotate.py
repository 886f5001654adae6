"""The page for annotating, in real Chromium, and the way from it into `mitodix train`."""

import shlex

import numpy as np
import pytest
import tifffile
from test_report import click_at, find, press

from mitodix_core.readers.divisions import read_divisions
from mitodix_core.report import annotating

VIEW = ".stage svg"


def keys(page, *pressed):
    find(page, ".stage").send_keys(*pressed)


def go(page, frame):
    keys(page, "g")
    page.switch_to.active_element.send_keys(f"{frame}\n")


def saved_table(page, folder):
    from selenium.webdriver.support.wait import WebDriverWait

    find(page, "#save").click()
    return WebDriverWait(page, 30).until(lambda _: list(folder.glob("saved/*.csv")))[0]


@pytest.mark.host
@pytest.mark.extras
def test_clicks_are_saved_and_train_a_model(browser, movie, files, mitodix, tmp_path, monkeypatch):
    images = (files / "images.tif").rename(files / "<b>it's.tif")
    mitodix("annotate", images, "--out", tmp_path / "a")
    browser.get((tmp_path / "a" / "annotate.html").as_uri())
    assert find(browser, "h1").text == "<b>it's"
    true = sorted(movie.divisions, key=lambda one: one.frame)[:7]
    for division in true:
        go(browser, division.mother.frame)
        for cell in division.cells:
            click_at(browser, VIEW, cell.position)
    find(browser, "#annotated li button:last-child").click()
    assert find(browser, "#status").text.startswith("6 annotated")
    press(browser, "u")
    browser.refresh()
    assert find(browser, "#status").text == "7 annotated, 7 with both daughters. Not saved yet."
    table = saved_table(browser, tmp_path)
    assert "Not saved" not in find(browser, "#status").text
    for read, division in zip(read_divisions(table), true, strict=True):
        for cell, expected in zip(read.cells, division.cells):
            assert cell.frame == expected.frame
            assert cell.position == pytest.approx(expected.position, abs=1)
    monkeypatch.chdir(table.parent)
    command = shlex.split(find(browser, "#training").text)[1:]
    assert "Trained on 7 divisions" in mitodix(*command, "--trees=2", "--features=10")


@pytest.mark.host
def test_slices_channels_and_lone_mothers_by_keyboard(browser, mitodix, tmp_path):
    from selenium.webdriver import Keys

    pixels = np.random.default_rng(0).integers(0, 255, (3, 5, 2, 41, 61), np.uint8)
    tifffile.imwrite(tmp_path / "m.tif", pixels, imagej=True, metadata={"axes": "TZCYX"})
    mitodix("annotate", tmp_path / "m.tif", "--out", tmp_path)
    browser.get((tmp_path / "annotate.html").as_uri())
    first = find(browser, ".stage image:last-child").get_attribute("href")
    find(browser, "#channel option:last-child").click()
    assert find(browser, ".stage image:last-child").get_attribute("href") != first
    keys(browser, Keys.END, Keys.ENTER)
    assert find(browser, "#next-step").text.startswith("No frame follows")
    keys(browser, Keys.HOME, "]]", Keys.ENTER, "u", Keys.ENTER, Keys.RIGHT, Keys.ENTER)
    assert find(browser, "#next-step").text == "That was frame 2. Click one daughter in frame 1."
    keys(browser, Keys.LEFT, Keys.ENTER, Keys.ENTER)
    assert find(browser, "#next-step").text.startswith("That is the same daughter")
    keys(browser, Keys.SHIFT, Keys.RIGHT, Keys.RIGHT, Keys.NULL, "[", Keys.ENTER, Keys.ENTER)
    find(browser, "#lone").click()
    whole, lone = read_divisions(saved_table(browser, tmp_path), lone_mothers=True)
    assert [cell.position for cell in whole.cells] == [(2, 20, 30), (2, 20, 30), (1, 20, 34.1)]
    assert (lone.mother.frame, lone.mother.position) == (1, (1, 20, 34.1))
    assert np.isnan(lone.daughter1.position).all()


def test_a_large_movie_and_a_strangers_file_are_refused(files, mitodix, tmp_path, monkeypatch):
    words = "annotate", files / "images.tif", "--out", tmp_path / "a"
    with monkeypatch.context() as patch:
        patch.setattr(annotating, "MOST_PIXELS", 1e5)
        assert "cropped or shorter" in mitodix(*words, fails=True)
    assert not (tmp_path / "a").exists()
    assert mitodix(*words) == mitodix(*words)
    (tmp_path / "a" / "annotate.html").write_text("mine")
    assert "would be replaced" in mitodix(*words, fails=True)
    assert (tmp_path / "a" / "annotate.html").read_text() == "mine"
