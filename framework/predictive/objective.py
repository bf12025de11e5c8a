"""The contract of a predictive objective: which output rows an example is scored against, and with what loss."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from wordlab.contracts import Objective
from wordlab.errors import InputError
from wordlab.kernels.plan import CLoss, Targets
from wordlab.kernels.step import Step


@dataclass(frozen=True)
class Cells:
    """The output rows of a batch. Row e is one example: its word's own rows first, then its negatives."""

    ids: np.ndarray  # (examples, width) rows of the output table
    labels: np.ndarray  # (examples, width) float32, 1 or 0
    targets: Targets
    used: np.ndarray | None = None  # where words differ in their number of own rows, False marks the padding

    @property
    def noise_probability(self) -> np.ndarray:
        """The chance of each cell's row in one draw of noise."""
        return self.targets.sampler.probability[self.ids]


@dataclass
class PredictiveObjective(Objective):
    """Override `targets` to choose the rows, and one of `loss` (NumPy) and `c_loss` to choose the loss.

    The default loss is logistic, in C. For rows that depend on the batch override `choose`; for full control,
    `learn`. Threads call these at the same time.
    """

    #: Whether output row w belongs to word w, so that output vectors are word vectors.
    rows_are_words: ClassVar[bool] = True
    #: Whether `learn` scores the whole output table. Such a run gets smaller batches, and announces its cost.
    scores_every_row: ClassVar[bool] = False

    def targets(self, counts: np.ndarray) -> Targets:
        """The output table and each word's rows in it, given the words' counts in falling order."""
        return Targets(rows=len(counts))

    def c_loss(self, targets: Targets) -> CLoss | None:
        """A compiled loss, in place of `loss`."""
        return None

    def loss(self, scores: np.ndarray, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
        """Each example's loss, and its derivative by each of the (examples, width) scores.

        This one is the NumPy form of the default: -log sigmoid(s) for label 1, -log sigmoid(-s) for label 0.
        """
        losses = np.logaddexp(0, scores) - cells.labels * scores
        return losses.sum(axis=1, where=True if cells.used is None else cells.used), _sigmoid(scores) - cells.labels

    def choose(self, step: Step) -> Cells:
        """The rows that each example of a batch is scored against. By default, what `targets` describes."""
        own = _own_cells(step.targets, step.words)
        if not (negatives := step.targets.negatives):
            return own
        ids = np.hstack([own.ids, step.noise(negatives)])
        labels = np.zeros(ids.shape, np.float32)
        labels[:, :-negatives] = own.labels
        used = None if own.used is None else np.pad(own.used, ((0, 0), (0, negatives)), constant_values=True)
        return Cells(ids, labels, step.targets, used)

    def learn(self, step: Step) -> float:
        """Trains on one batch, and returns its summed loss."""
        cells = self.choose(step)
        losses, gradient = self.loss(step.score(cells.ids), cells)
        step.descend(cells.ids, gradient if cells.used is None else gradient * cells.used)
        return float(np.sum(losses, dtype=np.float64))

    def word_scores(self, scores: np.ndarray, targets: Targets) -> np.ndarray:
        """Each word's log-probability, up to a constant, from one hidden row's scores on all output rows."""
        if targets.own is None:
            return scores
        signs = 1 if targets.labels is None else 2.0 * targets.labels - 1
        return -np.add.reduceat(np.logaddexp(0, -signs * scores[targets.own.rows]), targets.own.starts[:-1])

    def engine_loss(self, targets: Targets) -> CLoss | Callable[[Step], float] | None:
        """The loss in the fastest form that this objective has."""
        choose, learn, loss = (
            getattr(type(self), name) is not getattr(PredictiveObjective, name) for name in ("choose", "learn", "loss")
        )
        compiled = self.c_loss(targets)
        if compiled and choose and not (learn or loss):
            raise InputError(
                f"{type(self).__name__} chooses its rows in NumPy, which a C loss cannot follow. "
                "Describe the rows in `targets`, or write `loss` in NumPy."
            )
        return self.learn if choose or learn else compiled or (self.learn if loss else None)


def _sigmoid(scores: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * scores)


def _own_cells(targets: Targets, words: np.ndarray) -> Cells:
    if targets.own is None:
        return Cells(words[:, None], np.ones((len(words), 1), np.float32), targets)
    starts, stops = targets.own.starts[words], targets.own.starts[words + 1]
    places = starts[:, None] + np.arange((stops - starts).max())
    used = places < stops[:, None]
    places = np.where(used, places, starts[:, None])
    labels = np.ones(places.shape) if targets.labels is None else targets.labels[places]
    return Cells(targets.own.rows[places], labels.astype(np.float32), targets, None if used.all() else used)
