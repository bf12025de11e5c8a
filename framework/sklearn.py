"""`Embedder`, which puts any model into a scikit-learn `Pipeline`."""

import os
from dataclasses import asdict
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from wordlab import registry, storage
from wordlab.contracts import Model, Objective
from wordlab.corpus import Corpus
from wordlab.corpus.preprocessing import several
from wordlab.errors import InputError
from wordlab.features import features, with_tokenizer
from wordlab.trained import Trained
from wordlab.training.api import train
from wordlab.vectors import Vectors

_CORPUS = ("min_count", "max_vocab")
_TRAIN = ("epochs", "lr", "subsample", "threads", "seed")


class Embedder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Trains a model on the texts given to `fit`, and turns texts into its document vectors.

    Texts are raw strings or token lists, in a list, an array, a pandas column or a table of one column.
    The options of the plugins are nested parameters, such as `model__dim` and `objective__negatives`.
    With `pretrained` (a path, a `Trained` or `Vectors`) nothing is trained, and only `pooling`, `tokenizer`
    and `threads` apply. After `fit`, the model is `trained_`.
    """

    def __init__(
        self,
        model: Model | str = "pv_dbow",
        objective: Objective | str | None = None,
        *,
        pretrained: str | os.PathLike[str] | Trained | Vectors | None = None,
        pooling: str | None = None,
        tokenizer: str | None = None,
        min_count: int = 2,
        max_vocab: int | None = None,
        epochs: int | None = None,
        lr: float | None = None,
        subsample: float | None = None,
        threads: int | None = None,
        seed: int = 1,
    ) -> None:
        self.model, self.objective, self.pretrained, self.pooling = model, objective, pretrained, pooling
        self.tokenizer, self.min_count, self.max_vocab = tokenizer, min_count, max_vocab
        self.epochs, self.lr, self.subsample, self.threads, self.seed = epochs, lr, subsample, threads, seed

    def fit(self, X: Any, y: Any = None) -> Self:
        """The labels `y` are not used."""
        if self.pretrained is None:
            options = {name: getattr(self, name) for name in _TRAIN}
            self.trained_ = train(self._corpus(_texts(X)), self.model, self.objective, **options)
        else:
            self.trained_ = with_tokenizer(_opened(self.pretrained), self.tokenizer)
        self._n_features_out = self._embed([self.trained_.words.index_to_key[:1]]).shape[1]
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        texts = _texts(X)  # X may be an iterator
        return self.fit(texts)._embed(texts)

    def transform(self, X: Any) -> Any:
        """A float32 row for each text; a sparse matrix for one-hot vectors.

        Training texts are inferred like any others, so that a classifier learns from the kind of vector it will meet.
        """
        check_is_fitted(self)
        return self._embed(_texts(X))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params: dict[str, Any] = super().get_params(deep=False)
        for kind in ("model", "objective") if deep else ():
            plugin = self._plugin(kind)
            params |= {f"{kind}__{name}": value for name, value in (asdict(plugin) if plugin else {}).items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """A nested parameter makes a new plugin, since the old one may be the caller's."""
        nested: dict[str, dict[str, Any]] = {"model": {}, "objective": {}}
        own = self.get_params(deep=False)
        for key, value in params.items():
            kind, _, name = key.partition("__")
            if name and kind in nested:
                nested[kind][name] = value
            elif key in own:
                setattr(self, key, value)
            else:
                raise InputError(
                    f"Embedder has no parameter {key!r}. It has {', '.join(own)}, and nested ones such as model__dim."
                )
        for kind, options in nested.items():
            if options:
                plugin = self._plugin(kind)
                if plugin is None:
                    raise InputError(f"{self.model} takes no objective. Leave objective__{min(options)} out.")
                setattr(self, kind, plugin.from_options(asdict(plugin) | options))
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.non_deterministic = self.threads != 1
        return tags

    def _embed(self, texts: list[Any]) -> Any:
        return features(self.trained_, texts, self.pooling, self.threads)

    def _plugin(self, kind: str) -> Any:
        chosen = self.model if kind == "model" else self.objective or self._plugin("model").default_objective
        return None if chosen is None else registry.create(kind, chosen)

    def _corpus(self, texts: list[Any]) -> Corpus:
        options = {name: getattr(self, name) for name in _CORPUS}
        if all(isinstance(text, str) for text in texts):
            return Corpus.from_texts(texts, tokenizer=self.tokenizer or "words", threads=self.threads, **options)
        lists: Any = ([] if isinstance(text, str) and not text else text for text in texts)
        return Corpus.build(lists, tokenizer=self.tokenizer, threads=self.threads, **options)


def _opened(pretrained: str | os.PathLike[str] | Trained | Vectors) -> Trained:
    if isinstance(pretrained, Trained):
        return pretrained
    return Trained(pretrained) if isinstance(pretrained, Vectors) else storage.load(pretrained)


def _texts(X: Any) -> list[Any]:
    """The texts in a list, with "" for each missing value."""
    if getattr(X, "ndim", 1) == 2:
        if X.shape[1] != 1:
            raise InputError(f"X has {X.shape[1]} columns. Give the one with the texts, as in X['text'].")
        X = X.iloc[:, 0] if hasattr(X, "iloc") else np.asarray(X)[:, 0]
    if hasattr(X, "isna"):  # pandas has missing values of its own
        return ["" if missing else text for text, missing in zip(X, X.isna(), strict=True)]
    return ["" if text is None or (isinstance(text, float) and np.isnan(text)) else text for text in several(X)]
