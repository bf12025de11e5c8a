"""Reads runs back from the store, as plain values."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from wordlab.contracts import Evaluation
from wordlab.errors import InputError
from wordlab.tracking.liveness import close_dead_runs
from wordlab.tracking.models import run_id_in
from wordlab.tracking.options import TrackingOptions
from wordlab.tracking.store import find_run, get_experiment, get_run, local_artifacts, reading, safe_key, search_runs

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

PARENT, SWEEP = "mlflow.parentRunId", "wordlab.sweep"  # tags
SCORES, ITEMS, REUSED = "scores.json", "items", "reused.json"  # artifacts


@dataclass
class Record:
    """One run."""

    id: str
    name: str
    status: str
    params: dict[str, str]
    metrics: dict[str, float]  # the last value of each
    evaluations: list[Evaluation] = field(default_factory=list)


@dataclass
class Selection:
    """Runs to compare, oldest first."""

    title: str
    records: list[Record]
    swept: list[str] = field(default_factory=list)  # the keys that their sweep varied


def select(targets: Sequence[str], uri: str | None = None, experiment: str | None = None) -> Selection:
    """The runs that ids of runs, ids of sweeps and names of experiments stand for.

    No target means the latest sweep of `experiment` or of the store, or all their runs if there is no sweep.
    """
    options = TrackingOptions(uri=uri)
    with reading(options) as client:
        close_dead_runs(client)
        found = [_resolve(client, target, options) for target in targets] or [_latest(client, experiment)]
        return _gather(client, found)


def select_sweep(client: MlflowClient, run_id: str) -> Selection:
    return _gather(client, [_expand(client, client.get_run(run_id))])


def read(client: MlflowClient, run: Run) -> Record:
    record = Record(run.info.run_id, run.info.run_name, run.info.status, run.data.params, run.data.metrics)
    with _artifacts(client, run, SCORES, ITEMS) as folder:
        for name, each in (json.loads((folder / SCORES).read_bytes()) if (folder / SCORES).exists() else {}).items():
            evaluation = Evaluation(name, each["scores"], each["headline"], each["protocol"])
            if items_file(folder, name).exists():
                with np.load(items_file(folder, name)) as arrays:
                    evaluation.items = arrays["items"]
            record.evaluations.append(evaluation)
    return record


def swept_keys(run: Run) -> list[str]:
    return [key.removeprefix("sweep.") for key in run.data.params if key.startswith("sweep.")]


def items_file(folder: Path, benchmark: str) -> Path:
    return folder / ITEMS / f"{safe_key(benchmark)}.npz"


@dataclass
class _Found:
    title: str
    runs: list[Run]
    swept: list[str] = field(default_factory=list)


def _gather(client: MlflowClient, found: list[_Found]) -> Selection:
    runs = {run.info.run_id: run for each in found for run in each.runs if SWEEP not in run.data.tags}
    records = [read(client, run) for run in sorted(runs.values(), key=lambda run: run.info.start_time)]
    if len(found) == 1:
        return Selection(found[0].title, records, found[0].swept)
    return Selection(f"{len(records)} runs", records)


def _resolve(client: MlflowClient, target: str, options: TrackingOptions) -> _Found:
    if run_id := run_id_in(target):
        return _expand(client, get_run(client, run_id, options))
    try:
        return _Found(f"experiment {target}", search_runs(client, get_experiment(client, target)))
    except InputError as error:
        raise InputError(f"{error} Give one of those, whole run ids, or the paths of two models.") from None


def _latest(client: MlflowClient, name: str | None) -> _Found:
    experiment = get_experiment(client, name) if name else None
    if sweeps := search_runs(client, experiment, f"tags.`{SWEEP}` = 'true'"):
        return _expand(client, sweeps[0])
    return _Found(f"experiment {name}" if name else "all runs", search_runs(client, experiment))


def _expand(client: MlflowClient, run: Run) -> _Found:
    """A sweep's jobs, or the run itself."""
    title = f"{run.info.run_name} ({run.info.run_id})"
    if SWEEP not in run.data.tags:
        return _Found(title, [run])
    jobs = search_runs(client, run.info.experiment_id, f"tags.`{PARENT}` = '{run.info.run_id}'")
    with _artifacts(client, run, REUSED) as folder:
        reused = json.loads((folder / REUSED).read_bytes()) if (folder / REUSED).exists() else []
    jobs += [job for each in reused if (job := find_run(client, each)) and job.info.lifecycle_stage == "active"]
    return _Found(title, jobs, swept_keys(run))


@contextmanager
def _artifacts(client: MlflowClient, run: Run, *names: str) -> Iterator[Path]:
    """Yields a folder with those of the artifacts `names` that the run has."""
    if folder := local_artifacts(run):
        yield folder
        return
    with tempfile.TemporaryDirectory() as copy:
        for each in client.list_artifacts(run.info.run_id):
            if each.path in names:
                client.download_artifacts(run.info.run_id, each.path, copy)
        yield Path(copy)
