"""Texts as a classifier's features, from any kind of model."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wordlab.corpus.preprocessing import Text
    from wordlab.trained import Trained


def default_pooling(trained: Trained) -> str | None:
    """None for a model that infers documents, and "mean" for one that has word vectors alone."""
    return "mean" if trained.model is None or not trained.model.embeds_documents() else None


def features(trained: Trained, texts: Iterable[Text], pooling: str | None = None, threads: int | None = None) -> Any:
    """A row for each text. The matrix is sparse if the word vectors are."""
    pooling = pooling or default_pooling(trained)
    return trained.pool(texts, pooling) if pooling else trained.infer(texts, threads=threads)


def with_tokenizer(trained: Trained, tokenizer: str | None) -> Trained:
    """The same weights behind `tokenizer`. By default a model keeps its own, and a vector file gets "words"."""
    record = trained.config.get("corpus", {"tokenizer": "words"})
    return replace(
        trained, config=trained.config | {"corpus": record | ({"tokenizer": tokenizer} if tokenizer else {})}
    )
