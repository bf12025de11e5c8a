"""Skip-gram (Mikolov et al. 2013, "Efficient Estimation of Word Representations in Vector Space").

maximise  sum over t, and over 0 < |j| <= window, of  log p(w[t+j] | w[t])

Departure: under the built-in logistic losses the words of a window predict its centre. The window is symmetric, so
the expected pairs are the same.
"""

from dataclasses import dataclass

from wordlab.predictive import Layout, WordModel


@dataclass
class SkipGram(WordModel):
    """Each word predicts the words around it."""

    def layout(self) -> Layout:
        return Layout(word_to_window=True, window=self.window, dynamic_window=self.dynamic_window)
