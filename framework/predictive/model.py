"""The contract of a predictive model. A subclass only says which rows predict which words."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from wordlab.contracts import Model, Objective
from wordlab.errors import PairingError
from wordlab.kernels.plan import MAX_DIM, MAX_WINDOW, Layout, Table, Weights
from wordlab.options import option
from wordlab.predictive.objective import PredictiveObjective
from wordlab.predictive.trainer import train_weights
from wordlab.training.epochs import diverged
from wordlab.training.job import Job, Learned


@dataclass
class PredictiveModel(Model):
    """A model that the engine trains, with any `PredictiveObjective`."""

    objective_family: ClassVar[type[Objective]] = PredictiveObjective
    default_objective: ClassVar[str] = "negative_sampling"
    train_defaults: ClassVar[dict[str, Any]] = {"epochs": 5, "lr": 0.025, "subsample": 1e-3}

    dim: int = option(100, "length of each vector", at_least=1, at_most=MAX_DIM)
    window: int = option(5, "most context words on each side", at_least=1, at_most=MAX_WINDOW)
    dynamic_window: bool = option(True, "give each word a reach from 1 to window, so that near words count more")
    vectors: str = option("input", "which weights become the word vectors", choices=("input", "output", "sum", "mean"))
    center: bool = option(False, "subtract the mean word vector")

    @abstractmethod
    def layout(self) -> Layout:
        """Which rows make a hidden row, and which words it predicts."""

    def check(self, objective: Objective | None) -> None:
        super().check(objective)
        assert isinstance(objective, PredictiveObjective)
        if self.vectors != "input" and not objective.rows_are_words:
            raise PairingError(
                f"model.vectors={self.vectors} has no meaning under {type(objective).__name__}, "
                "whose output rows are not words. Use model.vectors=input."
            )

    def fit(self, job: Job) -> Learned:
        assert isinstance(job.objective, PredictiveObjective)
        layout, targets = self.layout(), job.objective.targets(job.corpus.counts)
        rng = np.random.default_rng([job.settings.seed, 0])
        weights = Weights(random_table(len(job.corpus.words), self.dim, rng), Table(targets.rows, self.dim))

        def learned(copy: bool = True) -> Learned:
            arrays = {"inputs": weights.inputs.values, "outputs": weights.outputs.values}
            if not all(np.isfinite(array.sum()) for array in arrays.values()):
                raise diverged(job, "some weights are no longer finite")
            words = self.word_vectors(arrays["inputs"], arrays["outputs"])
            return Learned(words, {name: array.copy() if copy else array for name, array in arrays.items()})

        train_weights(job, layout, weights, targets, learned)
        return learned(copy=False)

    def word_vectors(self, inputs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        vectors = (outputs[: len(inputs)] if self.vectors == "output" else inputs).copy()
        if self.vectors in ("sum", "mean"):
            vectors += outputs[: len(inputs)]
        if self.vectors == "mean":
            vectors /= 2
        if self.center:
            vectors -= vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        return vectors


def random_table(rows: int, dim: int, rng: np.random.Generator) -> Table:
    """Uniform in [-1/dim, 1/dim), as gensim starts its input vectors."""
    table = Table(rows, dim)
    for start in range(0, rows, 4096):  # in blocks, so that no second table is needed
        block = table.values[start : start + 4096]
        block[:] = (rng.random(block.shape, np.float32) - 0.5) * np.float32(2 / dim)
    return table
