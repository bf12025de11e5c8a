"""Plugins such as another package would register. `command_line.outside` installs them."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wordlab import Evaluation, Evaluator, Model, option
from wordlab.plugins.models import SkipGram
from wordlab.training.job import Learned
from wordlab.training.monitor import Monitor, Monitors


@dataclass
class Toy(Model):
    """Random vectors, with no objective and no epochs."""

    dim: int = option(4, "width [bold]")
    label: str = option("", "any text")
    fate: str = option("finish", "how training ends", choices=("finish", "raise", "interrupt", "die"))

    def fit(self, job):
        if self.fate == "raise":
            raise RuntimeError("a bug in the plugin")
        if self.fate == "interrupt":
            signal.raise_signal(signal.SIGINT)
        if self.fate == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        job.monitor.on_series("singular values", [3.0, 2.0, 1.0])
        return Learned(np.random.default_rng(0).random((len(job.corpus.words), self.dim), np.float32))


@dataclass
class Stalling(SkipGram):
    """Skip-gram that, unless it is resuming, is stopped after its second epoch."""

    by: str = option("wait", "a signal that it sends itself, or wait for one", choices=("SIGINT", "SIGTERM", "wait"))

    def fit(self, job):
        job.monitor = Monitors([job.monitor, _Stall(self.by, job.settings)])
        return super().fit(job)


class _Stall(Monitor):
    def __init__(self, by, settings):
        self.by, self.settings = by, settings

    def on_epoch(self, progress, snapshot):
        if progress.epoch == 2 and not self.settings.resume:
            if self.by != "wait":
                signal.raise_signal(signal.Signals[self.by])
            slurm_job = "_".join(os.environ.get(f"SLURM_ARRAY_{part}_ID", "") for part in ("JOB", "TASK"))
            Path(f"stalled-{self.settings.seed}").write_text(slurm_job)
            time.sleep(300)


@dataclass
class Faulty(Evaluator):
    """Fails, or gives names that MLflow refuses."""

    crash: bool = option(True, "raise an error")

    def evaluate(self, trained):
        if self.crash:
            raise RuntimeError("a bug in the evaluator")
        return [Evaluation("odd/../a+b (c)", {"p@1": 0.5, "none": None}, "p@1", items=np.ones(2))]
