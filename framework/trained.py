"""A trained model: its vectors, the weights behind them, and the record of how it was made."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wordlab.vectors import Vectors


@dataclass(eq=False)
class Trained:
    """What `wordlab.train` returns and `wordlab.load` opens. A plain vector file fills `words` alone."""

    words: Vectors
    documents: Vectors | None = None
    counts: np.ndarray | None = None  # int64, each word's occurrences in the corpus
    weights: dict[str, np.ndarray] = field(default_factory=dict)
    config: dict[str, Any] = field(default_factory=dict)  # corpus, model, objective and train, as JSON values
    history: list[dict[str, Any]] = field(default_factory=list)  # the fields of `Progress`, for each epoch

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model as a folder, atomically. It replaces an earlier model there, and nothing else."""
        from wordlab.storage import save

        save(self, path)
