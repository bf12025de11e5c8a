"""`wordlab.train`."""

from collections.abc import Iterable
from typing import Any

from wordlab import registry
from wordlab.contracts import Model, Objective
from wordlab.corpus import Corpus
from wordlab.trained import Trained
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
    monitors: Iterable[Monitor] = (),
    **options: Any,
) -> Trained:
    """Trains `model` on `corpus`: a `Corpus`, a path, or any iterable of token lists.

    A plugin's registered name stands for the plugin with its defaults. `options` are the fields of
    `Settings`: epochs, lr, min_lr, subsample, subsample_rule, threads and seed.
    """
    model, objective = pair(model, objective)
    settings = Settings.from_options(options).with_defaults(model.train_defaults)
    if not isinstance(corpus, Corpus):
        corpus = Corpus.build(corpus, threads=settings.threads)
    job = Job(corpus, model, objective, settings, Monitors(monitors))
    return job.package(model.fit(job))
