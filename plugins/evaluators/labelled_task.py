"""What the classification and fine-tuning evaluators share: their options, the split and the embedding."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wordlab.contracts import Evaluator
from wordlab.corpus import Corpus, CorpusOptions, demo_documents
from wordlab.corpus.options import FORMATS
from wordlab.errors import InputError
from wordlab.features import with_tokenizer
from wordlab.options import option
from wordlab.plugins.evaluators import exposure
from wordlab.plugins.evaluators.labelled_data import Rows, Split
from wordlab.plugins.evaluators.split import shuffled, stratified
from wordlab.streams import uncompressed
from wordlab.trained import Trained


@dataclass
class Embedding:
    """The model that a task uses, and the share of the test texts that were in its corpus, if that is known."""

    trained: Trained
    seen: float | None
    retrained: bool

    def report(self, train_known: np.ndarray, test_known: np.ndarray) -> tuple[dict[str, Any], dict[str, Any]]:
        """Scores and protocol, given which texts of each part have a known word."""
        tokenizer = self.trained.preprocessing.tokenizer or "whitespace"
        if not train_known.any():
            raise InputError(
                f"No training text has a word that the model knows, under the {tokenizer} tokenizer. "
                "Check evaluator.path and evaluator.text_column, or set evaluator.tokenizer."
            )
        protocol = {
            "tokenizer": tokenizer,
            "retrained": self.retrained,
            "test_texts_in_corpus": exposure.verdict(self.seen),
            "no_known_word": {"train": int((~train_known).sum()), "test": int((~test_known).sum())},
        }
        return {"coverage": float(test_known.mean()), "test_texts_seen": self.seen}, protocol


@dataclass
class LabelledTask(Evaluator):
    path: str | None = option(None, "Your labelled table, or folder of subfolders; by default the IMDB reviews")
    test_path: str | None = option(None, "A test file with the same columns; then all of path is for training")
    text_column: str | None = option(None, "The column of the texts, if it has no usual name such as text")
    label_column: str | None = option(None, "The column of the labels, if it is not called label")
    id_column: str | None = option(None, "A column of ids, which must not repeat")
    format: str | None = option(None, "The files' format, if their names do not tell", choices=FORMATS[1:])
    encoding: str = option("utf-8", "The files' encoding")
    tokenizer: str | None = option(None, "By default the model's own, and words for a vector file")
    test_fraction: float = option(0.2, "Without a test file, the share of each label to test on", above=0, at_most=0.9)
    seed: int = option(1, "Seed of the split", at_least=0)
    retrain: bool = option(False, "Train the model afresh on the training part alone, so that it sees no test text")

    def check(self) -> None:
        CorpusOptions(tokenizer=self.tokenizer)  # refuses an unknown name
        self.split()

    @property
    def benchmark(self) -> str:
        return uncompressed(Path(self.path).absolute()).stem if self.path else "imdb"

    def split(self) -> Split:
        """The training and test parts. They depend on the rows and the seed, not on the rows' order."""
        first = second = Rows.of("the IMDB reviews", demo_documents()) if self.path is None else self._read(self.path)
        labels, left_out = first.classes(), first.left_out
        if self.test_path is None:
            train, test = stratified(first.texts, first.labels, self.test_fraction, self.seed)
        else:
            second = self._read(self.test_path)
            second.check_as_test_for(first)
            left_out = left_out + second.left_out
            train, test = shuffled(first.texts, first.labels, self.seed), list(range(len(second.texts)))
        if not test:
            raise InputError(
                f"{first.name} has too few different texts of each label to set {self.test_fraction:.0%} aside. "
                "Add rows, raise evaluator.test_fraction, or give evaluator.test_path."
            )
        rows = {"train": len(train), "test": len(test)} | {why: left_out[why] for why in ("blank_text", "blank_label")}
        parts = first.part(train, labels), second.part(test, labels)
        return Split(labels, *parts, first.file_texts, {"total": sum(rows.values()), **rows})

    def embedding(self, trained: Trained, split: Split) -> Embedding:
        """`trained` or, under `retrain`, a model with its settings that has read the training texts alone."""
        used = with_tokenizer(trained, self.tokenizer)
        if not self.retrain:
            corpus = exposure.find_corpus(trained, split)
            return Embedding(used, exposure.share_seen(trained, corpus, split.test.texts), False)
        if trained.model is None:
            raise InputError("A vector file does not say how it was trained. Leave evaluator.retrain out.")
        if trained.config.get("start") and not trained.config["train"]["start"]:
            raise InputError("The model started from vectors in memory, which are gone. Leave evaluator.retrain out.")
        from wordlab.training.api import train

        corpus = Corpus.from_texts(split.train.texts, **exposure.text_options(used))
        used = train(corpus, trained.model, trained.objective, **trained.config["train"] | {"resume": False})
        return Embedding(used, exposure.share_seen(used, corpus, split.test.texts), True)

    def _read(self, path: str) -> Rows:
        names = "text_column", "label_column", "id_column", "format", "encoding"
        return Rows.read(path, **{name: getattr(self, name) for name in names})
