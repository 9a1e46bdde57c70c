"""How an item is cut into rows and cells, and which ways of doing so a puzzle could be written in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from abduction_tx.episodes import Symbol, characters
from abduction_tx.errors import AbductionError
from abduction_tx.io.lines import quote

Rows = list[list[Any]]
Side = str | Rows  # as it was written, or as a list has it ready

_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|“[^“”]*+”|‘[^‘’]*+’|«[^«»]*+»|`[^`\n]++`|\*\*[^*\n]++\*\*"""
_LIST = r"\[[^\[\]]*+\]|\([^()]*+\)"
_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,3999}+)(?:\.0*+)?")
_PLAIN_DIGITS = str.maketrans(dict(zip("０１２３４５６７８９−·_，、", "0123456789-..,,", strict=True)) | {"…": "..."})


def is_tall(side: Side) -> bool:
    return "\n" in side.strip("\n") if isinstance(side, str) else len(side) > 1


def unquoted(text: str) -> str:
    if not re.fullmatch(_QUOTED, text):
        return text
    return text.strip("*") if text[0] == "*" else re.sub(r'\\(["\\])', r"\1", text[1:-1])


def _masked(text: str) -> str:
    "With what stands in quotes blotted out."
    return re.sub(rf"(?<![^\s,;|\[(])(?:{_QUOTED})(?![^\s,;|\])])", lambda found: "x" * len(found[0]), text)


def _split(text: str, sign: str) -> list[str]:
    spans = (found.span() for found in re.finditer(" +" if sign == " " else re.escape(sign), _masked(text)))
    ends = [0, *chain.from_iterable(spans), len(text)]
    return [text[start:end].strip(" ") for start, end in zip(ends[::2], ends[1::2], strict=True)]


def typed_words(text: str) -> str:
    "Several spaces count as one, unless quotes keep them. Quotes go if they are around every word."
    words = _split(text, " ")
    bare = list(map(unquoted, words))
    return "" if text == "[]" else " ".join(bare if all(map(str.__ne__, words, bare)) else words)


def _in_brackets(text: str) -> list[str]:
    "What stands in the brackets of a list, or of each list in a list. Nothing, if the text is neither."
    text = text.rstrip(",;")
    for lists in (text[1:-1].strip() if text[:1] + text[-1:] in ("[]", "()") else "", text):
        if re.fullmatch(rf"(?:(?:{_LIST})[\s,;]*+)++", _masked(lists)):
            spans = (found.span() for found in re.finditer(_LIST, _masked(lists)))
            return [lists[start + 1 : end - 1].strip().removesuffix(",") for start, end in spans]
    return []


def _lines(text: str) -> list[str]:
    "The header of a Markdown table is a row, unless it is empty or has names above numbers."
    header, *rows = text.split("\n")
    body = "\n".join(rows[1:])
    is_table = rows and re.fullmatch(r"(?=.*\|)(?=.*-)[-:| ]++", rows[0])
    if not is_table or (not re.search("[-:]-", rows[0]) and ("-" in header + body or " " in rows[0])):
        return [header, *rows]
    is_empty = not header.strip("| ") and not re.search(r"\| *+\|", body)
    has_names = re.fullmatch(r"\|?(?: *+[^\W\d][^|]*+\|?)++", header) and re.fullmatch(r"[-\d.|\s]++", body)
    return rows[1:] if is_empty or has_names else [header, *rows[1:]]


def _number(cell: Symbol) -> int:
    "Of the strings that a list or quotes hold, only a colour is a number."
    if isinstance(cell, int):
        return cell
    if not re.fullmatch(r"[0-9]\.?0*+(?<!\d\d)|\.", cell):
        raise AbductionError(f"{quote(cell)} stands among numbers; correct it or, if it is meant, use JSON's strings")
    return 0 if cell == "." else int(cell[0])


