"""Tables as aligned text, Markdown and CSV. In each, what users typed stays plain text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len

from wordlab.cli.output import printable

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")  # _ inside a word is no markup
_FORMULA = re.compile(r"(?![-+]?[0-9]*\.?[0-9]+(e[-+]?[0-9]+)?\Z)\s*[-=+@\t\r]")


@dataclass
class Section:
    caption: str
    table: Sequence[Sequence[str]] = ()  # its first row is the header


def as_text(sections: Iterable[Section]) -> str:
    return "\n\n".join("\n".join([printable(each.caption), *aligned(each.table, "  ")]) for each in sections)


def aligned(rows: Iterable[Sequence[str]], indent: str = "") -> list[str]:
    """A line for each row. No cell is wrapped or cut, so ids and paths can be copied."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    padded = ((cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)) for row in cells)
    return [indent + "  ".join(row).rstrip() for row in padded]


def as_markdown(sections: Iterable[Section]) -> str:
    blocks = []
    for section in sections:
        blocks.append(_literal(section.caption))
        if rows := [[_literal(cell) for cell in row] for row in section.table]:
            rows.insert(1, ["---"] * len(rows[0]))
            blocks.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    return "\n\n".join(blocks) + "\n"


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = io.StringIO()
    guarded = ([f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row] for row in rows)
    # Quoted, a text is also one cell where the spreadsheet splits on semicolons.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(guarded)
    return text.getvalue()


def _literal(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def encode(text: str, *, spreadsheet: bool = False) -> bytes:
    """UTF-8. Excel reads that only after a byte order mark, which plain ASCII is spared."""
    return text.encode("utf-8-sig" if spreadsheet and not text.isascii() else "utf-8", "backslashreplace")
