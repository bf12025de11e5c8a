"""The built-in models."""

from wordlab.plugins.models.cbow import CBOW
from wordlab.plugins.models.pv_dbow import PVDBOW
from wordlab.plugins.models.pv_dm import PVDM
from wordlab.plugins.models.skipgram import SkipGram

__all__ = ["CBOW", "PVDBOW", "PVDM", "SkipGram"]
