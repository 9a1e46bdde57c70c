"""The lines of a file, the limits on its size, and how a complaint names a place in it."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, TextIO, TypeVar

from abduction_tx.errors import AbductionError

MOST_CHARACTERS = 32_000_000  # in one line of JSON Lines, or in a whole file of another format
TOO_LARGE = f"larger than the limit of {MOST_CHARACTERS:,} characters; use JSON Lines, with one task a line"
LIMITS = {"pairs": 1_000, "cells": 100_000, "lines": 20_000, "characters": 1_000_000}  # for one episode

SILENT_LINE = re.compile(r"^(?:[^\S\n]|\ufeff)*+(?:#.*+|//.*+|```++[\w{}.=\t -]*+)?$", re.MULTILINE)
UNSEEN = re.compile("[\ufeff\u200b\u200e\u200f\u2060]|\x1b\\[[0-9;]*+m")  # the last is a terminal's colour

_Result = TypeVar("_Result")


class Line(NamedTuple):
    number: int
    text: str


def quote(value: Any) -> str:
    "A short and harmless form of something found in a file."
    text = repr(value[:40] if isinstance(value, str) else value)
    return text if len(text) <= 40 else text[:37] + "..."


@contextmanager
def located(place: str) -> Iterator[None]:
    "Puts `place` in front of any complaint."
    try:
        yield
    except AbductionError as error:
        raise AbductionError(f"{place}: {error}") from None


def attempt(function: Callable[..., _Result], *arguments: Any) -> _Result | AbductionError:
    try:
        return function(*arguments)
    except AbductionError as error:
        return error


def check_size(**counts: int) -> None:
    for unit, count in counts.items():
        if count > LIMITS[unit]:
            raise AbductionError(f"more than the limit of {LIMITS[unit]:,} {unit} in one episode; split it up")


def check_encoding(text: str) -> None:
    if not text.isascii() and re.search("[\ufffd\ud800-\udfff]", text):
        raise AbductionError(f"{quote(text)} is not valid UTF-8 or UTF-16; save the file as UTF-8")


def as_text(file: Any) -> io.TextIOWrapper:
    "A binary file in UTF-8 or UTF-16."
    return io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), errors="replace")


def read_lines(stream: TextIO, start: io.StringIO) -> Iterator[Line]:
    "Those that are no comments, as JSON Lines has them. All that is read is copied to `start`, until that is closed."
    for number, text in enumerate(iter(partial(stream.readline, MOST_CHARACTERS + 1), ""), 1):
        if len(text) > MOST_CHARACTERS or (not start.closed and start.tell() > 2 * MOST_CHARACTERS):
            raise AbductionError(f"line {number}: {TOO_LARGE}")
        if not start.closed:
            start.write(text)
        if text != "\n" and not SILENT_LINE.match(text := UNSEEN.sub("", text)):
            yield Line(number, text)


def read_whole(stream: TextIO, start: str = "") -> str:
    "The `start` that was read already, and the rest."
    text = start + stream.read(MOST_CHARACTERS + 1)
    if len(text) > MOST_CHARACTERS:
        raise AbductionError(TOO_LARGE)
    return UNSEEN.sub("", text)
