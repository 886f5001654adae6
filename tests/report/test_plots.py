"""The plots in real Chromium: saving them, following them to cards, and other windows."""

import csv
from xml.etree import ElementTree

import pytest
from helpers import make_plate
from PIL import Image
from test_report import NAME, drugged, find  # noqa: F401

from mitodix_core import detect

pytestmark = pytest.mark.host


@pytest.fixture(scope="module")
def report(drugged, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("plots")
    channels = {NAME: drugged.images}
    result = detect(drugged.images, drugged.labels, interval=10, pixel_size=0.5, channels=channels)
    result.save(folder)
    return result, (folder / "report.html").as_uri()


@pytest.fixture
def dark(browser):
    """A narrow window in the dark theme."""
    theme = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", theme)
    size = {"width": 420, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    return browser


def saved(page, folder, title, kind):
    from selenium.webdriver.support.wait import WebDriverWait

    before = set(folder.glob(f"saved/*.{kind}"))
    find(page, f"[aria-label^='Save {title}'][aria-label$='{kind.upper()}']").send_keys("\n")
    wait = WebDriverWait(page, 30, 0.05)
    return wait.until(
        lambda _: [p for p in set(folder.glob(f"saved/*.{kind}")) - before if p.stat().st_size]
    )[0]


def press(page, *keys):
    from selenium.webdriver import ActionChains

    ActionChains(page).send_keys(*keys).perform()


def rows(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def check_page(page):
    """It fits the window, and each plot has a table whose rows match its headings."""
    assert page.execute_script("return document.documentElement.scrollWidth") <= 420
    tables = page.execute_script(
        "return [...document.querySelectorAll('.plot')].map((plot) => plot.table())"
    )
    assert {(len(one) > 1, len(set(map(len, one)))) for one in tables} == {(True, 1)}


def test_plots_save_on_white_with_their_keys_and_data(dark, report, tmp_path):
    result, page = report
    dark.get(page)
    check_page(dark)
    fates = ElementTree.parse(saved(dark, tmp_path, "Fate", "svg")).getroot()
    assert "slipped" in list(fates.itertext())
    assert "rgb(34, 34, 34)" in {one.get("fill") for one in fates.iter()}
    drawn = saved(dark, tmp_path, "Where", "svg").read_text(encoding="utf-8")
    assert "data:image/jpeg" in drawn and " µm<" in drawn and "var(" not in drawn
    with Image.open(saved(dark, tmp_path, "Where", "png")) as picture:
        assert picture.width > 1200 and picture.convert("RGB").getpixel((2, 2)) == (255, 255, 255)
    counts = rows(saved(dark, tmp_path, "Divisions over", "csv"))[1:]
    assert sum(int(row[2]) for row in counts) == len(result.events)
    assert rows(saved(dark, tmp_path, "=1+1", "csv"))[1][0] == f"'{NAME}"


def test_keys_lead_from_dots_bars_and_tracks_to_cards_and_back(dark, report):
    from selenium.webdriver import Keys

    result, page = report
    dark.get(page)
    dark.execute_script("document.querySelector('#timing circle').focus()")
    press(dark, Keys.RIGHT, Keys.ENTER)
    assert find(dark, ".current h3").text.startswith("Division 2")
    press(dark, "b")
    assert dark.switch_to.active_element == find(dark, "#timing circle:nth-of-type(2)")
    # Every division is in one bar, and only the fragments of dead cells have no card.
    follow = """return [...document.querySelectorAll(arguments[0])].map((part) => {
        part.follow(part);
        return byId("choices")?.querySelectorAll("button").length ?? 1;
    })"""
    assert sum(dark.execute_script(follow, "#timing rect[role]")) == len(result.events)
    assert dark.execute_script(follow, "#fates [role=button]") == [1] * len(result.course.mitoses)
    tracks = dark.execute_script(follow, ".track")
    assert set(tracks) == {0, 1}
    assert sum(tracks) == 3 * len(result.events) + dark.execute_script(
        "return data.mitosisItems.length"
    )


def test_keys_alone_change_a_daughter_and_add_a_division(dark, report):
    from selenium.webdriver import Keys

    result, page = report
    dark.get(page)
    press(dark, "1", Keys.UP * 12, Keys.ENTER)
    assert "corrected" in find(dark, ".current h3").text
    dark.execute_script("byId('panes').focus()")
    press(dark, Keys.ENTER, Keys.LEFT * 4, Keys.ENTER, Keys.RIGHT * 8, Keys.ENTER)
    mother, one, other = dark.execute_script("return decisions().at(-1).about.cells")
    assert mother == pytest.approx(result.bounds.mean(axis=0)[::-1], abs=1.5)
    assert other[0] - one[0] == pytest.approx(2 * result.radius, abs=1.5)


def test_the_overview_saves_its_plots(dark, mitodix, tmp_path):
    mitodix("batch", make_plate(tmp_path, 4), "--out", tmp_path / "out")
    dark.get((tmp_path / "out" / "index.html").as_uri())
    check_page(dark)
    assert ["'=drug", "all"] in [row[:2] for row in rows(saved(dark, tmp_path, "Cond", "csv"))]
    for title in ("Conditions", "Fates", "Division rate"):
        drawn = ElementTree.parse(saved(dark, tmp_path, title, "svg")).getroot()
        assert any(text.startswith("=drug") for text in drawn.itertext())
