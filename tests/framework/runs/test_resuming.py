import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from command_line import BARE, STALLING, same_as_uninterrupted, wait_for

RESUME = "train.resume=true"


def advice(text):
    return shlex.split(text.splitlines()[-1].partition("repeat the command with")[2])


def records(store):
    return {run.info.run_id: run.to_dictionary() for run in store.client.search_runs([store.experiment])}


def statuses(store):
    return [record["info"]["status"] for record in records(store).values()]


def test_a_stopped_run_goes_on_as_advised_in_the_same_mlflow_run(cli, store, outside):
    command = ("train", *STALLING, "model.by=SIGINT", *store.overrides)
    stopped = cli(*command)
    assert stopped.status == 130 and statuses(store) == ["KILLED"]
    resumed = cli(*command, *advice(stopped.err))
    assert resumed.status == 0 and "resuming in epoch 3" in resumed.err and statuses(store) == ["FINISHED"]
    (run_id,), (folder,) = records(store), Path("outputs").iterdir()
    assert [point.step for point in store.client.get_metric_history(run_id, "train/loss")] == [1, 2, 3, 4]
    assert same_as_uninterrupted(folder)
    finished = records(store)
    again = cli(*command, *advice(stopped.err))
    assert again.status == 0 and run_id in again.out and records(store) == finished


@pytest.mark.parametrize("sweep", [(), ("-m", "train.seed=1,2")])
def test_a_refused_resume_names_the_difference_and_records_nothing(cli, store, outside, sweep):
    command = ("train", *STALLING, "model.by=SIGTERM", *sweep, "output=a b", *store.overrides)
    assert advice(cli(*command).err) == [RESUME, f"output={Path('a b').absolute()}"]
    before = records(store)
    refused = cli(*command, RESUME, "model.dim=9")
    assert refused.status == 1 and "model.dim was 8 and is now 9" in refused.err and records(store) == before
    assert cli(*command, RESUME).status == 0 and before.keys() <= records(store).keys()
    assert statuses(store) == ["FINISHED"] * (3 if sweep else 1)


def test_each_checkpoint_of_a_folder_keeps_its_own_run(cli, store, outside):
    command = ("train", *STALLING, "model.by=SIGTERM", "output=model", *store.overrides)
    assert [cli(*command, *more).status for more in ([], ["model.dim=9"], [RESUME])] == [143, 143, 0]
    ends = {record["data"]["params"]["model.dim"]: record["info"]["status"] for record in records(store).values()}
    assert ends == {"8": "FINISHED", "9": "KILLED"}


def test_a_deleted_run_is_replaced(cli, store, outside):
    command = ("train", *STALLING, "model.by=SIGTERM", "output=model", *store.overrides)
    cli(*command)
    store.client.delete_run(*records(store))
    assert cli(*command, RESUME).status == 0 and statuses(store) == ["FINISHED"]


def test_resuming_needs_a_folder(cli):
    result = cli("train", *BARE, RESUME)
    assert result.status == 1 and "Add output=DIR" in result.err and not Path("outputs").exists()


def test_a_requeued_job_resumes_unasked_or_else_replaces_the_older_model(cli, outside, monkeypatch):
    command = ("train", *STALLING, "model.by=SIGTERM", "tracking=none", "output=model")
    assert cli(*command).status == 143
    monkeypatch.setenv("SLURM_RESTART_COUNT", "1")
    assert "resuming in epoch 3" in cli(*command).err and same_as_uninterrupted("model")
    assert cli("train", *BARE, "output=model").status == 0 and not same_as_uninterrupted("model")


@pytest.mark.parametrize(("send", "number"), [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)])
def test_a_signal_to_a_parallel_sweep_lets_every_worker_save(cli, outside, send, number):
    command = ("train", "-m", *STALLING, "tracking=none", "train.seed=1,2,3", "output=sweep")
    parallel = [sys.executable, "-m", "wordlab", *command, "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
    with subprocess.Popen(parallel, stderr=subprocess.PIPE, text=True, start_new_session=True) as sweep:
        try:
            wait_for(lambda: Path("stalled-1").exists() and Path("stalled-2").exists())
        finally:
            send(sweep.pid, number)
        text = sweep.communicate(timeout=120)[1]
    assert sweep.returncode == 128 + number and "Traceback" not in text and "train.seed=3" not in text
    assert cli(*command, *advice(text)).err.count("resuming in epoch 3") == 2
    assert all(same_as_uninterrupted(f"sweep/train.seed={seed}", seed) for seed in (1, 2, 3))
