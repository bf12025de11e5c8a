"""Composes configs with Hydra."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import hydra
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from wordlab.errors import InputError, did_you_mean
from wordlab.runs import overrides, schema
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


@contextmanager
def hydra_session() -> Iterator[None]:
    """Hydra's global state, which the rest of this module needs. Its errors leave as InputError."""
    schema.register()
    try:
        with hydra.initialize_config_module("wordlab.conf", version_base="1.3", job_name="wordlab"):
            yield
    except (HydraException, OmegaConfBaseException) as error:
        causes = [str(each).strip().splitlines() for each in (error, error.__cause__) if each]
        reason = ": ".join(lines[0].rstrip(".") for lines in causes if lines)
        raise InputError(
            f"Cannot compose the config: {reason}. Check the overrides and the experiment file."
        ) from error


def read(root: str, arguments: Sequence[str], sweep: bool = False) -> Request:
    """Reads the overrides of the command `root`. An experiment can turn a run into a sweep."""
    typed = dict(map(overrides.split, arguments))
    axes = _axes(root, typed, sweep)
    first = compose(root, (values[0] for values in axes.values()))
    params = OmegaConf.select(first, "hydra.sweeper.params") or {}
    if params or first.hydra.mode == RunMode.MULTIRUN:
        preset = (f"{key}={','.join(map(str, v)) if OmegaConf.is_list(v) else v}" for key, v in params.items())
        sweep, axes = True, _axes(root, dict(map(overrides.split, preset)) | typed, True)
    for key, values in axes.items():
        if len(values) > 1 and (not sweep or key.startswith(("hydra", "tracking", "run."))):
            can_sweep = root == "train" and not key.startswith(("hydra", "tracking", "run."))
            remedy = "Add -m to sweep over them, or give one" if can_sweep else "Give one"
            raise InputError(f"{key}={typed.get(key, '...')} has several values. {remedy}.")
    return Request(axes, first, sweep)


def compose(root: str, chosen: Iterable[Override]) -> DictConfig:
    return hydra.compose(root, [override.line for override in chosen], return_hydra_config=True)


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


def _axes(root: str, typed: dict[str, str], sweep: bool) -> dict[str, list[Override]]:
    for key in typed:
        _check_section(root, key)
        if key in ("train", "run") or (key.count(".") > 1 and key.split(".")[0] in schema.FIXED):
            raise InputError(f"{key} is not an option. `wordlab plugins` lists them.")
    return {key: overrides.expand(key, value, sweep) for key, value in typed.items()}


def _check_section(root: str, key: str) -> None:
    sections = SECTIONS[root]
    if key.replace("/", ".").partition(".")[0] not in (*sections, "hydra"):
        name = key.rpartition(".")[2]
        homes = [f"{group}.{name}" for group in sections if schema.option_types(f"{group}.{name}")]
        hint = f" Did you mean {' or '.join(homes)}?" if homes else did_you_mean(key, sections)
        raise InputError(f"{key} is not a setting of `wordlab {root}`.{hint} Keys start with {', '.join(sections)}.")
