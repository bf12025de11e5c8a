"""Plain output, on the standard library alone."""

import os
import re
import sys
from collections.abc import Iterable


def printable(text: str) -> str:
    """`text` with its control characters spelled out, so that a word or a path cannot steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    """Writes to standard error. Work goes on if nobody reads it any more."""
    try:
        sys.stderr.write("".join(f"{printable(line)}\n" for line in message.split("\n")))
        sys.stderr.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def print_neighbours(neighbours: Iterable[tuple[str, float]]) -> None:
    """A line for each word, with its cosine after a tab."""
    for word, cosine in neighbours:
        print(f"{printable(word):<{20 * sys.stdout.isatty()}}\t{cosine:.4f}")
