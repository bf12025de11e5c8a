"""Text, read once into ids."""

from wordlab.corpus.corpus import Corpus
from wordlab.corpus.datasets import demo_documents
from wordlab.corpus.documents import Documents, read_documents
from wordlab.corpus.options import CorpusOptions
from wordlab.corpus.preprocessing import Preprocessing

__all__ = ["Corpus", "CorpusOptions", "Documents", "Preprocessing", "demo_documents", "read_documents"]
