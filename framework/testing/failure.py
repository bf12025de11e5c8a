"""How a check fails."""

from wordlab.errors import WordlabError


class CheckError(WordlabError, AssertionError):
    """A plugin that breaks its contract. The arguments are the plugin and its fault."""

    def __str__(self) -> str:
        plugin, fault = self.args
        return f"{type(plugin).__name__}: {fault}"


def require(condition: object, plugin: object, fault: str) -> None:
    """Like `assert`, which `python -O` would remove."""
    if not condition:
        raise CheckError(plugin, fault)
