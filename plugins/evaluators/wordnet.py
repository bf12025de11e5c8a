"""A baseline for the similarity benchmarks that learns nothing: how near two words are in WordNet's is-a tree."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from wordlab.contracts import Evaluation
from wordlab.errors import WordlabError
from wordlab.options import option
from wordlab.plugins.evaluators.similarity import Similarity
from wordlab.trained import Trained

PARTS_OF_SPEECH = "nv"  # adjectives and adverbs have no is-a tree


@dataclass
class WordNet(Similarity):
    """WordNet's rank correlation with people's ratings of word pairs, beside the model's on the same pairs.

    A pair scores as its two nearest senses do, among nouns or among verbs. With p the edges between two senses:

        path  1 / (p + 1)
        wup   2 depth(common ancestor) / (depth(a) + depth(b))    Wu and Palmer 1994
        lch   -log((p + 1) / (2 depth of the tree))               Leacock and Chodorow 1998

    The verbs' many trees are joined under one root. WordNet is by Miller 1995; the measures are NLTK's.
    """

    measure: str = option("path", "How the nearness of two senses is measured", choices=("path", "wup", "lch"))
    database: str | None = option(None, "The folder of WordNet's data.noun; by default the system's or NLTK's")

    def check(self) -> None:
        super().check()
        self._open()

    def evaluate(self, trained: Trained) -> list[Evaluation]:
        (model,) = super().evaluate(trained)
        assert model.items is not None
        pairs, ratings = self.read()
        wordnet = self._open()
        items = np.column_stack([ratings, [self._nearness(wordnet, *pair) for pair in pairs]])
        covered = ~np.isnan(items[:, 1])
        items[~covered] = np.nan
        shared = covered & ~np.isnan(model.items[:, 1])
        scores = {
            "spearman": self._spearman(items[covered]),
            "coverage": float(covered.mean()),
            "wordnet_on_shared/spearman": self._spearman(items[shared]),
            "model_on_shared/spearman": self._spearman(model.items[shared]),
            "model_on_shared/coverage": float(shared.mean()),
        }
        protocol = model.protocol | {"method": self.measure, "wordnet": wordnet.get_version()}
        return [Evaluation(f"wordnet/{self.benchmark}", scores, "spearman", protocol, items)]

    def _nearness(self, wordnet: Any, *pair: str) -> float:
        """NaN unless the two words are both nouns or both verbs."""
        lemmas = ["_".join(word.split()) for word in pair]
        senses = (both for part in PARTS_OF_SPEECH for both in product(*(wordnet.synsets(w, part) for w in lemmas)))
        values = (getattr(a, f"{self.measure}_similarity")(b) for a, b in senses)
        return max((value for value in values if value is not None), default=math.nan)

    def _spearman(self, items: np.ndarray) -> float | None:
        return None if math.isnan(spearman := self.rescore(items)) else spearman

    def _open(self) -> Any:
        try:
            from wordlab.plugins.evaluators.wordnet_database import open_database
        except ModuleNotFoundError as error:
            raise WordlabError(
                f"evaluator=wordnet needs {error.name}, which is not installed. "
                "In wordlab's source folder, run: pip install '.[wordnet]'"
            ) from error
        return open_database(self.database)
