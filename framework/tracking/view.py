"""The page that `wordlab ui` opens. MLflow's own list of runs shows no score and no setting until asked."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from wordlab.tracking.records import read, swept_keys
from wordlab.tracking.store import safe_key

if TYPE_CHECKING:
    from mlflow import MlflowClient

VIEW = "wordlab"
RECENT = 20  # the runs that decide the columns


def runs_page(client: MlflowClient, experiment: str) -> str:
    """Saves a shared view with the recent runs' headline scores and swept settings, and returns its address."""
    from mlflow.exceptions import MlflowException

    page = f"/#/experiments/{experiment}/runs?workflowType=machine_learning"
    try:
        client.set_experiment_tag(experiment, f"mlflow.sharedViewState.{VIEW}", json.dumps(_view(client, experiment)))
    except (MlflowException, OSError):  # a store that may only be read, or another user's artifacts
        return page
    return f"{page}&viewStateShareKey={VIEW}"


def _view(client: MlflowClient, experiment: str) -> dict[str, object]:
    runs = client.search_runs([experiment], max_results=RECENT)
    scores = {safe_key(f"{each.name}/{each.headline}") for run in runs for each in read(client, run).evaluations}
    settings = {"model", "objective"}.union(*map(swept_keys, runs))
    metrics = [f"metrics.`{name}`" for name in [*sorted(scores), "train/seconds"]]
    return {
        "selectedColumns": [*metrics, *(f"params.`{name}`" for name in sorted(settings))],
        "runsHiddenMode": "SHOW_ALL",  # or the charts leave out all but ten
    }
