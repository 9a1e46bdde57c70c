"""Fields that describe and check themselves, so that a setting is defined in one place."""

import math
from collections.abc import Collection
from dataclasses import Field, field, fields
from numbers import Integral, Real
from typing import Any, Literal, get_args, get_origin

from abduction_tx.errors import AbductionError


def option(
    default: Any,
    help: str,
    *,
    least: float = 0,
    most: float = math.inf,
    infinite: bool = False,  # is infinity itself a value?
    choices: Collection[str] | None = None,
) -> Any:
    "A field with its help text. A number must lie from `least` to `most`; `choices` is for names kept in a table."
    metadata = {"help": help, "least": least, "most": most, "infinite": infinite, "choices": choices}
    return field(default=default, metadata=metadata)


class PassedClass(str):
    "The name of a class that the caller passed. It is stored as a name, and is a choice beside those of any table."

    value: type


def options_of(config: Any) -> list[Field[Any]]:
    "The fields of a configuration, or of its class, that `option` made."
    return [setting for setting in fields(config) if "help" in setting.metadata]


def choices_of(setting: Field[Any]) -> tuple[str, ...]:
    "The names that a field accepts, from its `Literal` type or from its table. Empty if it is not a choice."
    if get_origin(setting.type) is Literal:
        return get_args(setting.type)
    return tuple(setting.metadata["choices"] or ())


def check_number(name: str, value: Any, kind: Any = int, least: float = 0, most: float = math.inf) -> None:
    "Refuse a `value` that is not a finite number of this `kind`, `int` or `float`, from `least` to `most`."
    is_number = isinstance(value, Integral if kind is int else Real)
    if is_number and least <= value <= most and value != math.inf:
        return
    noun = "a whole number" if kind is int else "a number"
    span = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
    raise AbductionError(f"{name} is {value!r}; use {noun} {span}")


def check_options(config: Any) -> None:
    "Refuse a configuration that has a field of the wrong kind, or out of its range."
    for setting in options_of(config):
        value = getattr(config, setting.name)
        choices = choices_of(setting)
        if choices and value not in choices and not isinstance(value, PassedClass):
            raise AbductionError(f"{setting.name} is {value!r}; use {' or '.join(choices)}")
        if setting.type is str and not isinstance(value, str):
            raise AbductionError(f"{setting.name} is {value!r}; use a name")
        if setting.type is bool and value not in (True, False):
            raise AbductionError(f"{setting.name} is {value!r}; use True or False")
        if setting.type in (int, float) and not (setting.metadata["infinite"] and value == math.inf):
            check_number(setting.name, value, setting.type, setting.metadata["least"], setting.metadata["most"])
