"""`wordlab.train`."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from wordlab import registry, storage
from wordlab.contracts import Model, Objective
from wordlab.errors import InputError
from wordlab.trained import Trained
from wordlab.training import start as starting
from wordlab.training.checkpoints import Checkpoints
from wordlab.training.job import Job
from wordlab.training.monitor import LoggedNotes, Monitor, Monitors
from wordlab.training.settings import Settings

DEFAULT_MODEL = "cbow"  # as in conf/train.yaml
_ELSEWHERE = {
    **dict.fromkeys(("min_count", "max_vocab", "tokenizer", "encoding", "phrases"), "wordlab.Corpus.build"),
    **dict.fromkeys(("dim", "window", "subwords"), "a model such as wordlab.plugins.models.CBOW"),
    "negatives": "wordlab.plugins.objectives.NegativeSampling",
}


def train(
    corpus: Any,
    model: Model | str | None = None,
    objective: Objective | str | None = None,
    *,
    output: str | os.PathLike[str] | None = None,
    monitors: Iterable[Monitor] = (),
    **options: Any,
) -> Trained:
    """Trains `model` on `corpus`: a `Corpus`, a path, or any iterable of token lists.

    A plugin's registered name stands for the plugin with its defaults. The default model is CBOW, or that
    of `start`. `options` are the fields of `Settings`: epochs, lr, min_lr, subsample, subsample_rule, threads,
    seed, resume, start (a path, `Trained` or `Vectors`) and freeze (also a list of words).
    With `output`, the model is saved in that folder, which also holds checkpoints until then.
    """
    if output is not None:
        storage.check_target(output)
    elif options.get("resume"):
        raise InputError("resume needs the folder of the run to go on with. Pass it as output.")
    job = prepare(corpus, model, objective, **options)
    job.monitor = Monitors(list(monitors) or [LoggedNotes()])
    return carry_out(job, None if output is None else Path(output).expanduser())


def pair(model: Model | str, objective: Objective | str | None = None) -> tuple[Model, Objective | None]:
    """The two plugins as instances, with the model's default objective if none is given."""
    chosen: Model = registry.create("model", model)
    objective = objective or chosen.default_objective
    partner = registry.create("objective", objective) if objective else None
    chosen.check(partner)
    return chosen, partner


def prepare(
    corpus: Any,
    model: Model | str | None,
    objective: Objective | str | None,
    *,
    start: starting.Start | None = None,
    freeze: bool | str | Collection[str] = False,
    **options: Any,
) -> Job:
    """Checks the settings, then reads the corpus, which may also be given as `CorpusOptions`."""
    if name := next((name for name in options if name in _ELSEWHERE), None):
        raise InputError(f"{name} is not an option of train. Give it to {_ELSEWHERE[name]}, and pass that.")
    settings, earlier = Settings.from_options(options), None if start is None else starting.open_start(start)
    if model is None and earlier and earlier.model and earlier.model.continues:
        model, objective = earlier.model, objective or earlier.objective
    elif model is None and earlier:
        model = registry.create("model", DEFAULT_MODEL, {"dim": earlier.words.vector_size})
    model, objective = pair(model or DEFAULT_MODEL, objective)
    settings = settings.with_defaults(model.train_defaults)
    corpus = starting.as_documents(corpus) if model.embeds_documents() else corpus
    if earlier is None:
        if freeze:
            raise InputError("train.freeze keeps words as they are in train.start, which is not set. Set that too.")
        return Job(starting.read_corpus(corpus, settings.threads), model, objective, settings, Monitor())

    model.check_start(earlier)
    frozen = starting.frozen_words(freeze, earlier)
    named = os.fspath(start) if isinstance(start, str | os.PathLike) else None
    settings = replace(settings, start=named, freeze=freeze if isinstance(freeze, bool) else " ".join(sorted(frozen)))
    text = starting.new_text(corpus, earlier, settings.threads)
    record = {"fingerprint": starting.fingerprint(earlier), **starting.overlap(text, earlier, frozen)}
    return Job(text, model, objective, settings, Monitor(), start=earlier, frozen=frozen, start_record=record)


def carry_out(job: Job, output: Path | None) -> Trained:
    """Trains. With `output`, it checkpoints, resumes and saves there."""
    if job.start_record:
        job.monitor.on_note(
            "{shared:,} words start from their earlier vectors ({frozen:,} frozen) and {new:,} are new; "
            "{unused:,} earlier words are not in the vocabulary".format(**job.start_record)
        )
    if output is None:
        return job.fit()
    job.checkpoints = checkpoints = Checkpoints(output, job.config())
    if job.settings.resume and not checkpoints.exists():
        finished = storage.load(output) if (output / storage.MANIFEST).exists() else None
        checkpoints.check_resume(finished.config if finished else None)
        job.monitor.on_note("this run has already finished" if finished else "no checkpoint yet; starting afresh")
        if finished:
            return finished
    trained = job.fit()
    trained.save(output)
    checkpoints.remove()
    return trained
