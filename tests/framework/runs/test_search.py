from pathlib import Path

import pytest
import yaml
from command_line import BARE, SMALL
from hydra.core.config_store import ConfigStore

from wordlab.runs import schema

SEARCH = ("train", "hydra/sweeper=optuna", "hydra.sweeper.n_trials=3", "output=search")


def results():
    return yaml.safe_load(Path("search/optimization_results.yaml").read_bytes())


def test_trials_are_children_and_the_best_has_the_highest_score(cli, store):
    Path("甲 =.txt").write_bytes(Path("text.txt").read_bytes())
    space = ("train.lr=tag(log,interval(0.001,0.1))", "model.dim=interval(4,12)", "corpus.path=text.txt,甲 =.txt")
    scoring = ("evaluator=similarity", "evaluator.path=pairs.txt", "run.metric=train/loss", "train.subsample=0")
    result = cli(*SEARCH, *SMALL, *space, *scoring, *store.overrides)
    runs = store.runs()
    parent = runs.pop("search corpus.path model.dim train.lr")
    assert result.status == 0 and len(runs) == 3
    for name, run in runs.items():
        params = run.data.params
        assert run.data.tags["mlflow.parentRunId"] == parent.info.run_id
        assert 0.001 <= float(params["train.lr"]) <= 0.1 and 4 <= int(params["model.dim"]) <= 12
        assert name == " ".join(f"{key}={params[key]}" for key in ("corpus.path", "model.dim", "train.lr"))
    best = max(runs, key=lambda name: runs[name].data.metrics["train/loss"])
    assert f"with {best}" in result.out and results()["model"] == runs[best].data.tags["output"]
    assert parent.data.metrics["best/train/loss"] == results()["best_value"] == runs[best].data.metrics["train/loss"]


def test_a_search_outlives_a_failed_trial_and_resumes_along_the_same_trials(cli):
    space = ("train.lr=0,0.05,1000", "train.subsample=0", "hydra/sweeper/sampler=grid")
    command = (*SEARCH, *BARE, *space, "run.metric=train/loss", "hydra.sweeper.direction=minimize")
    result = cli(*command)
    assert result.status == 1 and "1 of 3 jobs failed" in result.err
    assert results()["best_params"] == {"train.lr": "0.05"}
    drawn = (*SEARCH, *BARE, "train.lr=interval(0,0.1)", "evaluator=similarity", "evaluator.path=pairs.txt")
    assert cli(*drawn).status == 0 and results()["metric"] == "similarity/pairs/spearman"
    assert cli(*drawn, "train.resume=true").out.count("reused") == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run.metric=train/loss"], "nothing to vary"),
        (["train.seed=1,2"], "no score to go by"),
        (["train.seed=1,2", "run.metric=train/los"], "Did you mean 'train/loss'"),
        (["train.seed=1,2", "evaluator=analogy"], "No trial gave a value for analogy/google/accuracy"),
        (["train.lr=interval(-1,1)", "run.metric=train/loss"], "too small"),
        (["train.lr=interval(1,0)", "run.metric=train/loss"], "no values"),
        (["train.lr=tag(log,interval(0,1))", "run.metric=train/loss"], "above 0"),
        (["train.seed=1,2", "hydra.sweeper.n_trials=0"], "1 or more"),
    ],
)
def test_mistakes_are_named(cli, arguments, message):
    result = cli(*SEARCH, *BARE, *arguments)
    assert result.status == 1 and message in result.err.splitlines()[-1]


@pytest.mark.parametrize(
    ("group", "name", "extra"), [("sweeper", "optuna", "optuna"), ("launcher", "submitit_slurm", "slurm")]
)
def test_a_missing_extra_gets_its_install_command(cli, monkeypatch, group, name, extra):
    schema.register()
    monkeypatch.delitem(ConfigStore.instance().repo["hydra"][group], f"{name}.yaml")
    Path("mine.yaml").write_text(f"defaults:\n  - override /hydra/{group}: {name}\n")
    for choice in (f"hydra/{group}={name}", "experiment=mine.yaml"):
        result = cli("train", "-m", choice)
        assert result.status == 1 and f'pip install ".[{extra}]"' in result.err


def test_a_grid_whose_last_trial_fails_ends_with_its_own_message(cli):
    result = cli(
        *SEARCH, *BARE, "train.lr=1000,2000", "train.subsample=0", "hydra/sweeper/sampler=grid", "run.metric=train/loss"
    )
    assert result.status == 1 and "No trial gave a value" in result.err and "Study.stop" not in result.err
