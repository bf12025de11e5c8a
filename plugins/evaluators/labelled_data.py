"""Labelled texts: reading them, and refusing what cannot be a classification task."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wordlab.corpus import Documents, files, read_documents
from wordlab.corpus.documents import format_of
from wordlab.corpus.tables import Columns
from wordlab.errors import InputError
from wordlab.plugins.evaluators.similarity import NUMBER

PLAIN = ("lines", "files")  # the formats without columns
MISSING = ("na", "n/a", "#n/a", "nan", "null", "none")


@dataclass
class Part:
    texts: list[str]
    classes: np.ndarray  # positions in `Split.labels`


@dataclass
class Split:
    labels: list[str]
    train: Part  # in random order
    test: Part  # in the file's order
    file_texts: list[str]  # every row of the first file, as it stands
    rows: dict[str, int]  # where the rows went: total = train + test + blank_text + blank_label


@dataclass
class Rows:
    """The rows of a file that have both a text and a label."""

    name: str
    file_texts: list[str]
    texts: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, name: str, documents: Documents) -> "Rows":
        rows = cls(name, documents.texts)
        blank = _blank_labels(set(documents.labels or ()))
        for text, label in zip(map(str.strip, documents.texts), documents.labels or (), strict=False):
            if text and label not in blank:
                rows.texts.append(text)
                rows.labels.append(label)
            else:
                rows.left_out["blank_label" if text else "blank_text"] += 1
        if not rows.texts:
            raise InputError(
                f"Nothing in {name} has both a text and a label. Give a CSV, TSV or JSON Lines file with a column "
                "for each, or a folder with a subfolder of texts for each label."
            )
        return rows

    @classmethod
    def read(cls, path: str, **options: Any) -> "Rows":
        """`options` are those of `read_documents`."""
        try:
            documents = read_documents(path, **options)
        except InputError as error:
            raise InputError(str(error).replace("corpus.encoding", "evaluator.encoding")) from None
        if documents.labels is None and format_of(files.find(path), options["format"], Columns()) not in PLAIN:
            # Asked for by name, a missing column is reported with those that the table has.
            documents = read_documents(path, **options | {"label_column": options["label_column"] or "label"})
        return cls.of(path, documents)

    def part(self, rows: list[int], labels: list[str]) -> Part:
        classes = {label: number for number, label in enumerate(labels)}
        return Part([self.texts[row] for row in rows], np.array([classes[self.labels[row]] for row in rows]))

    def classes(self) -> list[str]:
        """The distinct labels, sorted, if they can be classes."""
        labels = sorted(set(self.labels))
        if len(labels) == 1:
            raise InputError(
                f"{self.name} has only one class, {_some(labels)}. "
                "Give texts of two or more, or check evaluator.label_column."
            )
        if len(self.labels) > 20 and 2 * len(labels) > len(self.labels):
            raise InputError(
                f"{self.name} has {len(labels):,} different labels in {len(self.labels):,} rows: {_some(labels)}. "
                "Set evaluator.label_column to a column of classes."
            )
        spellings: dict[str, str] = {}
        for label in labels:
            if (other := spellings.setdefault(_meaning(label), label)) != label:
                raise InputError(
                    f"{self.name} has both the labels {other!r} and {label!r}. "
                    "Spell them alike if they are one class, and rename one if they are two."
                )
        return labels

    def check_as_test_for(self, train: "Rows") -> None:
        if unseen := sorted(set(self.labels) - set(train.labels)):
            raise InputError(
                f"{self.name} has labels that no training row has: {_some(unseen)}. "
                f"Spell them as the training labels are ({_some(train.classes())}), or remove those rows."
            )
        if set(self.texts) <= set(train.texts):
            raise InputError(
                f"Every text of {self.name} is a training text too, so its label would be known. "
                "Give other texts, or drop evaluator.test_path to have the file split."
            )


def _blank_labels(labels: set[str]) -> set[str]:
    """Among numbers, NA and its kin mark a missing label. Among words they may be classes."""
    marks = {label for label in labels if label.lower() in MISSING}
    return {"", *marks} if all(map(NUMBER.fullmatch, labels - marks - {""})) else {""}


def _meaning(label: str) -> str:
    """The same for Yes and yes, and for 1 and 1.0."""
    whole, _, decimals = label.partition(".")
    with suppress(ValueError):
        if not decimals.strip("0"):
            return str(int(whole))
    return label.casefold()


def _some(labels: list[str]) -> str:
    return ", ".join(repr(label[:30]) for label in labels[:5]) + ", ..." * (len(labels) > 5)
