"""Whether a task is better served by word vectors that are frozen, or that go on learning from its labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wordlab.contracts import Evaluation
from wordlab.errors import InputError
from wordlab.options import option
from wordlab.plugins.evaluators.labelled_task import LabelledTask
from wordlab.trained import Trained


@dataclass
class FineTuning(LabelledTask):
    """A classifier trained twice, with word vectors frozen and with a copy of them fine-tuned.

        p(label | text) = softmax(W mean(vectors of the text's words) + b)

    This is the static and non-static comparison of Kim 2014, with an average in place of his convolutions.
    Both arms have the same start, batches and rates.
    """

    epochs: int = option(10, "Passes over the training part", at_least=1)
    lr: float = option(0.01, "Adam's rate at the start", above=0, at_most=1)

    def evaluate(self, trained: Trained) -> list[Evaluation]:
        from wordlab.plugins.evaluators.averaging_network import AveragingNetwork
        from wordlab.plugins.evaluators.task_scores import evaluation, gain

        if not isinstance(trained.words.vectors, np.ndarray):
            raise InputError("One-hot vectors have nothing to fine-tune. Use evaluator=classification for this model.")
        split = self.split()
        embedding = self.embedding(trained, split)
        bags, vectors = _bags(embedding.trained, split.train.texts + split.test.texts)
        train, test = bags[: len(split.train.texts)], bags[len(split.train.texts) :]
        scores, protocol = embedding.report(np.diff(train.indptr) > 0, np.diff(test.indptr) > 0)
        protocol = {"method": "averaging network", "epochs": self.epochs, "lr": self.lr} | protocol

        def arm(name: str) -> Evaluation:
            network = AveragingNetwork(vectors, train, len(split.labels))
            network.fit(train, split.train.classes, self.epochs, self.lr, self.seed, frozen=name == "frozen")
            predicted = network.logits(test).argmax(axis=1)
            return evaluation(f"fine_tuning/{self.benchmark}/{name}", split, predicted, scores, protocol)

        frozen, tuned = arm("frozen"), arm("tuned")
        tuned.scores |= gain(tuned, frozen)
        return [frozen, tuned]


def _bags(trained: Trained, texts: list[str]) -> tuple[Any, np.ndarray]:
    """Each word's share of each text as a sparse matrix, and the vectors of the words that occur."""
    from scipy import sparse

    ids, offsets = trained.encode(texts)
    rows, columns = np.unique(ids, return_inverse=True)
    lengths = np.diff(offsets)
    shares = 1 / np.repeat(lengths.astype(np.float32), lengths)
    bags = sparse.csr_array((shares, columns, offsets), (len(texts), len(rows)))
    bags.sum_duplicates()
    return bags, trained.words.vectors[rows]
