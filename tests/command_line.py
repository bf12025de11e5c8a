"""Fixtures for the tests that type commands."""

import os
import random
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import wordlab
from wordlab import registry
from wordlab.cli import main
from wordlab.plugins.models import SkipGram
from wordlab.tracking.options import TrackingOptions
from wordlab.tracking.store import connect

SMALL = ("corpus.path=text.txt", "model.dim=8", "train.epochs=2", "train.threads=1")
BARE = (*SMALL, "evaluator=none", "tracking=none")
STALLING = (*SMALL, "model=stalling", "train.epochs=4", "train.subsample=0", "evaluator=none")
ENTRY_POINTS = """
[wordlab.models]
toy = outside_plugins:Toy
stalling = outside_plugins:Stalling
broken = no_such_module:Model
[wordlab.evaluators]
faulty = outside_plugins:Faulty
"""


def wait_for(condition, seconds=400):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value


def same_as_uninterrupted(folder, seed=1):
    """Whether `folder` holds the very vectors that STALLING gives when nothing stops it."""
    whole = wordlab.train("text.txt", SkipGram(dim=8), epochs=4, subsample=0, threads=1, seed=seed)
    return wordlab.load(folder).words.vectors.tobytes() == whole.words.vectors.tobytes()


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs `wordlab` in this process, in a folder with a corpus on two topics and two benchmarks."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.delenv("WORDLAB_DEBUG", raising=False)
    rng, topics = random.Random(0), [["cat", "dog", "horse", "cow"], ["red", "green", "blue", "红色"]]
    lines = (" ".join(rng.choices(topics[line % 2], k=10)) for line in range(300))
    Path("text.txt").write_text("\n".join(lines), encoding="utf-8")
    Path("pairs.txt").write_text("cat dog 9\ncat red 1\nblue green 8\ncow unseen 5\n")
    Path("questions.txt").write_text(": animals\ncat dog horse cow\n")

    def run(*arguments):
        capfd.readouterr()
        status = main([str(each) for each in arguments])
        out, err = capfd.readouterr()
        assert "Traceback" not in err
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def outside(tmp_path_factory, monkeypatch):
    """Installs the plugins of outside_plugins.py, and one that cannot be imported, for child processes too."""
    info = tmp_path_factory.mktemp("site") / "outside-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: outside\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(info.parent)
    registry._entry_points.cache_clear()
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, [info.parent, Path(__file__).parent])))
    yield
    registry._entry_points.cache_clear()


@pytest.fixture
def store(tmp_path_factory, request):
    """An experiment of the test's own, in a store that all tests share because creating one is slow."""
    options = TrackingOptions(uri=str(tmp_path_factory.getbasetemp() / "runs 实验 100%"), experiment=request.node.name)
    client, experiment = connect(options)
    return SimpleNamespace(
        client=client,
        options=options,
        experiment=experiment,
        overrides=(f"tracking.uri={options.uri}", f"tracking.experiment={options.experiment}"),
        runs=lambda: {run.info.run_name: run for run in client.search_runs([experiment])},
    )
