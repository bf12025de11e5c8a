"""Word similarity: Spearman's rank correlation between people's ratings of word pairs and their cosines."""

import math
import re
from dataclasses import dataclass
from statistics import mode
from typing import ClassVar

import numpy as np

from wordlab.contracts import Evaluation
from wordlab.errors import InputError
from wordlab.options import option
from wordlab.plugins.evaluators.sheet import Row, Sheet, is_index
from wordlab.plugins.evaluators.word_benchmark import WordBenchmark
from wordlab.trained import Trained

NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?")
WORD_COLUMN = re.compile(r"(w|word|term)[ _-]?[12ab]", re.IGNORECASE)
RATING_COLUMN = re.compile(r"score|rating|sim|similarity|relatedness|mean|human \(mean\)|simlex999", re.IGNORECASE)
BAD_RATING = re.compile(r"nan?|n/a|null|none|inf|.*\s[0-9.,]+|.*[0-9][.,][0-9]+", re.IGNORECASE)  # no column's name


@dataclass
class Similarity(WordBenchmark):
    """Rank correlation with people's ratings of word pairs; WordSim-353 by default."""

    bundled: ClassVar[str] = "wordsim353.tsv"

    columns: str | None = option(None, "In a wider table, the columns of the two words and the rating, as 1/2/4")
    unseen_words: bool = option(True, "Let a subword model make vectors for words outside its vocabulary")

    def evaluate(self, trained: Trained) -> list[Evaluation]:
        pairs, ratings = self.read()
        found = self.match(trained, pairs, unseen=self.unseen_words and self.candidates is None)
        left, right = np.array(found.keys, object)[found.items[found.covered]].T.tolist()
        items = np.full((len(pairs), 2), np.nan)  # rating, cosine
        items[found.covered, 0] = np.array(ratings)[found.covered]
        items[found.covered, 1] = trained.words.similarities(left, right)
        spearman = self.rescore(items[found.covered])
        scores = {
            "spearman": None if math.isnan(spearman) else spearman,
            "coverage": float(found.covered.mean()),
        }
        protocol = self.protocol("cosine", list(zip(pairs, ratings, strict=True))) | {"unseen_words": self.unseen_words}
        return [Evaluation(f"similarity/{self.benchmark}", scores, "spearman", protocol, items)]

    @staticmethod
    def rescore(items: np.ndarray) -> float:
        """Spearman's correlation of the two columns; NaN if either is constant."""
        x, y = _centred_ranks(items[:, 0]), _centred_ranks(items[:, 1])
        spread = math.sqrt((x @ x) * (y @ y))
        return float(x @ y / spread) if spread else math.nan

    def parse(self) -> tuple[list[list[str]], list[float]]:
        """The pairs, and their ratings."""
        sheet = self.sheet(3)
        columns, width = (self._given_columns(), math.inf) if self.columns else _find_columns(sheet)
        first, second, rating = columns
        rows = sheet.rows
        start = next((i for i, row in enumerate(rows) if NUMBER.fullmatch(_cell(row, rating))), 0)
        if start and not _is_heading(rows[start - 1], rating):
            start -= 1  # a pair with a bad rating, which is reported below
        for row in rows[start:]:
            is_pair = _cell(row, first) and _cell(row, second) and NUMBER.fullmatch(_cell(row, rating))
            if not is_pair or len(row.cells) > width:
                raise sheet.error(
                    row.line,
                    f"expected two words and a rating, as in 'tiger cat 7.35', found {str(row.cells)[:100]}. "
                    "Correct the line, or start it with # if it is a comment.",
                )
        pairs = [[row.cells[first], row.cells[second]] for row in rows[start:]]
        return pairs, [float(row.cells[rating].replace(",", ".")) for row in rows[start:]]

    def _given_columns(self) -> list[int]:
        numbers = [int(number) - 1 for number in re.findall(r"[0-9]{1,6}", self.columns or "")]
        if len(numbers) != 3 or len(set(numbers)) != 3 or min(numbers) < 0:
            raise InputError(f"evaluator.columns={self.columns} is not valid. Give three numbers from 1, as 1/2/4.")
        return numbers


def _centred_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks minus their mean; ties share their mean rank. scipy.stats would take a second to import."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - (sizes + len(values)) / 2)[group]


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _is_heading(row: Row, rating: int) -> bool:
    name = _cell(row, rating)
    return len(row.cells) == 1 or (name[:1].isalpha() and not BAD_RATING.fullmatch(name))


def _find_columns(sheet: Sheet) -> tuple[list[int], float]:
    """The columns of the words and the rating, by their names or by what they hold, and the width."""
    for row in sheet.rows[:10]:
        words = [i for i, name in enumerate(row.cells) if WORD_COLUMN.fullmatch(name)]
        numbers = [i for i, name in enumerate(row.cells) if RATING_COLUMN.fullmatch(name)]
        if len(words) == 2 and len(numbers) == 1:
            return words + numbers, len(row.cells)
    rows = [row for row in sheet.rows if len(row.cells) > 2 and any(map(NUMBER.fullmatch, row.cells))]
    if not rows:
        return [0, 1, 2], 3  # no row is a rated pair, and the first will be reported
    width = mode(len(row.cells) for row in reversed(rows))
    rows = [row for row in rows if len(row.cells) == width]
    table = [[row.cells[i] for row in rows] for i in range(width)]
    numbers = [i for i in range(width) if 2 * sum(bool(NUMBER.fullmatch(c)) for c in table[i]) > len(rows)]
    words = [i for i in range(width) if i not in numbers and any(table[i])]
    if len(numbers) > 1 and numbers[0] == 0 and is_index(table[0]):
        del numbers[0]
    if len(words) != 2 or len(numbers) != 1:
        raise sheet.error(
            rows[0].line,
            f"it is unclear which of {str(rows[0].cells)[:100]} are the two words and the rating. "
            "Correct the line, or number the three columns, as in evaluator.columns=1/2/4.",
        )
    return words + numbers, width
