"""Goes on with a stopped run: whether that is allowed, and which of the tracker's runs it was."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wordlab import storage
from wordlab.errors import InputError
from wordlab.runs.outcome import digest
from wordlab.runs.plan import Plan
from wordlab.tracking.tracker import Tracker
from wordlab.training.checkpoints import Checkpoints
from wordlab.training.job import Job

RUN_ID = ".run-id"


def will_resume(plan: Plan, job: Job) -> bool:
    """Whether the job goes on from its folder. Raises if it was told to, and the folder holds another run."""
    if not plan.resumes:
        return False
    checkpoints, saved = Checkpoints(plan.output, job.config()), (plan.output / storage.MANIFEST).exists()
    try:
        if not checkpoints.exists():
            checkpoints.check_resume(storage.load(plan.output).config if saved else None)
    except InputError:
        if plan.settings.resume:
            raise
        return False  # requeued before its first checkpoint, in a folder that it was about to replace
    return True


def id_file(folder: Path, job: Job) -> Path:
    """Where the job's run id is kept. A folder has a checkpoint, and so a run, for each set of settings."""
    config = job.config()
    config["corpus"] = job.corpus.cache_key
    del config["train"]["threads"], config["train"]["resume"], config["train"]["start"]
    return folder / f"{RUN_ID}-{digest(config)[:16]}"


@contextmanager
def continued(tracker: Tracker, path: Path, resume: bool, start: Callable[[], None]) -> Iterator[None]:
    """Reopens the run whose id is in `path` if `resume`, or else calls `start` and keeps the new id there."""
    earlier = ""
    with suppress(OSError, ValueError):
        earlier = path.read_text("ascii").strip() if resume else ""
    if earlier and tracker.resume(earlier):
        yield
        return

    def keep() -> None:
        if run_id := tracker.identify():
            with suppress(OSError):  # without the id, resuming opens a new run
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(run_id)

    start()
    new_folder = not path.parent.exists()
    writer = threading.Thread(target=keep, name="wordlab-run-id", daemon=True)  # training need not wait for the store
    writer.start()
    try:
        yield
    except Exception:
        writer.join()
        with suppress(OSError):
            if new_folder and list(path.parent.iterdir()) == [path]:  # there is nothing to resume
                path.unlink()
                path.parent.rmdir()
        raise
    finally:
        writer.join()
