"""A benchmark file as rows of cells, however it is delimited."""

import csv
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from wordlab.errors import InputError
from wordlab.streams import pieces

DELIMITERS = "\t;,| "  # of those that fit equally well, the first is taken
SAMPLE = 200  # lines from which the delimiter is chosen


class Row(NamedTuple):
    line: int
    cells: list[str]  # stripped, and without empty ones at the end


class Sheet:
    """The rows of a text table with at least `width` columns, without blank lines and # comments."""

    def __init__(self, path: Path, encoding: str, width: int) -> None:
        self.path = path
        content = b"".join(pieces(path))
        try:
            text = content.decode(encoding).removeprefix("\ufeff")
        except LookupError:
            raise InputError(f"evaluator.encoding={encoding} is unknown. Give one such as gb18030.") from None
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise self.error(line, f"this is not {encoding} text. Set evaluator.encoding to the file's own.") from None
        lines = enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1)
        kept = [(number, line) for number, line in lines if line.lstrip()[:1] not in ("", "#")]
        delimiter = max(DELIMITERS, key=lambda delimiter: self._fit(kept[:SAMPLE], delimiter, width))
        self.rows = [Row(number, cells) for number, line in kept if (cells := self._split(number, line, delimiter))]
        if not self.rows:
            raise InputError(f"{path} has no rows. Give a benchmark with one item on each line.")

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {message}")

    def _fit(self, lines: list[tuple[int, str]], delimiter: str, width: int) -> int:
        """The most lines that `delimiter` splits into the same, sufficient number of cells."""
        widths = Counter(len(self._split(number, line, delimiter)) for number, line in lines)
        return max((times for cells, times in widths.items() if cells >= width), default=0)

    def _split(self, number: int, line: str, delimiter: str) -> list[str]:
        if '"' not in line and delimiter == " ":
            return line.split()
        if delimiter == " ":
            line = " ".join(line.split())
        try:
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
        except csv.Error as error:
            raise self.error(number, f"{error}. Give a benchmark with one item on each line.") from None
        while cells and not cells[-1]:
            cells.pop()
        return cells


def is_index(cells: list[str]) -> bool:
    """Whether a column numbers the rows."""
    return all(re.fullmatch(r"[0-9]+", cell) for cell in cells) and len(set(cells)) == len(cells)
