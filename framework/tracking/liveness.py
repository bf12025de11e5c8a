"""Tells runs whose process has died from live ones, and closes them.

A run's process holds a lock file, which the system releases however the process ends. That settles the question
at once, but only on the same machine. From anywhere else, a run is dead when its heartbeat has long been silent.
"""

from __future__ import annotations

import hashlib
import platform
import secrets
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from wordlab.tracking.store import now, search_runs

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

OWNER, HEARTBEAT = "wordlab.owner", "wordlab.heartbeat"
SILENCE = 30 * 60  # seconds; far more than a server's restart, or the error in a machine's clock
REASON = "Its process ended without closing the run: it was killed, or it lost the store."


class Claim:
    """This process's hold on one run."""

    def __init__(self) -> None:
        self.owner = secrets.token_hex(8)
        self.lock = FileLock(_lock_path(self.owner), thread_local=False)
        with suppress(OSError):  # the heartbeat is enough
            self.lock.acquire()

    def tags(self) -> dict[str, str]:
        return {OWNER: self.owner, HEARTBEAT: str(now())}

    def renew(self, client: MlflowClient, run_id: str) -> None:
        """Also reopens the run, which is how a process that was suspended or cut off corrects the record."""
        from mlflow.entities import RunTag

        client.log_batch(run_id, tags=[RunTag(*item) for item in self.tags().items()])
        run = client.get_run(run_id)
        if run.info.status != "RUNNING":
            client.update_run(run_id, "RUNNING")
        if "error" in run.data.tags:
            client.delete_tag(run_id, "error")

    def release(self) -> None:
        with suppress(OSError):
            Path(self.lock.lock_file).unlink()
        self.lock.release()


def close_dead_runs(client: MlflowClient) -> None:
    """Marks them KILLED, in every experiment. A store that may only be read stays as it is."""
    from mlflow.exceptions import MlflowException

    with suppress(MlflowException):
        for run in search_runs(client, None, f"attributes.status = 'RUNNING' and tags.`{OWNER}` != ''"):
            if _is_dead(run):
                latest = client.get_run(run.info.run_id)  # it may have ended, or been resumed, since the search
                if latest.info.status == "RUNNING" and latest.data.tags == run.data.tags:
                    client.set_tag(run.info.run_id, "error", REASON)
                    client.set_terminated(run.info.run_id, "KILLED", _last_heard(run))


def _is_dead(run: Run) -> bool:
    path = _lock_path(run.data.tags[OWNER])
    try:
        if path.exists():
            with FileLock(path, blocking=False):
                path.unlink()
            return True
    except Timeout:
        return False
    except OSError:  # another user's file
        pass
    return time.time() - _last_heard(run) / 1000 > SILENCE


def _last_heard(run: Run) -> int:
    beat = run.data.tags.get(HEARTBEAT, "")
    return int(beat) if beat.isdecimal() else run.info.start_time


def _lock_path(owner: str) -> Path:
    """The name depends on the machine, since a folder that machines share may not share its locks."""
    name = hashlib.sha256(f"{platform.node()} {owner}".encode(errors="replace")).hexdigest()[:24]
    return Path(tempfile.gettempdir(), f"wordlab-run-{name}.lock")
