"""The probability of each word in a context, under the objective that the model was trained with."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.plan import Layout
from wordlab.predictive.model import PredictiveModel
from wordlab.predictive.weights import stored_parts

if TYPE_CHECKING:
    from wordlab.trained import Trained


def predict_output_word(trained: Trained, context: Iterable[str], topn: int | None = 10) -> list[tuple[str, float]]:
    """The `topn` likeliest words, or all of them for None, with probabilities that sum to 1 over the vocabulary."""
    model = trained.model if "model" in trained.config else None
    if not isinstance(model, PredictiveModel) or not model.layout().trains_words:
        raise InputError(
            "Only a model that was trained to predict words from words can do so. "
            "Train skipgram, cbow, pv_dm, or pv_dbow with model.train_words=true."
        )
    if isinstance(context, str):
        raise InputError(f"The context must be a list of words. Pass {context.split()!r}.")
    if topn is not None and topn < 0:
        raise InputError(f"topn={topn} is not valid. Give 0 or more, or None for every word.")
    layout = model.layout()
    objective, targets, inputs, outputs = stored_parts(trained, layout)
    hidden = _hidden_row(trained, model, layout, inputs, list(context))
    scores = objective.word_scores(np.einsum("ij,j->i", outputs.reshape(len(outputs), -1), hidden), targets)
    weights = np.exp(scores - scores.max(), dtype=np.float64)[: len(trained.words)]
    best = np.argsort(-weights, kind="stable")[:topn]
    return list(
        zip([trained.words.index_to_key[i] for i in best], (weights[best] / weights.sum()).tolist(), strict=True)
    )


def _hidden_row(
    trained: Trained, model: PredictiveModel, layout: Layout, inputs: np.ndarray, context: list[str]
) -> np.ndarray:
    """The hidden row as training makes it. A document's row, which a bare context lacks, counts as zero."""
    ids = [trained.words.key_to_index.get(word) for word in context]
    known = [i for i in ids if i is not None]
    if not context:
        raise InputError("The context is empty. Give one or more words.")
    if not known:
        trained.words.get_index(context[0])  # raises, with near spellings
    if unknown := [word for word, i in zip(context, ids, strict=True) if i is None]:
        warnings.warn(f"These context words are unknown and were left out: {unknown}", stacklevel=4)
    if layout.slots > 1 and len(ids) != layout.reach:
        raise InputError(
            f"Each place in this model's window has its own weights. Give {layout.reach} context words, "
            f"left to right; {len(ids)} were given."
        )
    if layout.slots > 1:
        rows = inputs[[len(trained.words) if i is None else i for i in ids]]
        return np.pad(rows, ((layout.document_in_window, 0), (0, 0))).ravel()
    rows = np.ones(len(known), np.float32)  # of each word, whose input vector is their mean
    if layout.window_to_word and (ngrams := model.ngrams()):
        rows += np.diff(ngrams.buckets_of([trained.words.index_to_key[i] for i in known])[0])
    return rows @ inputs[known] / (rows.sum() + layout.document_in_window if layout.combine == "mean" else 1)
