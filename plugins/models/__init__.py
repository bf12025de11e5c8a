"""The built-in models."""

from wordlab.plugins.models.cbow import CBOW
from wordlab.plugins.models.coals import COALS
from wordlab.plugins.models.cooccurrence_svd import CooccurrenceSVD
from wordlab.plugins.models.glove import GloVe
from wordlab.plugins.models.lsa import LSA
from wordlab.plugins.models.one_hot import OneHot
from wordlab.plugins.models.ppmi_svd import PPMISVD
from wordlab.plugins.models.pv_dbow import PVDBOW
from wordlab.plugins.models.pv_dm import PVDM
from wordlab.plugins.models.skipgram import SkipGram

__all__ = ["CBOW", "COALS", "LSA", "PPMISVD", "PVDBOW", "PVDM", "CooccurrenceSVD", "GloVe", "OneHot", "SkipGram"]
