import numpy as np
import tifffile

from mitodix_core import detect
from mitodix_core.exports.drawing import LETTERS, ring, text
from mitodix_core.records.files import COLOURS


def test_each_cell_of_a_division_is_ringed_in_its_frame(movie, tmp_path):
    result = detect(movie.images, movie.labels)
    result.save(tmp_path, report=False, export=["movie"])
    frames = tifffile.imread(tmp_path / "annotated.tif")
    assert result.events
    for event in result.events:
        for cell, colour in zip(event.cells, COLOURS):
            drawn = np.argwhere((frames[cell.frame] == colour).all(axis=-1))
            distance = np.linalg.norm(drawn - cell.position, axis=1)
            assert (abs(distance - 1.2 * result.radius) < 1.6).sum() > 6 * result.radius


def test_letters_differ_and_drawing_past_the_edge_does_not_wrap_round():
    pictures = np.zeros((len(LETTERS), 30, 30, 3), np.uint8)
    for picture, letter in zip(pictures, LETTERS):
        text(picture, 4, 4, letter, (255, 0, 0))
        text(picture, -3, -3, "8", (0, 255, 0))
        ring(picture, 0, 0, 8, (0, 0, 255))
    assert len({picture.tobytes() for picture in pictures}) == len(LETTERS)
    assert not (pictures[:, 15:].any() or pictures[:, :, 15:].any())
