"""Runs the engine over a corpus, on all threads."""

import math
from collections.abc import Callable

import numpy as np

from wordlab.kernels.engine import Engine
from wordlab.kernels.plan import Layout, Targets, Text, Weights
from wordlab.predictive import spans
from wordlab.predictive.objective import PredictiveObjective
from wordlab.predictive.pace import choose_pace
from wordlab.predictive.subsampling import keep_probability
from wordlab.training.epochs import Iteration, Piece, run_epochs
from wordlab.training.job import Job, Learned


def train_weights(job: Job, layout: Layout, weights: Weights, targets: Targets, learned: Callable[[], Learned]) -> None:
    """Trains `weights` in place."""
    corpus, settings, tokens = job.corpus, job.settings, len(job.corpus.ids)
    assert isinstance(job.objective, PredictiveObjective) and settings.threads and settings.lr is not None
    keep = keep_probability(corpus.counts, settings.subsample or 0, settings.subsample_rule)
    loss = job.objective.engine_loss(targets)
    length = spans.span_length(tokens)
    pieces = spans.cut(corpus.offsets, length, by_line=layout.documents)
    threads = min(settings.threads, len(pieces))
    kept = corpus.counts * keep
    pace = choose_pace(
        layout, weights, targets, kept / kept.sum(),
        lr=settings.lr, threads=threads, longest_span=length, in_numpy=callable(loss),
    )  # fmt: skip
    engine = Engine(Text(corpus.ids, corpus.offsets, keep), layout, weights, targets, loss, pace)
    # A batch is long enough to hide Python's share, and short enough to keep all threads busy to the end.
    batch_tokens = max(length, min(tokens // 64, 2**12 if callable(loss) else 2**17))

    def train_batch(batch: np.ndarray) -> Piece:
        share = int((batch["stop"] - batch["start"]).sum()) / tokens
        with np.errstate(all="ignore"):  # a diverging NumPy loss is reported once, as an error
            return Piece(*engine.run(batch), share, float(batch["lr_stop"][-1]))

    def batches(epoch: int) -> list[np.ndarray]:
        return spans.batches(spans.for_epoch(pieces, epoch, settings), batch_tokens)

    sample = train_batch(pieces[np.linspace(0, len(pieces) - 1, 2, dtype=int)])  # their rate is still 0
    untrained = sample.loss / sample.examples if sample.examples else math.inf
    state = {"inputs": weights.inputs.padded, "outputs": weights.outputs.padded}
    run_epochs(job, Iteration(batches, train_batch, state, learned, threads, engine.stop, untrained))
