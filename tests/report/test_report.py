"""The pages in real Chromium, and what `mitodix review` makes of their decisions."""

import json
import random
import re
import shutil
import zipfile
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from helpers import make_plate, read_csv
from PIL import Image
from scipy.ndimage import label

from mitodix_core import detect
from mitodix_core.api import apply_review
from mitodix_core.records.divisions import Cell, Division, Doubt, NearMiss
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
    file = folder / "saved" / find(browser, "#hint").text.split()[-1]
    WebDriverWait(browser, 30, 0.05).until(lambda _: file.exists() and file.stat().st_size)
    return file.rename(folder / f"decisions-{len(list(folder.glob('decisions-*')))}.json")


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
    press(browser, "jaru")  # accept the third; reject the fourth, and undo that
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
    press(browser, "jru")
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


def add(browser, frame, *positions, depths=("", "", "")):
    """Add a division by clicks on three (y, x)."""
    browser.execute_script("const s = byId('frame'); s.value = arguments[0]; s.oninput();", frame)
    for side, position, depth in zip((1, 2, 2), positions, depths):
        if depth != "":
            find(browser, f"#depth [value='{depth}']").click()
        click_at(browser, f"#panes > div:nth-child({side}) svg", position)


def on_cards(browser):
    """Return the number, frame, places and labels on each card that reads as counted."""
    script = """return [...items.values()].filter(exists).map((item) =>
        [...card(item, -1).querySelectorAll("h3, p")].map((one) => one.textContent).join("|"))"""
    found = []
    for text in browser.execute_script(script):
        if number := re.search(r"(?:^|\|)Division (\d+)", text):
            cells = re.findall(r"\(([\d., -]+)\), (?:label (\d+)|no mask)", text)
            places = [float(at) for place, _ in cells for at in place.split(",")]
            frame = re.search(r"Frame (\d+)", text)[1]
            found.append((int(number[1]), frame, [number for _, number in cells], places))
    return sorted(found)


def assert_written(cards, out):
    rows, roles = read_csv(out / "reviewed" / "events.csv"), ("mother", "daughter1", "daughter2")
    assert len(cards) == len(rows)
    for (*facts, places), row in zip(cards, rows):
        assert facts == [int(row["event"]), row["frame"], [row[f"{r}_label"] for r in roles]]
        written = [float(row[f"{r}_{a}"]) for r in roles for a in "xyz" if f"{r}_{a}" in row]
        assert places == pytest.approx(written, abs=0.06)


@pytest.fixture
def opened(browser, movie, tmp_path):
    """A result whose first event has a rival, with its report open in order of time."""
    result = detect(movie.images, movie.labels)
    event = result.events[0]
    other = Cell(event.frame, tuple(np.add(event.daughter2.position, 2 * result.radius).tolist()))
    rival = NearMiss(replace(event, daughter2=other, probability=0.4), Doubt.RIVAL)
    (result := replace(result, near_misses=[rival])).save(tmp_path / "out")
    browser.get((tmp_path / "out" / "report.html").as_uri())
    find(browser, "#order [value=time]").click()
    return result


def titles(browser, count=2):
    return [one.text for one in browser.find_elements("css selector", ".item h3")][:count]


@pytest.mark.parametrize("seed", [1, 2])
def test_after_any_actions_the_page_and_the_tables_agree(browser, opened, mitodix, tmp_path, seed):
    chance, out = random.Random(seed), tmp_path / "out"

    def near(position):
        moved = [at + chance.uniform(-1, 1) * opened.radius for at in position]
        return np.clip(moved, 2, np.subtract(opened.shape, 3)).tolist()

    for _ in range(3):
        for action in chance.choices(["keys", "add", "correct", "reload"], [5, 2, 2, 1], k=8):
            if action == "keys":
                press(browser, "".join(chance.choices("aaarrjkkku", k=5)))
            elif action == "add":
                event = chance.choice(opened.events[:4])
                frame = event.frame + chance.choice([0, 0, 1])
                add(browser, frame, *(near(cell.position) for cell in event.cells))
            elif action == "reload":
                browser.refresh()
            elif browser.find_elements("css selector", ".current .birth"):
                press(browser, chance.choice("12"))
                mother = browser.execute_script("return divisionOf(queue[current]).cells[0]")
                click_at(browser, ".current .birth svg g", near(mother[::-1]))
        cards = on_cards(browser)
        mitodix("review", out, save(browser, tmp_path))
        assert_written(cards, out)
        if chance.random() < 0.6:  # or she goes on in the page as it is
            browser.refresh()
            assert on_cards(browser) == cards
            assert find(browser, "#pending").text == ""


