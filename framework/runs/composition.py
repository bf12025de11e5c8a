"""Composes configs with Hydra."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import hydra
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from wordlab.errors import InputError, did_you_mean
from wordlab.runs import overrides, schema
from wordlab.runs.inheritance import inherited
from wordlab.runs.overrides import Override

SECTIONS = {
    "train": (
        "corpus",
        "model",
        "objective",
        "train",
        "evaluator",
        "tracking",
        "run",
        "output",
        "experiment",
    ),
    "eval": ("evaluator", "tracking"),
}


@dataclass
class Request:
    """What a command line asks for."""

    axes: dict[str, list[Override]]  # each key's values
    first: DictConfig  # composed from the first value of each key, with Hydra's own node
    sweep: bool
    search: bool = False  # Optuna chooses the jobs
    spans: dict[str, str] = field(default_factory=dict)  # a search's ranges and intervals, as typed


@contextmanager
def hydra_session() -> Iterator[None]:
    """Hydra's global state, which the rest of this module needs. Its errors leave as InputError."""
    schema.register()
    try:
        with hydra.initialize_config_module("wordlab.conf", version_base="1.3", job_name="wordlab"):
            yield
    except (HydraException, OmegaConfBaseException) as error:
        overrides.check_extra(getattr(error, "missing_cfg_file", None) or "")
        causes = [str(each).strip().splitlines() for each in (error, error.__cause__) if each]
        reason = ": ".join(lines[0].rstrip(".") for lines in causes if lines)
        remedy = "Check the overrides and the experiment file"
        if "BasicLauncherConf" in reason or "BasicSweeperConf" in reason:
            remedy = "Choose the plugin that has that option, such as hydra/launcher=joblib or hydra/sweeper=optuna"
        raise InputError(f"Cannot compose the config: {reason}. {remedy}.") from error


def read(root: str, arguments: Sequence[str], sweep: bool = False) -> Request:
    """Reads the overrides of `root`. An experiment, a launcher or a sweeper can turn a run into a sweep."""
    typed = dict(map(overrides.split, arguments))
    axes = _axes(root, typed, sweep)
    first = compose(root, (values[0] for values in axes.values()))
    launcher, sweeper = (first.hydra[part]._target_.rpartition(".")[2] for part in ("launcher", "sweeper"))
    _check_hydra(first, sweeper)
    params, search = OmegaConf.select(first, "hydra.sweeper.params") or {}, sweeper == "OptunaSweeper"
    if root == "train" and (params or search or launcher != "BasicLauncher" or first.hydra.mode == RunMode.MULTIRUN):
        preset = (f"{key}={','.join(map(str, v)) if OmegaConf.is_list(v) else v}" for key, v in params.items())
        typed = dict(map(overrides.split, preset)) | typed
        sweep, axes = True, _axes(root, typed, True)
    _check_single_values(root, axes, typed, sweep)
    if (folder := f"hydra.{'sweep' if sweep else 'run'}.dir") in typed and root == "train" and not first.output:
        first.output = overrides.escape(str(OmegaConf.select(first, folder)))  # Hydra's names for output=
    return Request(axes, first, sweep, search, _spans(axes, typed, search))


def compose(root: str, chosen: Iterable[Override]) -> DictConfig:
    lines = {override.key: override.line for override in chosen}
    config = _composed(root, list(lines.values()))
    if implied := inherited(config, lines):
        return _composed(root, [*implied, *lines.values()])
    return config


def plain(root: str, config: DictConfig) -> dict[str, Any]:
    """The config as Python values, with the interpolations of its YAML files resolved."""
    values = {}
    for key in map(str, config):
        _check_section(root, key)
        if OmegaConf.is_dict(config[key]) and key != "output":
            values[key] = None if key == "hydra" else OmegaConf.to_container(config[key], resolve=True)
        elif key == "output":
            values[key] = config[key]
        else:
            remedy = f"Write `defaults: [{{override /{key}: NAME}}]` to choose one, and options under `{key}:`"
            raise InputError(f"The experiment sets {key} to {config[key]!r}. {remedy}.")
    return values


def _composed(root: str, lines: list[str]) -> DictConfig:
    try:
        return hydra.compose(root, lines, return_hydra_config=True)
    except (HydraException, OmegaConfBaseException):
        raise
    except Exception as error:  # Hydra takes the shape of `defaults:` and of its own section on trust
        raise HydraException(f"a section is empty or has the wrong form ({error})") from error


def _axes(root: str, typed: dict[str, str], sweep: bool) -> dict[str, list[Override]]:
    for key in typed:
        _check_section(root, key)
        if key in ("train", "run") or (key.count(".") > 1 and key.split(".")[0] in schema.FIXED):
            raise InputError(f"{key} is not an option. `wordlab plugins` lists them.")
    return {key: overrides.expand(key, value, sweep) for key, value in typed.items()}


def _spans(axes: dict[str, list[Override]], typed: dict[str, str], search: bool) -> dict[str, str]:
    spans = {key: span for key in axes if axes[key][1:] and (span := overrides.SPAN.fullmatch(typed[key]))}
    for key, span in spans.items():
        if span["kind"] == "interval" and not search:
            raise InputError(
                f"{key}={span[0]} gives a grid no values to try. List them, as in 50,100 or range(1,6), "
                "or search with hydra/sweeper=optuna."
            )
    return {key: span[0] for key, span in spans.items() if search}


def _check_single_values(root: str, axes: dict[str, list[Override]], typed: dict[str, str], sweep: bool) -> None:
    for key, values in axes.items():
        can_sweep = root == "train" and not key.startswith(("hydra", "tracking", "run.", "train.resume"))
        if len(values) > 1 and not (sweep and can_sweep):
            remedy = "Add -m to sweep over them, or give one" if can_sweep else "Give one"
            raise InputError(f"{key}={typed[key]} has several values. {remedy}.")


def _check_hydra(config: DictConfig, sweeper: str) -> None:
    if sweeper not in ("BasicSweeper", "OptunaSweeper"):
        raise InputError(f"Hydra's {sweeper} is not supported. Use hydra/sweeper=optuna, or leave it out for a grid.")
    if config.hydra.job.chdir:
        raise InputError("hydra.job.chdir=true would break relative paths. Leave it out; each job has its own folder.")


def _check_section(root: str, key: str) -> None:
    sections = SECTIONS[root]
    if key.replace("/", ".").partition(".")[0] not in (*sections, "hydra"):
        name = key.rpartition(".")[2]
        homes = [f"{group}.{name}" for group in sections if schema.option_types(f"{group}.{name}")]
        hint = f" Did you mean {' or '.join(homes)}?" if homes else did_you_mean(key, sections)
        raise InputError(f"{key} is not a setting of `wordlab {root}`.{hint} Keys start with {', '.join(sections)}.")
