"""Installs the examples and a generated package of each kind with pip, and uses them as their authors would."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from command_line import BARE, SMALL

import wordlab
from wordlab import registry
from wordlab.kit import write_package
from wordlab.testing import toy_corpus

EXAMPLES = Path(__file__).parents[3] / "examples"


def python(*arguments, cwd, site):
    environment = os.environ | {"PYTHONPATH": str(site)}
    result = subprocess.run(
        [sys.executable, "-m", *arguments], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder, site = tmp_path_factory.mktemp("packages"), tmp_path_factory.mktemp("site")
    for name in ("nce", "margin_ranking"):
        leftovers = shutil.ignore_patterns("build", "*.egg-info", "*.so", "__pycache__")
        shutil.copytree(EXAMPLES / name, folder / name, ignore=leftovers)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for kind in registry.CONTRACTS:
            write_package(kind, f"fresh_{kind}", Path())
        write_package("objective", "fresh_c", Path(), in_c=True)
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check")
    python("pip", "install", *offline, "--target", site, *folder.iterdir(), cwd=folder, site=site)
    return folder, site


@pytest.fixture
def installed(packages, monkeypatch):
    monkeypatch.syspath_prepend(packages[1])
    registry._entry_points.cache_clear()
    yield
    registry._entry_points.cache_clear()


def test_their_own_tests_pass(packages):
    folder, site = packages
    report = python("pytest", "-v", "--tb=line", cwd=folder, site=site)
    assert all(f"test_{package.name}.py::" in report for package in folder.glob("[a-z]*"))


def test_a_run_takes_all_three_kinds_with_their_options(cli, installed):
    plugins = ("model=fresh_model", "objective=fresh_c", "evaluator=fresh_evaluator")
    options = ("model.combine=sum", "objective.temperature=2", "evaluator.neighbours=3", "train.subsample=0")
    result = cli("train", *SMALL, "tracking=none", "output=model", *plugins, *options)
    assert result.status == 0 and "fresh_evaluator/frequent" in result.out
    trained = wordlab.load("model")
    assert trained.config["objective"] == {"name": "fresh_c", "options": {"negatives": 10, "temperature": 2.0}}
    assert trained.config["model"]["options"]["combine"] == "sum"
    assert {word for word, _ in trained.words.most_similar("cat", topn=3)} == {"dog", "horse", "cow"}


def test_a_sweep_gives_each_objective_its_own_options(cli, installed):
    objectives = "objective=nce,margin_ranking,fresh_objective"
    options = ("objective.margin=0.5", "objective.log_z=3", "objective.temperature=2", "objective.negatives=2,3")
    assert cli("train", "-m", *BARE, "output=sweep", "model=fresh_model", objectives, *options).status == 0
    found = [wordlab.load(folder).config["objective"] for folder in Path("sweep").iterdir() if folder.is_dir()]
    own = {"nce": ("log_z", 3), "margin_ranking": ("margin", 0.5), "fresh_objective": ("temperature", 2)}
    assert {(each["name"], each["options"]["negatives"]) for each in found} == {(n, k) for n in own for k in (2, 3)}
    assert all(own[each["name"]] in each["options"].items() for each in found)


def test_their_options_are_typed_and_listed(cli, installed):
    assert "a finite number" in cli("train", *BARE, "objective=margin_ranking", "objective.margin=wide").err
    assert "too small" in cli("train", *BARE, "objective=fresh_objective", "objective.temperature=0").err
    assert "objective.margin=1.0" in cli("plugins", "margin_ranking").out


def test_the_c_and_numpy_templates_have_one_loss(installed):
    corpus = toy_corpus()
    losses = [
        wordlab.train(corpus, "cbow", name, subsample=0, threads=1).history[-1]["loss"]
        for name in ("fresh_c", "fresh_objective")
    ]
    assert losses[0] == pytest.approx(losses[1], rel=0.05)
