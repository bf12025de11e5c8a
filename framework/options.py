"""Typed options. A dataclass field is an option's name, type, default, limits and help, written once."""

import dataclasses
import json
import math
import os
import types
import typing
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

from wordlab.errors import InputError, did_you_mean


def option(
    default: Any,
    help: str,
    *,
    at_least: float | None = None,
    above: float | None = None,
    at_most: float | None = None,
    choices: Sequence[str] | None = None,
) -> Any:
    """A dataclass field with a line of help and limits that `Options` enforces."""
    limits = {"at_least": at_least, "above": above, "at_most": at_most, "choices": choices}
    return dataclasses.field(default=default, metadata={"help": help, **limits})


@dataclasses.dataclass
class Options:
    """Checks every field against its type and limits on construction."""

    group: ClassVar[str]  # the prefix that users type, as in model.dim

    def __post_init__(self) -> None:
        hints = typing.get_type_hints(type(self))
        for field in dataclasses.fields(self):
            name = f"{self.group}.{field.name}"
            value = _typed(name, getattr(self, field.name), hints[field.name])
            if value is not None:
                _check_limits(name, value, field.metadata)
            setattr(self, field.name, value)

    @classmethod
    def from_options(cls, options: typing.Mapping[str, Any]) -> typing.Self:
        """Like `cls(**options)`, but an unknown name gets a suggestion."""
        known = [field.name for field in dataclasses.fields(cls)]
        for name in options:
            if name not in known:
                raise InputError(
                    f"{cls.group}.{name} is not an option of {cls.__name__}.{did_you_mean(name, known)} "
                    f"Its options are: {', '.join(known) or 'none'}."
                )
        return cls(**options)


def flatten(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Dotted keys and their values, spelled as in an override."""
    for key, value in config.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", json.dumps(value) if isinstance(value, bool | None) else str(value)


def _typed(name: str, value: Any, hint: Any) -> Any:
    """`value` as a plain Python scalar of the hinted type. Other kinds of field pass unchecked."""
    allowed = typing.get_args(hint) if typing.get_origin(hint) in (types.UnionType, typing.Union) else (hint,)
    if not set(allowed) <= {bool, int, float, str, types.NoneType}:
        return value
    if isinstance(value, bool) or value is None:
        if type(value) in allowed:
            return value
    elif int in allowed and isinstance(value, Integral):
        return int(value)
    elif float in allowed and isinstance(value, Real) and math.isfinite(value):
        return float(value)
    elif str in allowed and isinstance(value, str | os.PathLike):
        return str(value)
    kinds = {bool: "true or false", int: "a whole number", float: "a finite number", str: "text"}
    raise InputError(f"{name}={value!r} is not valid. Give {' or '.join(kinds[k] for k in allowed if k in kinds)}.")


def _check_limits(name: str, value: Any, limits: typing.Mapping[str, Any]) -> None:
    if (low := limits.get("at_least")) is not None and value < low:
        raise InputError(f"{name}={value} is too small. Give {low} or more.")
    if (low := limits.get("above")) is not None and value <= low:
        raise InputError(f"{name}={value} is too small. Give more than {low}.")
    if (high := limits.get("at_most")) is not None and value > high:
        raise InputError(f"{name}={value} is too large. Give {high} or less.")
    if (choices := limits.get("choices")) is not None and value not in choices:
        raise InputError(f"{name}={value} is unknown.{did_you_mean(value, choices)} Choose from {', '.join(choices)}.")
