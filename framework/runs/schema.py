"""Every option that an override can set, read from the dataclasses and handed to Hydra."""

import dataclasses
import typing
from contextlib import suppress
from typing import Any, ClassVar

from hydra.core.config_store import ConfigStore
from hydra.core.plugins import Plugins
from hydra.plugins.config_source import ConfigLoadError

from wordlab import registry
from wordlab.corpus import CorpusOptions
from wordlab.options import Options, option
from wordlab.tracking.options import TrackingOptions
from wordlab.training.settings import Settings

PLUGIN = "_plugin_"  # the key under which a config node names its plugin


@dataclasses.dataclass
class RunOptions(Options):
    """What a run does around its training."""

    group: ClassVar[str] = "run"

    evaluate_every: int = option(0, "also evaluate after every this many epochs; 0 is never", at_least=0)
    neighbours: str = option("", "words, separated by spaces, whose neighbours the closing table shows")
    skip_finished: bool = option(False, "in a sweep, reuse the jobs that an earlier sweep finished")
    plot: bool = option(False, "draw a map of the most frequent words, beside the model and in MLflow")
    metric: str | None = option(None, "what a search maximises, as MLflow names it; default: the first score")


FIXED: dict[str, type[Options]] = {
    options.group: options for options in (CorpusOptions, Settings, RunOptions, TrackingOptions)
}

#: Where Hydra's own plugins need other defaults: jobs can resume, and higher scores are better.
HYDRA_DEFAULTS: dict[tuple[str, str], dict[str, Any]] = {
    ("hydra/launcher", "submitit_slurm"): {"max_num_timeout": 20},
    ("hydra/sweeper", "optuna"): {"direction": "maximize"},
}


def plugins(kind: str) -> dict[str, type[Options]]:
    """The plugins that load. A broken one is reported when it is chosen, and by `wordlab plugins`."""
    found = {}
    for name in registry.names(kind):
        with suppress(registry.PluginError):
            found[name] = registry.load(kind, name)
    return found


def option_names(options: type[Options]) -> list[str]:
    return [field.name for field in dataclasses.fields(options)]


def option_types(key: str) -> set[Any]:
    """The types that any installed plugin accepts for a dotted key. Empty if none has that option."""
    if key == "output":
        return {str, type(None)}
    group, name = key.partition(".")[0], key.rpartition(".")[2]
    owners = [FIXED[group]] if group in FIXED else plugins(group).values()
    hints = [typing.get_type_hints(owner)[name] for owner in owners if name in option_names(owner)]
    unions = (typing.Union, type(int | None))
    return {kind for hint in hints for kind in (typing.get_args(hint) if typing.get_origin(hint) in unions else [hint])}


def register() -> None:
    """Makes each plugin a choice of its Hydra group.

    The nodes carry names and defaults. Types and limits are checked by the dataclass itself, so the
    command line and Python give the same errors.
    """
    store = ConfigStore.instance().store
    store("options", {group: _defaults(options) for group, options in FIXED.items()})
    for name in ("default", "none"):
        store(name, {PLUGIN: None}, "objective")
    for kind in registry.CONTRACTS:
        loaded = plugins(kind)
        for name in registry.names(kind):
            node = {PLUGIN: name, **(_defaults(loaded[name]) if name in loaded else {})}
            store(name, {name: node} if kind == "evaluator" else node, kind)
    Plugins.instance()  # importing Hydra's plugins stores their nodes
    for (group, name), defaults in HYDRA_DEFAULTS.items():
        with suppress(ConfigLoadError):  # its extra is not installed
            stored = ConfigStore.instance().load(f"{group}/{name}.yaml").node
            stored.update(defaults)
            store(name, stored, group)


def _defaults(options: type[Options]) -> dict[str, Any]:
    """Other kinds of default are left for the dataclass to fill in."""
    return {
        field.name: field.default
        for field in dataclasses.fields(options)
        if type(field.default) in (bool, int, float, str, type(None)) and "${" not in str(field.default)
    }
