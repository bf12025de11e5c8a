"""Errors whose message is meant for the user: each gives the value, the cause and the remedy."""

from collections.abc import Iterable


class WordlabError(Exception):
    """The command line prints these without a traceback."""


class InputError(WordlabError, ValueError):
    """A file, option or argument that cannot be used."""


class PairingError(InputError):
    """A model and an objective that cannot work together. Sweeps skip these jobs."""


class UnknownWordError(WordlabError, KeyError):
    """A key that has no vector."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would wrap the message in quotes


class DivergenceError(WordlabError, ArithmeticError):
    """Training blew up."""


class Terminated(SystemExit):
    """SIGTERM stopped training. Left uncaught, it ends the process with the shell's status for that signal."""

    def __init__(self, code: int = 143) -> None:
        super().__init__(code)


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A sentence, with its leading space, that offers the nearest choices; empty if none is near."""
    from difflib import get_close_matches

    near = get_close_matches(name, list(choices), n=3)
    return f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
