"""The chosen columns of a CSV, TSV or JSON Lines file, row by row."""

import csv
import json
import re
import reprlib
from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from wordlab.errors import InputError, did_you_mean

#: Names that mark the text column when the user gives none.
TEXT_NAMES = ("text", "review", "content", "document", "sentence", "body", "comment", "文本", "内容", "评论")
_PREAMBLE = re.compile(r"[,;\s]*|sep=.\s*")  # an empty row, or the hint that Excel reads
_LONGEST_CELL = 2**31 - 1

Row = tuple[int, list[str]]  # the line on which it starts, and its cells


class Columns(NamedTuple):
    """One value for each role that a column can have: its name, or a row's cell."""

    text: str | None = None
    id: str | None = None
    label: str | None = None


def delimited(lines: Iterator[str], name: str, wanted: Columns, usual: str) -> Iterator[tuple[int, Columns]]:
    """Each row's line number and cells. The delimiter is `usual`, unless another splits the first row better."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    numbered = enumerate(lines, 1)
    start, first = next(((n, line) for n, line in numbered if not _PREAMBLE.fullmatch(line)), (0, ""))
    if not first:
        return
    delimiter = max(usual + ",;\t", key=lambda each: len(next(csv.reader([first], delimiter=each))))
    delimiter = usual if usual == "\t" and usual in first else delimiter
    rows = _rows(chain([first], lines), name, start, delimiter)
    _, header = top = next(rows)
    if _is_numbered(header, wanted.text, name):
        header, rows = [str(number + 1) for number in range(len(header))], chain([top], rows)
    places = [None if column is None else header.index(column) for column in _choose(header, wanted, name)]
    for line, cells in rows:
        if not any(map(str.strip, cells)):
            if wanted.id or len(cells) <= 1 < len(header):  # no id, or no cells: it stands for no document
                continue
            cells = [""] * len(header)
        if len(cells) < len(header) or any(map(str.strip, cells[len(header) :])):
            raise InputError(
                f"{name}, line {line}, has {len(cells)} cells where the first row has {len(header)}. "
                f"Complete the row, or put double quotes around a text that holds {delimiter!r} or a line break."
            )
        yield line, Columns(*(None if place is None else cells[place] for place in places))


def json_lines(lines: Iterator[str], name: str, wanted: Columns) -> Iterator[tuple[int, Columns]]:
    """Each object's line number and values. The first object says which columns there are."""
    chosen = None
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        where = f"{name}, line {number},"
        try:
            record = json.loads(line, parse_int=str, parse_float=str)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "nested too deeply")
            raise InputError(f"{where} is not JSON: {cause}. Give one whole object on each line.") from None
        if not isinstance(record, dict):
            raise InputError(f'{where} is not an object. Give one on each line, such as {{"text": "..."}}.')
        chosen = chosen or _choose(list(record), wanted, name)
        yield number, Columns(*(None if key is None else _value(record, key, where) for key in chosen))


def _is_numbered(first: list[str], column: str | None, name: str) -> bool:
    """Whether `column` is a position, which tells that the first row is a document and no header."""
    positions = {str(number): cell for number, cell in enumerate(first, 1)}
    if column not in positions or all(map(str.isdecimal, filter(None, first))):  # such a header is pandas' default
        return False
    if _plain(cell := positions[str(column)]) in TEXT_NAMES:
        raise InputError(f"{name} starts with a header, so give the column's name, {cell!r}, and not its number.")
    return True


def _value(record: dict[str, object], key: str, where: str) -> str:
    if key not in record:
        raise InputError(f"{where} has no {key!r}, only {_listed(list(record))}. Add it, as null if it is blank.")
    value = record[key]
    if isinstance(value, list | dict):
        raise InputError(f"{where} has {reprlib.repr(value)} as its {key!r}. Give a string or a number.")
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _rows(lines: Iterator[str], name: str, line: int, delimiter: str) -> Iterator[Row]:
    """Quotes are as in RFC 4180. Many TSV files never quote, so there a quote that breaks those rules is text."""
    taken: list[str] = []  # the lines of the current row
    returned: deque[str] = deque()

    def take() -> str | None:
        text = returned.popleft() if returned else next(lines, None)
        if text is not None:
            taken.append(text)
        return text

    width = None
    while True:
        taken.clear()
        try:
            cells = next(csv.reader(iter(take, None), delimiter=delimiter, strict=True, skipinitialspace=True), None)
        except csv.Error as error:
            if delimiter != "\t":
                raise InputError(
                    f"{name}, line {line}, has a quoted text that does not end properly ({error}). "
                    'Close the quote, and write each " inside it as "".'
                ) from None
            cells = []
        if cells is None:
            return
        if delimiter == "\t" and len(cells) != width and (width or not cells):
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = taken[0].removesuffix("\n").split("\t")
        yield line, cells
        line, width = line + len(taken), width or len(cells)


def _choose(header: list[str], wanted: Columns, name: str) -> Columns:
    """The columns as the header spells them. The text and the label may be left to their usual names."""
    text, key, label = (column and _find(header, column, name) for column in wanted)
    label = label or next((column for column in header if _plain(column) == "label" and column != text), None)
    if not text:
        usual = [column for column in header if _plain(column) in TEXT_NAMES and column not in (key, label)]
        if len(usual) != 1:
            raise InputError(
                f"{name} is a table with the columns {_listed(header)}. Set text_column to the one with the text: "
                "its name or, if there is no header, its number from 1. For plain text, set format to lines."
            )
        text = usual[0]
    return Columns(text, key or None, label)


def _find(header: list[str], column: str, name: str) -> str:
    found = [each for each in header if each == column] or [each for each in header if _plain(each) == _plain(column)]
    if not found:
        raise InputError(
            f"{name} has no column {column!r}.{did_you_mean(column, header)} Its first row has {_listed(header)}."
        )
    if len(found) > 1:
        raise InputError(f"{name} has {len(found)} columns called {column!r}. Rename all but one.")
    return found[0]


def _plain(column: str) -> str:
    return column.strip().casefold()


def _listed(header: list[str]) -> str:
    return ", ".join(map(reprlib.repr, header[:50])) + ", ..." * (len(header) > 50)
