"""The report's movie in real Chromium, and the way between it and the cards."""

import io
from base64 import b64decode

import numpy as np
import pytest
from PIL import Image
from test_annotate import VIEW, go, keys
from test_report import click_at, find, press

from mitodix_core import detect

pytestmark = pytest.mark.host


def frame(page):
    return int(find(page, ".player [type=number]").get_property("value"))


def view(page):
    """Return the middle's (y, x), and the width in sight."""
    x, y, width, height = map(float, find(page, VIEW).get_dom_attribute("viewBox").split())
    return y + height / 2, x + width / 2, width


def layers(page):
    found = page.find_elements("css selector", ".marks [data-layer]")
    return [one.get_dom_attribute("data-layer") for one in found]


def test_layers_lie_on_the_cells_and_the_view_moves(browser, movie, tmp_path):
    from selenium.webdriver import ActionChains, Keys
    from selenium.webdriver.support.wait import WebDriverWait

    (result := detect(movie.images, movie.labels)).save(tmp_path)
    browser.get((tmp_path / "report.html").as_uri())
    go(browser, 12)  # digits and letters are the cards' keys too
    keys(browser, "r")
    assert (frame(browser), find(browser, "#status").text) == (12, "0 decided")
    assert layers(browser) == ["Outlines", "Tracks", "Divisions"]
    png = b64decode(find(browser, ".marks image").get_dom_attribute("href").split(",")[1])
    step = browser.execute_script("return data.step")
    masks = movie.labels[12][step // 2 :: step, step // 2 :: step]
    outline = np.asarray(Image.open(io.BytesIO(png))) > 0
    assert set(masks[outline]) == set(masks.ravel()) - {0}
    heads = browser.execute_script(
        """const path = document.querySelector(".tails"), to = path.transform.baseVal.consolidate();
        return [...path.getAttribute("d").matchAll(/M(\\d+) (\\d+)/g)]
          .map(([, x, y]) => new DOMPoint(x, y).matrixTransform(to.matrix)).map(p => [p.y, p.x])"""
    )
    cells = result.tracks.cells
    assert np.array(heads) == pytest.approx(cells.position[cells.rows_in(12)], abs=0.02)
    find(browser, "[name=Tracks]").click()
    assert layers(browser) == ["Outlines", "Divisions"]

    y, x, width = view(browser)
    keys(browser, "++", Keys.SHIFT, Keys.DOWN)
    assert view(browser)[0] > y and view(browser)[1:] == (x, width / 4)
    ActionChains(browser).drag_and_drop_by_offset(find(browser, ".stage"), 80, 0).perform()
    assert view(browser)[1] < x
    keys(browser, "0", Keys.HOME, " ")
    assert view(browser) == (y, x, width)
    WebDriverWait(browser, 30, 0.05).until(lambda _: frame(browser) > 1)
    keys(browser, Keys.END)
    assert (frame(browser), find(browser, ".play").text) == (len(movie.images) - 1, "Play")


def test_from_the_movie_to_a_card_and_back(browser, movie, tmp_path):
    from selenium.webdriver import Keys

    (result := detect(movie.images, movie.labels)).save(tmp_path)
    browser.get((tmp_path / "report.html").as_uri())
    event = result.events[2]
    go(browser, event.frame)
    click_at(browser, VIEW, event.daughter1.position)
    assert find(browser, ".current h3").text == "Division 3"
    find(browser, ".current .to-movie").click()
    assert frame(browser) == event.mother.frame
    assert view(browser)[:2] == pytest.approx(event.mother.position, abs=0.1)
    mothers = len(browser.find_elements("css selector", ".marks .mother"))
    browser.switch_to.active_element.send_keys(Keys.ENTER)
    browser.switch_to.active_element.send_keys("r")
    press(browser, "km")
    assert len(browser.find_elements("css selector", ".marks .mother")) == mothers - 1
    find(browser, "#dividing button").click()
    assert "rejected" in find(browser, ".current h3").text


@pytest.mark.parametrize("given", ["volume", "points"])
def test_volumes_and_points_play(browser, volume, tmp_path, given):
    result = detect(volume.images, volume.labels, spacing=volume.scene.aspect)
    if given == "points":
        result = detect(points=np.column_stack([result.cells.frame, result.cells.position]))
    result.save(tmp_path)
    browser.get((tmp_path / "report.html").as_uri())
    go(browser, 5)
    assert layers(browser) == ["Outlines", "Tracks", "Divisions"][given == "points" :]
