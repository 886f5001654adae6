import numpy as np
import pytest
import tifffile

from mitodix_core import InputError
from mitodix_core.readers import open_movie, read_points

STACK = np.random.default_rng(0).integers(1000, size=(11, 5, 2, 12, 16)).astype(np.uint16)  # TZCYX
PLAIN = STACK[:, 0, 0]


def read(path, **options):
    with open_movie(path, **options) as movie:
        return np.array(list(movie))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "lzw"},
        {"bigtiff": True, "metadata": None},
        {"imagej": True, "metadata": {"axes": "TYX"}},
        {"imagej": True, "metadata": {"axes": "ZYX"}},
        {"imagej": True, "metadata": {"axes": "TYX"}, "truncate": True},
        {"ome": True, "metadata": {"axes": "TYX"}},
    ],
)
def test_multi_page_files(tmp_path, options):
    tifffile.imwrite(tmp_path / "m.tif", PLAIN, **options)
    np.testing.assert_array_equal(read(tmp_path / "m.tif"), PLAIN)


def test_a_file_written_a_frame_at_a_time(tmp_path):
    for frame in PLAIN:
        tifffile.imwrite(tmp_path / "m.tif", frame, append=True)
    np.testing.assert_array_equal(read(tmp_path / "m.tif"), PLAIN)


def test_hyperstacks_need_a_channel(tmp_path):
    path = tmp_path / "m.tif"
    tifffile.imwrite(path, STACK, imagej=True)
    np.testing.assert_array_equal(read(path, channel=1), STACK[:, :, 1])
    with pytest.raises(InputError, match=r"2 channels.*`channel`"):
        read(path)
    with pytest.raises(InputError, match="no channel 2"):
        read(path, channel=2)


def test_unnamed_axes_are_never_guessed(tmp_path):
    path = tmp_path / "m.tif"
    tifffile.imwrite(path, STACK)
    with pytest.raises(InputError, match="`axes`"):
        read(path)
    found = read(path, axes="ZTCYX", channel=0)
    np.testing.assert_array_equal(found, STACK[:, :, 0].swapaxes(0, 1))


def test_a_stack_with_a_z_step_is_not_taken_for_a_movie(tmp_path):
    tifffile.imwrite(tmp_path / "m.tif", PLAIN, imagej=True, metadata={"axes": "ZYX", "spacing": 2})
    with pytest.raises(InputError, match="one z-stack"):
        read(tmp_path / "m.tif")


def test_rgb_is_one_channel_only_if_its_colours_are_proportional(tmp_path):
    path = tmp_path / "m.tif"
    tifffile.imwrite(path, PLAIN[..., None] * np.uint16([0, 2, 1]), photometric="rgb")
    np.testing.assert_array_equal(read(path), 3 * PLAIN)
    tifffile.imwrite(path, np.moveaxis(STACK[:, :3, 0], 1, -1), photometric="rgb")
    with pytest.raises(InputError, match="3 channels"):
        read(path)


@pytest.mark.parametrize("frames", [PLAIN, STACK[:, :, 0]])
def test_folders_are_read_in_time_order(tmp_path, frames):
    for t, frame in enumerate(frames):
        tifffile.imwrite(tmp_path / f"w1_s7_t{t}.TIF", frame)
    (tmp_path / "._w1_s7_t0.TIF").write_text("left by macOS")
    np.testing.assert_array_equal(read(tmp_path), frames)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["t1", "t2", "t4"], r"frame between t2\.tif and t4\.tif.*`allow_gaps`"),
        (["s1_t1", "s1_t2", "s2_t1"], "more than one series"),
        (["pos1", "pos2"], "look like positions"),
        (["t1", "t01", "t2"], "one frame twice"),
        ([], "no TIFF"),
    ],
)
def test_folders_that_are_not_one_movie(tmp_path, names, message):
    for name in names:
        tifffile.imwrite(tmp_path / f"{name}.tif", PLAIN[0])
    with pytest.raises(InputError, match=message):
        read(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "frame,x,y\n0,1.5,2\n3,4,5\n",
        "\ufeffY;Frame;X\r\n2;0;1,5\r\n;;\r\n5;3.0;4\r\n",
        "My cells\n\nframe\t x\ty\tz\tnote\n0\t1.5\t2\t0\tok\n3\t4\t5\t0\n",
    ],
)
def test_points_as_people_save_them(tmp_path, text):
    (tmp_path / "p.csv").write_bytes(text.encode())
    np.testing.assert_array_equal(read_points(tmp_path / "p.csv"), [[0, 2, 1.5], [3, 5, 4]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x,y\n", "columns frame, x, y"),
        ("frame,x,y\n0,1,\n", "line 2: y is ''"),
        ("frame,x,y\n0,1,5,2,5\n", "line 2: more values"),
        ("frame,x,y\n0.5,1,2\n", "line 2: frame 0.5"),
    ],
)
def test_bad_points_are_named(tmp_path, text, message):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_points(tmp_path / "p.csv")
