"""Waits for the jobs that Hydra's submitit launcher puts on SLURM.

The launcher alone gives up on every job at the first that is lost, leaves them all running when it is stopped,
and needs SLURM's accounting database to learn that a job has died.
"""

import getpass
import math
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from omegaconf import DictConfig
from submitit import SlurmJob
from submitit.core.core import InfoWatcher
from submitit.core.utils import FailedJobError, FailedSubmissionError, UncompletedJobError

from wordlab.errors import InputError
from wordlab.runs.outcome import Outcome

_LONGEST_PAUSE = 30  # seconds between two questions to the scheduler


class Queue(InfoWatcher):
    """The jobs submitted so far, and which of them squeue still lists."""

    def __init__(self) -> None:
        super().__init__()
        self.submitted: list[str] = []
        self.listed: set[str] = set()
        self.started = self.asked = time.monotonic()

    def register_job(self, job_id: str) -> None:
        if job_id not in self.submitted:
            array = job_id.partition("_")[0]  # announced before its jobs, and none itself
            self.submitted = [*(each for each in self.submitted if each != array), job_id]
            self.listed.add(job_id)

    def get_state(self, job_id: str, mode: str = "standard") -> str:
        now = time.monotonic()
        if now - self.asked > min(_LONGEST_PAUSE, 1 + (now - self.started) / 10):
            command = ["squeue", "--all", "--array", "--noheader", "--format=%i", f"--user={getpass.getuser()}"]
            answer, self.asked = subprocess.run(command, capture_output=True, text=True), now
            if answer.returncode == 0:  # a scheduler that does not answer has not lost the jobs
                self.listed = set(answer.stdout.split())
        return "RUNNING" if job_id in self.listed else "ENDED"

    def cancel(self) -> None:
        """SLURM sends SIGTERM, on which each job saves a checkpoint. This returns when they have."""
        if self.submitted:
            subprocess.run(["scancel", "--quiet", *self.submitted])
        self.started, self.asked = time.monotonic(), -math.inf
        while not all(map(self.is_done, self.submitted)):
            time.sleep(0.5)


def prepare(launcher: DictConfig) -> None:
    """Checks that this machine can submit, and completes the launcher's options."""
    if not shutil.which("sbatch"):
        raise InputError(
            "hydra/launcher=submitit_slurm needs SLURM, and there is no sbatch on the PATH. "
            "Run this on a cluster's login node, or use hydra/launcher=joblib."
        )
    if launcher.nodes * launcher.tasks_per_node != 1:
        raise InputError(
            f"hydra.launcher.nodes={launcher.nodes} and tasks_per_node={launcher.tasks_per_node} would repeat each "
            "job, which is one process. Leave them at 1, and raise hydra.launcher.cpus_per_task."
        )
    if launcher.cpus_per_task:  # srun does not inherit this from sbatch in every version of SLURM
        launcher.setup = [f"export SRUN_CPUS_PER_TASK={launcher.cpus_per_task}", *(launcher.setup or [])]


def collect(launch: Callable[[], list[Outcome]], folder: str, names: Sequence[str]) -> list[Outcome]:
    """Calls `launch`, and returns an outcome for each job even if some never report back."""
    with _watched() as queue:
        try:
            return launch()
        except (UncompletedJobError, FailedJobError, FailedSubmissionError) as error:
            if not queue.submitted:
                reason = next((line for line in str(error).splitlines() if "error" in line), str(error)).rstrip(".")
                raise InputError(f"SLURM refused the jobs: {reason}. Check the hydra.launcher options.") from error
        return [_outcome(SlurmJob(folder, job), name) for job, name in zip(queue.submitted, names, strict=True)]


@contextmanager
def _watched() -> Iterator[Queue]:
    earlier, queue = SlurmJob.watcher, Queue()
    SlurmJob.watcher = queue  # type: ignore[assignment]
    try:
        yield queue
    except BaseException:
        queue.cancel()
        raise
    finally:
        SlurmJob.watcher = earlier


def _outcome(job: SlurmJob[Any], name: str) -> Outcome:
    job.wait()
    if job.paths.result_pickle.exists() and not job.exception():
        return job.result().return_value
    reason = f"SLURM job {job.job_id} was cancelled, or died. Its logs are in {job.paths.folder}"
    return Outcome(name, errors=[reason])
