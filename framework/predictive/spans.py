"""Cuts a text into spans, and gives each its place, seed and learning rate in an epoch."""

import numpy as np

from wordlab.kernels.plan import SPAN
from wordlab.training.settings import Settings

_SHORTEST_SPAN = 1024
_MOST_SPANS = 2**17  # so that the list stays small, and a corpus beyond memory is read in long pieces


def span_length(tokens: int) -> int:
    return min(max(_SHORTEST_SPAN, tokens // _MOST_SPANS), 2**20)


def cut(offsets: np.ndarray, length: int, *, by_line: bool) -> np.ndarray:
    """Spans of at most `length` tokens that cover the text once. With `by_line`, none crosses a line's end."""
    if by_line:
        pieces = -(-np.diff(offsets) // length)
        lines = np.repeat(np.arange(len(pieces)), pieces)
        starts = offsets[lines] + length * (np.arange(len(lines)) - (np.cumsum(pieces) - pieces)[lines])
    else:
        starts = np.arange(0, offsets[-1], length)
        lines = np.searchsorted(offsets, starts, side="right") - 1
    spans = np.zeros(len(starts), SPAN)
    spans["start"], spans["stop"], spans["line"] = starts, np.append(starts, offsets[-1])[1:], lines
    return spans


def rate(settings: Settings, fraction: np.ndarray) -> np.ndarray:
    """The learning rate after a fraction of the run: linear from lr down to min_lr."""
    assert settings.lr is not None
    return settings.lr + (min(settings.min_lr, settings.lr) - settings.lr) * fraction


def for_epoch(spans: np.ndarray, epoch: int, settings: Settings) -> np.ndarray:
    """The spans in the random order of one epoch, counted from 0, which only it and the seed decide.

    Shuffling keeps a corpus that is sorted by topic or label from leaving that order in the vectors.
    """
    assert settings.epochs is not None
    rng = np.random.default_rng([settings.seed, epoch + 1])
    spans = spans[rng.permutation(len(spans))]
    spans["seed"] = rng.integers(2**64, size=len(spans), dtype=np.uint64)
    done = np.concatenate([[0], np.cumsum(spans["stop"] - spans["start"])])
    rates = rate(settings, (epoch + done / done[-1]) / settings.epochs)
    spans["lr_start"], spans["lr_stop"] = rates[:-1], rates[1:]
    return spans


def batches(spans: np.ndarray, tokens: int) -> list[np.ndarray]:
    """Consecutive groups of spans with about `tokens` tokens each."""
    group = (np.cumsum(spans["stop"] - spans["start"]) - 1) // tokens
    return np.split(spans, np.flatnonzero(np.diff(group)) + 1)
