"""The pages in real Chromium, and what `mitodix review` makes of their decisions."""

import json
import os
import shutil
import zipfile
from collections import Counter
from dataclasses import replace

import pytest
from helpers import make_plate, need, read_csv

from mitodix_core import detect
from mitodix_core.simulation import Scene, simulate
from mitodix_core.simulation.files import save_movie

pytestmark = pytest.mark.host
NAME = "=1+1</script><script>window.broken=1</script><img src=x>"
STACKS = "images.tif", "labels.tif"


@pytest.fixture(scope="module")
def drugged():
    return simulate(
        Scene(
            frames=50,
            cells=24,
            interval=10,
            cycle=700,
            delay=100,
            slipping=0.35,
            dying_in_mitosis=0.35,
            seed=3,
        )
    )


@pytest.fixture
def browser(tmp_path):
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = str(need(shutil.which("chromium")))
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync window-size=1280,1000"
    for flag in flags.split() + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.add_experimental_option(
        "prefs", {"download.default_directory": str(tmp_path / "saved")}
    )
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = webdriver.ChromeService(str(need(shutil.which("chromedriver"))))
    with webdriver.Chrome(options, service) as driver:
        yield driver
        assert driver.get_log("browser") == []
        logged = (
            json.loads(entry["message"])["message"] for entry in driver.get_log("performance")
        )
        urls = [
            m["params"]["request"]["url"]
            for m in logged
            if m["method"] == "Network.requestWillBeSent"
        ]
        assert urls and not [url for url in urls if url.startswith(("http", "ws"))]


def find(browser, selector):
    return browser.find_element("css selector", selector)


def press(browser, keys):
    find(browser, "body").send_keys(keys)


def click_at(browser, selector, position):
    """Click with the mouse on a place of the movie, within a picture."""
    from selenium.webdriver import ActionChains

    script = """const [element, y, x] = arguments;
        element.closest(".card").scrollIntoView({block: "center"});
        const at = new DOMPoint(x, y).matrixTransform(element.getScreenCTM());
        return [at.x, at.y];"""
    actions = ActionChains(browser)
    place = browser.execute_script(script, find(browser, selector), *position)
    actions.w3c_actions.pointer_action.move_to_location(*map(round, place)).click()
    actions.perform()


def save(browser, folder):
    from selenium.webdriver.support.wait import WebDriverWait

    find(browser, "#save").click()
    return WebDriverWait(browser, 30).until(lambda _: list(folder.glob("saved/*.json")))[0]


def mothers(path):
    return [(row["frame"], row["mother_label"]) for row in read_csv(path)]


def test_review_reload_save_apply_and_rerun(browser, movie, files, mitodix, tmp_path):
    out = tmp_path / "out"
    words = ["detect", files / "images.tif", "--labels", files / "labels.tif", "--out", out]
    mitodix(*words, f"--name={NAME}")
    result, detected = detect(movie.images, movie.labels), (out / "events.csv").read_bytes()
    browser.get((out / "report.html").as_uri())
    assert find(browser, "h1").text == NAME
    assert read_csv(out / "summary.csv")[0]["name"] == f"'{NAME}"
    assert not browser.execute_script("return window.broken")
    find(browser, "#filter [value=events]").click()
    find(browser, "#order [value=time]").click()
    press(browser, "akr2")  # accept the first, think again, and go on to change the second
    second = result.events[1]
    cells = result.cells[result.cells.rows_in(second.frame)]
    others = cells[
        (cells.label != second.daughter1.label) & (cells.label != second.daughter2.label)
    ]
    neighbour = abs(others.position - second.mother.position).max(axis=1).argmin()
    click_at(browser, ".current .birth svg g", others.position[neighbour])
    press(browser, "jarku")  # accept the third; reject the fourth, and undo that
    browser.execute_script("const s = byId('frame'); s.value = 1; s.oninput();")
    early, late = (result.cells[result.cells.rows_in(t)] for t in (0, 1))
    for side, position in ((1, early.position[5]), (2, late.position[5]), (2, late.position[6])):
        click_at(browser, f"#panes > div:nth-child({side}) svg", position + 1)
    browser.refresh()
    assert find(browser, "#status").text == "4 decided"
    shutil.move(files, tmp_path / "moved")
    count = len(result.events)
    assert f"{count} divisions after review" in mitodix("review", out, save(browser, tmp_path))
    assert (out / "events.csv").read_bytes() == detected
    rows = {row["flags"]: row for row in read_csv(out / "reviewed" / "events.csv")}
    assert rows["added"]["mother_label"] == str(early.label[5])
    assert rows["corrected"]["daughter2_label"] == str(others.label[neighbour])
    assert rows["accepted"]["mother_label"] == str(result.events[2].mother.label)
    assert mothers(out / "events.csv")[0] not in (
        corrected := mothers(out / "reviewed" / "events.csv")
    )
    truth = tmp_path / "moved" / "divisions.csv"
    assert "2 false, 2 missed" in mitodix(
        "evaluate", out / "reviewed" / "events.csv", "--truth", truth
    )
    (out / "report.html").unlink()
    mitodix("report", out)
    shutil.move(tmp_path / "moved", files)
    decisions = (out / "decisions.json").read_bytes()
    mitodix(*words, "--threshold", 0.4)
    assert (out / "decisions.json").read_bytes() == decisions
    assert mothers(out / "reviewed" / "events.csv") == corrected
    browser.execute_script("localStorage.clear()")
    browser.refresh()
    assert find(browser, "#status").text == "4 decided"


