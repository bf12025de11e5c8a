"""Fits word and context vectors to the counts, one diagonal of blocks at a time."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from wordlab.counting.objective import CountObjective, Pairs
from wordlab.errors import InputError
from wordlab.kernels.glove import LEVELS, Blocks, Factors, level_counts
from wordlab.training.epochs import Iteration, Piece, run_epochs
from wordlab.training.job import Job, Learned

_STEPS_AT_ONCE = 256  # how many of a NumPy loss's batches are unpacked together


def train_factors(job: Job, blocks: Blocks, pairs: int, factors: Factors, learned: Callable[[], Learned]) -> None:
    """Trains `factors` in place, on blocks that hold `pairs` non-zero counts."""
    objective, settings, classes = job.objective, job.settings, blocks.classes
    assert isinstance(objective, CountObjective) and settings.threads
    levels, threads = level_table(objective), min(settings.threads, classes)
    in_numpy = type(objective).loss is not CountObjective.loss

    def diagonals(epoch: int) -> list[int]:
        return np.random.default_rng([settings.seed, 1, epoch]).permutation(classes).tolist()

    def on_threads(work: Callable[[], None]) -> None:
        others = [pool.submit(work) for _ in range(threads - 1)]
        work()
        for other in others:
            other.result()

    def train_diagonal(diagonal: int) -> Piece:
        if in_numpy:
            loss = _NumPyLoss(objective, levels).train(factors, blocks, diagonal)
        else:
            loss = factors.train(blocks, diagonal, levels, on_threads)
        # Diagonals are of nearly one size, and these equal shares add up to the exact number of pairs.
        return Piece(loss, (pairs + diagonal) // classes, 1 / classes, settings.lr or 0)

    untrained = np.inf if in_numpy else _highest_untrained_loss(levels, len(job.corpus.ids))
    with ThreadPoolExecutor(threads, thread_name_prefix="wordlab") as pool:
        state = {"factors": factors.state}
        run_epochs(job, Iteration(diagonals, train_diagonal, state, learned, untrained_loss=untrained))


def level_table(objective: CountObjective) -> np.ndarray:
    """(LEVELS, 2): the target and weight of each level of count. Level 0, an empty cell, has no weight."""
    table = np.zeros((LEVELS, 2), np.float32)
    for column, method in enumerate((objective.target, objective.weighting)):
        with np.errstate(all="ignore"):
            values = np.asarray(method(level_counts()[1:].astype(np.float64)), np.float32)
        if values.shape != (LEVELS - 1,) or not np.isfinite(values).all() or (column and values.min() < 0):
            raise InputError(
                f"{type(objective).__name__}.{method.__name__} must return a finite number"
                f"{', 0 or more,' * column} for each positive count, however large or small. Clip its result."
            )
        table[1:, column] = values
    return table


def _highest_untrained_loss(levels: np.ndarray, tokens: int) -> float:
    """Of any count that the corpus is likely to have. A mean would not do: a small diagonal can be far above it."""
    targets, weights = levels[level_counts() <= tokens].T.astype(np.float64)
    return float((weights * targets**2).max() / 2)


class _NumPyLoss:
    """Trains with a plugin's `loss`. A batch is one tile from each block of the diagonal.

    Those share no row, so however large the batch, its gradients are no staler than in C.
    """

    def __init__(self, objective: CountObjective, levels: np.ndarray) -> None:
        self.objective, self.by_level, self.total = objective, (level_counts(), *levels.T.copy()), 0.0
        self.wild_score = 1e3 * max(float(np.abs(levels[:, 0]).max()), 1)

    def train(self, factors: Factors, blocks: Blocks, diagonal: int) -> float:
        with np.errstate(all="ignore"):  # divergence is reported once, as an error
            for words, contexts, levels, ends in _batches(blocks, diagonal):
                runs, used = factors.runs(words, contexts), levels > 0
                fields = [np.repeat(words, 4)[used.ravel()], contexts[used]]
                fields += [table[levels[used]] for table in self.by_level]
                cells = np.concatenate([[0], np.cumsum(used.sum(axis=1))])
                for start, stop in zip([0, *ends], ends, strict=False):
                    pairs = Pairs(*(field[cells[start] : cells[stop]] for field in fields))
                    factors.step(runs[start:stop], partial(self._gradient, pairs, used[start:stop]))
        return self.total

    def _gradient(self, pairs: Pairs, used: np.ndarray, scores: np.ndarray) -> np.ndarray:
        losses, derivative = self.objective.loss(scores[used], pairs)
        if not np.shape(losses) == np.shape(derivative) == pairs.counts.shape:
            raise InputError(
                f"{type(self.objective).__name__}.loss returned shapes {np.shape(losses)} and {np.shape(derivative)} "
                f"for {len(pairs.counts)} pairs. Return each pair's loss and its derivative."
            )
        self.total += float(np.sum(losses, dtype=np.float64))
        if np.abs(scores).max() > self.wild_score:  # a plugin's loss has no known scale, and may be bounded
            self.total = np.inf
        gradient = np.zeros_like(scores)
        gradient[used] = derivative
        return gradient


def _batches(blocks: Blocks, diagonal: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, list[int]]]:
    """Word ids (n,), context ids (n, 4) and levels (n, 4) of several batches, and where each batch ends."""
    rows = np.arange(blocks.classes)
    columns = (rows + diagonal) % blocks.classes
    for bounds in blocks.bounds.swapaxes(0, 1):
        starts, sizes = bounds[rows, columns], bounds[rows, columns + 1] - bounds[rows, columns]
        for first in range(0, sizes.max(), _STEPS_AT_ONCE):
            present = np.arange(first, min(first + _STEPS_AT_ONCE, sizes.max()))[:, None] < sizes
            steps, row = np.nonzero(present)
            tiles = blocks.tiles[starts[row] + first + steps]
            words = tiles["words"].astype(np.int64) * blocks.classes + row[:, None]
            contexts = tiles["contexts"].astype(np.int64) * blocks.classes + columns[row, None, None]
            ends = 4 * np.cumsum(present.sum(axis=1))
            yield words.ravel(), contexts.reshape(-1, 4), tiles["levels"].reshape(-1, 4), ends.tolist()
