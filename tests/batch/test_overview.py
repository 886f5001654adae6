"""Comparisons of simulated result tables, whose truth is known."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import read_csv

from mitodix_core.api.job import Job
from mitodix_core.batch.combining import combine
from mitodix_core.batch.intervals import interval, rates, ratio
from mitodix_core.batch.layout import control_of
from mitodix_core.batch.plan import Entry
from mitodix_core.records.errors import InputError
from mitodix_core.store.ownership import json_bytes
from mitodix_core.system.columns import csv_bytes

LONG = "<b>an inert compound</b> from the second shipment, dissolved overnight_and_then_filtered"
DOSES = ["1 nM", "3 nM", "10 nM", "30 nM", "100 nM", "0.3 µM", "1 µM"]


def write_result(folder, rng, rate, cells=200, radius=7, stay=2):
    """25 frames at 30 minutes, with `rate` divisions per cell and hour."""
    counts, divisions = [cells], [0]
    for _ in range(24):
        divisions.append(rng.poisson(rate / 2 * counts[-1]))
        counts.append(counts[-1] + divisions[-1])
    ends = np.repeat(np.arange(25), divisions)
    first = np.maximum(ends - stay, 0)
    mitoses = {"entry_frame": np.where(first, first, np.nan), "exit_frame": ends}
    mitoses.update(first_frame=first, last_frame=ends - 1, fate=["divided"] * len(ends))
    frames = {"frame": np.arange(25), "cells": counts, "divisions": divisions}
    frames["mitotic_cells"] = [((first <= t) & (t < ends)).sum() for t in range(25)]
    summary = {"divisions": [len(ends)], "mitoses": [len(ends)], "cell_frames": [sum(counts[:-1])]}
    tables = {"events": {"event": ends, "frame": ends}, "frames": frames, "summary": summary}
    folder.mkdir(parents=True)
    for name, columns in {**tables, "mitoses": mitoses}.items():
        (folder / f"{name}.csv").write_bytes(csv_bytes(columns))
    run = {"settings": {"interval": 30}, "estimated": {"radius": radius}, "events": len(ends)}
    (folder / "run.json").write_bytes(json_bytes({**run, "cells_per_frame": counts}))
    return Job(None, str(folder))


def planted_plate(folder, rows=8, columns=12, sites=1):
    """The drug's EC50 is 30 nM. The first row is the control."""
    rng, entries = np.random.default_rng(0), []
    for row, column in np.ndindex(rows, columns):
        well, level = f"{chr(65 + row)}{column + 1:02}", row % 8 - 1
        drug = "DMSO" if level < 0 else ["drug", LONG][column >= columns // 2]
        dose = [1, 3, 10, 30, 100, 300, 1000][level] if drug == "drug" else 0
        rate = 0.04 * (0.1 + 0.9 / (1 + dose / 30)) * rng.gamma(100, 0.01)
        own = {"treatment": drug, "dose": "0" if level < 0 else DOSES[level]}
        odd = {"A02": {"cells": 0}, "A03": {"radius": 2}}.get(well, {})
        for site in map(str, range(sites)):
            job = write_result(folder / f"{well}_{site}", rng, rate, stay=2 + dose // 100, **odd)
            entries.append(Entry(f"{well}_{site}", job, own, well, site))
    return entries


def test_a_planted_dose_response_is_recovered_and_bad_wells_are_no_zeros(tmp_path):
    combine(planted_plate(tmp_path), {"A01_0": "unreadable"}, tmp_path)
    drug, inert = (
        next(row for row in read_csv(tmp_path / "doses.csv") if row["treatment"] == name)
        for name in ("drug", LONG)
    )
    assert 15 < float(drug["ec50_low"]) < 30 < float(drug["ec50_high"]) < 60
    assert (drug["dose_unit"], inert["ec50"]) == ("nM", "")
    wells = [(row["status"], row["division_rate"]) for row in read_csv(tmp_path / "wells.csv")]
    assert wells[:3] == [("failed", ""), ("suspect", ""), ("suspect", "")]
    rows = [row for row in read_csv(tmp_path / "conditions.csv") if row["treatment"] == "drug"][:7]
    assert [row["dose"] for row in rows] == DOSES
    assert rows[3]["control"] == "DMSO, 0"
    assert float(rows[3]["ratio_low"]) < 0.55 < float(rows[3]["ratio_high"]) < 0.7


def test_sites_are_pooled_by_their_cells_and_may_lie_elsewhere(tmp_path):
    rng, out = np.random.default_rng(0), tmp_path / "out"
    jobs = write_result(tmp_path / "a", rng, 0.05), write_result(tmp_path / "b", rng, 0, cells=5)
    combine([Entry(n, job, {}, "B03", n) for n, job in zip("ab", jobs)], {}, out)
    sites, (well,) = read_csv(out / "summary.csv"), read_csv(out / "wells.csv")
    divisions, cells = (sum(int(one[n]) for one in sites) for n in ("divisions", "cell_frames"))
    assert float(well["division_rate"]) == pytest.approx(2 * divisions / cells, rel=1e-5)
    assert well["median_mitosis"] == "60"
    assert json.loads((out / "batch.json").read_text())["movies"][0]["folder"] == "../a"


def test_what_an_old_result_lacks_is_empty(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "released/0.1.0/batch", tmp_path / "old")
    combine([Entry("b", Job(None, str(tmp_path / "old" / "b")))], {}, tmp_path / "old")
    (well,) = read_csv(tmp_path / "old" / "wells.csv")
    assert (well["division_rate"], well["mitotic_index"], well["mitoses"]) == ("0.0529801", "", "")


def test_the_control_is_recognised_or_asked_for():
    wells = [{"drug": "x", "Dose": "0.0"}, {"drug": "x", "Dose": "0,5"}]
    assert control_of(wells, None) == control_of(wells, "0") == {"Dose": "0.0"}
    assert control_of(wells, "dose=0,5,drug=X") == {"Dose": "0,5", "drug": "X"}
    with pytest.raises(InputError, match="no well is the control"):
        control_of(wells, "DMSO")


def coverage(conditions, wells, count, scatter, plates):
    """Return how often the intervals of a rate, and of a ratio, hold the truth, which is 1."""
    rng, held = np.random.default_rng(1), []
    for _ in range(plates):
        exposures = count * rng.uniform(0.6, 1.4, (conditions, wells))
        own = rng.lognormal(-(scatter**2) / 2, scatter, exposures.shape)
        found = rates(list(zip(rng.poisson(own * exposures), exposures)))
        for a, b in zip(found[::2], found[1::2]):
            held.append([not (one.low > 1 or one.high < 1) for one in (interval(a), ratio(a, b))])
    return np.mean(held, axis=0)


@pytest.mark.parametrize("design", [(48, 2, 100), (32, 3, 5), (8, 12, 3), (8, 12, 100)])
def test_intervals_cover_the_truth(design):
    held = coverage(*design, scatter=0.25, plates=3000 // design[0])
    assert ((held > 0.93) & (held < 0.98)).all()
