"""Checks that models and objectives learn from the toy corpus."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from wordlab import registry, storage
from wordlab.contracts import Model, Objective
from wordlab.corpus import Corpus
from wordlab.errors import DivergenceError, InputError
from wordlab.predictive import PredictiveObjective
from wordlab.testing.failure import CheckError, require
from wordlab.testing.gradient import check_gradient
from wordlab.testing.toy import TOPICS, topic_purity, toy_corpus
from wordlab.trained import Trained
from wordlab.training.api import pair, train

_PREDICTIVE_MODELS = ("skipgram", "cbow", "pv_dm", "pv_dbow")
_LEAST_FALL = 0.02  # of the untrained loss; drawing other noise words moves it by less
_LEAST_PURITY = 0.6


def check_objective(objective: Objective | str, models: Iterable[Model | str] | None = None) -> None:
    """Checks an objective's gradient, and that its loss falls with each of `models`.

    By default they are skip-gram, CBOW, PV-DM and PV-DBOW, or GloVe for a `CountObjective`.
    """
    if isinstance(models, str | Model):
        raise InputError(f"models={models!r} is one model. Pass a list of them.")
    chosen: Objective = registry.create("objective", objective)
    check_gradient(chosen)
    if models is None:
        models = _PREDICTIVE_MODELS if isinstance(chosen, PredictiveObjective) else ["glove"]
    corpus = toy_corpus()
    for model in models:
        model, _ = pair(model, chosen)
        _check_fall(chosen, corpus, model, chosen, _train(chosen, corpus, model, chosen))


def check_model(model: Model | str, objective: Objective | str | None = None) -> None:
    """Checks that a model finds the toy corpus's topics, repeats itself with one seed, and survives saving."""
    model, partner = pair(model, objective)
    corpus = toy_corpus()
    trained = _train(model, corpus, model, partner)
    require(trained.words.index_to_key == corpus.words, model, "its words must be `corpus.words`, in that order.")
    if trained.history:
        _check_fall(model, corpus, model, partner, trained)
    purity = topic_purity(trained.documents or trained.words, documents=trained.documents is not None)
    require(
        purity >= _LEAST_PURITY,
        model,
        f"only {purity:.0%} of nearest neighbours share a topic in the toy corpus, where chance gives "
        f"{1 / len(TOPICS):.0%}. Check that row i belongs to word or line i, and that training reaches the vectors.",
    )
    require(
        _same_words(trained, _train(model, corpus, model, partner)),
        model,
        "two runs with one seed on one thread differ. Seed every random choice from job.settings.seed.",
    )
    with tempfile.TemporaryDirectory() as folder:
        trained.save(Path(folder, "model"))
        require(_same_words(trained, storage.load(Path(folder, "model"))), model, "saving changes its vectors.")


def _train(suspect: object, corpus: Corpus, model: Model, objective: Objective | None, **options: float) -> Trained:
    # Every word of so small a vocabulary is frequent, so subsampling would leave little.
    settings: dict = {"threads": 1, "subsample": 0, **options}
    try:
        return train(corpus, model, objective, **settings)
    except DivergenceError as error:
        raise CheckError(
            suspect,
            f"{type(model).__name__} diverges on the toy corpus at its default rate. "
            f"Look for a loss with no lower bound, or a gradient with no upper one. {error}",
        ) from error


def _check_fall(suspect: object, corpus: Corpus, model: Model, objective: Objective | None, trained: Trained) -> None:
    untrained = _train(suspect, corpus, model, objective, epochs=1, lr=0).history[0]["loss"]
    start, end = max(untrained, trained.history[0]["loss"]), trained.history[-1]["loss"]
    require(
        end < start - _LEAST_FALL * abs(start),
        suspect,
        f"with {type(model).__name__} the loss on the toy corpus went from {start:.4g} to {end:.4g}, and should fall. "
        "Output rows start at zero, so check that the gradient is not zero or tiny there.",
    )


def _same_words(one: Trained, other: Trained) -> bool:
    keys = one.words.index_to_key
    return np.array_equal(one.words[keys], other.words[keys])