def test_an_addition_is_written_as_clicked(browser, opened, mitodix, tmp_path):
    # A frame before an event, so that both daughters are in its mother's mask.
    event = next(one for one in opened.events if one.frame > 1)
    t, (y, x), half = event.mother.frame, event.mother.position, 0.35 * opened.radius
    add(browser, t, (y, x), (y, x - half), (y, x + half))
    cards = on_cards(browser)
    mitodix("review", tmp_path / "out", save(browser, tmp_path))
    assert_written(cards, tmp_path / "out")
    rows = read_csv(tmp_path / "out" / "reviewed" / "events.csv")
    (row,) = (row for row in rows if "added" in row["flags"])
    assert (row["frame"], row["flags"]) == (str(t), "added;shared_mask")
    assert row["daughter1_label"] == row["daughter2_label"] == str(event.mother.label)
    assert float(row["daughter1_x"]) == pytest.approx(x - half, abs=0.6)
    assert len(rows) == len(opened.events)  # in place of that event


def test_rivals_undo_and_slips_of_the_hand(browser, opened):
    from selenium.webdriver import ActionChains

    press(browser, "a")
    find(browser, "#filter [value=misses]").click()
    press(browser, "a")
    assert "takes the place of a rival" in find(browser, "#hint").text
    assert "Not counted" not in find(browser, ".item").text
    find(browser, "#filter [value=rivals]").click()
    assert titles(browser) == ["Not counted lost to a rival", "Division 1 accepted"]
    press(browser, "u")
    find(browser, "#filter [value=events]").click()
    press(browser, "jru2")
    assert titles(browser) == ["Division 1 accepted", "Division 2"]
    click_at(browser, ".current .birth svg g", opened.events[1].daughter1.position)
    assert "her sister" in find(browser, "#hint").text
    ActionChains(browser).double_click(find(browser, ".current .bar button")).perform()
    assert find(browser, "#status").text == "2 decided"
    press(browser, "uuu")
    assert find(browser, "#status").text == "0 decided"


def test_an_older_decision_never_wins_unseen(browser, opened, mitodix, tmp_path, caplog):
    out, page = tmp_path / "out", browser.current_url
    press(browser, "r")
    assert find(browser, "#pending").text == "1 unsaved"
    older = save(browser, tmp_path)
    assert find(browser, "#pending").text == "1 saved, not yet applied"
    opened.save(tmp_path / "other")  # where a colleague decides otherwise
    browser.get((tmp_path / "other" / "report.html").as_uri())
    assert find(browser, "#status").text == "0 decided"
    find(browser, "#order [value=time]").click()
    press(browser, "a")
    mitodix("review", out, save(browser, tmp_path))
    assert apply_review(out, older)[1].events[0].flags[-1] == "accepted"
    assert "left out 1 decision" in caplog.text
    browser.get(page)
    assert titles(browser, 1) == ["Division 1 accepted"]
    assert find(browser, "#aside-count").text == "1"
    find(browser, "#discard").click()
    assert not find(browser, "#aside").is_displayed()
    add(browser, 1, (20, 20), (15, 20), (30, 20))
    mitodix("review", out, addition := save(browser, tmp_path))
    press(browser, "u")
    cards = on_cards(browser)
    mitodix("review", out, save(browser, tmp_path))
    assert len(apply_review(out, addition)[1].events) == len(opened.events)
    browser.refresh()
    assert on_cards(browser) == cards
    assert_written(cards, out)


def test_in_3d_she_sees_from_the_side_and_chooses_depth(browser, mitodix, tmp_path):
    z, y, x = np.ogrid[:40, :64, :64]
    balls = [(z - at) ** 2 + (y - 32) ** 2 + (x - 32) ** 2 < 36 for at in (7, 20, 33)]
    labels = np.stack([sum(n * ball for n, ball in enumerate(balls, 1))] * 3).astype(np.uint8)
    result = detect(100 * (labels > 0) + 10, labels, spacing=(1, 1, 1))
    cell = [[Cell(t, (at, 32.0, 32.0), n) for n, at in enumerate((7, 20, 33), 1)] for t in (0, 1)]
    replace(result, events=[Division(cell[0][0], *cell[1][:2], 0.9)]).save(out := tmp_path / "out")
    browser.get((out / "report.html").as_uri())
    with zipfile.ZipFile(out / "pictures.zip") as archive:
        column = np.asarray(Image.open(archive.open("event-1-section.jpg")))[:, 96 + 48]
    assert label(column > 200)[1] == 3  # one above the other, and apart
    press(browser, "2")
    click_at(browser, ".current .section .birth svg g", (18, 0))
    assert on_cards(browser)[0][2] == ["1", "1", "3"]
    slabs = browser.execute_script("return data.slabs")
    depths = [next(i for i, (a, b) in enumerate(slabs) if a <= at < b) for at in (20, 33, 20)]
    add(browser, 2, *[(32, 32)] * 3, depths=depths)
    cards = on_cards(browser)
    assert cards[1][2] == ["2", "3", "2"]
    mitodix("review", out, save(browser, tmp_path))
    assert_written(cards, out)
