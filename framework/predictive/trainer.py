"""Runs the engine over a corpus, epoch after epoch."""

import math
import time
from collections.abc import Callable
from datetime import timedelta

import numpy as np

from wordlab.kernels.plan import Layout, Targets, Weights
from wordlab.predictive import spans
from wordlab.predictive.objective import PredictiveObjective
from wordlab.predictive.runner import Runner
from wordlab.predictive.weights import named_arrays
from wordlab.training.epochs import Iteration, Piece, run_epochs
from wordlab.training.job import Job, Learned


def train_weights(job: Job, layout: Layout, weights: Weights, targets: Targets, learned: Callable[[], Learned]) -> None:
    """Trains `weights` in place."""
    corpus, objective, settings = job.corpus, job.objective, job.settings
    assert isinstance(objective, PredictiveObjective) and settings.epochs
    runner = Runner(
        corpus.ids, corpus.offsets, corpus.counts, layout, weights, objective, targets, settings, training=True
    )

    def batches(epoch: int) -> list[np.ndarray]:
        return spans.batches(spans.for_epoch(runner.spans, epoch, settings), runner.batch_tokens)

    def train_batch(batch: np.ndarray) -> Piece:
        share = int((batch["stop"] - batch["start"]).sum()) / len(corpus.ids)
        return Piece(*runner.run(batch), share, float(batch["lr_stop"][-1]))

    with runner.limits():
        started = time.perf_counter()
        trial = train_batch(runner.spans[:: max(len(runner.spans) // 4, 1)])  # their rate is still 0
        if objective.scores_every_row:
            seconds = (time.perf_counter() - started) / trial.share * settings.epochs / runner.threads
            job.monitor.on_note(
                f"{type(objective).__name__} scores all {targets.rows:,} words at every step, so expect this run to "
                f"take {timedelta(seconds=math.ceil(seconds))} (h:mm:ss). Its time is in proportion to "
                "corpus.max_vocab; that of negative_sampling is not."
            )
        untrained = trial.loss / trial.examples if trial.examples else math.inf
        state = named_arrays(weights)
        run_epochs(job, Iteration(batches, train_batch, state, learned, runner.threads, runner.stop, untrained))
