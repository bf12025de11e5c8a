"""Fills a run's tables from `job.start`: a model to go on from, or plain vectors."""

from dataclasses import replace

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.plan import Targets, Weights
from wordlab.predictive.model import PredictiveModel
from wordlab.predictive.subwords import Subwords
from wordlab.predictive.weights import stored_parts
from wordlab.trained import Trained
from wordlab.training.job import Job
from wordlab.vectors.subwords import SubwordVectors


def adopt(job: Job, weights: Weights, targets: Targets, subwords: Subwords | None) -> Targets:
    """Copies in whatever of the start still has its meaning, and returns the targets to train with."""
    start, words = job.start, job.corpus.words
    assert start is not None
    earlier = np.array([start.words.key_to_index.get(word, -1) for word in words])
    new, old = np.flatnonzero(earlier >= 0), earlier[earlier >= 0]
    inputs = input_rows(start)
    if _predictive(start) and not _adopt_outputs(job, weights, targets, new, old):
        job.monitor.on_note("the output rows start afresh, since they no longer stand for the same things")
    if subwords:
        _adopt_ngrams(start, weights, subwords)
        subwords.set_means(weights.inputs.values, new, inputs[old])
    else:
        weights.inputs.values[new] = inputs[old]
    if job.frozen:
        _freeze(job, weights)
    if targets.noise is not None and targets.rows == len(words):
        # A word that the new text lacks would only ever be pushed away, so it is not drawn as noise.
        return replace(targets, noise=targets.noise * (job.corpus.all_counts[: len(words)] > 0))
    return targets


def input_rows(start: Trained) -> np.ndarray:
    """What the start's words begin with as inputs."""
    return start.weights["inputs"][: len(start.words)] if _predictive(start) else start.words.vectors


def _predictive(start: Trained) -> bool:
    return "inputs" in start.weights and isinstance(start.model, PredictiveModel)


def _adopt_outputs(job: Job, weights: Weights, targets: Targets, new: np.ndarray, old: np.ndarray) -> bool:
    start = job.start
    assert start and isinstance(start.model, PredictiveModel) and isinstance(job.model, PredictiveModel)
    before, now = start.model.layout(), job.model.layout()
    objective, earlier, inputs, outputs = stored_parts(start, before)
    if before.slots != now.slots:
        return False
    if now.slots > 1:
        weights.inputs.values[-1] = inputs[-1]
    if weights.outputs is weights.inputs:
        return True
    if type(objective) is not type(job.objective):
        return False
    if objective.rows_are_words:
        weights.outputs.values[new] = outputs[old]
    elif start.words.index_to_key == job.corpus.words and _same_paths(earlier, targets):
        weights.outputs.values[:] = outputs
    else:
        return False
    return True


def _same_paths(one: Targets, other: Targets) -> bool:
    if one.own is None or other.own is None:
        return False
    pairs = (one.own.starts, other.own.starts), (one.own.rows, other.own.rows), (one.labels, other.labels)
    return all(np.array_equal(a, b) for a, b in pairs)  # type: ignore[arg-type]


def _adopt_ngrams(start: Trained, weights: Weights, subwords: Subwords) -> None:
    if isinstance(start.words, SubwordVectors) and start.words.ngrams == subwords.ngrams:
        _, new, old = np.intersect1d(subwords.buckets, start.words.bucket_ids, assume_unique=True, return_indices=True)
        rows = weights.inputs.values[-len(subwords.buckets) :]
        rows[new] = start.words.bucket_vectors[old] + start.weights.get("center", 0)


def _freeze(job: Job, weights: Weights) -> None:
    if weights.outputs is weights.inputs:
        raise InputError("Tied vectors are also outputs, which cannot be frozen. Unset model.tied or train.freeze.")
    words = np.array([word in job.frozen for word in job.corpus.words])
    weights.frozen_inputs = np.zeros(len(weights.inputs), bool)
    lists = weights.subwords
    weights.frozen_inputs[lists.rows[np.repeat(words, np.diff(lists.starts))] if lists else np.flatnonzero(words)] = (
        True
    )
