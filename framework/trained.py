"""A trained model: its vectors, the weights behind them, and the record of how it was made."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wordlab.errors import InputError
from wordlab.vectors import Vectors

if TYPE_CHECKING:  # a query from the shell needs none of these
    from wordlab.contracts import Model, Objective
    from wordlab.corpus.preprocessing import Numbered, Preprocessing, Text


class UnknownTextWarning(UserWarning):
    """Some texts have no known word, so their vectors are zeros. `rows` holds their places, from 0."""

    def __init__(self, rows: list[int], texts: int) -> None:
        super().__init__(rows, texts)
        self.rows, self.texts = rows, texts

    def __str__(self) -> str:
        shown = ", ".join(map(str, self.rows[:10])) + ", ..." * (len(self.rows) > 10)
        return f"No known word in {len(self.rows):,} of {self.texts:,} texts, which get zeros (rows from 0: {shown})."


@dataclass(eq=False)
class Trained:
    """What `wordlab.train` returns and `wordlab.load` opens. A plain vector file fills `words` alone."""

    words: Vectors
    documents: Vectors | None = None
    counts: np.ndarray | None = None  # int64, each word's occurrences in the corpus
    weights: dict[str, np.ndarray] = field(default_factory=dict)
    config: dict[str, Any] = field(default_factory=dict)  # corpus, model, objective and train, as JSON values
    history: list[dict[str, Any]] = field(default_factory=list)  # the fields of `Progress`, for each epoch
    plugins: dict[str, Any] = field(default_factory=dict, repr=False)  # the instances at hand; never saved

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model as a folder, atomically. It replaces an earlier model there, and nothing else."""
        from wordlab.storage import save

        save(self, path)

    @property
    def model(self) -> Model | None:
        """The model's plugin, with its options. A vector file has none."""
        return self._plugin("model")

    @property
    def objective(self) -> Objective | None:
        """The objective's plugin, if the model has one."""
        return self._plugin("objective")

    @cached_property
    def preprocessing(self) -> Preprocessing:
        """The saved tokenizer and phrases."""
        from wordlab.corpus.preprocessing import Preprocessing

        return Preprocessing.saved(self.config, self.weights)

    def tokenize(self, texts: Iterable[Text]) -> list[list[str]]:
        """Each text's tokens, unknown ones too, as training would have seen them.

        A text is a raw string, which the saved tokenizer splits, or a list of tokens. Phrases are joined in both.
        """
        return self.preprocessing.number(texts).token_lists()

    def encode(self, texts: Iterable[Text]) -> tuple[np.ndarray, np.ndarray]:
        """The known tokens as uint32 rows of `words`, and int64 offsets: text i is ids[offsets[i]:offsets[i + 1]]."""
        numbered = self._number(texts)
        return numbered.select(numbered.rows_in(self.words.key_to_index))

    def infer(self, texts: Iterable[Text], *, pooling: str | None = None, threads: int | None = None) -> np.ndarray:
        """A (texts, dim) float32 array: a document model's vectors or, with `pooling`, those of `pool`.

        A text with no known word gets zeros, and an `UnknownTextWarning`.
        """
        vectors, lengths = self._embed(texts, pooling, threads)
        _report_unknown(lengths)
        return vectors if isinstance(vectors, np.ndarray) else vectors.toarray()

    def pool(self, texts: Iterable[Text], pooling: str = "mean") -> Any:
        """The "mean" or frequency-"weighted" mean of each text's word vectors; sparse if they are."""
        vectors, lengths = self._embed(texts, str(pooling), None)
        _report_unknown(lengths)
        return vectors

    def similar_documents(self, text: Text, topn: int = 10) -> list[tuple[str, float]]:
        """The keys of the training documents nearest to one new text, with their cosines."""
        if self.documents is None:
            raise InputError("This model has no document vectors to search. Train pv_dbow, pv_dm or lsa.")
        vectors, lengths = self._embed([text], None, 1)
        if not lengths[0]:
            raise InputError("The text has no word that the model knows, so no document is near it. Try other words.")
        return self.documents.most_similar(vectors[0], topn=topn)

    def predict_output_word(self, context_words: Iterable[str], topn: int = 10) -> list[tuple[str, float]]:
        """The likeliest words in the middle of `context_words`, with their probabilities."""
        from wordlab.predictive.prediction import predict_output_word

        return predict_output_word(self, context_words, topn)

    def _number(self, texts: Iterable[Text]) -> Numbered:
        from wordlab.corpus.segmentation import check_new

        numbered = self.preprocessing.number(texts)
        check_new(numbered.words, numbered.ids, self.words)
        return numbered

    def _embed(self, texts: Iterable[Text], pooling: str | None, threads: int | None) -> tuple[Any, np.ndarray]:
        """The vectors, and each text's number of known tokens."""
        from wordlab.training.settings import Settings

        threads = Settings(threads=threads).with_defaults({}).threads
        if pooling is not None:
            from wordlab.pooling import pool

            return pool(self.words, self.counts, self._number(texts), pooling)
        if self.model is None:
            raise InputError(
                "A vector file holds word vectors only, so it cannot infer a document's vector. "
                "Pool its word vectors with pooling=mean or pooling=weighted."
            )
        ids, offsets = self.encode(texts)
        return self.model.infer(self, ids, offsets, threads or 1), np.diff(offsets)

    def _plugin(self, kind: str) -> Any:
        from wordlab import registry

        if kind not in self.plugins:
            match self.config.get(kind):
                case None:
                    return None
                case {"name": str(name), "options": dict(options)}:
                    self.plugins[kind] = registry.create(kind, name, options)
                case _:
                    raise InputError(f"The model's record of its {kind} is damaged. Get a new copy.")
        return self.plugins[kind]


def _report_unknown(lengths: np.ndarray) -> None:
    if not lengths.all():
        warnings.warn(UnknownTextWarning(np.flatnonzero(lengths == 0).tolist(), lengths.size), stacklevel=3)