def test_5000_events_draw_one_page_at_a_time(browser, movie, tmp_path):
    result = detect(movie.images, movie.labels)

    def shifted(event, by):
        cells = [
            replace(c, position=(c.position[0] + by, c.position[1]), label=None)
            for c in event.cells
        ]
        return replace(event, mother=cells[0], daughter1=cells[1], daughter2=cells[2])

    events = [shifted(result.events[i % 5], i / 500) for i in range(5000)]
    replace(result, events=events).save(tmp_path)
    browser.get((tmp_path / "report.html").as_uri())
    press(browser, "a" * 25)
    assert find(browser, "#page").text.startswith("21 to 30 of 50")
    assert len(browser.find_elements("css selector", ".item")) == 10


def test_3d_and_empty_movies(browser, volume, tmp_path):
    detect(volume.images, volume.labels, spacing=(2, 1, 1)).save(tmp_path / "deep")
    browser.get((tmp_path / "deep" / "report.html").as_uri())
    assert "Division tilt" in find(browser, "#biology").text
    detect(0 * volume.images[:1, 0]).save(tmp_path / "empty")
    browser.get((tmp_path / "empty" / "report.html").as_uri())
    press(browser, "a1")
    assert find(browser, "#items").text == "Nothing to show."


def test_the_overview_compares_conditions_and_links_to_reports(browser, mitodix, tmp_path):
    table = make_plate(tmp_path, 4)
    table.write_text(table.read_text().replace("well 0", NAME))
    mitodix("batch", table, "--out", tmp_path / "out")
    browser.get((tmp_path / "out" / "index.html").as_uri())
    assert "=drug (2)" in find(browser, "#rates").text
    find(browser, "#movies a").click()
    assert find(browser, "h1").text == NAME
    find(browser, "#to-overview").click()
    assert find(browser, "h1").text == "out"


def test_fates_are_reviewed_and_outlast_a_rerun(browser, drugged, mitodix, tmp_path):
    from selenium.webdriver.support.select import Select

    save_movie(drugged, tmp_path / "movie")
    out, images, labels = tmp_path / "out", *(tmp_path / "movie" / n for n in STACKS)
    words = ["detect", images, "--labels", labels, "--interval", 10, "--out", out]
    mitodix(*words)
    before = Counter(row["fate"] for row in read_csv(out / "mitoses.csv"))
    browser.get((out / "report.html").as_uri())
    bars = browser.find_elements("css selector", "#fates path[fill]")
    assert {b.get_attribute("class"): b.get_attribute("d").count("M") for b in bars} == before
    find(browser, "#to-mitoses").click()
    assert find(browser, ".item .skipped").text.startswith("+")
    first, second = browser.execute_script("return queue.slice(0, 2).map((item) => item.fate)")
    press(browser, "1r")  # she has no daughter to change
    Select(find(browser, ".current .fate")).select_by_value("multipolar")
    press(browser, "jrku")
    browser.refresh()
    assert find(browser, "#status").text == "2 decided"
    assert "2 decisions on mitoses" in mitodix("review", out, save(browser, tmp_path))
    expected = before - Counter([first, second]) + Counter(["multipolar"])
    for command in (["report", out], [*words, "--threshold", 0.4]):
        mitodix(*command)
        assert Counter(row["fate"] for row in read_csv(out / "reviewed/mitoses.csv")) == expected
        browser.execute_script("localStorage.clear()")
        browser.refresh()
        find(browser, "#to-mitoses").click()
        verdicts = [one.text for one in browser.find_elements("css selector", ".verdict")]
        assert verdicts == ["rejected", "changed to multipolar"]


def test_pictures_without_filmstrips_of_mitoses_still_serve(browser, drugged, mitodix, tmp_path):
    detect(drugged.images, drugged.labels, interval=10).save(tmp_path)
    with zipfile.ZipFile(tmp_path / "pictures.zip") as archive:
        kept = {n: archive.read(n) for n in archive.namelist() if not n.startswith("mitosis")}
    index = json.loads(kept["index.json"])
    index["strips"] = {n: one for n, one in index["strips"].items() if f"{n}.jpg" in kept}
    with zipfile.ZipFile(tmp_path / "pictures.zip", "w") as archive:
        for name, content in {**kept, "index.json": json.dumps(index)}.items():
            archive.writestr(name, content)
    mitodix("report", tmp_path)
    browser.get((tmp_path / "report.html").as_uri())
    find(browser, "#to-mitoses").click()
    assert len(browser.find_elements("css selector", ".current image")) >= 4


def test_channels_colour_trees_and_every_plot_names_its_axes(browser, movie, tmp_path):
    detect(movie.images, movie.labels, channels={NAME: movie.images}).save(tmp_path)
    browser.get((tmp_path / "report.html").as_uri())
    assert find(browser, "#traces h3").text == f"{NAME} in the mask"
    assert "interphase" in find(browser, "#trees").text
    find(browser, "#colouring [value='0']").click()
    assert "over background" in find(browser, "#trees").text
    titles = [one.text for one in browser.find_elements("css selector", ".plot .title")]
    assert len(titles) == 2 * len(browser.find_elements("css selector", ".plot")) > 20
    assert all(title.endswith(")") or "number" in title for title in titles)
    assert not browser.execute_script("return window.broken")


def test_the_reason_stands_in_for_mitoses_that_cannot_be_seen(browser, movie, tmp_path):
    result = detect(movie.images, movie.labels)
    blank = 0 * result.cells.size + float("nan")
    cells = replace(
        result.cells, size=blank, intensity=blank, elongation=blank, brightness=blank, texture=blank
    )
    (result := replace(result, cells=cells)).save(tmp_path)
    browser.get((tmp_path / "report.html").as_uri())
    assert find(browser, "#fates").text == result.course.hidden != ""
