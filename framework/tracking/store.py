"""Opens an MLflow store, and creates it if it is new."""

from __future__ import annotations

import itertools
import logging
import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from wordlab.errors import InputError, WordlabError, did_you_mean
from wordlab.tracking.options import TrackingOptions

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",  # another remote call
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",  # that URL would show credentials
    "MLFLOW_DISABLE_AGENT_HINT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}
# MLflow's own values wait four minutes for a server that is down.
RETRIES = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2", "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1"}


class TrackingError(WordlabError):
    """The store could not be reached, read or written."""

    @classmethod
    def explain(cls, error: Exception, options: TrackingOptions) -> TrackingError:
        cause = options.redact(str(error) or type(error).__name__).splitlines()[0].rstrip(".")
        return cls(
            f"Cannot use the MLflow store at {options.redact(options.location)}: {cause}. "
            "Check tracking.uri, or run with tracking=none."
        )


def store_uri(options: TrackingOptions) -> str:
    """The URI to hand to MLflow, credentials included."""
    return _sqlite_uri(options.database) if options.database else options.location


def connect(options: TrackingOptions) -> tuple[MlflowClient, str]:
    """A client, and the id of the experiment. Any number of processes may do this at once."""
    client = _client(options)
    return client, _experiment(client, options)


@contextmanager
def reading(options: TrackingOptions) -> Iterator[MlflowClient]:
    """Yields a client for a store that exists already, and explains the store's faults."""
    if options.database and not options.database.exists():
        raise InputError(
            f"There are no runs in {options.database}. Go to the folder where you ran `wordlab train`, "
            "or give tracking.uri=."
        )
    try:
        yield _client(options)
    except WordlabError:
        raise
    except Exception as error:
        raise TrackingError.explain(error, options) from None


def find_run(client: MlflowClient, run_id: str) -> Run | None:
    from mlflow.exceptions import MlflowException

    try:
        return client.get_run(run_id)
    except MlflowException as error:
        if error.error_code == "RESOURCE_DOES_NOT_EXIST":
            return None
        raise


def get_run(client: MlflowClient, run_id: str, options: TrackingOptions) -> Run:
    if run := find_run(client, run_id):
        return run
    raise InputError(
        f"There is no run {run_id} in {options.redact(str(options.database or options.location))}. "
        "Check the id, or set MLFLOW_TRACKING_URI to the store that holds it."
    )


def search_runs(client: MlflowClient, experiment: str | None, query: str = "") -> list[Run]:
    """All the matching runs of one experiment or of every one, newest first."""
    experiments = [experiment] if experiment else [each.experiment_id for each in client.search_experiments()]
    runs = list(page := client.search_runs(experiments, query))
    while page.token:
        runs += (page := client.search_runs(experiments, query, page_token=page.token))
    return runs


def live_name(client: MlflowClient, wanted: str) -> tuple[str, str | None]:
    """An experiment's name, and its id if it exists. A deleted one keeps its name, so its successor is numbered."""
    name, numbers = wanted, itertools.count(2)
    while (found := client.get_experiment_by_name(name)) and found.lifecycle_stage != "active":
        name = f"{wanted}-{next(numbers)}"
    return name, found.experiment_id if found else None


def get_experiment(client: MlflowClient, name: str) -> str:
    if found := live_name(client, name)[1]:
        return found
    known = [each.name for each in client.search_experiments()]
    raise InputError(f"There is no experiment {name!r}.{did_you_mean(name, known)} The store has: {', '.join(known)}.")


def local_artifacts(run: Run) -> Path | None:
    """The folder of a run's artifacts, unless they must be downloaded."""
    from urllib.request import url2pathname

    address = urlsplit(run.info.artifact_uri)
    return Path(url2pathname(address.path)) if address.scheme == "file" else None


def safe_key(name: str) -> str:
    """A name that MLflow accepts. One that it does not would lose its whole batch."""
    parts = (re.sub(r"[^\w. -]|^\.+", "_", part) for part in name.split("/") if part)
    return "/".join(parts)[:250].rstrip("/")


def now() -> int:
    """The time in MLflow's unit, milliseconds."""
    return int(1000 * time.time())


def import_mlflow() -> None:
    """Imports it with telemetry off."""
    os.environ.update(RETRIES | dict(os.environ) | QUIET)
    import_module("mlflow")
    # Failures arrive as exceptions, which are redacted. MLflow's log lines are not.
    for name in ("mlflow", "alembic", "urllib3"):
        logging.getLogger(name).setLevel(logging.CRITICAL)


def _client(options: TrackingOptions) -> MlflowClient:
    import_mlflow()
    from mlflow import MlflowClient

    if options.database and not options.database.exists():
        _create(options.database)
    return MlflowClient(store_uri(options))


def _sqlite_uri(path: Path) -> str:
    from sqlalchemy.engine import URL

    return URL.create("sqlite", database=str(path)).render_as_string()


def _create(database: Path) -> None:
    """Builds the tables aside, so that a half-made store is never seen, even after a kill."""
    from filelock import FileLock
    from mlflow import MlflowClient

    database.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(database.with_name(f".{database.name}.lock")):
        if not database.exists():
            with tempfile.TemporaryDirectory(prefix=".new-store-", dir=database.parent) as folder:
                MlflowClient(_sqlite_uri(Path(folder, database.name)))
                Path(folder, database.name).rename(database)


def _experiment(client: MlflowClient, options: TrackingOptions) -> str:
    from mlflow.exceptions import MlflowException

    name, existing = live_name(client, options.experiment)
    if existing:
        return existing
    artifacts = (options.database.parent / "mlartifacts").as_uri() if options.database else None
    try:
        # The tag makes the UI open on runs and not on traces.
        return client.create_experiment(name, artifacts, {"mlflow.experimentKind": "custom_model_development"})
    except MlflowException:
        if found := client.get_experiment_by_name(name):  # another process was quicker
            return found.experiment_id
        raise
