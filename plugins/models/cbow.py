"""Continuous bag of words (Mikolov et al. 2013, "Efficient Estimation of Word Representations in Vector Space").

    maximise  sum over t of  log p(w[t] | mean of the vectors of w[t+j], 0 < |j| <= window)

The exact gradient divides the error among the context words. word2vec and gensim pass it to each word whole,
which amounts to a higher rate for the input vectors.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

from wordlab import option
from wordlab.predictive import Layout, WordModel


@dataclass
class CBOW(WordModel):
    """The words around a word predict it."""

    train_defaults: ClassVar[dict[str, Any]] = WordModel.train_defaults | {"lr": 0.05}

    gradient: str = option("whole", "the error that each context word gets", choices=("whole", "exact"))

    def layout(self) -> Layout:
        return Layout(
            window_to_word=True,
            window=self.window,
            dynamic_window=self.dynamic_window,
            exact_gradient=self.gradient == "exact",
        )
