import shutil
import subprocess
import sys
import venv

import pytest
from helpers import ROOT

pytestmark = pytest.mark.packaging


def run(*words, cwd):
    done = subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_demo_runs_outside_the_checkout_from_a_wheel_and_from_git(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        run("git", *words, cwd=source)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", source, cwd=tmp_path)
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    for package in (*tmp_path.glob("*.whl"), f"git+{source.as_uri()}"):
        run(scripts / "pip", "install", package, cwd=tmp_path)
        printed = run(scripts / "mitodix", "demo", cwd=tmp_path)
        assert float(printed.splitlines()[-1].split()[1].rstrip(":")) > 0.9
        run(scripts / "pip", "uninstall", "--yes", "mitodix", cwd=tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="needs bash")
def test_the_launcher_installs_an_extra_when_it_is_first_needed(tmp_path):
    source = tmp_path / "my clone"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    shutil.copy(ROOT / ".python-version", source)
    launcher, home = source / "bin" / "mitodix", source / ".envs" / "run"
    run(launcher, "demo", "--out", "demo", cwd=tmp_path)
    assert int(run("du", "-sm", home, cwd=tmp_path).split()[0]) < 600
    words = "report", "demo", "--export", "geff"
    with pytest.raises(AssertionError, match=r'pip install "\.\[geff\]"'):
        run(home / "bin" / "mitodix", *words, cwd=tmp_path)
    run(launcher, *words, cwd=tmp_path)
    assert (tmp_path / "demo" / "lineage.geff").is_dir()
