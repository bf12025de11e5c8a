"""Paragraph vectors, distributed memory (Le and Mikolov 2014, "Distributed Representations of Sentences and
Documents").

    maximise  sum over documents d, and over t, of  log p(w[t] | combine(vector of d, vectors of w[t]'s window))

The paper concatenates the words before w[t]: `combine=concatenate context=preceding`. A concatenated window has a
fixed size, and one extra vector stands for the places that lie outside the document.
"""

from dataclasses import dataclass

from wordlab import option
from wordlab.predictive import Layout, ParagraphModel


@dataclass
class PVDM(ParagraphModel):
    """A document's vector and the words around a word predict it."""

    combine: str = option("mean", "how those vectors are joined", choices=("mean", "sum", "concatenate"))
    context: str = option("symmetric", "where the window lies", choices=("symmetric", "preceding"))

    def layout(self) -> Layout:
        return Layout(
            window_to_word=True,
            document_in_window=True,
            window=self.window,
            dynamic_window=self.dynamic_window,
            preceding_only=self.context == "preceding",
            combine=self.combine,
        )
