"""python with_pyimagej.py MOVIE.tif LABELS.tif RESULT_FOLDER"""

import sys
from typing import Any

import imagej_bridge


def find_divisions(IJ: Any, movie: str, labels: str, folder: str) -> None:
    """Open two images in ImageJ, detect and save."""
    result = imagej_bridge.detect(IJ.openImage(movie), IJ.openImage(labels))
    result.save(folder, export=["rois"])
    print(result.summary())


if __name__ == "__main__":
    import imagej

    find_divisions(imagej.init("sc.fiji:fiji").IJ, *sys.argv[1:])
