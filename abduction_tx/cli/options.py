"""Messages, truth values, and flags derived from a configuration's fields."""

import argparse
import sys
from types import UnionType
from typing import Any, NamedTuple, get_args

from abduction_tx.config import choices_of, options_of
from abduction_tx.hardware import Hardware
from abduction_tx.progress import printable
from abduction_tx.search.options import SEARCHES, Voting


def say(message: str) -> None:
    "Print one line on standard error."
    print(printable(message), file=sys.stderr)


class Flag(NamedTuple):
    kind: Any  # bool, int, float or str
    help: str
    choices: tuple[str, ...] = ()


def flags_of(config: type) -> dict[str, Flag]:
    "A flag for each field of a configuration."
    flags = {}
    for field in options_of(config):
        kind = get_args(field.type)[0] if isinstance(field.type, UnionType) else field.type  # int, of int | None
        flags[field.name] = Flag(kind, field.metadata["help"], choices_of(field))
    return flags


def _truth(word: str) -> bool:
    "The value of a flag such as `--gated False`."
    if word.lower() not in ("true", "yes", "1", "false", "no", "0"):
        raise argparse.ArgumentTypeError(f"{word!r} is neither true nor false")
    return word.lower() in ("true", "yes", "1")


def add_flags(parser: argparse.ArgumentParser, title: str, flags: dict[str, Flag]) -> None:
    "A group of flags under one heading. Each is `None` unless given."
    add = parser.add_argument_group(title).add_argument
    for name, flag in flags.items():
        spelling = "--" + name.replace("_", "-")
        if flag.choices:
            add(spelling, choices=flag.choices, help=flag.help)
        elif flag.kind is bool:
            add(spelling, type=_truth, nargs="?", const=True, metavar="true|false", help=flag.help)
        else:
            add(spelling, type=flag.kind, metavar={int: "N", float: "X", str: "NAME"}[flag.kind], help=flag.help)


def given(options: argparse.Namespace, flags: dict[str, Flag]) -> dict[str, Any]:
    "The values of those `flags` that were given."
    return {name: value for name in flags if (value := getattr(options, name)) is not None}


HARDWARE_FLAGS = flags_of(Hardware)
SEARCH_FLAGS = {"search": Flag(str, "how to look for a hypothesis", tuple(SEARCHES))}
for _options in (*(options for _, options in SEARCHES.values()), Voting):
    SEARCH_FLAGS |= flags_of(_options)
