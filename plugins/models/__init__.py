"""The built-in models."""

from wordlab.plugins.models.cbow import CBOW
from wordlab.plugins.models.skipgram import SkipGram

__all__ = ["CBOW", "SkipGram"]
