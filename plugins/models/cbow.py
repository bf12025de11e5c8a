"""Continuous bag of words (Mikolov et al. 2013, "Efficient Estimation of Word Representations in Vector Space").

    maximise  sum over t of  log p(w[t] | mean of the vectors of w[t+j], 0 < |j| <= window)

The exact gradient divides the error among the context words. word2vec and gensim pass it to each word whole,
which amounts to a higher rate for the input vectors.

With `position_weights` the mean is over d[j] * vector of w[t+j], element by element, and d is learned (Mikolov et
al. 2018, "Advances in Pre-Training Distributed Word Representations").
"""

from dataclasses import dataclass

from wordlab import option
from wordlab.predictive import Layout, WordModel


@dataclass
class CBOW(WordModel):
    """The words around a word predict it."""

    gradient: str = option("whole", "the error that each context word gets", choices=("whole", "exact"))
    position_weights: bool = option(False, "learn a vector for each place in the window, which scales its word")

    def layout(self) -> Layout:
        return Layout(
            window_to_word=True,
            window=self.window,
            dynamic_window=self.dynamic_window,
            position_weights=self.position_weights,
            exact_gradient=self.gradient == "exact",
        )
