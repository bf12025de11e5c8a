"""What a plugin is: a typed dataclass that subclasses `Model`, `Objective` or `Evaluator`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from wordlab.errors import InputError, PairingError
from wordlab.options import Options

if TYPE_CHECKING:
    from wordlab.corpus import Corpus
    from wordlab.trained import Trained
    from wordlab.training.job import Job, Learned


@dataclass
class Objective(Options):
    """What training minimises. Each family of models has its own subclass of this."""

    group: ClassVar[str] = "objective"


@dataclass
class Model(Options, ABC):
    """Turns a corpus into vectors."""

    group: ClassVar[str] = "model"
    #: The family of objectives that the model trains with, and the registered name of its default one.
    #: Both are None for a model that takes no objective.
    objective_family: ClassVar[type[Objective] | None] = None
    default_objective: ClassVar[str | None] = None
    #: The model's own values for the `train` options that the user leaves unset.
    train_defaults: ClassVar[dict[str, Any]] = {}
    #: Whether `fit` goes on from `job.start`.
    continues: ClassVar[bool] = False

    def corpus_defaults(self, corpus: Corpus) -> dict[str, Any]:
        """Further `train_defaults`, which depend on the text."""
        return {}

    def check(self, objective: Objective | None) -> None:
        """Raises PairingError, before any work, if the model cannot train with `objective`."""
        if not isinstance(objective, self.objective_family or type(None)):
            remedy = f"Use objective={self.default_objective}" if self.default_objective else "Leave it unset"
            raise PairingError(
                f"{type(self).__name__} cannot train with the objective {type(objective).__name__}. {remedy}."
            )

    def check_start(self, start: Trained) -> None:
        """Raises InputError, before any work, if the model cannot go on from `start`."""
        if not self.continues:
            raise InputError(
                f"{type(self).__name__} cannot go on from earlier vectors. Leave train.start unset, or use a "
                "predictive model such as skipgram."
            )

    @abstractmethod
    def fit(self, job: Job) -> Learned:
        """Trains on `job.corpus`, and reports to `job.monitor`."""

    def embeds_documents(self) -> bool:
        return type(self).infer is not Model.infer

    def infer(self, trained: Trained, ids: np.ndarray, offsets: np.ndarray, threads: int) -> np.ndarray:
        """A document model's (texts, dim) vectors for new texts. Text i is ids[offsets[i]:offsets[i + 1]].

        The ids are uint32 rows of `trained.words`. A text with none gets zeros.
        """
        raise InputError(
            f"{type(self).__name__} learns word vectors only, so it cannot infer a document's vector. "
            "Pool its word vectors with pooling=mean or pooling=weighted, or train pv_dbow, pv_dm or lsa."
        )


@dataclass
class Evaluation:
    """The scores on one benchmark. Trackers record each as `<name>/<score>`."""

    name: str  # evaluator and benchmark, as in "analogy/google"
    scores: dict[str, float | None]  # None is undefined: nothing was covered
    headline: str  # the key of the score that closing tables show, beside scores["coverage"] if present
    protocol: dict[str, Any] = field(default_factory=dict)  # whatever else decides the scores, as JSON values
    #: One row for each of the benchmark's items, in the benchmark's order, NaN where the item is not covered.
    #: `Evaluator.rescore` turns any selection of these rows into the headline score, which is what lets
    #: runs be compared on the items that they all cover.
    items: np.ndarray | None = None


@dataclass
class Evaluator(Options, ABC):
    """Scores a trained model."""

    group: ClassVar[str] = "evaluator"

    def check(self) -> None:
        """Raises InputError for what can be known before training, such as an unreadable benchmark."""

    @abstractmethod
    def evaluate(self, trained: Trained) -> list[Evaluation]:
        """Scores `trained` without changing it."""

    @staticmethod
    def rescore(items: np.ndarray) -> float:
        """The headline score on some covered rows of `Evaluation.items`."""
        return float(items.mean())
