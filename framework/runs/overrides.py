"""Turns `key=value`, as people type it, into Hydra's override grammar."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Quote, QuotedString, RangeSweep
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from yaml import YAMLError

from wordlab import registry
from wordlab.errors import InputError, did_you_mean
from wordlab.runs import schema

GROUPS = ("corpus", "model", "objective", "evaluator", "tracking", "experiment")
HYDRA_GROUPS = ("hydra/launcher", "hydra/sweeper", "hydra/sweeper/sampler")
EXTRAS = {
    "hydra/launcher/submitit_slurm": "slurm",
    "hydra/launcher/submitit_local": "slurm",
    "hydra/sweeper/optuna": "optuna",
}
MOST_VALUES = 100_000  # of one range
SWEEP_FUNCTION = re.compile(r"(choice|range|glob|sort|shuffle|interval|tag)\(.*\)")
SPAN = re.compile(r"(?:(?:int|float)\(|tag\(\s*log\s*,\s*)*(?P<kind>range|interval)\(.*\)")  # numbers from A to B
QUOTED = r"""'[^']*'|"[^"]*\""""


@dataclass(frozen=True)
class Override:
    """One value for one key."""

    key: str
    value: str  # for people to read
    line: str  # for Hydra


def escape(text: str) -> str:
    """An OmegaConf value that reads back as `text`, with no interpolation."""
    if text == "???":  # OmegaConf's mark of a missing value has no escape
        return "${oc.select:nothing,?}??"
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


def quote(text: str) -> str:
    """The same, as the value of an override."""
    return QuotedString(escape(text), Quote.single).with_quotes()


def split(argument: str) -> tuple[str, str]:
    """The key and the value. Hydra's + and ++ prefixes are accepted, and never needed."""
    key, equals, value = argument.partition("=")
    if not (equals and re.fullmatch(r"\+{0,2}[A-Za-z_][\w./-]*", key, re.ASCII)):
        example = f"corpus.path={argument}" if os.path.exists(argument) else "model.dim=300"
        raise InputError(
            f"{argument!r} is not an override. Write KEY=VALUE, such as {example}, and put a value "
            "that has spaces in quotes."
        )
    return key.lstrip("+"), value


def expand(key: str, value: str, sweep: bool) -> list[Override]:
    """An override for each value that `value` stands for. Commas split text only in a sweep."""
    if key == "evaluator" and not SWEEP_FUNCTION.fullmatch(value):
        # Evaluators do not change the model, so several always share one run.
        names = [_choice(key, name) for name in dict.fromkeys(re.findall(r"""[^\s,+\[\]'"]+""", value))]
        return [Override(key, value, f"{key}=[{','.join(names)}]")]
    if key in GROUPS + HYDRA_GROUPS:
        values = _parse(key, value) if SWEEP_FUNCTION.fullmatch(value) else _texts(value, True)
        if value.startswith("glob("):
            values = [each for each in values if each not in ("default", "none") and not each.startswith("_")] or [
                value
            ]
        return [Override(key, each, f"{key}={_choice(key, each)}") for each in values]
    if key.startswith(("hydra.", "hydra/")):
        return [Override(key, each, f"{key}={each}") for each in _parse(key, value)]
    types = schema.option_types(key)
    if str not in types or types & {int, float} or (sweep and SWEEP_FUNCTION.fullmatch(value)):
        return [Override(key, each, f"++{key}={each}") for each in _parse(key, value)]
    literals = ["null"] * (type(None) in types) + ["true", "false"] * (bool in types)
    return [
        Override(key, each, f"++{key}={each.lower() if each.lower() in literals else quote(each)}")
        for each in _texts(value, sweep and not key.startswith(("output", "tracking.", "run.")))
    ]


def check_extra(choice: str) -> None:
    """Raises if `choice`, which Hydra did not find, comes with one of wordlab's extras."""
    if extra := EXTRAS.get(choice):
        raise InputError(
            f"{'='.join(choice.rsplit('/', 1))} needs the {extra} extra, which is not installed. "
            f'In your clone of wordlab, run: pip install ".[{extra}]"'
        )


def _texts(value: str, commas: bool) -> list[str]:
    pieces = [value]
    if commas and "," in value and not os.path.exists(os.path.expanduser(value)):
        found = re.findall(rf"\s*((?:{QUOTED})(?=,|$)|(?:\\,|[^,])+)", value)
        pieces = [piece.replace("\\,", ",") for piece in found] or pieces
    pieces = [p[1:-1] if re.fullmatch(QUOTED, p) and not os.path.exists(p) else p for p in pieces]
    return [os.path.expanduser(piece) if piece.startswith("~/") else piece for piece in pieces]


def _parse(key: str, value: str) -> list[str]:
    """Hydra's reading of `value`. What it cannot read is text, which the option's own check then judges."""
    if "${" in value and not key.startswith("hydra"):
        return [quote(value)]
    try:
        parsed = OverridesParser.create(GlobalHydra.instance().config_loader()).parse_overrides([f"{key}={value}"])[0]
    except HydraException:
        if value.startswith("[") and value.endswith("]"):
            return [f"[{','.join(map(quote, _texts(value[1:-1], True)))}]"]
        return [quote(value)]
    if not parsed.is_sweep_override():
        return [parsed.get_value_element_as_str()]
    if isinstance(span := parsed.value(), IntervalSweep):  # its ends, which the option's own check judges
        start, end = span.start or 0, span.end or 0
        if "log" in span.tags and start <= 0:
            raise InputError(f"{key}={value} has no logarithm at its start. Begin above 0.")
        values = [f"{start:.15g}", f"{end:.15g}"] if start < end else []
    elif isinstance(span, RangeSweep) and not abs((span.stop or 0) - (span.start or 0)) < MOST_VALUES * abs(span.step):
        raise InputError(f"{key}={value} gives {MOST_VALUES:,} values or more. Take larger steps.")
    else:
        values = list(parsed.sweep_string_iterator())
    if not values:
        raise InputError(f"{key}={value} gives no values to try. List them, as in 50,100 or range(1,6).")
    return values


def _choice(group: str, name: str) -> str:
    """`name`, once it is known to be a choice of the Hydra group."""
    if group == "experiment" and name.lower().endswith((".yaml", ".yml")):
        return _store_experiment(Path(name))
    known = GlobalHydra.instance().config_loader().get_group_options(group)
    if name == "null" and "none" in known:
        return "none"
    if name not in known:
        check_extra(f"{group}/{name}")
        known = [each for each in known if not each.startswith("_")]
        hint = f" For your own text, use corpus.path={name}" if group == "corpus" else ""
        raise InputError(
            f"There is no {group} {name!r}.{did_you_mean(name, known)} Choose from {', '.join(known)}.{hint}"
        )
    if group in registry.CONTRACTS and name in registry.names(group):
        registry.load(group, name)  # raises for a broken plugin
    return name


def _store_experiment(path: Path) -> str:
    """Makes the user's own file a choice of `experiment`."""
    name = f"_file{hash(path) % 2**64}"
    try:
        with path.open("rb") as file:
            node = OmegaConf.load(file)
        if not (isinstance(node, DictConfig) and node):
            raise YAMLError("it holds a list" if node else "it is empty")
    except (OSError, YAMLError, ValueError) as error:
        raise InputError(
            f"Cannot read the experiment {path}: {' '.join(str(error).split())}. "
            "Give a UTF-8 YAML file with sections such as `model:` and `train:`."
        ) from error
    ConfigStore.instance().store(name, node, "experiment", package="_global_")
    return name
