"""`wordlab.train`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wordlab import registry, storage
from wordlab.contracts import Model, Objective
from wordlab.corpus import Corpus
from wordlab.errors import InputError
from wordlab.trained import Trained
from wordlab.training.checkpoints import Checkpoints
from wordlab.training.job import Job
from wordlab.training.monitor import Monitor, Monitors
from wordlab.training.settings import Settings


def pair(model: Model | str, objective: Objective | str | None = None) -> tuple[Model, Objective | None]:
    """The two plugins as instances, with the model's default objective if none is given."""
    chosen: Model = registry.create("model", model)
    objective = objective or chosen.default_objective
    partner = registry.create("objective", objective) if objective else None
    chosen.check(partner)
    return chosen, partner


def train(
    corpus: Any,
    model: Model | str = "skipgram",
    objective: Objective | str | None = None,
    *,
    output: str | os.PathLike[str] | None = None,
    monitors: Iterable[Monitor] = (),
    **options: Any,
) -> Trained:
    """Trains `model` on `corpus`: a `Corpus`, a path, or any iterable of token lists.

    A plugin's registered name stands for the plugin with its defaults. `options` are the fields of
    `Settings`: epochs, lr, min_lr, subsample, subsample_rule, threads, seed and resume.
    With `output`, the model is saved in that folder, which also holds checkpoints until then.
    """
    model, objective = pair(model, objective)
    settings = Settings.from_options(options).with_defaults(model.train_defaults)
    if output is not None:
        storage.check_target(output)
    elif settings.resume:
        raise InputError("resume needs the folder of the run to go on with. Pass it as output.")
    if not isinstance(corpus, Corpus):
        corpus = Corpus.build(corpus, threads=settings.threads)
    job = Job(corpus, model, objective, settings, Monitors(monitors))
    return job.package(model.fit(job)) if output is None else _train_into(Path(output).expanduser(), job)


def _train_into(output: Path, job: Job) -> Trained:
    job.checkpoints = checkpoints = Checkpoints(output, job.config())
    if job.settings.resume and not checkpoints.exists():
        finished = storage.load(output) if (output / storage.MANIFEST).exists() else None
        checkpoints.check_resume(finished.config if finished else None)
        job.monitor.on_note("this run has already finished" if finished else "no checkpoint yet; starting afresh")
        if finished:
            return finished
    trained = job.package(job.model.fit(job))
    trained.save(output)
    checkpoints.remove()
    return trained
