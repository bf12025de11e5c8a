"""What a new plugin may be called. Its name becomes a folder, part of a module's name and a value in overrides."""

import keyword
import re
from importlib.util import find_spec

from wordlab import registry
from wordlab.errors import InputError

_FORM = re.compile(r"[a-z](_?[a-z0-9]){0,59}")
# Choices that wordlab's config groups have already, and words that Hydra reads as values of other types.
_RESERVED = {"default", "none", "null", "true", "false", "inf", "nan"}


def module_name(name: str) -> str:
    """The prefix keeps the module apart from libraries, and from the package's own folder."""
    return f"wordlab_{name}"


def check_name(kind: str, name: str) -> None:
    """Refuses a name that would not install, or would break something that is installed."""
    if not _FORM.fullmatch(name):
        near = "_".join(re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))
        raise InputError(
            f"{name!r} cannot name a plugin. Start with a letter, and use up to 60 lower-case ASCII letters and digits "
            f"with single underscores between them, as in {near if _FORM.fullmatch(near) else f'my_{kind}'}."
        )
    if reason := _taken(kind, name):
        raise InputError(f"{name!r} cannot name a plugin: {reason}. Choose another name, such as my_{name}.")


def _taken(kind: str, name: str) -> str | None:
    if keyword.iskeyword(name):
        return "it is a Python keyword"
    if name in _RESERVED:
        return f"{kind}={name} has a meaning of its own"
    if name in registry.names(kind):
        return f"an installed {kind} has that name"
    for module in (name, module_name(name)):
        if find_spec(module):
            return f"the Python module {module} exists, and the new package could hide it"
    return None
