"""Finds the model of a run. A path costs no import here, so queries from the shell stay quick."""

import os
import re
from pathlib import Path

from wordlab.errors import InputError

_RUN_ID = re.compile(r"(?:runs:/)?([0-9a-f]{32})(?:/model)?/?")


def run_id_in(text: str) -> str | None:
    """The id in `ID` or `runs:/ID/model`. A file or folder of that name goes first."""
    match = _RUN_ID.fullmatch(text.strip())
    return match[1] if match and not os.path.exists(text) else None


def model_path(model: str | os.PathLike[str], uri: str | None = None) -> Path:
    """A local folder with the model that a run id names, in the store at `uri`. A path is returned as it is."""
    run_id = run_id_in(os.fspath(model))
    return _fetch(run_id, uri) if run_id else Path(model)


def _fetch(run_id: str, uri: str | None) -> Path:
    from wordlab import cache
    from wordlab.storage import MANIFEST
    from wordlab.tracking.options import TrackingOptions
    from wordlab.tracking.store import get_run, local_artifacts, reading

    options = TrackingOptions(uri=uri)
    with reading(options) as client:
        run = get_run(client, run_id, options)
        info = run.info
        if f"model/{MANIFEST}" not in {each.path for each in client.list_artifacts(run_id, "model")}:
            raise InputError(
                f"The run {run_id} ({info.run_name}, {info.status.lower()}) holds no model. "
                "Give the id of a run that saved one; in a sweep, those are the jobs."
            )
        if local := local_artifacts(run):
            return local / "model"

        def download(folder: Path) -> None:
            client.download_artifacts(run_id, "model", str(folder))

        with cache.entry("models", run_id, download, stamp=info.end_time) as folder:  # a resumed run ends anew
            return folder / "model"
