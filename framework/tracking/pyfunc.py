"""Lets `mlflow.pyfunc.load_model` open a logged model. The folder names this module, so nothing is pickled."""

import platform
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from wordlab.errors import InputError
from wordlab.storage import load
from wordlab.trained import Trained


class Embedder:
    """Turns words or texts into vectors."""

    def __init__(self, trained: Trained) -> None:
        self.trained = trained

    def predict(self, inputs: Any, params: Mapping[str, Any] | None = None) -> np.ndarray:
        """A row for each entry of the column `word` or `text`, in a DataFrame or a dict.

        Entries under no such name are texts for a document model, and words for any other.
        A model without document vectors gives a text the mean of its words' vectors.
        """
        kind, entries = _column(inputs)
        if kind == "text" or (kind is None and self.trained.documents is not None):
            return self.trained.infer(entries, pooling="mean" if self.trained.documents is None else None)
        if odd := [each for each in entries if not isinstance(each, str)]:  # a number would pick a row
            raise InputError(f"{odd[0]!r} is not a word. Give strings, or put texts in a column named text.")
        return self.trained.words[entries]

    def get_raw_model(self) -> Trained:
        return self.trained


def describe(folder: Path, run_id: str) -> None:
    """Writes the file that makes a model folder an MLflow model."""
    from mlflow.models import Model

    model = Model(artifact_path="model", run_id=run_id)
    model.add_flavor("python_function", loader_module=__name__, python_version=platform.python_version())
    model.save(str(folder / "MLmodel"))


def _load_pyfunc(path: str) -> Embedder:
    """MLflow calls this by its name."""
    return Embedder(load(path))


def _column(inputs: Any) -> tuple[str | None, list[Any]]:
    kind = None
    if hasattr(inputs, "columns") or isinstance(inputs, Mapping):
        names = [name for name in inputs if name in ("word", "words", "text", "texts")] or list(inputs)
        if len(names) != 1:
            raise InputError(f"The input has the columns {names}. Give one, named word or text.")
        kind, inputs = str(names[0]).removesuffix("s"), inputs[names[0]]
    entries = inputs.tolist() if hasattr(inputs, "tolist") else inputs
    return kind if kind in ("word", "text") else None, [entries] if isinstance(entries, str) else list(entries)
