"""Records a run in MLflow. A courier makes the calls, so training waits for neither the import nor the store."""

from __future__ import annotations

import json
import math
import platform
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any

import numpy as np

from wordlab.kernels.native import instruction_set
from wordlab.options import flatten
from wordlab.storage import MANIFEST
from wordlab.tracking import pyfunc
from wordlab.tracking.courier import Courier
from wordlab.tracking.liveness import Claim, close_dead_runs
from wordlab.tracking.options import TrackingOptions
from wordlab.tracking.records import PARENT, REUSED, SCORES, SWEEP, items_file, select_sweep
from wordlab.tracking.store import TrackingError, connect, find_run, import_mlflow, now, safe_key, search_runs
from wordlab.tracking.tracker import Tracker, score_records

if TYPE_CHECKING:
    from mlflow import MlflowClient

    from wordlab.contracts import Evaluation
    from wordlab.trained import Trained
    from wordlab.training.monitor import Progress

MAX_VALUE = 6000  # characters in a parameter or a tag
SLOWEST_UPLOAD = 1e6  # bytes a second
COMPARISON_SECONDS = 300  # to fetch the scores of a large sweep from a server
PACKAGES = ("wordlab", "numpy", "scipy", "cffi", "hydra-core", "mlflow")


class MlflowTracker(Tracker):
    client: MlflowClient
    experiment: str
    claim: Claim

    def __init__(self, options: TrackingOptions) -> None:
        self.options = options
        self.run_id = ""
        self.courier: Courier | None = None
        self.percent = -1
        self.ending = False

    def start(self, name: str, config: Mapping[str, Any], parent: str | None = None) -> None:
        tags = {"instruction_set": instruction_set(), "version.python": platform.python_version()}
        tags |= {PARENT: parent} if parent else {}
        tags |= {SWEEP: "true"} if "sweep" in config else {}
        started = now()

        def create() -> None:
            tags.update({f"version.{package}": version(package) for package in PACKAGES} | self.claim.tags())
            self.run_id = self.client.create_run(self.experiment, started, tags, _text(name)[:250]).info.run_id

        self._open(create)
        self._log_params(config)
        if not parent:  # once is enough for a sweep
            self._send(lambda: close_dead_runs(self.client))

    def resume(self, run_id: str) -> bool:
        def reopen() -> None:
            if (run := find_run(self.client, run_id)) and run.info.lifecycle_stage == "active":
                self.claim.renew(self.client, run_id)
                self.run_id, self.experiment = run_id, run.info.experiment_id

        self._open(reopen)
        return self.identify() is not None

    def identify(self) -> str | None:
        if self.courier and not self.run_id and (fault := self.courier.wait()) and not self.run_id:
            self.courier.close(fault)  # the caller goes on without a run, so none may appear later
        return self.run_id or None

    def log_metrics(self, metrics: Mapping[str, float | None], step: int) -> None:
        self._log_points([(name, value, step) for name, value in metrics.items()])

    def on_progress(self, progress: Progress) -> None:
        if (percent := int(100 * progress.fraction)) > self.percent:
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

        def write(folder: Path) -> None:
            (folder / SCORES).write_text(json.dumps(score_records(evaluations), indent=2, default=str))
            for each in evaluations:
                if each.items is not None:
                    items_file(folder, each.name).parent.mkdir(parents=True, exist_ok=True)
                    np.savez_compressed(items_file(folder, each.name), items=each.items)

        if final and evaluations:
            self._log_folder(write)
            self._log_params({"protocol": {each.name: each.protocol for each in evaluations}})

    def log_model(self, folder: Path) -> None:
        # The folder may also hold files of the user's own, which stay where they are.
        parts = list(folder.glob("wordlab-data-*"))

        def send() -> None:
            for data in parts:
                self.client.log_artifacts(self.run_id, str(data), f"model/{data.name}")
            self.client.log_artifact(self.run_id, str(folder / MANIFEST), "model")
            self.client.set_tag(self.run_id, "output", _text(folder))

        self._send(send, sum(file.stat().st_size for data in parts for file in data.iterdir()) / SLOWEST_UPLOAD)
        self._log_folder(lambda draft: pyfunc.describe(draft, self.run_id), "model")

    def log_file(self, path: Path) -> None:
        content = path.read_bytes()
        self._log_folder(lambda folder: (folder / path.name).write_bytes(content), None, len(content) / SLOWEST_UPLOAD)

    def log_comparison(self, reused: Iterable[str] = ()) -> None:
        if earlier := list(reused):
            self._log_folder(lambda folder: (folder / REUSED).write_text(json.dumps(earlier)))

        def write(folder: Path) -> None:
            from wordlab.comparison.report import write_report

            # As a block of code, since the UI runs the cells of a Markdown table together.
            markdown = indent(write_report(select_sweep(self.client, self.run_id), folder), "    ")
            if 0 < len(markdown) <= MAX_VALUE:  # the UI shows this tag at the top of the run's page
                self.client.set_tag(self.run_id, "mlflow.note.content", markdown)

        self._log_folder(write, "comparison", COMPARISON_SECONDS)

    def close_children(self, status: str) -> None:
        def send() -> None:
            query = f"tags.`{PARENT}` = '{self.run_id}' and attributes.status = 'RUNNING'"
            for run in search_runs(self.client, self.experiment, query):
                self.client.set_terminated(run.info.run_id, status)

        if self.courier and self.identify():
            self._send(send)
            self.courier.wait()  # or a child that starts next would be closed as well

    def finish(self, status: str, reason: str = "") -> str | None:
        if not self.courier:
            return None
        ended, self.ending = now(), True
        if reason:
            self._send(lambda: self.client.set_tag(self.run_id, "error", _text(reason)))
        self._send(lambda: self.client.set_terminated(self.run_id, status, ended))
        self.courier.close(self.courier.wait())
        self.claim.release()
        return str(TrackingError.explain(self.courier.error, self.options)) if self.courier.error else None

    def _open(self, first: Callable[[], None]) -> None:
        """Connects, and calls `first`. A store that fails this early is given up."""
        if not self.courier:
            self.claim = Claim()
            self.courier = Courier(self._probe, self._heartbeat, remote=not self.options.database)
            self.courier.send(_sharing_the_gil()(import_mlflow), math.inf)
        courier = self.courier

        @_sharing_the_gil()
        def send() -> None:
            try:
                self.client, self.experiment = connect(self.options)
                first()
            except Exception as error:
                courier.close(error)

        courier.send(send)

    def _probe(self) -> None:
        self.client.get_experiment(self.experiment)

    def _heartbeat(self) -> None:
        if self.run_id and not self.ending:  # it would reopen the run
            self.claim.renew(self.client, self.run_id)

    def _send(self, call: Callable[[], object], extra_seconds: float = 0) -> None:
        if self.courier:
            self.courier.send(lambda: self.run_id and call(), extra_seconds)

    def _log_folder(self, write: Callable[[Path], object], place: str | None = None, seconds: float = 0) -> None:
        """Stores, under `place`, the files that `write` puts in an empty folder."""

        def send() -> None:
            with tempfile.TemporaryDirectory() as folder:
                write(Path(folder))
                self.client.log_artifacts(self.run_id, folder, place)

        self._send(send, seconds)

    def _log_params(self, config: Mapping[str, Any]) -> None:
        params = {safe_key(key): _text(value) for key, value in flatten(config)}

        def send() -> None:
            from mlflow.entities import Param

            # MLflow refuses a batch that changes a parameter, as a resumed run's new protocol would.
            known = self.client.get_run(self.run_id).data.params
            self.client.log_batch(self.run_id, params=[Param(*item) for item in params.items() if item[0] not in known])

        self._send(send)

    def _log_points(self, points: list[tuple[str, float | None, int]]) -> None:
        moment = now()

        def send() -> None:
            from mlflow.entities import Metric

            metrics = [Metric(safe_key(k), float(x), moment, step) for k, x, step in points if x is not None]
            self.client.log_batch(self.run_id, metrics)

        self._send(send)


@contextmanager
def _sharing_the_gil() -> Iterator[None]:
    """An import holds the GIL, which training threads need for a moment between kernel calls."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)


def _measures(prefix: str, progress: Progress) -> dict[str, float]:
    return {f"{prefix}/{key}": getattr(progress, key) for key in ("loss", "lr", "seconds", "words_per_second")}


def _text(value: Any) -> str:
    return str(value).encode(errors="backslashreplace").decode()[:MAX_VALUE]  # file names need not be UTF-8
