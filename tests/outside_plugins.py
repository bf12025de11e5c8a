"""Plugins such as another package would register. `command_line.outside` installs them."""

import os
import signal
from dataclasses import dataclass

import numpy as np

from wordlab import Evaluation, Evaluator, Model, option
from wordlab.training.job import Learned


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
class Faulty(Evaluator):
    """Fails, or gives names that MLflow refuses."""

    crash: bool = option(True, "raise an error")

    def evaluate(self, trained):
        if self.crash:
            raise RuntimeError("a bug in the evaluator")
        return [Evaluation("odd/../a+b (c)", {"p@1": 0.5, "none": None}, "p@1", items=np.ones(2))]
