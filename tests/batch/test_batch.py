import os
import signal
import subprocess
import sys
import time

import pytest
import tifffile
from helpers import make_plate, read_csv

from mitodix_core.api import Job
from mitodix_core.batch import running

pytestmark = pytest.mark.extras
PROGRAM = [sys.executable, "-m", "mitodix_core"]


def results(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.csv")}


def finished(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("*/run.json")}


def wait_for(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def plate(tmp_path_factory):
    """96 movies, and their results from one worker."""
    table = make_plate(tmp_path_factory.mktemp("plate"), 96)
    serial = table.with_name("serial")
    subprocess.run([*PROGRAM, "batch", table, "--out", serial, "--workers", "1"], check=True)
    return table, results(serial)


def test_a_bad_movie_is_reported_and_a_rerun_does_only_what_changed(mitodix, tmp_path):
    table, out = make_plate(tmp_path, 4), tmp_path / "out"
    broken = tmp_path / "movies" / "2_images.tif"
    whole = broken.read_bytes()
    broken.write_bytes(whole[:9000])
    assert "1 of 4 movies failed" in mitodix("batch", table, "--out", out, fails=True)
    summary = read_csv(out / "summary.csv")
    assert [row["status"] for row in summary] == ["done", "done", "failed", "done"]
    assert str(broken) in summary[2]["error"]
    assert (summary[1]["Treatment"], summary[1]["Dose"]) == ("'=drug", "-1,5")
    broken.write_bytes(whole)
    (out / "well 0" / "events.csv").unlink()
    assert "(2 done before)" in mitodix("batch", table, "--out", out)
    mitodix(
        "detect", broken, "--labels", broken.with_name("2_labels.tif"), "--out", tmp_path / "one"
    )
    alone = read_csv(tmp_path / "one" / "events.csv")
    own = [row for row in read_csv(out / "events.csv") if row["name"] == "well 2"]
    assert [{name: row[name] for name in alone[0]} for row in own] == alone
    assert "(4 done before)" in mitodix("batch", table, "--out", out)
    assert "(0 done before)" in mitodix("batch", table, "--out", out, "--threshold", 0.9)


def test_a_pattern_and_the_positions_of_one_file(movie, mitodix, tmp_path):
    with tifffile.TiffWriter(tmp_path / "plate.ome.tif") as file:
        for name, frames in (("../A1", movie.images[:8]), ("B2", movie.images[8:])):
            file.write(frames, metadata={"axes": "TYX", "Name": name})
            tifffile.imwrite(tmp_path / f"{name[-2:]}.tiff", frames)
    mitodix("batch", tmp_path / "plate.ome.tif", "--out", tmp_path / "first")
    mitodix("batch", tmp_path / "*.tiff", "--out", tmp_path / "second")
    first, second = (read_csv(tmp_path / name / "events.csv") for name in ("first", "second"))
    assert [{**row, "name": row["name"][-2:]} for row in first] == second != []
    assert not (tmp_path / "A1").exists()


def test_two_movies_never_share_a_folder(mitodix, tmp_path):
    (tmp_path / "m.csv").write_text("name,images\na,x.tif\nA,y.tif\n")
    assert "twice" in mitodix("batch", tmp_path / "m.csv", "--out", tmp_path / "o", fails=True)


def test_a_killed_local_worker_and_then_a_killed_driver_lose_nothing(plate, tmp_path):
    import psutil

    words = [*PROGRAM, "batch", plate[0], "--out", tmp_path, "--workers", "2"]
    with subprocess.Popen(words) as driver:

        def workers():
            return [
                p for p in psutil.Process(driver.pid).children() if "spawn_main" in str(p.cmdline())
            ]

        wait_for(lambda: len(finished(tmp_path)) > 10)
        workers()[0].kill()
        wait_for(lambda: len(finished(tmp_path)) > 50)
        orphans = workers()
        driver.kill()
    wait_for(lambda: not any(p.is_running() and p.status() != "zombie" for p in orphans))
    before = finished(tmp_path)
    subprocess.run(words, check=True)
    assert before.items() < finished(tmp_path).items()
    assert results(tmp_path) == plate[1]


def test_a_cluster_that_loses_a_worker_equals_a_serial_run(plate, tmp_path):
    import distributed

    options = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 0}
    with distributed.LocalCluster(**options) as cluster:
        start = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        start += ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
        workers = [subprocess.Popen(start, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=100)
            words = ["batch", plate[0], "--out", tmp_path, "--scheduler", cluster.scheduler_address]
            with subprocess.Popen([*PROGRAM, *words]) as driver:
                wait_for(lambda: len(finished(tmp_path)) > 40)
                os.kill(workers[0].pid, signal.SIGKILL)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert driver.returncode == 0
    assert results(tmp_path) == plate[1]


def test_a_cluster_that_loses_all_its_workers_ends(monkeypatch, tmp_path):
    import distributed

    monkeypatch.setattr(running, "PATIENCE", 1)
    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    with distributed.LocalCluster(n_workers=1, protocol="tcp", **options) as cluster:
        has_workers = running._has_workers

        def then_none(client):
            had = has_workers(client)
            cluster.scale(0)
            wait_for(lambda: not has_workers(client))
            return had

        monkeypatch.setattr(running, "_has_workers", then_none)
        jobs = [Job("a.tif", str(tmp_path))]
        ((_, error),) = running.outcomes(jobs, cluster.scheduler_address, 1, 1)
    assert "no workers for 1 s" in error


def test_more_workers_than_one_pool_may_have(monkeypatch, tmp_path):
    monkeypatch.setattr(running, "MOST_IN_A_POOL", 1)
    jobs = [Job(f"{n}.tif", str(tmp_path)) for n in range(3)]
    ended = dict(running.outcomes(jobs, None, 2, 1))
    assert all(f"{n}.tif" in ended[n] for n in range(3))
