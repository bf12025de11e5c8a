import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from command_line import BARE, SMALL

import wordlab


def test_a_run_prints_its_table_and_saves_a_new_folder_each_time(cli):
    options = (*SMALL, "tracking=none", "evaluator.similarity.path=pairs.txt", "run.neighbours=cat cot")
    results = [cli("train", *options) for _ in range(2)]
    folders = sorted(Path("outputs").iterdir())
    assert [result.status for result in results] == [0, 0] and len(folders) == 2
    table = dict(map(str.strip, line.split("  ", 1)) for line in results[0].out.splitlines())
    assert table["loss"] == f"{wordlab.load(table['model']).history[-1]['loss']:.4f}"
    assert table["similarity/pairs"].endswith("(75% covered)")
    assert table["analogy/google"] == "accuracy undefined (0% covered)"
    assert {"time", "words/s", "near cat"} <= table.keys() and "open the UI" not in table
    assert "epoch 2/2" in results[0].err and "cot" in results[0].err and "\x1b" not in results[0].err


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("corpus.path=missing.txt", "missing.txt"),
        ("corpus.path=empty.txt", "is empty"),
        ("corpus=text.txt", "use corpus.path=text.txt"),
        ("text.txt", "such as corpus.path=text.txt"),
        ("model=skipgam", "Did you mean 'skipgram'"),
        ("experiment=clasic", "Did you mean 'classic'"),
        ("model.dimm=3", "Did you mean 'dim'"),
        ("epochs=3", "Did you mean train.epochs"),
        ("model.combine=sum", "not an option of cbow"),
        ("model.dim=0", "Give 1 or more"),
        ("model.dim=大", "Give a whole number"),
        ("model.dim=${model.window}", "Give a whole number"),
        ("model.dim=4,8", "Add -m"),
        ("train.lr=-1", "Give 0 or more"),
        ("train.lr=1000", "diverged"),
        ("evaluator.path=pairs.txt", "not an option of evaluator=none"),
        ("output=text.txt/model", "not a folder"),
        ("output=.", "is not a model"),
        ("hydra.nonsense=1", "hydra.nonsense"),
        ("hydra.launcher.n_jobs=2", "hydra/launcher=joblib"),
    ],
)
def test_bad_input_gets_a_short_error_and_leaves_nothing(cli, override, message):
    Path("empty.txt").touch()
    result = cli("train", *BARE, "train.subsample=0", override)
    error = result.err.splitlines()[-1]
    assert result.status == 1 and error.startswith("error: ") and message in error
    assert not result.out and not Path("outputs").exists()


def test_a_missing_benchmark_stops_the_run_before_training_and_tracking(cli):
    result = cli("train", *SMALL, "evaluator=analogy", "evaluator.path=missing.txt")
    assert result.status == 1 and "missing.txt" in result.err and "epoch" not in result.err
    assert not Path("outputs").exists()


def test_a_failing_evaluator_loses_neither_the_model_nor_the_other_scores(cli, outside):
    result = cli("train", *BARE, "evaluator=faulty,similarity", "evaluator.path=pairs.txt", "output=model")
    assert result.status == 1 and "similarity/pairs" in result.out
    assert "The evaluator faulty failed: RuntimeError: a bug in the evaluator" in result.err
    assert f"The model is saved in {Path('model').absolute()}" in result.err
    assert len(wordlab.load("model").words) == 8


def test_a_terminal_gets_a_bar_and_text_stays_text(cli, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    reader, writer = pty.openpty()
    with open(writer, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal)
        result = cli("train", *BARE, "output=[bold]:smile:", "run.neighbours=[/red]:smile:")
        shown = os.read(reader, 1 << 16).decode()
    os.close(reader)
    assert "━" in shown and "[/red]:smile:" in shown and "[bold]:smile:" in result.out


def test_untracked_training_needs_no_mlflow_and_survives_closed_pipes(cli):
    reader, writer = os.pipe()
    os.close(reader)
    script = "import sys, wordlab.cli; sys.modules['mlflow'] = None; sys.exit(wordlab.cli.main())"
    command = [sys.executable, "-c", script, "train", *BARE, "output=model"]
    assert subprocess.run(command, stdout=writer, stderr=writer).returncode == 141
    os.close(writer)
    assert len(wordlab.load("model").history) == 2


def test_a_run_id_as_the_start_gives_the_defaults_and_a_map_is_logged(cli, store):
    common = ("train", "corpus.path=text.txt", "evaluator=none", "train.epochs=1", *store.overrides)
    assert cli(*common, "model=cbow", "model.dim=6", "objective.negatives=2", "output=first").status == 0
    (first,) = store.runs().values()
    more = (f"train.start={first.info.run_id}", "train.freeze=红色 cat", "model.window=3", "run.plot=true")
    assert cli(*common, *more, "output=second").status == 0
    before, after = wordlab.load("first"), wordlab.load("second")
    assert (after.config["model"]["name"], after.model.dim, after.model.window) == ("cbow", 6, 3)
    assert after.objective.negatives == 2
    assert after.words["红色"].tolist() == before.words["红色"].tolist()
    assert after.words["dog"].tolist() != before.words["dog"].tolist()
    (second,) = store.client.search_runs([store.experiment], "params.`model.window` = '3'")
    assert "wordlab-map.html" in [each.path for each in store.client.list_artifacts(second.info.run_id)]


def test_a_vector_file_as_the_start_gives_the_dimension(cli):
    Path("start.txt").write_text("cat 1 0 0\ndog 0 1 0\n")
    options = ("corpus.path=text.txt", "evaluator=none", "tracking=none", "train.freeze=true", "output=model")
    assert cli("train", "train.start=start.txt", *options).status == 0
    assert wordlab.load("model").words["dog"].tolist() == [0, 1, 0]
