"""The lines of a text that say something, numbered as an editor numbers them. Comments and code fences say nothing."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TextIO

from abduction_tx.errors import AbductionError

MOST_CHARACTERS = 32_000_000  # in one line of JSON Lines, or in a whole file of another format
TOO_LARGE = f"larger than the limit of {MOST_CHARACTERS:,} characters; use JSON Lines, with one task a line"

_COMMENT_LINE = re.compile(r"^(?:[^\S\n]|\ufeff)*+(?:#.*+|//.*+|```++[\w{}.=\t -]*+)?$", re.MULTILINE)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*+m")  # comes along with text that is copied from a terminal


class Line(NamedTuple):
    number: int
    text: str


def as_text(file: Any) -> io.TextIOWrapper:
    "A binary file in UTF-8 or UTF-16."
    return io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), errors="replace")


def _without_comments(text: str) -> str:
    return _COMMENT_LINE.sub("", _COLOUR_CODE.sub("", text))


def read_lines(stream: TextIO) -> Iterator[Line]:
    for number, raw in enumerate(iter(partial(stream.readline, MOST_CHARACTERS + 1), ""), 1):
        if len(raw) > MOST_CHARACTERS:
            raise AbductionError(f"line {number}: {TOO_LARGE}")
        if raw != "\n" and (text := _without_comments(raw.removesuffix("\n"))):
            yield Line(number, text.lstrip("\ufeff"))


def read_whole(stream: TextIO, head: Sequence[Line] = ()) -> str:
    "The lines that were read already and the rest, with comments blanked out, so that every line keeps its number."
    text = ""
    for line in head:
        text += "\n" * (line.number - 1 - text.count("\n")) + line.text + "\n"
    text += stream.read(MOST_CHARACTERS + 1)
    if len(text) > MOST_CHARACTERS:
        raise AbductionError(TOO_LARGE)
    return _without_comments(text)
