"""Text classification: whether a model's document vectors serve a classifier better than a bag of words."""

import warnings
from dataclasses import dataclass
from typing import Any

from wordlab.contracts import Evaluation
from wordlab.features import default_pooling, features
from wordlab.options import option
from wordlab.plugins.evaluators.labelled_task import LabelledTask
from wordlab.trained import Trained, UnknownTextWarning


@dataclass
class Classification(LabelledTask):
    """Logistic regression on document vectors, beside the same on tf-idf; IMDB reviews by default.

    Training and test texts are embedded alike: a document model infers them, and a word model pools its vectors.
    """

    pooling: str | None = option(None, "Pool word vectors, even of a document model", choices=("mean", "weighted"))
    c: float | None = option(None, "Inverse L2 penalty; by default chosen within the training part", above=0)

    def evaluate(self, trained: Trained) -> list[Evaluation]:
        from wordlab.plugins.evaluators.classifier import classify, tfidf
        from wordlab.plugins.evaluators.task_scores import evaluation, gain

        split, name = self.split(), f"classification/{self.benchmark}"
        embedding = self.embedding(trained, split)
        trained, parts = embedding.trained, (split.train.texts, split.test.texts)

        def judged(name: str, train: Any, test: Any, scores: dict, protocol: dict) -> Evaluation:
            predicted, c = classify(train, split.train.classes, test, self.c)
            return evaluation(name, split, predicted, scores, {"method": "logistic regression", "c": c} | protocol)

        pooling, threads = self.pooling or default_pooling(trained), trained.config.get("train", {}).get("threads")
        with warnings.catch_warnings(action="ignore", category=UnknownTextWarning):  # they are counted below
            train, test = (features(trained, texts, pooling, threads) for texts in parts)
        scores, protocol = embedding.report(abs(train).sum(axis=1) > 0, abs(test).sum(axis=1) > 0)
        model = judged(name, train, test, scores, protocol | {"features": pooling or "inferred"})
        baseline = judged(f"{name}/tfidf", *tfidf(*map(trained.tokenize, parts)), {}, {"features": "tf-idf"})
        model.scores |= gain(model, baseline)
        return [model, baseline]
