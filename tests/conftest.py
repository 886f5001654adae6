import os

import pytest
from helpers import need

from mitodix_core.cli import main
from mitodix_core.records.settings import METHODS
from mitodix_core.simulation import Scene, simulate
from mitodix_core.simulation.files import save_movie


@pytest.fixture(scope="session")
def movie():
    return simulate(Scene(frames=16, cells=24, seed=3))


@pytest.fixture(scope="session")
def volume():
    return simulate(Scene((32, 112, 112), z_step=2, frames=10, cells=18, radius=8, cycle=600))


@pytest.fixture(params=METHODS)
def method(request):
    return request.param


@pytest.fixture
def files(movie, tmp_path):
    save_movie(movie, tmp_path / "movie")
    return tmp_path / "movie"


@pytest.fixture
def mitodix(capsys):
    """Run the command line and return what it printed. `fails` expects one line of error."""

    def run(*words, fails=False):
        status = main([str(word) for word in words])
        out, error = capsys.readouterr()
        assert bool(status) == fails, error
        assert len(error.splitlines()) == int(fails)
        return error if fails else out

    return run


@pytest.fixture
def words(files, tmp_path):
    """The usual command."""
    images, labels = files / "images.tif", files / "labels.tif"
    return ["detect", images, "--labels", labels, "--out", tmp_path / "o"]


@pytest.fixture(scope="session")
def IJ():
    """Real ImageJ, in this process."""
    import jpype.config
    from hosts.imagej_cases import IJ_JAR, start_display

    jpype.config.destroy_jvm = False  # its window thread would keep the tests from ending
    os.environ["DISPLAY"] = start_display()[1]
    jpype.startJVM(classpath=[str(need(IJ_JAR))])
    jpype.JClass("java.awt.Toolkit").getDefaultToolkit()
    return jpype.JClass("ij.IJ")
