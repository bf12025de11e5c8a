import json
import multiprocessing
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from command_line import SMALL

import wordlab
from wordlab.kernels.native import instruction_set
from wordlab.tracking.options import TrackingOptions
from wordlab.tracking.store import connect
from wordlab.tracking.tracker import open_tracker

PAIRS = ("evaluator=similarity", "evaluator.path=pairs.txt")


def test_a_run_records_settings_curves_scores_and_model(cli, store):
    wordlab.train("text.txt", epochs=1).save("model")
    Path("model/private notes.txt").touch()
    result = cli("train", *SMALL, *PAIRS, "run.evaluate_every=1", "output=model", *store.overrides)
    run, trained = store.runs()["cbow negative_sampling"], wordlab.load("model")
    assert result.status == 0 and run.info.status == "FINISHED" and run.info.run_id in result.out
    expected = {"model": "cbow", "model.dim": "8", "objective.negatives": "10", "corpus.path": "text.txt"}
    expected |= {"train.lr": str(trained.config["train"]["lr"]), "protocol.similarity/pairs.method": "cosine"}
    expected |= {"corpus.fingerprint": wordlab.Corpus.build("text.txt").fingerprint}
    assert expected.items() <= run.data.params.items()
    assert (run.data.tags["instruction_set"], run.data.tags["version.numpy"]) == (
        instruction_set(),
        np.__version__,
    )

    def curve(name):
        return {point.step: point.value for point in store.client.get_metric_history(run.info.run_id, name)}

    assert curve("train/loss") == {epoch["epoch"]: epoch["loss"] for epoch in trained.history}
    assert curve("similarity/pairs/coverage") == {1: 0.75, 2: 0.75}
    assert curve("progress/lr")[100] == trained.history[-1]["lr"] and curve("train/words_per_second")[2] > 0
    Path("copy").mkdir()
    copy = Path(store.client.download_artifacts(run.info.run_id, "", "copy"))
    assert np.array_equal(wordlab.load(copy / "model").words.vectors, trained.words.vectors)
    assert np.isnan(np.load(copy / "items/similarity/pairs.npz")["items"][:, 0]).tolist() == [0, 0, 0, 1]
    assert json.loads((copy / "scores.json").read_text())["similarity/pairs"]["headline"] == "spearman"
    assert not list(copy.rglob("private*")) and os.environ["MLFLOW_DISABLE_TELEMETRY"] == "true"


def test_evaluating_between_epochs_does_not_change_the_vectors(cli):
    for every in (0, 1):
        cli("train", *SMALL, *PAIRS, "tracking=none", f"run.evaluate_every={every}", f"output={every}")
    assert np.array_equal(wordlab.load("0").words.vectors, wordlab.load("1").words.vectors)


def test_divergence_marks_the_run_failed(cli, store):
    assert cli("train", *SMALL, "train.lr=1000", "train.subsample=0", *store.overrides).status == 1
    (run,) = store.runs().values()
    assert run.info.status == "FAILED" and "diverged" in run.data.tags["error"]


def test_ctrl_c_marks_the_run_killed(cli, store, outside):
    result = cli("train", *SMALL, "model=toy", "model.fate=interrupt", *store.overrides)
    assert (result.status, store.runs()["toy"].info.status) == (130, "KILLED")


def test_odd_names_and_models_without_epochs_are_recorded(cli, store, outside):
    assert cli("train", *SMALL, "model=toy", "evaluator=faulty", "evaluator.crash=false", *store.overrides).status == 0
    metrics = store.runs()["toy"].data.metrics
    assert metrics.pop("train/seconds") > 0 and metrics.pop("train/words_per_second") > 0
    assert metrics == {"odd/_/a_b _c_/p_1": 0.5, "singular values": 1.0}


def test_eval_is_tracked_on_request(cli, store):
    wordlab.train("text.txt", epochs=1).save("model")
    assert cli("eval", "model", *PAIRS, *store.overrides).status == 0
    assert store.runs()["eval model"].data.metrics["similarity/pairs/coverage"] == 0.75


