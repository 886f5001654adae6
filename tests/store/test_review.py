import json
from dataclasses import replace

import pytest
from helpers import read_csv

from mitodix_core import InputError, detect, load
from mitodix_core.analysis.review import reviewed
from mitodix_core.api import take_up_review
from mitodix_core.readers.divisions import read_divisions
from mitodix_core.records.decisions import Decision
from mitodix_core.records.divisions import FateDecision
from mitodix_core.simulation import Scene, simulate
from mitodix_core.store.decisions import decisions_bytes


def test_a_saved_result_opens_whole(movie, method, tmp_path):
    result = detect(movie.images, movie.labels, method=method, interval=30, threshold=0.98)
    result.save(tmp_path / "first", report=False)
    load(tmp_path / "first").save(tmp_path / "second", report=False)
    for name in ("events.csv", "candidates.csv", "tracks.csv"):
        first, second = (read_csv(tmp_path / folder / name) for folder in ("first", "second"))
        exact = [
            k
            for row in first[:1]
            for k in row
            if k.endswith(("frame", "label", "track", "_x", "parent"))
        ]
        assert [[row[k] for k in exact] for row in first] == [
            [row[k] for k in exact] for row in second
        ]


def test_a_rejected_mother_goes_on_as_one_daughter(movie):
    result = detect(movie.images, movie.labels)
    after = reviewed(result, [Decision("reject", result.events[0])])
    assert after.events == result.events[1:]
    assert after.tracks.track.max() == result.tracks.track.max() - 1


def test_downloads_in_the_result_folder_are_taken_up(movie, tmp_path):
    result = detect(movie.images, movie.labels)
    result.save(tmp_path)
    assert take_up_review(result, tmp_path) is None
    for time, verdict, event in ((1, "reject", 0), (2, "reject", 1), (3, "undecided", 1)):
        decisions = [Decision(verdict, result.events[event], changed=time)]
        (tmp_path / f"a-decisions-{9 - time}.json").write_bytes(decisions_bytes(result, decisions))
    assert take_up_review(result, tmp_path).events == result.events[1:]
    for file in tmp_path.glob("a-decisions-*"):
        file.unlink()
    assert take_up_review(result, tmp_path).events == result.events[1:]
    kept, other = (tmp_path / "decisions.json").read_bytes(), replace(result, fingerprint="0")
    (tmp_path / "b-decisions-1.json").write_bytes(decisions_bytes(other, decisions))
    with pytest.raises(InputError, match=r"b-decisions-1\.json is a review of another movie"):
        take_up_review(result, tmp_path)
    assert (tmp_path / "decisions.json").read_bytes() == kept


def test_in_3d_a_click_takes_the_depth_of_its_cell(volume):
    result = detect(volume.images, volume.labels, spacing=(2, 1, 1))
    true = result.events[0]
    clicks = [replace(c, position=(float("nan"), *c.position[1:]), label=None) for c in true.cells]
    added = replace(true, mother=clicks[0], daughter1=clicks[1], daughter2=clicks[2])
    after = reviewed(replace(result, events=[], near_misses=[]), [Decision("accept", added)])
    assert [event.cells for event in after.events] == [true.cells]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"movie": "0-1x1"}, "another movie"),
        ({"format_version": 3}, "later Mitodix"),
        ({"decisions": [{"verdict": "maybe"}]}, "no decisions that fit"),
        ({"fates": [{"frame": 1, "place": [5, 5], "fate": "fled"}]}, "is no fate"),
        ({"fates": [{"frame": 99, "place": [5, 5], "fate": "died"}]}, "no frame 99"),
        ({"fates": [{"frame": 1, "place": [5, 5, 5], "fate": "died"}]}, "no place"),
    ],
)
def test_decisions_that_do_not_fit_change_nothing(movie, mitodix, tmp_path, change, cause):
    result = detect(movie.images, movie.labels)
    result.save(tmp_path / "out")
    record = json.loads(decisions_bytes(result, [Decision("reject", result.events[0])]))
    (tmp_path / "d.json").write_text(json.dumps({**record, **change}))
    assert cause in mitodix("review", tmp_path / "out", tmp_path / "d.json", fails=True)
    assert not (tmp_path / "out" / "reviewed").exists()


def test_exports_of_the_reviewed_result_follow_later_decisions(movie, words, mitodix, tmp_path):
    mitodix(*words)
    result, out = load(words[-1]), words[-1]
    for number, more in enumerate((["--export", "ctc"], [])):
        decisions = [Decision("reject", result.events[number])]
        (tmp_path / "d.json").write_bytes(decisions_bytes(result, decisions))
        mitodix("review", out, tmp_path / "d.json", *more)
    mitodix("report", out)
    assert len(read_divisions(out / "reviewed" / "ctc")) == len(result.events) - 2
    assert not list(out.glob("edited*"))


def test_a_later_word_on_a_mitosis_replaces_the_earlier(mitodix, tmp_path):
    movie = simulate(Scene(frames=24, cells=16, cycle=900, delay=2000, seed=3))
    result, out = detect(movie.images, movie.labels, interval=30), tmp_path / "out"
    result.save(out, report=False)
    held = [one for one in result.course.mitoses if one.event is None][-1]
    count = len(result.course.mitoses)
    steps = [("rejected", 0, count - 1), ("died", 1, count), ("undecided", 0, count)]
    for shift, (fate, died, listed) in enumerate(steps):
        decision = FateDecision(held.frame, tuple(at + shift / 2 for at in held.position), fate)
        (tmp_path / "d.json").write_bytes(decisions_bytes(result, [decision]))
        mitodix("review", out, tmp_path / "d.json")
        fates = [row["fate"] for row in read_csv(out / "reviewed" / "mitoses.csv")]
        assert (fates.count("died"), len(fates)) == (died, listed)
        assert read_csv(out / "reviewed" / "summary.csv")[0]["mitoses_died"] == str(died)
    assert len(json.loads((out / "decisions.json").read_text())["fates"]) == 1
