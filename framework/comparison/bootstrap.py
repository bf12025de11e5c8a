"""The paired bootstrap, over a benchmark's items and over seeds.

Each resample draws the items with replacement, the same ones for every run, and then draws each group's runs with
replacement. So an interval holds both the luck of the questions and the luck of the seeds.
"""

from collections.abc import Callable, Sequence

import numpy as np

from wordlab.contracts import Evaluator

Rescore = Callable[[np.ndarray], float]

RESAMPLES = 1000
CONFIDENCE = 0.95


def resample(groups: Sequence[Sequence[np.ndarray]], rescore: Rescore) -> np.ndarray:
    """(RESAMPLES, groups): each group's mean score. Every run gives the same items, all covered."""
    rng = np.random.default_rng(0)  # a table reads the same each time
    scores = _over_items([items for runs in groups for items in runs], rescore, rng)
    own = np.split(scores, np.cumsum([len(runs) for runs in groups])[:-1], axis=1)
    drawn = (np.take_along_axis(each, rng.integers(each.shape[1], size=each.shape), 1) for each in own)
    return np.column_stack([each.mean(axis=1) for each in drawn])


def interval(differences: np.ndarray) -> tuple[float, float] | None:
    """The percentile interval. None if the score is undefined on so many resamples that the tails are unknown."""
    defined = differences[np.isfinite(differences)]
    if len(defined) < CONFIDENCE * len(differences):
        return None
    low, high = np.quantile(defined, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def _over_items(runs: list[np.ndarray], rescore: Rescore, rng: np.random.Generator) -> np.ndarray:
    count = len(runs[0])
    draws = (rng.integers(count, size=count) for _ in range(RESAMPLES))
    if rescore is Evaluator.rescore:  # a mean, so one product scores every run
        means = np.array([items.reshape(count, -1).mean(axis=1) for items in runs])
        return np.array([means @ np.bincount(picks, minlength=count) for picks in draws]) / count
    return np.array([[rescore(items[picks]) for items in runs] for picks in draws], float)
