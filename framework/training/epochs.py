"""The loop over epochs that every iterative model shares: threads, the mean loss, divergence and checkpoints."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wordlab.errors import DivergenceError, InputError
from wordlab.parallel import threaded_map
from wordlab.training.checkpoints import Position, sigterm_as_exception
from wordlab.training.job import Job, Learned
from wordlab.training.monitor import Progress

_REPORT_SECONDS = 0.2


class Piece(NamedTuple):
    """The result of one task."""

    loss: float  # summed over its examples
    examples: int
    share: float  # of the epoch's work
    lr: float  # at its end


@dataclass
class Iteration:
    """A model's training, cut into tasks of a small fraction of a second. A run can stop between any two."""

    tasks: Callable[[int], Sequence[Any]]  # of an epoch, counted from 0; the thread count must not change them
    work: Callable[[Any], Piece]
    state: dict[str, np.ndarray]  # every array that `work` changes; resuming refills them in place
    learned: Callable[[], Learned]  # copies the model as it stands
    threads: int = 1  # tasks that may run at once
    abort: Callable[[], None] | None = None  # hurries the running tasks when their result is not wanted
    untrained_loss: float = math.inf  # a mean loss far above this counts as divergence


def run_epochs(job: Job, iteration: Iteration) -> None:
    """Trains for `job.settings.epochs` epochs, from the job's checkpoint if it resumes."""
    assert job.settings.epochs is not None
    checkpoints, run = job.checkpoints, _Run(job, iteration)
    if checkpoints and job.settings.resume and (position := checkpoints.restore(iteration.state)):
        run.at = position
        job.history[:] = position.history
        job.monitor.on_note(f"resuming in epoch {position.epoch + 1}")

    def save() -> bool:
        assert checkpoints
        try:
            checkpoints.save(run.at, iteration.state)
        except OSError as error:  # the earlier checkpoint stands, and the run may yet finish
            job.monitor.on_note(f"could not save a checkpoint in {checkpoints.output}: {error}")
            return False
        return True

    with sigterm_as_exception(checkpoints is not None):
        try:
            while run.at.epoch < job.settings.epochs:
                run.epoch()
                if checkpoints and run.at.epoch < job.settings.epochs and checkpoints.due(run.at, iteration.state):
                    save()
        except (KeyboardInterrupt, SystemExit):
            if checkpoints and not run.spoiled and save():
                job.monitor.on_note(f"stopped, with a checkpoint in {checkpoints.output}")
            raise
    if all(math.isnan(epoch.loss) for epoch in job.history):
        raise InputError(
            "The corpus gave nothing to train on: no line kept two words after min_count and subsampling. "
            "Use longer lines, lower corpus.min_count, or set train.subsample=0."
        )


def diverged(job: Job, sign: str) -> DivergenceError:
    return DivergenceError(f"Training diverged: {sign}. Lower train.lr, which is {job.settings.lr:g}.")


class _Run:
    """Worker threads record their own results, so `at` matches the weights wherever an interrupt lands."""

    def __init__(self, job: Job, iteration: Iteration) -> None:
        self.job, self.iteration, self.at = job, iteration, Position(seconds=time.perf_counter() - job.started)
        self.lock, self.stopping, self.reported = threading.Lock(), False, time.perf_counter()
        self.running = 0

    @property
    def spoiled(self) -> bool:
        """Whether a task was left half done."""
        return self.running > 0

    def epoch(self) -> None:
        at, monitor, finished = self.at, self.job.monitor, set(self.at.finished)
        started = time.perf_counter() - at.seconds
        ceiling = 4 * max(abs(self.iteration.untrained_loss), 1)
        tasks = (task for task in enumerate(self.iteration.tasks(at.epoch)) if task[0] not in finished)
        with threaded_map(self._work, tasks, self.iteration.threads, ahead=4, stop=self._stop) as results:
            for _ in results:
                at.seconds = time.perf_counter() - started
                if not math.isfinite(at.loss) or at.loss > ceiling * max(at.examples, 1):
                    raise diverged(
                        self.job, f"the mean loss reached {self._progress().loss:.3g} in epoch {at.epoch + 1}"
                    )
                if time.perf_counter() - self.reported >= _REPORT_SECONDS:
                    self.reported = time.perf_counter()
                    monitor.on_progress(self._progress())
        at.share = 1.0
        progress = self._progress()
        self.at = Position(at.epoch + 1, at.seconds, [*at.history, progress])
        self.job.end_epoch(progress, self.iteration.learned)

    def _work(self, numbered: tuple[int, Any]) -> None:
        with self.lock:
            if self.stopping:
                return
            self.running += 1
        piece, at = self.iteration.work(numbered[1]), self.at
        with self.lock:
            if numbered[0] >= at.furthest:
                at.furthest, at.lr = numbered[0], float(piece.lr)
            at.loss += float(piece.loss)
            at.examples += int(piece.examples)
            at.share += float(piece.share)
            at.finished.append(numbered[0])
            self.running -= 1

    def _stop(self, error: BaseException) -> None:
        self.stopping = True
        if self.iteration.abort and (isinstance(error, Exception) or not self.job.checkpoints):
            self.iteration.abort()

    def _progress(self) -> Progress:
        at, epochs = self.at, self.job.settings.epochs or 1
        done, mean = at.epoch + at.share, at.loss / at.examples if at.examples else math.nan
        return Progress(
            at.epoch + 1, epochs, done / epochs, at.seconds, round(done * len(self.job.corpus.ids)), mean, at.lr
        )
