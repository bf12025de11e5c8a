"""Paragraph vectors, distributed bag of words (Le and Mikolov 2014, "Distributed Representations of Sentences and
Documents").

    maximise  sum over documents d, and over their words w, of  log p(w | vector of d)

With `train_words`, skip-gram trains alongside on the same output rows (Dai, Olah and Le 2015, "Document Embedding
with Paragraph Vectors"), which puts words and documents in one space.
"""

from dataclasses import dataclass

from wordlab import option
from wordlab.predictive import Layout, ParagraphModel


@dataclass
class PVDBOW(ParagraphModel):
    """A document's vector predicts each of its words."""

    train_words: bool = option(False, "train skip-gram word vectors alongside")

    def layout(self) -> Layout:
        return Layout(
            document_to_words=True,
            word_to_window=self.train_words,
            window=self.window,
            dynamic_window=self.dynamic_window,
        )
