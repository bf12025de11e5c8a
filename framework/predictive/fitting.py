"""One run of a predictive model: its tables at the start, and the vectors that they become."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels.plan import Targets
from wordlab.predictive.objective import PredictiveObjective
from wordlab.predictive.subwords import Subwords
from wordlab.predictive.trainer import train_weights
from wordlab.predictive.weights import initial_weights, named_arrays
from wordlab.training import final
from wordlab.training.epochs import diverged
from wordlab.training.job import Job, Learned
from wordlab.vectors import Vectors
from wordlab.vectors.subwords import SubwordVectors

if TYPE_CHECKING:
    from wordlab.predictive.model import PredictiveModel


class Fit:
    def __init__(self, model: PredictiveModel, job: Job) -> None:
        assert isinstance(job.objective, PredictiveObjective)
        corpus, ngrams = job.corpus, model.ngrams()
        self.model, self.job, self.layout = model, job, model.layout()
        self.targets: Targets = job.objective.targets(corpus.counts)
        if job.objective.rows_are_words and self.targets.rows < len(corpus.words):
            raise InputError(
                f"{type(job.objective).__name__} has {self.targets.rows:,} output rows for {len(corpus.words):,} "
                "words. Set rows_are_words = False in that class."
            )
        self.subwords = Subwords(corpus.words, ngrams) if ngrams else None
        self.weights = initial_weights(
            self.layout, self.targets, words=len(corpus.words), lines=len(corpus.offsets) - 1, dim=model.dim,
            seed=job.settings.seed, tied=model.tied, subwords=self.subwords.lists if self.subwords else None,
        )  # fmt: skip
        if self.weights.documents is not None:
            self.weights.documents.values[~_has_known_words(corpus.ids, corpus.offsets, len(corpus.words))] = 0
        self.starts_as_vectors = False
        if job.start:
            from wordlab.predictive.continuing import adopt, input_rows

            self.starts_as_vectors = np.array_equal(input_rows(job.start), job.start.words.vectors)
            self.targets = adopt(job, self.weights, self.targets, self.subwords)

    def run(self) -> Learned:
        train_weights(self.job, self.layout, self.weights, self.targets, lambda: self._learned(copy=True))
        return self._learned(copy=False)

    def _learned(self, copy: bool) -> Learned:
        arrays = {name: array.copy() if copy else array for name, array in named_arrays(self.weights).items()}
        if not all(np.isfinite(array.sum()) for array in arrays.values()):
            raise diverged(self.job, "some weights are no longer finite")
        words, documents = self.job.corpus.words, arrays.pop("documents", None)
        ngram_rows = arrays["inputs"][len(words) :]
        if self.subwords:
            arrays["inputs"] = self.subwords.means(arrays["inputs"])
        vectors, center = self._word_vectors(arrays, documents)
        if center:
            arrays["center"] = final.center(vectors)
            ngram_rows -= arrays["center"] if self.subwords else 0
        if self.job.start and self.job.frozen:
            frozen = [row for row, word in enumerate(words) if word in self.job.frozen]
            vectors[frozen] = self.job.start.words[[words[row] for row in frozen]]
        result: np.ndarray | Vectors = vectors
        if self.subwords:
            result = SubwordVectors(words, vectors, self.subwords.ngrams, self.subwords.buckets, ngram_rows)
        return Learned(result, arrays, documents)

    def _word_vectors(self, arrays: dict[str, np.ndarray], documents: np.ndarray | None) -> tuple[np.ndarray, bool]:
        """A new array, and whether to centre it."""
        model, words = self.model, len(self.job.corpus.words)
        inputs, outputs = arrays["inputs"][:words], arrays.get("outputs", arrays["inputs"])[:words]
        choice = self._automatic_choice() if model.vectors == "auto" else model.vectors
        center = model.vectors == "auto" and choice == "sum" if model.center is None else model.center
        if choice == "documents":
            assert documents is not None
            return _mean_documents(self.job, documents), center
        return final.combined(inputs, outputs, choice), center

    def _automatic_choice(self) -> str:
        has_outputs = self.model.has_output_vectors(self.job.objective)
        if not self.layout.trains_words:
            return "output" if has_outputs else "documents"
        # Inputs alone share a space with documents, with unseen words, and with a start whose vectors they were.
        alone = self.layout.documents or self.subwords or self.starts_as_vectors or self.model.tied
        return "sum" if has_outputs and not alone else "input"


def _has_known_words(ids: np.ndarray, offsets: np.ndarray, words: int) -> np.ndarray:
    """Whether each line holds a word of the vocabulary."""
    found = np.diff(offsets) > 0
    found[found] = np.minimum.reduceat(ids, offsets[:-1][found]) < words
    return found


def _mean_documents(job: Job, documents: np.ndarray) -> np.ndarray:
    """For each word, the mean vector of the documents that it occurs in, less the mean of all."""
    from scipy.sparse import csc_array

    corpus, words = job.corpus, len(job.corpus.words)
    sums = np.zeros((words + 1, documents.shape[1]), np.float32)  # the last row takes the dropped words
    for first in range(0, len(documents), 2**14):
        offsets = corpus.offsets[first : first + 2**14 + 1]
        ids = np.minimum(corpus.ids[offsets[0] : offsets[-1]], words)
        occurrences = csc_array(
            (np.ones(len(ids), np.float32), ids, offsets - offsets[0]), (words + 1, len(offsets) - 1)
        )
        sums += occurrences @ documents[first : first + 2**14]
    return sums[:words] / corpus.counts[:, None].astype(np.float32) - documents.mean(axis=0)
