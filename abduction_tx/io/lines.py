"""The lines of a text that say something, numbered as an editor numbers them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TextIO

from abduction_tx.errors import AbductionError

MOST_CHARACTERS = 32_000_000  # in one line of JSON Lines, or in a whole file of another format
TOO_LARGE = f"larger than the limit of {MOST_CHARACTERS:,} characters; use JSON Lines, with one task a line"

_COMMENT_OR_FENCE = r"(?:#.*+|//.*+|```++[\w{}.=\t -]*+$)"
_SILENCE = re.compile(rf"[\s\ufeff]*+(?:{_COMMENT_OR_FENCE}[\s\ufeff]*+)*+", re.MULTILINE)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*+m")  # comes along with text that is copied from a terminal


@dataclass(frozen=True)
class Block:
    "Some whole lines of a file."

    first_line: int
    text: str  # empty if none of the lines says anything
    size: int  # characters in the file


def _block(first_line: int, raw: str) -> Block:
    text = _COLOUR_CODE.sub("", raw)
    return Block(first_line, "" if _SILENCE.fullmatch(text) else text, len(raw))


def read_blocks(stream: TextIO) -> Iterator[Block]:
    number = 1
    while text := stream.read(16_384):
        rest = stream.readline(MOST_CHARACTERS + 1)
        whole_lines, _, last_line = text.rpartition("\n")
        if len(last_line) + len(rest) > MOST_CHARACTERS:
            yield _block(number, whole_lines)
            number += text.count("\n")
            raise AbductionError(f"line {number}: {TOO_LARGE}")
        yield _block(number, text + rest)
        number += text.count("\n") + 1


def keep_blocks(blocks: Iterable[Block]) -> list[Block]:
    "The blocks that say something, of a file that must be read whole."
    kept = []
    size = 0
    for block in blocks:
        size += block.size
        if size > MOST_CHARACTERS:
            raise AbductionError(TOO_LARGE)
        if block.text:
            kept.append(block)
    return kept


_NEXT_LINE = re.compile(rf"{_SILENCE.pattern}(.*)", re.MULTILINE)
_COMMENT_LINE = re.compile(rf"\n[ \t\ufeff]*+{_COMMENT_OR_FENCE}", re.MULTILINE)


@dataclass(frozen=True)
class Line:
    number: int
    text: str


def lines_of(blocks: Iterable[Block]) -> Iterator[Line]:
    "The lines that say something."
    for block in blocks:
        number = block.first_line
        counted = 0
        for found in _NEXT_LINE.finditer(block.text):
            if found[1]:
                start = block.text.rfind("\n", 0, found.start(1)) + 1
                number += block.text.count("\n", counted, start)
                counted = start
                yield Line(number, block.text[start : found.end()].lstrip("\ufeff"))


def text_of(blocks: Iterable[Block]) -> str:
    "The whole text with its comments blanked out, so that every line keeps its number."
    parts = []
    number = 1
    for block in blocks:
        parts.append("\n" * (block.first_line - number))
        parts.append(_COMMENT_LINE.sub("\n", "\n" + block.text)[1:])
        number = block.first_line + block.text.count("\n")
    return "".join(parts)
