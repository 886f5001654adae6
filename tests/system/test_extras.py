import configparser
import sys

import pytest
from helpers import ROOT
from packaging.requirements import Requirement

from mitodix_core import InputError
from mitodix_core.system.extras import require


def installed_by(extra, minor):
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    listed = map(Requirement, filter(None, setup["options.extras_require"][extra].splitlines()))
    python = {"python_version": f"3.{minor}"}
    return {one.name for one in listed if not one.marker or one.marker.evaluate(python)}


@pytest.mark.parametrize("minor", [8, 11, 13, 14])
@pytest.mark.parametrize("name", ["bioio", "bioio-czi", "geff", "numba"])
def test_the_pip_command_is_given_only_where_it_helps(monkeypatch, name, minor):
    module, helps = name.replace("-", "_"), name in installed_by("all", minor)
    with monkeypatch.context() as patch, pytest.raises(InputError) as error:
        patch.setitem(sys.modules, module, None)
        patch.setattr(sys, "version_info", (3, minor))
        require(module, "all", "this")
    assert ("pip install" if helps else f"not on 3.{minor}") in str(error.value)


def test_python_3_14_gets_all_but_the_reader_that_has_no_wheels():
    assert installed_by("all", 13) - installed_by("all", 14) == {"bioio-czi"}
