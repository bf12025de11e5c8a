"""Paragraph vectors: predictive models with a row for each document."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from wordlab.options import option
from wordlab.predictive.inference import infer_documents
from wordlab.predictive.model import PredictiveModel
from wordlab.training.settings import Settings

if TYPE_CHECKING:
    from wordlab.trained import Trained


@dataclass
class ParagraphModel(PredictiveModel):
    """A new document's vector is trained as the others were, with every other weight frozen."""

    train_defaults: ClassVar[dict[str, Any]] = {"epochs": 20, "lr": 0.025}
    usual_subsample: ClassVar[float] = 1e-3

    infer_epochs: int | None = option(None, "passes over a new text; default: as in training", at_least=1)
    infer_lr: float | None = option(None, "starting rate for a new text; default: as in training", above=0)

    def infer(self, trained: Trained, ids: np.ndarray, offsets: np.ndarray, threads: int) -> np.ndarray:
        settings = Settings.from_options(trained.config.get("train", {})).with_defaults(self.train_defaults)
        settings = replace(
            settings, epochs=self.infer_epochs or settings.epochs, lr=self.infer_lr or settings.lr, threads=threads
        )
        return infer_documents(trained, self.layout().for_inference(), settings, ids, offsets)
