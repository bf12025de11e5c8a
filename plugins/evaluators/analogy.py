"""Word analogies: a is to b as c is to d.

    3CosAdd (Mikolov et al. 2013):     d = argmax  cos(x, b) - cos(x, a) + cos(x, c)
    3CosMul (Levy and Goldberg 2014):  d = argmax  cos'(x, b) cos'(x, c) / (cos'(x, a) + epsilon)

where cos' = (1 + cos) / 2, and x runs over the candidates other than a, b and c. As in gensim, epsilon is
1e-6; the paper has 1e-3.
"""

import re
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from wordlab.contracts import Evaluation
from wordlab.errors import InputError
from wordlab.options import option
from wordlab.plugins.evaluators.sheet import is_index
from wordlab.plugins.evaluators.word_benchmark import Matches, WordBenchmark
from wordlab.trained import Trained
from wordlab.vectors import OneHotVectors, Vectors

SECTION_COLUMN = re.compile(r"section|category|type|relation", re.IGNORECASE)
WORD_COLUMN = re.compile(r"(w|word|term)[ _-]?[1-4a-d]|[a-d][*']?|target|answer|expected", re.IGNORECASE)


@dataclass
class Analogy(WordBenchmark):
    """Accuracy on analogy questions, by 3CosAdd and 3CosMul; the Google set by default."""

    bundled: ClassVar[str] = "google.txt"

    candidates: int | None = option(30_000, "Use only this many of the most frequent words", at_least=1)

    def evaluate(self, trained: Trained) -> list[Evaluation]:
        questions, sections = self.read()
        found = self.match(trained, questions)
        right = np.full((2, len(questions)), np.nan)
        right[:, found.covered] = _credit(trained.words, found)
        parts, protocol = _parts(sections), self.protocol("3CosAdd", questions)
        return [
            Evaluation(
                f"analogy/{self.benchmark}{suffix}",
                {prefix + name: x for prefix, part in parts.items() for name, x in _scores(items[part]).items()},
                "accuracy",
                protocol | {"method": method},
                items,
            )
            for method, suffix, items in (("3CosAdd", "", right[0]), ("3CosMul", "-3cosmul", right[1]))
        ]

    def parse(self) -> tuple[list[list[str]], list[str]]:
        """The questions, and each one's section."""
        sheet = self.sheet(4)
        rows, sections, section = [], [], ""
        for row in sheet.rows:
            if row.cells[0].startswith(":") and (row.cells[0] == ":" or len(row.cells) < 4):
                section = " ".join(row.cells).lstrip(": ")
            else:
                rows.append(row)
                sections.append(section)
        headers = (i for i, row in enumerate(rows[:10]) if sum(bool(WORD_COLUMN.fullmatch(c)) for c in row.cells) == 4)
        # A header is the first row, or follows a title; later on, "a b c d" is a question.
        header = next((i for i in headers if all(len(row.cells) < len(rows[i].cells) for row in rows[:i])), -1)
        names = rows[header].cells if header >= 0 else []
        rows, sections = rows[header + 1 :], sections[header + 1 :]
        if not rows:
            raise InputError(f"{sheet.path} has no questions. Put four words on each line.")
        start = int(len(rows[0].cells) > 4 and is_index([row.cells[0] for row in rows]))
        columns = _word_columns(names) or list(range(start, start + 4))
        width = len(names) or start + 4
        for line, cells in rows:
            if not columns[-1] < len(cells) <= width or ("" in cells and not all(cells[i] for i in columns)):
                raise sheet.error(
                    line,
                    f"expected four words, as in 'man king woman queen', found {str(cells)[:100]}. "
                    "Correct the line, or start it with # if it is a comment or a header.",
                )
        if (label := next((i for i, name in enumerate(names) if SECTION_COLUMN.fullmatch(name)), None)) is not None:
            sections = ["".join(row.cells[label : label + 1]) for row in rows]
        return [[row.cells[i] for i in columns] for row in rows], sections


def _word_columns(names: list[str]) -> list[int]:
    """The columns of a, b, c and d. Names that are numbered or lettered give the order."""
    marks = {i: name[-1].lower() for i, name in enumerate(names) if WORD_COLUMN.fullmatch(name)}
    return sorted(marks, key=marks.__getitem__) if "".join(sorted(marks.values())) in ("1234", "abcd") else list(marks)


def _credit(vectors: Vectors, found: Matches) -> np.ndarray:
    """For each method and covered question, 1 if the answer is right and 0 if not."""
    from wordlab.vectors.batch import solve_analogies

    asked = found.items[found.covered]
    if isinstance(vectors, OneHotVectors):
        return _chance(asked, found.spelled)
    answers = solve_analogies(vectors, found.keys, asked[:, :3].copy(), found.spelled).T
    return (answers >= 0) & (found.spelled[answers] == asked[:, 3])


def _chance(asked: np.ndarray, spelled: np.ndarray) -> np.ndarray:
    """The share of right answers among the candidates. When they all tie, their order must not pick one."""
    a, b, c, d = asked.T
    rows = np.bincount(spelled[spelled >= 0])
    allowed = len(spelled) - rows[a] - rows[b] * (b != a) - rows[c] * ((c != a) & (c != b))
    return rows[d] * ((d != a) & (d != b) & (d != c)) / allowed.clip(1)


def _parts(sections: list[str]) -> dict[str, np.ndarray]:
    """The prefix of each group of scores, and the questions in it."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(sections))}
    labels = np.array([numbers[name] for name in sections])
    parts = {"": np.ones(len(labels), bool)}
    # The Google set and its translations name their syntactic sections gram1-... to gram9-...
    syntactic = np.isin(labels, [number for name, number in numbers.items() if name.lower().startswith("gram")])
    if syntactic.any() and not syntactic.all():
        parts |= {"semantic/": ~syntactic, "syntactic/": syntactic}
    return parts | {f"section/{name}/": labels == number for name, number in numbers.items() if name}


def _scores(items: np.ndarray) -> dict[str, float | None]:
    covered, right = int(np.isfinite(items).sum()), float(np.nansum(items))
    return {
        "accuracy": right / covered if covered else None,
        "accuracy_all": right / len(items),
        "coverage": covered / len(items),
    }
