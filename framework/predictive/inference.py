"""Vectors for new documents. Each starts at zero, and draws its random numbers from the seed and its own words."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from wordlab.errors import DivergenceError
from wordlab.kernels.plan import Layout, Table, Targets, Weights
from wordlab.parallel import threaded_map
from wordlab.predictive import spans
from wordlab.predictive.objective import PredictiveObjective
from wordlab.predictive.runner import Runner
from wordlab.predictive.weights import stored_parts
from wordlab.training.settings import Settings

if TYPE_CHECKING:
    from wordlab.trained import Trained

#: Laying a model out for the engine takes far longer than inferring one text.
_prepared: WeakKeyDictionary[Trained, tuple[PredictiveObjective, Targets, Weights]] = WeakKeyDictionary()


def infer_documents(
    trained: Trained, layout: Layout, settings: Settings, ids: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """(texts, dim) vectors, where text i is ids[offsets[i]:offsets[i + 1]]."""
    assert settings.threads and settings.epochs
    if trained not in _prepared:
        objective, targets, inputs, outputs = stored_parts(trained, layout)
        frozen = np.ones(len(inputs), bool)
        weights = Weights(Table.of(inputs), Table.of(outputs), frozen_inputs=frozen, frozen_outputs=True)
        _prepared[trained] = objective, targets, weights
    objective, targets, weights = _prepared[trained]
    documents = Table(len(offsets) - 1, weights.inputs.dim)
    if len(ids):
        assert trained.counts is not None
        weights = replace(weights, documents=documents)
        runner = Runner(ids, offsets, trained.counts, layout, weights, objective, targets, settings, training=False)

        def infer(batch: np.ndarray) -> None:
            runner.run(spans.for_inference(batch, ids, offsets, settings))

        batches = spans.batches(runner.spans, max(runner.batch_tokens // settings.epochs, 1), whole_lines=True)
        with runner.limits(), threaded_map(infer, batches, settings.threads, stop=lambda _: runner.stop()) as done:
            list(done)
    if not np.isfinite(documents.values.sum()):
        raise DivergenceError(f"Inference diverged. Lower model.infer_lr, which is {settings.lr:g}.")
    return np.ascontiguousarray(documents.values)