@dataclass(frozen=True)
class Notation:
    "A way to write the items of a puzzle."

    row_ends: str = ""  # on one line, the first of these signs that an item has parts its rows
    separators: str = " "  # the first of these that a row has parts its cells
    has_lists: bool = False
    has_numbers: bool = False
    is_unspaced: bool = False  # is each character a cell, in an item that has no separator?

    def split(self, text: str) -> tuple[Rows, bool]:
        "The cells as they were written, and whether they stood in brackets."
        text = unquoted(text.translate(_PLAIN_DIGITS) if self.has_numbers else text).strip(" \n")
        listed = _in_brackets(text) if self.has_lists or text == "[]" else []
        parts = listed or _lines(text)
        if len(parts) == 1 and (signs := [sign for sign in self.row_ends if sign in parts[0]]):
            parts = _split(parts[0], signs[0])
        rows = [self._cells(part) if part else [] for part in parts]
        if self.is_unspaced and all(len(row) == 1 for row in rows):
            rows = [list(characters(row[0])) for row in rows]
        return rows, bool(listed)

    def finds_a_grid(self, texts: list[str]) -> bool:
        return any(len(rows) > 1 and len(rows[0]) > 1 for rows, _ in map(self.split, texts))

    def _cells(self, row: str) -> list[str]:
        if "|" in self.separators and re.fullmatch(r"\|.+\|", row):
            return _split(row[1:-1], "|")
        return _split(row, next((sign for sign in self.separators if sign in _masked(row)), "\n"))

    def _symbol(self, cell: str, is_listed: bool) -> Symbol:
        if (self.has_numbers or is_listed) and (number := _NUMBER.fullmatch(cell)):
            return int(number[1])
        if self.has_lists and not self.has_numbers and re.search(r"^[\[(].|.[\])]$", cell):
            raise AbductionError(f"{quote(cell)} has a stray bracket; close it, or put the symbol in quotes")
        return unquoted(cell) if cell else "."

    def read(self, side: Side) -> Rows:
        if isinstance(side, str):
            rows, is_listed = self.split(side)
            side = [[self._symbol(cell, is_listed) for cell in row] for row in rows]
        if len(widths := set(map(len, side))) > 1:
            raise AbductionError(f"rows of {min(widths)} and of {max(widths)} cells; a grid's must be equally long")
        return [list(map(_number, row)) for row in side] if self.has_numbers else side


def _of_numbers(texts: list[str], row_ends: str, is_typed: bool) -> Notation:
    "Digits are unspaced colours if no item has a separator, or if a dot or a leading zero shows it."
    notation = Notation(row_ends, "\t,|; ", has_lists=True, has_numbers=True)
    grids = [notation.split(text) for text in texts]
    lone = [row[0] for rows, _ in grids for row in rows if len(row) == 1]
    spaced = [cell for rows, _ in grids for row in rows if len(row) > 1 for cell in row]
    dotted = [text for text in texts if re.search("[._]", text)]
    are_decimals = len(dotted) > is_typed and not re.search(r"(?<!\d)[._]|[._](?!\d)|[/\n]", " ".join(dotted))
    is_shown = any(re.fullmatch(r"(?!\d\.$|[1-9]\d*+$|(?:0|[1-9]\d*+)\.0++$)[\d.]{2,}+", cell) for cell in lone)
    could_be = not are_decimals and not re.search(r"\d\d", " ".join(spaced)) and "-" not in "".join(lone)
    return replace(notation, is_unspaced=could_be and (is_shown or not (spaced or any(listed for _, listed in grids))))


def _of_grids(texts: list[str], row_ends: str) -> Notation:
    "A sign parts the cells if every row has it. Rows without spaces are spelt out, unless other cells are words."
    rows = [row for text in texts if text != "[]" for line in _lines(text) for row in _split(line, row_ends or "\n")]
    signs = "".join(sign for sign in ",|;" if all(sign in row for row in rows if len(row) > 1))
    notation = Notation(row_ends, f"\t{signs} ")
    spaced = {cell for text in texts for row in notation.split(text)[0] if len(row) > 1 for cell in row}
    return replace(notation, is_unspaced=all(len(characters(cell)) < 2 for cell in spaced))


def _commas_part_words(inputs: list[str], outputs: list[str]) -> bool:
    "They do if inputs and outputs both have them, or if each such list has a word that also stands alone."
    lists = {text: _split(text, ",") for text in inputs + outputs if "," in _masked(text)}
    if not lists or not all(re.fullmatch(r"[^\s\[\](){}]+", _masked(cell)) for cell in chain(*lists.values())):
        return False
    on_both = lists.keys() & inputs and lists.keys() & outputs
    return bool(on_both) or all(set(cells) & {*inputs, *outputs} for cells in lists.values())


def notations(inputs: list[Side], outputs: list[Side], is_typed: bool) -> Iterator[Notation]:
    "Those that the puzzle could be in, in the order in which to try them."
    given, made = ([side for side in sides if isinstance(side, str)] for sides in (inputs, outputs))
    texts = given + made
    if any(re.search(r"\d", str(side)) for side in inputs + outputs):
        notation = _of_numbers(texts, "/|;", is_typed)
        if notation.finds_a_grid([text for text in texts if re.fullmatch(r"[^\n/]*[;|].*+", text)]):
            yield notation
        yield _of_numbers(texts, "/", is_typed)
    lists = [text for text in texts if is_typed and text != "[]" and _in_brackets(unquoted(text))]
    are_square = any("[" in text for text in lists if text in given or set(made) <= set(lists))
    if not texts or are_square or "," in "".join(lists) or (lists == texts and " " in "".join(lists)):
        has_phrases = any("," in text and re.search(r"\w \w", _masked(text)) for text in lists)
        yield Notation("", "," if has_phrases else ", ", has_lists=True)
    if any(map(is_tall, inputs + outputs)) or (is_typed and "\t" in "".join(texts)):
        yield _of_grids(texts, "")
    elif is_typed:
        notation = _of_grids(texts, "/")
        if notation.finds_a_grid(given) and notation.finds_a_grid(made):
            yield notation
        if _commas_part_words(given, made):
            yield Notation("", ", ")
