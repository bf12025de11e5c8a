"""The loop over epochs that every iterative model shares: the clock, the mean loss, reports and divergence."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import NamedTuple

from wordlab.errors import DivergenceError, InputError
from wordlab.training.job import Job, Learned
from wordlab.training.monitor import Progress

_REPORT_SECONDS = 0.2


class Piece(NamedTuple):
    """The result of one piece of an epoch."""

    loss: float  # summed over its examples
    examples: int
    share: float  # of the epoch's work
    lr: float  # at its end


def run_epochs(
    job: Job,
    epoch_pieces: Callable[[int], AbstractContextManager[Iterable[Piece]]],
    learned: Callable[[], Learned],
    untrained_loss: float = math.inf,
) -> None:
    """Trains for `job.settings.epochs` epochs.

    `epoch_pieces(epoch)`, counted from 0, does one epoch's work and yields results as they come; `threaded_map`
    fits. `learned` copies the current arrays. A mean loss far above `untrained_loss` counts as divergence.
    """
    epochs, tokens = job.settings.epochs, len(job.corpus.ids)
    assert epochs is not None
    ceiling = 4 * max(abs(untrained_loss), 1)
    seconds, trained_any = 0.0, False

    def progress() -> Progress:
        mean = loss / examples if examples else math.nan
        return Progress(epoch + 1, epochs, done / epochs, seconds, round(done * tokens), mean, lr)

    for epoch in range(epochs):
        started, reported = time.perf_counter() - seconds, seconds
        loss, examples, done, lr = 0.0, 0, float(epoch), 0.0
        with epoch_pieces(epoch) as pieces:
            for piece in pieces:
                loss, examples, done, lr = (
                    loss + piece.loss,
                    examples + piece.examples,
                    done + piece.share,
                    piece.lr,
                )
                seconds = time.perf_counter() - started
                if not math.isfinite(loss) or loss > ceiling * max(examples, 1):
                    raise diverged(job, f"the mean loss reached {loss / examples:.3g} in epoch {epoch + 1}")
                if seconds - reported >= _REPORT_SECONDS:
                    reported = seconds
                    job.monitor.on_progress(progress())
        done, trained_any = epoch + 1.0, trained_any or examples > 0
        job.end_epoch(progress(), learned)
    if not trained_any:
        raise InputError(
            "The corpus gave nothing to train on: no line kept two words after min_count and subsampling. "
            "Use longer lines, lower corpus.min_count, or set train.subsample=0."
        )


def diverged(job: Job, sign: str) -> DivergenceError:
    return DivergenceError(f"Training diverged: {sign}. Lower train.lr, which is {job.settings.lr:g}.")
