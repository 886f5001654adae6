import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import tifffile

from mitodix_core.batch.running import _start_worker
from mitodix_core.readers import open_movie


def frames_before_and_after_one_is_added(folder):
    folder.mkdir()
    counts = []
    for times in (range(3), [3]):
        for t in times:
            tifffile.imwrite(folder / f"t{t}.tif", np.zeros((32, 32), np.uint8))
        with open_movie(folder) as movie:
            counts.append(len(movie))
    return counts


def test_only_a_batchs_worker_lists_a_folder_once_for_all(tmp_path):
    assert frames_before_and_after_one_is_added(tmp_path / "here") == [3, 4]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_worker) as pool:
        seen = pool.submit(frames_before_and_after_one_is_added, tmp_path / "there")
        assert seen.result() == [3, 3]
