"""Checks what an evaluator returns, and that it leaves the model alone."""

import json
import math
from numbers import Real

import numpy as np

from wordlab import registry
from wordlab.contracts import Evaluation, Evaluator
from wordlab.testing.failure import CheckError, require
from wordlab.testing.toy import toy_corpus
from wordlab.trained import Trained
from wordlab.training.api import train


def check_evaluator(evaluator: Evaluator | str, trained: Trained | None = None) -> list[Evaluation]:
    """Runs an evaluator twice on `trained`, by default a skip-gram of the toy corpus, and returns its results."""
    chosen: Evaluator = registry.create("evaluator", evaluator)
    chosen.check()
    trained = trained or train(toy_corpus(), "skipgram", threads=1, subsample=0)
    before = [array.copy() for array in _arrays(trained)]
    evaluations = chosen.evaluate(trained)
    require(
        isinstance(evaluations, list) and evaluations and all(isinstance(each, Evaluation) for each in evaluations),
        chosen,
        f"evaluate must return a list of one or more wordlab.Evaluation, found {evaluations!r:.80}.",
    )
    require(all(map(np.array_equal, before, _arrays(trained))), chosen, "it changes the model. Work on a copy.")
    names = [each.name for each in evaluations]
    require(len(set(names)) == len(names), chosen, f"each evaluation needs a name of its own, found {names}.")
    for evaluation in evaluations:
        _check_result(chosen, evaluation)
    require(
        [each.scores for each in evaluations] == [each.scores for each in chosen.evaluate(trained)],
        chosen,
        "its scores differ between two calls on one model. Seed every random choice.",
    )
    return evaluations


def _arrays(trained: Trained) -> list[np.ndarray]:
    tables = [vectors[vectors.index_to_key] for vectors in (trained.words, trained.documents) if vectors]
    return [*tables, *trained.weights.values()]


def _check_result(evaluator: Evaluator, evaluation: Evaluation) -> None:
    scores, items = evaluation.scores, evaluation.items
    require(evaluation.headline in scores, evaluator, f"the headline {evaluation.headline!r} is not in {[*scores]}.")
    for name, score in scores.items():
        require(
            score is None or (isinstance(score, Real) and math.isfinite(score)),
            evaluator,
            f"the score {name} is {score!r}. Give a finite number, or None where it is undefined.",
        )
    try:
        json.dumps([scores, evaluation.protocol])
    except TypeError as error:
        raise CheckError(evaluator, f"{error}. Give scores and protocol as Python values.") from error
    if items is not None and (headline := scores[evaluation.headline]) is not None:
        rescored = evaluator.rescore(items[~np.isnan(items.reshape(len(items), -1)).any(axis=1)])
        require(
            math.isclose(rescored, headline, abs_tol=1e-5),
            evaluator,
            f"rescore gives {rescored:.5g} on the covered items, but the headline score is {headline:.5g}.",
        )
