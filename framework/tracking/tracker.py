"""What a run tells its tracker."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from wordlab.contracts import Evaluation
from wordlab.tracking.options import TrackingOptions
from wordlab.training.monitor import Monitor


class Tracker(Monitor):
    """The record of one run. This base class records nothing, and is `tracking=none`.

    No method raises for a fault of the store: `finish` returns it, once the model is safe.
    """

    def start(self, name: str, config: Mapping[str, Any], parent: str | None = None) -> None:
        """Opens the run. Nested mappings in `config` become dotted names. The key "sweep" marks a parent."""

    def resume(self, run_id: str) -> bool:
        """Reopens a run, in place of `start`. If that run is gone, returns False, and `start` may follow."""
        return False

    def identify(self) -> str | None:
        """Waits until the run exists, and returns its id."""
        return None

    def log_metrics(self, metrics: Mapping[str, float | None], step: int) -> None:
        """None is undefined, and is left out."""

    def log_scores(self, evaluations: Iterable[Evaluation], step: int, *, final: bool) -> None:
        """Final scores are stored with their protocol and items."""

    def log_model(self, folder: Path) -> None:
        """Stores a copy of a saved model."""

    def log_file(self, path: Path) -> None:
        """Stores a copy of a file, as it is now, under its own name."""

    def log_comparison(self, reused: Iterable[str] = ()) -> None:
        """Stores a table and plots that compare this run's children. Call it once they have ended.

        `reused` holds the run ids of jobs that finished in an earlier sweep, which count as this one's too.
        """

    def close_children(self, status: str) -> None:
        """Ends the child runs that a dead process has left open."""

    def finish(self, status: str, reason: str = "") -> str | None:
        """Ends the run as FINISHED, FAILED or KILLED. Returns a message if any of the record was lost."""
        return None


def open_tracker(options: TrackingOptions) -> Tracker:
    """A tracker for one run. It touches nothing until it is started."""
    if not options.enabled:
        return Tracker()
    from wordlab.tracking.mlflow_tracker import MlflowTracker

    return MlflowTracker(options)


def score_records(evaluations: Iterable[Evaluation]) -> dict[str, dict[str, Any]]:
    """Each benchmark's scores, headline and protocol, as JSON values."""
    return {
        each.name: {
            "headline": each.headline,
            "scores": {key: None if value is None else float(value) for key, value in each.scores.items()},
            "protocol": each.protocol,
        }
        for each in evaluations
    }
