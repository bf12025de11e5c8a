"""Finds plugins through entry points. Built-in plugins have no other door."""

import dataclasses
import inspect
import typing
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from wordlab.contracts import Evaluator, Model, Objective
from wordlab.errors import InputError, Terminated, WordlabError, did_you_mean
from wordlab.options import Options

CONTRACTS: dict[str, type[Options]] = {"model": Model, "objective": Objective, "evaluator": Evaluator}


class PluginError(WordlabError):
    """An installed plugin that cannot be used. Other plugins are not affected."""


@cache
def _entry_points(kind: str) -> dict[str, list[EntryPoint]]:
    found: dict[str, list[EntryPoint]] = {}
    for entry in entry_points(group=f"wordlab.{kind}s"):
        found.setdefault(entry.name, []).append(entry)
    return found


def names(kind: str) -> list[str]:
    """The names registered in the entry-point group `wordlab.<kind>s`. Nothing is imported."""
    return sorted(_entry_points(kind))


def load(kind: str, name: str) -> Any:
    """The object registered as `name`."""
    entries = _entry_points(kind).get(name)
    if not entries:
        known = names(kind)
        raise InputError(f"There is no {kind} {name!r}.{did_you_mean(name, known)} Installed: {', '.join(known)}.")
    owners = [f"{entry.dist.name if entry.dist else 'unknown'} ({entry.value})" for entry in entries]
    if len(entries) > 1:
        raise PluginError(f"The {kind} {name!r} is registered by {' and by '.join(owners)}. Uninstall or rename one.")
    try:
        plugin = entries[0].load()
        fault = kind in CONTRACTS and _fault(plugin, CONTRACTS[kind])
    except (KeyboardInterrupt, Terminated):
        raise
    except BaseException as error:  # a module may also call sys.exit
        raise PluginError(
            f"The {kind} {name!r} from {owners[0]} failed to import: {type(error).__name__}: {error}. "
            "Repair or uninstall that package."
        ) from error
    if fault:
        raise PluginError(f"The {kind} {name!r} from {owners[0]} must {fault}.")
    return plugin


def _fault(plugin: Any, contract: type[Options]) -> str | None:
    """What a loaded class must do to keep its contract, if anything."""
    if not (isinstance(plugin, type) and issubclass(plugin, contract)):
        return f"subclass wordlab.{contract.__name__}"
    if missing := getattr(plugin, "__abstractmethods__", None):
        return f"define {' and '.join(sorted(missing))}"
    if any(isinstance(value, dataclasses.Field) for _, value in inspect.getmembers_static(plugin)):
        return "have the @dataclass decorator, and a type on each option"
    typing.get_type_hints(plugin)  # every command reads these, so a name that they lack must fail here
    return None


def create(kind: str, plugin: Any, options: dict[str, Any] | None = None) -> Any:
    """An instance of a plugin that is given by registered name, or is an instance already."""
    if isinstance(plugin, str):
        return load(kind, plugin).from_options(options or {})
    if not isinstance(plugin, CONTRACTS[kind]):
        raise InputError(f"{plugin!r} is no {kind}. Pass an instance of one, or a name: {', '.join(names(kind))}.")
    return plugin


def describe(plugin: Options) -> dict[str, Any]:
    """`{"name": ..., "options": {...}}`, from which `create` rebuilds a registered plugin."""
    kind = type(plugin)
    target = f"{kind.__module__}:{kind.__qualname__}"
    registered = _entry_points(plugin.group)
    name = next((name for name, entries in registered.items() if entries[0].value == target), None)
    # A package may register a class under the path where it is re-exported.
    name = name or next(
        (
            name
            for name, (entry, *_) in registered.items()
            if entry.attr == kind.__qualname__ and kind.__module__.startswith(entry.module + ".")
        ),
        target,
    )
    return {"name": name, "options": dataclasses.asdict(plugin)}
