"""Folders named as microscopes name them."""

import random

import numpy as np
import pytest
import tifffile

from mitodix_core.readers.files import open_labels, open_movie
from mitodix_core.readers.listing import list_movies
from mitodix_core.records.errors import InputError

FRAMES = 11  # so that 10 follows 9
# Each has a place p, a channel c and a time t, counted from 1.
NAMES = {
    "Harmony": "r02c0{q}f01p01-ch{c}sk{t}fk1fl1.tiff",
    "IN Cell": "B - 0{q}(fld 1 wv {stain} - time {t} - {ms} ms).tif",
    "MetaMorph": "run_w{c}{stain}_s{p}_t{t}.TIF",
    "MetaXpress": "TimePoint_{t}/plate_B0{q}_s1_w{c}.tif",
    "Micro-Manager 1": "Pos{p}/img_{t:09}_{stain}_000.tif",
    "Micro-Manager 2": "Pos{p}/img_channel00{c}_position00{p}_time{t:09}_z000.tif",
    "NIS": "cellst{t:02}xy{p}c{c}.tif",
    "ZEN": "Experiment-7_s{p}t{t:02}c{c}_ORG.tif",
    "Leica": "Project_Position00{p}_t{t:02}_ch0{c}.tif",
    "Yokogawa": "run_B0{q}_T{t:04}F001L01A01Z01C0{c}.tif",
    "Incucyte": "{stain}/VID9_B{q}_1_00d{t:02}h00m.tif",
}


def write(folder, name, value):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(folder / name, np.full((6, 8), value, np.uint16))


def values(movie):
    return [int(movie[t][0, 0]) for t in range(len(movie))]


@pytest.mark.parametrize("vendor", NAMES)
def test_places_channels_and_times(tmp_path, vendor):
    planes = [(p, c, t) for p in (1, 2) for c in (1, 2) for t in range(1, FRAMES + 1)]
    random.Random(0).shuffle(planes)
    for p, c, t in planes:
        stain = ("DAPI", "GFP")[c - 1]
        name = NAMES[vendor].format(p=p, q=p + 2, c=c, t=t, stain=stain, ms=t * 600_000)
        write(tmp_path, name, 1000 * p + 100 * c + t)
    listed = list_movies(tmp_path)
    assert [(len(one.channels), one.frames) for one in listed] == [(2, FRAMES)] * 2
    for p, one in enumerate(listed, 1):
        for c in (1, 2):
            movie = open_movie(tmp_path, position=one.position, channel=c - 1)
            assert values(movie) == [1000 * p + 100 * c + t for t in range(1, FRAMES + 1)]
    with pytest.raises(InputError, match="`position`"):
        open_movie(tmp_path, channel=0)


def test_dates_order_the_frames_and_give_the_interval(tmp_path):
    stamps = [
        "2023y12m31d_23h20m",
        "2023y12m31d_23h41m",
        "2024y01m01d_00h00m",
        "2024y01m01d_00h20m",
    ]
    for t, stamp in enumerate(stamps):
        write(tmp_path, f"VID1_B2_1_{stamp}.tif", t)
    movie = open_movie(tmp_path)
    assert values(movie) == [0, 1, 2, 3]
    assert movie.description["times_min"] == [0, 21, 40, 60]
    assert movie.scale["interval"] == 20
    (tmp_path / f"VID1_B2_1_{stamps[2]}.tif").unlink()
    with pytest.raises(InputError, match="lacks a frame"):
        open_movie(tmp_path)


def test_masks_beside_images_are_not_frames(tmp_path):
    for well in (2, 3):
        for t in range(3):
            write(tmp_path, f"B0{well}_t{t}.tif", 10 * well + t)
            write(tmp_path, f"B0{well}_t{t}_cp_masks.tif", 100 * well + t)
    assert [(one.well, one.masks) for one in list_movies(tmp_path)] == [
        (well, str(tmp_path)) for well in ("B02", "B03")
    ]
    movie = open_movie(tmp_path, position="B3")
    assert values(movie) == [30, 31, 32]
    assert values(open_labels(tmp_path, movie)) == [300, 301, 302]


def test_two_unnamed_numbers_are_not_guessed(tmp_path):
    for a in range(3):
        for b in range(4):
            write(tmp_path, f"img_{a:03}_{b:03}.tif", 1)
    with pytest.raises(InputError, match="nothing says which is time"):
        open_movie(tmp_path)


def test_inspect(tmp_path, mitodix):
    for t in range(5):
        write(tmp_path, f"plate_B02_s1_t{t}.tif", t)
    before = sorted(tmp_path.iterdir())
    text = mitodix("inspect", tmp_path)
    assert "well: B02, site: 1" in text
    assert "frames: 5, of 6 x 8 pixels" in text
    assert "interval: unknown; give --interval" in text
    assert sorted(tmp_path.iterdir()) == before
