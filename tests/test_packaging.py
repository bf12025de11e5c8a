"""Installs outside the checkout, as a user would. Dependencies are borrowed from this environment."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, cwd):
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("GIT_", "PYTHONPATH"))}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def clone(tmp_path):
    """A repository with the working tree's files, committed or not."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / "clone" / name)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]):
        run("git", *command, cwd=tmp_path / "clone")
    return tmp_path / "clone"


@pytest.mark.parametrize("source", ["wheel from the sdist", "git URL"])
def test_an_install_trains_and_scores(clone, tmp_path, source):
    requirement = f"git+{clone.as_uri()}"
    if source != "git URL":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, cwd=clone)  # sdist, then wheel
        (requirement,) = tmp_path.glob("*-abi3-*.whl")
    home = tmp_path / "environment"
    venv.create(home, symlinks=True)
    # A path named in a .pth file is searched, but its own .pth files, the editable install's, are not run.
    borrowed = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    Path(sysconfig.get_path("purelib", "venv", {"base": home}), "borrowed.pth").write_text("\n".join(borrowed))
    options = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--ignore-installed")
    run(home / "bin/python", "-m", "pip", "install", *options, requirement, cwd=tmp_path)
    shutil.rmtree(clone)

    where = run(home / "bin/python", "-c", "import wordlab; print(wordlab.__file__)", cwd=tmp_path)
    assert where.startswith(str(home))
    (tmp_path / "text.txt").write_text("the king and the queen met a man and a woman\n" * 50)
    train = ("train", "corpus.path=text.txt", "experiment=classic", "tracking=none", "output=model")
    table = run(home / "bin/wordlab", *train, cwd=tmp_path)
    assert "analogy/google" in table and "similarity/wordsim353" in table
    assert "queen" in run(home / "bin/wordlab", "similar", "model", "king", cwd=tmp_path)
