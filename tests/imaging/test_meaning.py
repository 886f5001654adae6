import numpy as np
import pytest
from scipy import ndimage as ndi

from mitodix_core import InputError, Session, detect, load
from mitodix_core.analysis.painting import paint
from mitodix_core.imaging import meaning
from mitodix_core.report.words import settings_in_words

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
BIRTHS = {1: 2, 7: 3, 14: 4}


def drawn(deep=False):
    """Return the labels of 16 round cells, of which three divide, and each one's family."""
    rng, shape = np.random.default_rng(0), (9,) * deep + (190, 190)
    grid = np.moveaxis(np.indices(shape), 0, -1) * ([3] * deep + [1, 1])
    homes = np.array([[12.0] * deep + [26.0 + 46 * y, 26 + 46 * x] for y, x in np.ndindex(4, 4)])
    labels, families = np.zeros((2, 7, *shape), np.uint16)
    for t in range(7):
        homes += rng.normal(0, 0.7, homes.shape)
        for i, home in enumerate(homes):
            step = np.array([0] * deep + [11 * np.sin(i), 11 * np.cos(i)])
            born = t >= BIRTHS.get(i, 99)
            for centre in (home - step, home + step) if born else (home,):
                inside = np.linalg.norm(grid - centre, axis=-1) < (6.5 if born else 9)
                labels[t][inside], families[t][inside] = labels[t].max() + 1, i + 1
    return labels, families


LABELS, FAMILIES = drawn()
INSIDE, X = LABELS > 0, np.arange(190)
CORE = ndi.minimum_filter(LABELS, (1, 3, 3)) > 0


def dotted(width):
    marks = np.zeros_like(LABELS)
    for frame, labels in zip(marks, LABELS):
        numbers = np.arange(1, labels.max() + 1)
        frame[tuple(np.rint(ndi.center_of_mass(labels, labels, numbers)).astype(int).T)] = numbers
    return ndi.maximum_filter(marks, (1, width, width))


def strayed(value):
    labels = 200 * INSIDE
    labels[:, 26, 26] = labels[:, 2, 2] = value
    return labels


KINDS = {
    "binary": (INSIDE, meaning.BINARY),
    "stray above": (strayed(255), meaning.BINARY),
    "stray below": (strayed(1), meaning.BINARY),
    "blurred": (ndi.gaussian_filter(255.0 * INSIDE, (0, 1, 1)).round(), meaning.SMOOTHED),
    "resized": (ndi.uniform_filter(252.0 * INSIDE, (1, 2, 2)).round(), meaning.SMOOTHED),
    "classes": (1 * INSIDE + (FAMILIES == 2) + 2 * (FAMILIES > 12), meaning.CLASSES),
    "patchy classes": (INSIDE * (1 + (X > 72)), meaning.CLASSES),
    "border": (2 * INSIDE - CORE, meaning.BORDERS),
    "border first": (1 * INSIDE + CORE, meaning.BORDERS),
    "outlined numbers": (np.where(CORE, LABELS, 255 * INSIDE), meaning.BORDERS),
    "colours": (INSIDE * (LABELS % 6 + 1), meaning.SHARED),
    "wrapped": (INSIDE * ((LABELS - 1) % 15 + 1), meaning.SHARED),
    "families": (FAMILIES, meaning.SHARED),
    "background 1": (LABELS + 1, "background of 1"),
    "background 2": (2 - INSIDE, "background of 2"),
    "border on 1": (1 + 2 * INSIDE - CORE, meaning.BORDERS + ", on a background of 1"),
    "pixels": (dotted(1) > 0, meaning.DOTS),
    "stamps": (dotted(5), meaning.DOTS),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("images", [None, 100.0 + 900 * INSIDE], ids=["alone", "with images"])
def test_each_kind_gives_the_cells_under_their_own_values(kind, images):
    labels, phrase = KINDS[kind]
    result = detect(images, labels)
    assert [event.frame for event in result.events] == list(BIRTHS.values())
    assert result.cells_per_frame == LABELS.max(axis=(1, 2)).tolist()
    assert phrase in result.estimated["masks"]
    assert phrase in meaning.describe_masks(labels[-1], np.ones(2))
    assert phrase in dict(settings_in_words(result))["Masks read as"].lower()
    cells, painted = result.tracks.cells[result.tracks.cells.rows_in(6)], paint(result, 6)
    at = tuple(np.rint(cells.position).astype(int).T)
    assert painted[at].tolist() == list(range(1, 20))
    assert all(label in labels[6][painted == row] for row, label in enumerate(cells.label, 1))


@pytest.mark.parametrize("kind", ["families", "border on 1", "stamps"])
def test_a_session_and_a_reopened_result_agree(kind, tmp_path):
    labels, session = np.pad(KINDS[kind][0], [(1, 1), (0, 0), (0, 0)]), Session()
    for frame in labels:
        session.add(None, frame)
    result = detect(None, labels)
    assert len(result.events) == 3
    assert session.result().estimated == result.estimated
    assert session.result().table() == result.table()
    result.save(tmp_path, export=["ctc"])
    assert load(tmp_path).estimated["masks"] == result.estimated["masks"]


def test_a_crumb_or_a_cut_leaves_one_cell():
    labels = LABELS[0].copy()
    labels[40:45, 40:45], labels[180:183, 2:5], labels[:, 72] = 1, 2, 0
    for frame in (labels, labels * (labels == 1)):
        reading = meaning.read_masks(frame, np.ones(2))
        assert (reading.kind, len(reading.masks)) == (meaning.INSTANCES, frame.max())


def test_a_border_parts_cells_that_touch():
    labels = np.pad(np.kron(np.ones((3, 3), int), np.pad(np.ones((9, 9), int), 1) * -1 + 2), 20)
    assert meaning.find_masks(labels, np.ones(2))[1].size.tolist() == [121] * 9


@pytest.mark.parametrize("restart", [False, True])
def test_slices_are_stitched(restart):
    for volume in drawn(deep=True)[0][[0, -1]]:
        assert meaning.describe_masks(volume, np.ones(3)) == meaning.INSTANCES
        apart = [
            ndi.label(one)[0] + 50 * z * (one > 0) * (not restart) for z, one in enumerate(volume)
        ]
        ours, true = (meaning.find_masks(v, np.ones(3))[1] for v in (np.array(apart), volume))
        np.testing.assert_allclose(ours.centre, true.centre)


@pytest.mark.parametrize("radius", [1, 100])
def test_a_radius_that_the_masks_contradict_is_refused(radius):
    with pytest.raises(InputError, match=r"`radius` is .* about (9|8\.9)"):
        detect(None, LABELS, radius=radius)


@pytest.mark.parametrize("radius", [4, 20])
def test_a_rough_radius_will_do(radius):
    assert len(detect(None, LABELS, radius=radius).events) == 3