def test_a_deleted_experiment_does_not_block_its_name(store):
    store.client.delete_experiment(store.experiment)
    assert store.client.get_experiment(connect(store.options)[1]).name == f"{store.options.experiment}-2"


@pytest.mark.parametrize("sweep", [[], ["-m", "train.seed=1,2"]])
def test_a_refusing_server_costs_no_model_and_shows_no_password(cli, sweep):
    class Refuse(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(403)

    with HTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        uri = f"tracking.uri=http://ann:hunter2@127.0.0.1:{server.server_port}"
        result = cli("train", *SMALL, "evaluator=none", "output=model", uri, *sweep)
        server.shutdown()
    assert result.status == 1 and result.err.count("Cannot use the MLflow store at http://***@127.0.0.1") == 1
    assert len(list(Path("model").rglob("wordlab.json"))) == (2 if sweep else 1) and "model" in result.out
    written = b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())
    assert "hunter2" not in result.out + result.err and b"hunter2" not in written


@pytest.mark.parametrize(
    ("uri", "shown"),
    [
        ("postgresql://ann:s3c/r@t#x@db/runs", "postgresql://***@db/runs"),
        ("https://t0ken@host", "https://***@host"),
        ("mysql://db/runs?user=ann&password=two words", "mysql://db/runs?user=ann&password=***"),
        ("sqlite:////home/ann@lab/runs.db", "sqlite:////home/ann@lab/runs.db"),
    ],
)
def test_credentials_are_hidden(uri, shown):
    options = TrackingOptions(uri=uri)
    assert options.redact(uri) == shown and shown in options.ui_command()


def log_one_run(options, barrier):
    barrier.wait()
    tracker = open_tracker(options)
    tracker.start("job", {"pid": os.getpid()})
    tracker.log_metrics({"train/loss": 1.0}, 1)
    assert tracker.finish("FINISHED") is None


@pytest.mark.filterwarnings("ignore:.*fork")
def test_eight_processes_log_to_a_fresh_store_together(tmp_path, store):
    options, context = TrackingOptions(uri=str(tmp_path / "new")), multiprocessing.get_context("fork")
    barrier = context.Barrier(8)
    jobs = [context.Process(target=log_one_run, args=(options, barrier), daemon=True) for _ in range(8)]
    for job in jobs:
        job.start()
    for job in jobs:
        job.join(120)
    client, experiment = connect(options)
    runs = client.search_runs([experiment], "attributes.status = 'FINISHED' and metrics.`train/loss` = 1")
    assert sorted(int(run.data.params["pid"]) for run in runs) == sorted(job.pid for job in jobs)


def test_a_resumed_run_goes_on_and_a_lost_one_starts_anew(store, tmp_path):
    first, second, third = (open_tracker(store.options) for _ in range(3))
    first.start("job", {})
    first.log_metrics({"train/loss": 2.0}, 1)
    first.finish("FAILED", "a fault")
    assert second.resume(first.identify()) and store.runs()["job"].info.status == "RUNNING"
    second.log_metrics({"train/loss": 1.0}, 2)
    (tmp_path / "note.txt").write_text("kept")
    second.log_file(tmp_path / "note.txt")
    (tmp_path / "note.txt").unlink()
    assert second.finish("FINISHED") is None
    run = store.runs()["job"]
    assert [point.value for point in store.client.get_metric_history(run.info.run_id, "train/loss")] == [2, 1]
    assert run.info.status == "FINISHED" and "error" not in run.data.tags
    assert Path(store.client.download_artifacts(run.info.run_id, "note.txt", tmp_path)).read_text() == "kept"
    assert not third.resume("0" * 32)
    third.start("anew", {})
    assert third.finish("FINISHED") is None and store.runs().keys() == {"job", "anew"}
