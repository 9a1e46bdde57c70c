"""What every format shares: from inputs and outputs as they were written to an `Episode`."""

# One notation holds for a whole puzzle: the first that reads every input and every example's output. Failing all, the
# items are text, and keep every character. Known answers have no say.

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from abduction_tx.episodes import Episode, Pair, Symbol
from abduction_tx.errors import AbductionError
from abduction_tx.io.lines import attempt, check_encoding, check_size, located, quote
from abduction_tx.io.notations import Notation, Rows, Side, is_tall, notations, typed_words, unquoted
from abduction_tx.io.slips import check_words

ASKING = re.compile(r"""[\[("'`“‘«*]*+[?？❓](?:[\s,;/|\[\]]*+[?？❓])*+[\])"'`”’»*]*+[,;.!。]?(?:\s++|$)""")

_EMPTY: tuple[Any, ...] = ("", [], [[]])

Placed = list[tuple[str, Side]]


@dataclass(frozen=True)
class RawPair:
    "An input and an output as a file gives them: strings or lists, with `None` for no output."

    place: str  # such as "line 3" or "example 2"
    input: Any
    output: Any
    is_typed: bool = False


def _composed(text: str) -> str:
    "`text` with each accented letter as one character. The time for that grows with the square of their number."
    check_encoding(text)
    if not text.isascii() and re.search(r"(?<![\x00-\x7f])[^\x00-\x7f]{201}", text):
        raise AbductionError(f"{quote(text)} is longer than the limit of 200 characters in a word")
    return unicodedata.normalize("NFC", text)


def _json_cell(value: Any) -> Symbol:
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    if isinstance(value, str):
        return _composed(value)
    found = {list: "a list", tuple: "an object", type(None): "null"}.get(type(value)) or quote(value)
    raise AbductionError(f"{found} stands where a cell should; a cell is a whole number or a string")


def _side(place: str, value: Any) -> tuple[str, Side]:
    with located(place):
        if value is None:
            raise AbductionError("missing; only the output of a query may be left out")
        if isinstance(value, str):
            return place, _composed(value)
        value = value if isinstance(value, list) else [value]
        rows = value if value and all(isinstance(row, list) for row in value) else [value]
        return place, [[_json_cell(cell) for cell in row] for row in rows]


def _answer(output: Any, may_be_empty: bool) -> Any:
    "A query's known answer, or `None` for any way of leaving it out."
    if isinstance(output, str) and (asking := ASKING.match(unquoted(output))):
        return asking.string[asking.end() :] or None
    if isinstance(output, list) and re.fullmatch(r"[\[\], ]*+(?:'\?'[\[\], ]*+)++", str(output)):
        return None
    return None if output in _EMPTY and not may_be_empty else output


def _text(side: Side) -> Rows:
    if isinstance(side, str):
        return [side.split(" ") if side else []]
    return [list(map(str, row)) for row in side]


def _typed_text(side: str) -> Rows:
    return _text(typed_words(side))


def _sentence(side: str) -> Rows:
    parts = unquoted(side).split()
    return [[unquoted(word) for part in parts for word in re.findall(r"[^,\[\]]+", part) or [part]]]


def _is_nearly_right(side: Side, is_typed: bool) -> bool:
    "Does it have numbers, or only the signs of a drawing? A JSON string means what it says."
    if isinstance(side, str):
        return is_typed and bool(re.match(r"(?s)(?!.*#).*\d|(?=.*/)\W*+$", side))
    return any(isinstance(cell, int) for row in side for cell in row)


def _notation(inputs: Placed, outputs: Placed, is_typed: bool) -> Notation | None:
    "`None` stands for text. Where only one item is out of step with a notation, that is taken for a slip."
    tall = [place for place, side in inputs + outputs if is_tall(side)]
    if is_typed and len(tall) == 1 and len(outputs) > 1 and tall[0].endswith("output"):
        raise AbductionError(f"{tall[0]}: only this item has several rows; remove the stray one, or put / between them")
    complaint = ""
    for notation in notations([side for _, side in inputs], [side for _, side in outputs], is_typed):
        results = ((place, side, attempt(notation.read, side)) for place, side in inputs + outputs)
        faults = {f"{place}: {error}": side for place, side, error in results if isinstance(error, AbductionError)}
        if not faults:
            return notation
        fault, side = next(iter(faults.items()))
        is_slip = len(faults) == 1 and _is_nearly_right(side, is_typed)
        complaint = fault if is_slip or tall else complaint
        if is_slip and notation.row_ends == "/":
            break
    if complaint:
        raise AbductionError(complaint)
    return None


def _reading(inputs: Placed, outputs: Placed, is_typed: bool) -> Callable[[Any], Rows]:
    "If the outputs differ from the inputs only in what a reading would drop, then that is the rule, and all is kept."
    notation = _notation(inputs, outputs, is_typed)
    read: Callable[[Any], Rows] = notation.read if notation else _typed_text if is_typed else _text
    pairs = [(x, y) for (_, x), (_, y) in zip(inputs, outputs, strict=False) if x != y and not x[:1] == y[:1] == "["]

    def spelt(side: Side) -> str | None:
        rows = read(side) if isinstance(side, str) else []
        return ("" if notation else " ").join(map(str, rows[0])) if len(rows) == 1 else None

    return _text if pairs and all(spelt(x) and spelt(x) == spelt(y) for x, y in pairs) else read


def build_episode(examples: list[RawPair], queries: list[RawPair], id: str = "", all_words: bool = False) -> Episode:
    "The episode that these pairs spell, as sentences if `all_words`. A complaint names the pair."
    pairs = examples + queries
    is_typed = pairs[0].is_typed
    check_size(pairs=len(pairs), characters=sum(len(x) for p in pairs for x in (p.input, p.output) if type(x) is str))
    may_be_empty = any(pair.output in _EMPTY for pair in examples)
    inputs = [_side(f"{pair.place}, input", pair.input) for pair in pairs]
    outputs = [_side(f"{pair.place}, output", pair.output) for pair in examples]
    read: Callable[[Any], Rows] = _sentence if all_words else _reading(inputs, outputs, is_typed)

    def rows(place: str, side: Side) -> Rows:
        with located(place):
            return read(side)

    xs, ys = ([rows(*side) for side in sides] for sides in (inputs, outputs))
    as_grids = any(len(item) > 1 for item in xs + ys)
    for pair in queries:
        answer = _answer(pair.output, may_be_empty)
        ys.append([] if answer is None else rows(*_side(f"{pair.place}, output", answer)))
    check_size(cells=sum(len(row) for item in xs + ys for row in item))

    def item(rows: Rows) -> Any:
        return [] if not any(rows) else rows if as_grids or len(rows) > 1 else rows[0]

    built = [Pair(item(x), item(y) if y else None) for x, y in zip(xs, ys, strict=True)]
    episode = Episode(tuple(built[: len(examples)]), tuple(built[len(examples) :]), id, read in (_text, _typed_text))
    if all_words or (episode.text and is_typed):
        check_words(episode, [pair.place for pair in pairs])
    return episode
