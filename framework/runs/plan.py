"""A composed config as checked objects: everything that one run needs."""

from __future__ import annotations

import os
import secrets
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from wordlab import registry
from wordlab.contracts import Evaluator, Model, Objective
from wordlab.corpus import CorpusOptions
from wordlab.errors import InputError, did_you_mean
from wordlab.runs import schema
from wordlab.runs.schema import PLUGIN, RunOptions
from wordlab.tracking.options import OUTPUTS, TrackingOptions
from wordlab.training.api import pair
from wordlab.training.settings import Settings

#: Options that the chosen plugin lacks and another has, each with the error to give if no job takes it.
#: This is what lets one preset or one sweep serve plugins with different options.
Unused = dict[str, InputError]


@dataclass
class Plan:
    """One run, before it starts."""

    corpus: CorpusOptions
    model: Model
    objective: Objective | None
    settings: Settings  # with the model's defaults filled in
    evaluators: dict[str, Evaluator]
    tracking: TrackingOptions = field(repr=False)
    run: RunOptions
    output: Path
    name: str
    parent: str | None = None  # the sweep's run in the tracker
    reusable: list[Path] | None = None  # in a sweep, the folders where this job may have finished before
    requeued: bool = False  # an earlier attempt at this very job was cut off

    @property
    def resumes(self) -> bool:
        """Whether to go on from the output folder: on request, or because the job is being started again."""
        return self.settings.resume or self.requeued or os.environ.get("SLURM_RESTART_COUNT", "0") != "0"

    def config(self) -> dict[str, Any]:
        """Every setting that decides the result. Each plugin's name stands beside its options."""
        config: dict[str, Any] = {"corpus": asdict(self.corpus), "train": asdict(self.settings)}
        for kind, plugin in (("model", self.model), ("objective", self.objective)):
            config[kind] = registry.describe(plugin)["name"] if plugin else "none"
            config |= {f"{kind}.{key}": value for key, value in (asdict(plugin) if plugin else {}).items()}
        return config | {"evaluator": {name: asdict(each) for name, each in self.evaluators.items()}}


def new_folder(label: str) -> Path:
    """A path under outputs/ that no other run will choose."""
    return (OUTPUTS / f"{time.strftime('%Y-%m-%d_%H%M%S')}_{label}_{secrets.token_hex(3)}").absolute()


def make_plan(config: dict[str, Any], unused: Unused) -> Plan:
    """Checks every option. Raises PairingError for a model and an objective that cannot work together."""
    name = config["model"][PLUGIN]
    model = _create("model", name, config["model"], unused)
    chosen = config["objective"][PLUGIN] or model.default_objective
    if not chosen:
        for key in config["objective"].keys() - {PLUGIN}:
            unused[f"objective.{key}"] = InputError(f"{name} takes no objective. Leave objective.{key} out.")
    model, objective = pair(model, chosen and _create("objective", chosen, config["objective"], unused))
    settings = Settings.from_options(config["train"]).with_defaults(model.train_defaults)
    if settings.resume and not config["output"]:
        raise InputError(
            "train.resume=true needs the folder of the run to go on with. Add output=DIR, as the message of the "
            f"stopped run gives it; runs without output= are in {OUTPUTS}/."
        )
    corpus = CorpusOptions.from_options(config["corpus"])
    return Plan(
        corpus=replace(corpus, dataset=None) if corpus.path is not None else corpus,
        model=model,
        objective=objective,
        settings=settings,
        evaluators=make_evaluators(config, unused),
        tracking=TrackingOptions.from_options(config["tracking"]),
        run=RunOptions.from_options(config["run"]),
        output=Path(str(config["output"])).expanduser().absolute() if config["output"] else new_folder(name),
        name=f"{name} {chosen}" if chosen else name,
    )


def make_evaluators(config: dict[str, Any], unused: Unused) -> dict[str, Evaluator]:
    """The chosen evaluators. An option given without an evaluator's name goes to the one that has it."""
    node = config.get("evaluator", {})
    chosen = {name: dict(each) for name, each in node.items() if isinstance(each, dict) and PLUGIN in each}
    known = {name: schema.option_names(registry.load("evaluator", name)) for name in chosen}
    for key in node.keys() - chosen.keys():
        owners = [name for name in chosen if key in known[name] or len(chosen) == 1]
        if isinstance(node[key], dict):
            registry.load("evaluator", key)
            for option in node[key]:
                unused[f"evaluator.{key}.{option}"] = InputError(
                    f"evaluator.{key}.{option} is set, but {key} does not run. Add it to evaluator=."
                )
        elif len(owners) == 1:
            chosen[owners[0]][key] = node[key]
        elif owners:
            raise InputError(
                f"evaluator.{key} could belong to {' or '.join(owners)}. Add evaluator={owners[0]} to run "
                f"one alone, or write evaluator.{owners[0]}.{key}."
            )
        else:
            hint = did_you_mean(key, {option for options in known.values() for option in options})
            unused[f"evaluator.{key}"] = error = InputError(
                f"evaluator.{key} is not an option of evaluator={','.join(chosen) or 'none'}.{hint} "
                "`wordlab plugins evaluator` lists the options."
            )
            if not schema.option_types(f"evaluator.{key}"):
                raise error
    return {
        name: registry.create("evaluator", name, {k: v for k, v in options.items() if k != PLUGIN})
        for name, options in chosen.items()
    }


def refuse_unused(typed: Iterable[str], unused: list[Unused]) -> None:
    """Raises for an option among the `typed` keys that every job has left unused."""
    for key in typed:
        if unused and all(key in each for each in unused):
            raise unused[0][key]


def _create(kind: str, name: str, node: dict[str, Any], unused: Unused) -> Any:
    plugin = registry.load(kind, name)
    known, options = schema.option_names(plugin), {}
    for key, value in node.items():
        if key in known or (key != PLUGIN and not schema.option_types(f"{kind}.{key}")):
            options[key] = value
        elif key != PLUGIN:
            unused[f"{kind}.{key}"] = InputError(
                f"{kind}.{key} is not an option of {name}. Its options are: {', '.join(known) or 'none'}."
            )
    return plugin.from_options(options)
