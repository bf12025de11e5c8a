"""Cuts a text into spans, and gives each its place, seed and learning rate in an epoch."""

import numpy as np

from wordlab.kernels.plan import SPAN
from wordlab.training.settings import Settings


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


def for_inference(spans: np.ndarray, ids: np.ndarray, offsets: np.ndarray, settings: Settings) -> np.ndarray:
    """Every epoch's passes over some whole lines. A pass's seed and rates depend on its own line alone."""
    assert settings.epochs is not None
    first, lengths = spans["start"][0], spans["stop"] - spans["start"]
    line_start, line_length = offsets[spans["line"]], offsets[spans["line"] + 1] - offsets[spans["line"]]
    places = np.arange(first, spans["stop"][-1]) - np.repeat(line_start, lengths)
    tokens = _mix(ids[first : spans["stop"][-1]] + (places.astype(np.uint64) << 32))
    content = np.add.reduceat(tokens, spans["start"] - first) + np.uint64(settings.seed)

    epochs = np.arange(settings.epochs)
    passes = np.repeat(spans[:, None], settings.epochs, axis=1)
    passes["seed"] = _mix(_mix(content)[:, None] + epochs.astype(np.uint64))
    for end in "start", "stop":
        done = (spans[end] - line_start) / line_length
        passes[f"lr_{end}"] = rate(settings, (epochs + done[:, None]) / settings.epochs)
    # A line's epochs follow each other, so that its rows stay in the cache.
    order = np.argsort((spans["line"][:, None] * settings.epochs + epochs).ravel(), kind="stable")
    return passes.ravel()[order]


def _mix(values: np.ndarray) -> np.ndarray:
    """SplitMix64's scrambling of uint64 values."""
    values = (values ^ (values >> 30)) * 0xBF58476D1CE4E5B9
    values = (values ^ (values >> 27)) * 0x94D049BB133111EB
    return values ^ (values >> 31)


def batches(spans: np.ndarray, tokens: int, *, whole_lines: bool = False) -> list[np.ndarray]:
    """Consecutive groups of spans with about `tokens` tokens each."""
    group = (np.cumsum(spans["stop"] - spans["start"]) - 1) // tokens
    if whole_lines:
        group = group[np.searchsorted(spans["line"], spans["line"])]
    return np.split(spans, np.flatnonzero(np.diff(group)) + 1)
