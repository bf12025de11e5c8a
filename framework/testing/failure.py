"""How a check fails."""

from wordlab.errors import WordlabError


class CheckError(WordlabError, AssertionError):
    """A plugin that breaks its contract."""


def require(condition: object, plugin: object, fault: str) -> None:
    """Like `assert`, which `python -O` would remove."""
    if not condition:
        raise CheckError(f"{type(plugin).__name__}: {fault}")
