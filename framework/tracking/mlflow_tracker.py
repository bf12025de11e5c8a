"""Records a run in MLflow, on a thread of its own: training waits for neither the import nor the store."""

from __future__ import annotations

import platform
import queue
import re
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wordlab.kernels.native import instruction_set
from wordlab.options import flatten
from wordlab.storage import MANIFEST
from wordlab.tracking.options import TrackingOptions
from wordlab.tracking.store import TrackingError, connect, find_run
from wordlab.tracking.tracker import Tracker, score_records

if TYPE_CHECKING:
    from mlflow import MlflowClient

    from wordlab.contracts import Evaluation
    from wordlab.trained import Trained
    from wordlab.training.monitor import Progress

PARENT = "mlflow.parentRunId"
MAX_VALUE = 6000  # characters in a parameter or a tag


class MlflowTracker(Tracker):
    client: MlflowClient
    experiment: str

    def __init__(self, options: TrackingOptions) -> None:
        self.options = options
        self.run_id = ""
        self.error: str | None = None
        self.calls: queue.Queue[Callable[[], object] | None] = queue.Queue()
        self.thread = threading.Thread(target=self._serve, name="wordlab-tracker", daemon=True)
        self.percent = -1

    def start(self, name: str, config: Mapping[str, Any], parent: str | None = None) -> None:
        tags = {"instruction_set": instruction_set(), "version.python": platform.python_version()}
        tags |= {PARENT: parent} if parent else {}
        started = _now()

        def create() -> None:
            for package in ("wordlab", "numpy", "scipy", "cffi", "hydra-core", "mlflow"):
                tags[f"version.{package}"] = version(package)
            self.run_id = self.client.create_run(self.experiment, started, tags, name[:250]).info.run_id

        self._open()
        self.calls.put(create)
        self._log_params(config)

    def resume(self, run_id: str) -> bool:
        def reopen() -> None:
            if (run := find_run(self.client, run_id)) and run.info.lifecycle_stage == "active":
                self.client.update_run(run_id, "RUNNING")
                if "error" in run.data.tags:
                    self.client.delete_tag(run_id, "error")
                self.run_id, self.experiment = run_id, run.info.experiment_id

        self._open()
        self.calls.put(reopen)
        return self.identify() is not None

    def identify(self) -> str | None:
        self.calls.join()
        return self.run_id or None

    def log_metrics(self, metrics: Mapping[str, float | None], step: int) -> None:
        self._log_points([(name, value, step) for name, value in metrics.items()])

    def on_progress(self, progress: Progress) -> None:
        percent = int(100 * progress.fraction)
        if percent > self.percent and not self.error:  # a store that is down must not build up a backlog
            self.percent = percent
            self.log_metrics(_measures("progress", progress), percent)

    def on_epoch(self, progress: Progress, snapshot: Callable[[], Trained]) -> None:
        self.on_progress(progress)
        self.log_metrics(_measures("train", progress), progress.epoch)

    def on_series(self, name: str, values: Iterable[float]) -> None:
        self._log_points([(name, value, step) for step, value in enumerate(values)])

    def log_scores(self, evaluations: Iterable[Evaluation], step: int, *, final: bool) -> None:
        evaluations = list(evaluations)
        scores = {f"{each.name}/{key}": value for each in evaluations for key, value in each.scores.items()}
        self.log_metrics(scores, step)

        def send() -> None:
            self.client.log_dict(self.run_id, score_records(evaluations), "scores.json")
            with tempfile.TemporaryDirectory() as folder:
                for each in evaluations:
                    if each.items is not None:
                        path = Path(folder, f"{_key(each.name)}.npz")
                        path.parent.mkdir(parents=True, exist_ok=True)
                        np.savez_compressed(path, items=each.items)
                self.client.log_artifacts(self.run_id, folder, "items")

        if final and evaluations:
            self._log_params({"protocol": {each.name: each.protocol for each in evaluations}})
            self.calls.put(send)

    def log_model(self, folder: Path) -> None:
        def send() -> None:
            # The folder may also hold files of the user's own, which stay where they are.
            for data in folder.glob("wordlab-data-*"):
                self.client.log_artifacts(self.run_id, str(data), f"model/{data.name}")
            self.client.log_artifact(self.run_id, str(folder / MANIFEST), "model")
            self.client.set_tag(self.run_id, "output", _text(folder))

        self.calls.put(send)

    def log_file(self, path: Path) -> None:
        content = path.read_bytes()

        def send() -> None:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, path.name).write_bytes(content)
                self.client.log_artifacts(self.run_id, folder)

        self.calls.put(send)

    def close_children(self, status: str) -> None:
        def send() -> None:
            query = f"tags.`{PARENT}` = '{self.run_id}' and attributes.status = 'RUNNING'"
            for run in self.client.search_runs([self.experiment], query):
                self.client.set_terminated(run.info.run_id, status)

        self.calls.put(send)

    def finish(self, status: str, reason: str = "") -> str | None:
        if self.thread.is_alive():
            ended = _now()
            if reason:
                self.calls.put(lambda: self.client.set_tag(self.run_id, "error", _text(reason)))
            self.calls.put(lambda: self.client.set_terminated(self.run_id, status, ended))
            self.calls.put(None)
            self.thread.join()
        return self.error

    def _open(self) -> None:
        def send() -> None:
            # An import holds the GIL, which training threads need for a moment between kernel calls.
            interval = sys.getswitchinterval()
            sys.setswitchinterval(1e-4)
            try:
                self.client, self.experiment = connect(self.options)
            finally:
                sys.setswitchinterval(interval)

        if not self.thread.is_alive():
            self.calls.put(send)
            self.thread.start()

    def _log_params(self, config: Mapping[str, Any]) -> None:
        params = {_key(key): _text(value) for key, value in flatten(config)}

        def send() -> None:
            from mlflow.entities import Param

            self.client.log_batch(self.run_id, params=[Param(*item) for item in params.items()])

        self.calls.put(send)

    def _log_points(self, points: list[tuple[str, float | None, int]]) -> None:
        now = _now()

        def send() -> None:
            from mlflow.entities import Metric

            metrics = [Metric(_key(k), float(value), now, step) for k, value, step in points if value is not None]
            self.client.log_batch(self.run_id, metrics)

        self.calls.put(send)

    def _serve(self) -> None:
        while call := self.calls.get():
            try:
                if self.run_id or not self.error:
                    call()
            except Exception as error:
                self.error = self.error or str(TrackingError.explain(error, self.options))
            self.calls.task_done()
        self.calls.task_done()


def _now() -> int:
    return int(1000 * time.time())


def _measures(prefix: str, progress: Progress) -> dict[str, float]:
    return {f"{prefix}/{key}": getattr(progress, key) for key in ("loss", "lr", "seconds", "words_per_second")}


def _key(name: str) -> str:
    """A name that MLflow accepts. One that it does not would lose its whole batch."""
    parts = (re.sub(r"[^\w. -]|^\.+", "_", part) for part in name.split("/") if part)
    return "/".join(parts)[:250].rstrip("/")


def _text(value: Any) -> str:
    return str(value).encode(errors="backslashreplace").decode()[:MAX_VALUE]  # file names need not be UTF-8
