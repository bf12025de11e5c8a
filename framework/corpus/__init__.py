"""Text, read once into ids."""

from wordlab.corpus.corpus import Corpus
from wordlab.corpus.options import CorpusOptions

__all__ = ["Corpus", "CorpusOptions"]
