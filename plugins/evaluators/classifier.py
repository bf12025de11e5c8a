"""The one classifier that judges every kind of features, and the tf-idf features that are the baseline."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler, normalize
from threadpoolctl import threadpool_limits

from wordlab.plugins.evaluators.split import validation_mask

C_GRID = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)
C_UNTUNED = 10.0  # for too few rows to choose by
FEWEST_VALIDATION_ROWS = 10


def classify(train: Any, classes: np.ndarray, test: Any, c: float | None = None) -> tuple[np.ndarray, float]:
    """Logistic regression's classes for the rows of `test`, and the inverse penalty C that it used.

    Unless given, C is the best on a fifth of the training rows, which must be in random order.
    """
    train, test = _scaled(train, test)
    with (
        threadpool_limits(1),  # the products are small, and BLAS's waiting threads would spin on busy cores
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),  # separable classes under a large C
    ):
        c = c or _best_c(train, classes)
        return LogisticRegression(C=c, max_iter=1000).fit(train, classes).predict(test), c


def tfidf(train: Iterable[list[str]], test: Iterable[list[str]]) -> tuple[Any, Any]:
    """Unigram features, (1 + log tf) idf, with the vocabulary and the idf of the training texts alone."""
    vectorizer = TfidfVectorizer(analyzer=list, sublinear_tf=True)
    return vectorizer.fit_transform(train), vectorizer.transform(test)


def _scaled(train: Any, test: Any) -> tuple[Any, Any]:
    """Rows of about length 1, so that one grid of C serves all models. Dense columns are standardised."""
    train, test = normalize(train.astype(np.float64)), normalize(test.astype(np.float64))
    if sparse.issparse(train):
        return train, test
    scaler, width = StandardScaler().fit(train), np.sqrt(train.shape[1])
    return scaler.transform(train) / width, scaler.transform(test) / width


def _best_c(features: Any, classes: np.ndarray) -> float:
    """Raises C until the validation loss stops falling."""
    held = validation_mask(classes)
    if held.sum() < FEWEST_VALIDATION_ROWS:
        return C_UNTUNED
    model = LogisticRegression(max_iter=1000, warm_start=True)
    fitting, validation = features[~held], features[held]
    best, lowest = C_GRID[0], np.inf
    for c in C_GRID:
        model.set_params(C=c).fit(fitting, classes[~held])
        loss = log_loss(classes[held], model.predict_proba(validation), labels=model.classes_)
        if loss >= lowest:
            break
        best, lowest = c, loss
    return best
