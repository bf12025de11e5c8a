"""What a model is given, and what it hands back."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from wordlab import registry
from wordlab.trained import Trained
from wordlab.training.monitor import Monitor, Progress
from wordlab.vectors import Vectors

if TYPE_CHECKING:
    from wordlab.contracts import Model, Objective
    from wordlab.corpus import Corpus
    from wordlab.training.checkpoints import Checkpoints
    from wordlab.training.settings import Settings


@dataclass
class Learned:
    """The arrays that a model has learned."""

    words: np.ndarray | Vectors  # (vocabulary, dim) float32, in the order of `corpus.words`
    weights: dict[str, np.ndarray] = field(default_factory=dict)  # whatever else the model needs later
    documents: np.ndarray | None = None  # (lines, dim) float32, a row for every line of the corpus


@dataclass
class Job:
    """One run of training."""

    corpus: Corpus
    model: Model
    objective: Objective | None
    settings: Settings  # with the model's defaults filled in
    monitor: Monitor
    checkpoints: Checkpoints | None = None
    history: list[Progress] = field(default_factory=list)
    start: Trained | None = None  # the model or vectors that training goes on from
    frozen: Collection[str] = ()  # words whose vectors must not change
    start_record: dict[str, Any] | None = None  # the start's fingerprint, and how its words overlap the corpus's
    started: float = field(default_factory=time.perf_counter)  # when `fit` began
    seconds: float = 0.0  # that `fit` took

    def __post_init__(self) -> None:
        self.settings = self.settings.with_defaults(self.model.corpus_defaults(self.corpus))

    def fit(self) -> Trained:
        self.started = time.perf_counter()
        learned = self.model.fit(self)
        self.seconds = time.perf_counter() - self.started
        return self.package(learned)

    def end_epoch(self, progress: Progress, learned: Callable[[], Learned]) -> None:
        """Records an epoch. `learned` copies the current arrays, and is called only if a monitor asks."""
        self.history.append(progress)
        self.monitor.on_epoch(progress, lambda: self.package(learned()))

    def config(self) -> dict[str, Any]:
        """How the model is made, as JSON values."""
        return {
            "corpus": self.corpus.describe(),
            "model": registry.describe(self.model),
            "objective": registry.describe(self.objective) if self.objective else None,
            "train": asdict(self.settings),
            "start": self.start_record,
        }

    def package(self, learned: Learned) -> Trained:
        """The learned arrays, with their keys and the record of how they were made."""
        keys = self.corpus.document_ids or map(str, range(len(self.corpus.offsets) - 1))
        return Trained(
            words=learned.words if isinstance(learned.words, Vectors) else Vectors(self.corpus.words, learned.words),
            documents=None if learned.documents is None else Vectors(keys, learned.documents),
            counts=self.corpus.counts,
            weights=learned.weights | self.corpus.preprocessing.weights(),
            config=self.config(),
            history=[asdict(progress) for progress in self.history],
            plugins={"model": self.model, "objective": self.objective},
        )
