"""Sweeps on a real SLURM, logged to a real server. `make test-cluster` runs these; `make test` does not."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psycopg2
import pytest
from command_line import SMALL, STALLING, same_as_uninterrupted, wait_for

from wordlab.tracking.options import TrackingOptions
from wordlab.tracking.store import connect


@pytest.fixture
def cluster(slurm, server, cli, outside, request):
    client, experiment = connect(TrackingOptions(uri=server.uri, experiment=request.node.name))
    common = ("hydra/launcher=submitit_slurm", f"tracking.uri={server.uri}", f"tracking.experiment={request.node.name}")
    started = []

    def submit(*overrides):
        command = [sys.executable, "-m", "wordlab", "train", "-m", *common, "output=扫描 1", *overrides]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True))
        return started[-1]

    yield SimpleNamespace(submit=submit, client=client, runs=lambda: client.search_runs([experiment]))
    for process in started:
        process.terminate()
        process.wait()


def ended(process, status):
    text = process.communicate(timeout=400)[0]
    assert process.returncode == status and "Traceback" not in text, text
    return text


def stalled_job(seed):
    path = Path(f"stalled-{seed}")
    return wait_for(lambda: path.exists() and path.read_text())


def statuses(cluster):
    return sorted((run.info.run_name, run.info.status) for run in cluster.runs())


def logs():
    return "".join(path.read_text() for path in Path("扫描 1/.submitit").glob("*/*.err"))


def test_jobs_log_to_postgresql_under_one_parent(cluster, server, cli):
    grid = ("model=skipgram,cbow", "train.threads=null", "hydra.launcher.cpus_per_task=2")
    ended(cluster.submit(*SMALL, *grid, "evaluator=similarity", "evaluator.path=pairs.txt"), 0)
    cbow, skipgram, parent = sorted(cluster.runs(), key=lambda run: run.info.run_name)
    for job in (cbow, skipgram):
        assert job.data.tags["mlflow.parentRunId"] == parent.info.run_id and job.info.status == "FINISHED"
        assert job.data.params["train.threads"] == "2" and job.data.metrics["similarity/pairs/coverage"] == 0.75
    with psycopg2.connect(server.database.replace("+psycopg2", "")) as database, database.cursor() as cursor:
        cursor.execute("select name from runs where run_uuid = %s", [cbow.info.run_id])
        assert cursor.fetchall() == [("model=cbow",)]
    database.close()
    assert "dog" in cli("similar", cbow.info.run_id, "cat", "--tracking-uri", server.uri).out


def test_a_requeued_job_resumes_and_a_cancelled_one_fails_alone(cluster):
    sweep = cluster.submit(*STALLING, "train.seed=1,2")
    subprocess.run(["scancel", stalled_job(1)], check=True)
    subprocess.run(["scontrol", "requeue", stalled_job(2)], check=True)
    assert "was cancelled" in ended(sweep, 1)
    assert statuses(cluster) == [
        ("sweep train.seed", "FAILED"),
        ("train.seed=1", "KILLED"),
        ("train.seed=2", "FINISHED"),
    ]
    assert "resuming in epoch 3" in logs() and same_as_uninterrupted("扫描 1/train.seed=2", seed=2)


def test_a_job_at_its_time_limit_resumes_by_itself(cluster):
    ended(cluster.submit(*STALLING, "hydra.launcher.timeout_min=3"), 0)
    (job,) = [run for run in cluster.runs() if "mlflow.parentRunId" in run.data.tags]
    steps = [point.step for point in cluster.client.get_metric_history(job.info.run_id, "train/loss")]
    assert job.info.status == "FINISHED" and steps == [1, 2, 3, 4]
    assert "timed-out" in logs() and same_as_uninterrupted(job.data.tags["output"])


def test_stopping_the_sweep_empties_the_queue_and_it_resumes(cluster):
    sweep = cluster.submit(*STALLING, "train.seed=1,2", "hydra.launcher.array_parallelism=1")
    stalled_job(1)
    sweep.terminate()
    assert "train.resume=true" in ended(sweep, 143) and not subprocess.check_output(["squeue", "--noheader"])
    assert statuses(cluster) == [("sweep train.seed", "KILLED"), ("train.seed=1", "KILLED")]
    ended(cluster.submit(*STALLING, "train.seed=1,2", "train.resume=true"), 0)
    assert [status for _, status in statuses(cluster)] == ["FINISHED"] * 3
    assert "resuming in epoch 3" in logs() and same_as_uninterrupted("扫描 1/train.seed=1")


def test_a_refused_submission_gives_slurms_reason(cluster):
    assert "invalid partition" in ended(cluster.submit(*SMALL, "hydra.launcher.partition=absent"), 1).lower()
