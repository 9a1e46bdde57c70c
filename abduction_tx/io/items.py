"""What every file format shares: from inputs and outputs as people write them to an `Episode`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.tokens import (
    INVISIBLE,
    has_letter,
    known_answer,
    quote,
    row_ends,
    split_rows,
    split_words,
    unwrap,
    without_question_mark,
)
from abduction_tx.io.words import check_spelling, check_typed_words, compose

MOST_PAIRS = 1_000  # each limit is for one episode
MOST_CELLS = 100_000
MOST_LINES = 20_000
MOST_TEXT = 1_000_000  # characters


def check_size(pairs: int = 0, cells: int = 0, lines: int = 0, characters: int = 0) -> None:
    "Refuse an episode that is past the limits."
    if pairs > MOST_PAIRS or cells > MOST_CELLS:
        limit = f"{MOST_PAIRS:,} pairs or {MOST_CELLS:,} cells"
    elif lines > MOST_LINES or characters > MOST_TEXT:
        limit = f"{MOST_LINES:,} lines or {MOST_TEXT:,} characters"
    else:
        return
    raise AbductionError(f"more than the limit of {limit} in one episode; split it up")


def check_encoding(text: str) -> None:
    if not text.isascii() and re.search("[\ufffd\ud800-\udfff]", text):
        raise AbductionError(f"{quote(text)} is not valid UTF-8 or UTF-16; save the file as UTF-8")


@contextmanager
def located(place: str) -> Iterator[None]:
    "Puts `place` in front of any complaint."
    try:
        yield
    except AbductionError as error:
        raise AbductionError(f"{place}: {error}") from None


_Rows = list[list[str | int]]
_JSON_NAMES = {list: "a list", tuple: "an object", type(None): "null"}


def _not_a_colour(cell: Any) -> AbductionError:
    return AbductionError(f"{quote(str(cell))} stands among colours; use a whole number from 0 to 9, or a dot for 0")


def _json_cell(value: Any) -> str | int:
    if type(value) is int:
        return value
    if type(value) is float:
        if not value.is_integer():
            raise _not_a_colour(value)
        return int(value)
    if isinstance(value, str):
        check_encoding(value)
        words = INVISIBLE.sub("", value).split()
        if len(words) == 1:
            return words[0]
    found = _JSON_NAMES.get(type(value)) or quote(value)
    raise AbductionError(f"{found} stands where a cell should; a cell is one whole number or one word")


def _json_rows(value: Any) -> list[list[Any]]:
    if value is None:
        raise AbductionError("missing; only the output of a query may be left out")
    if not isinstance(value, list):
        raise AbductionError("not a list; write a row as [0, 1, 1] or [[0, 1, 1]]")
    check_size(cells=len(value))
    is_grid = bool(value) and all(isinstance(row, list) for row in value)
    return value if is_grid else [value]


@dataclass(frozen=True)
class RawPair:
    "An input and an output as a file gives them: strings or lists, with `None` for no output."

    place: str  # such as "line 3" or "example 2"
    input: Any
    output: Any


@dataclass
class _Side:
    place: str
    rows: _Rows
    text: str | None = None  # if it was typed


class _SideReader:
    "Brings sides to one form, and keeps count of their size. Typed text is taken for words until we know better."

    def __init__(self, keep_signs: bool) -> None:
        self.keep_signs = keep_signs
        self.cells = 0
        self.characters = 0

    def read(self, value: Any, place: str) -> _Side:
        with located(place):
            if isinstance(value, str):
                self.count(characters=len(value))
                check_encoding(value)
                text = unwrap(INVISIBLE.sub("", value))
                words = split_words(text, self.keep_signs)
                self.count(cells=len(words))
                return _Side(place, [list(words)], text)
            rows = _json_rows(value)
            self.count(cells=sum(map(len, rows)))
            self.count(characters=sum(len(cell) for row in rows for cell in row if isinstance(cell, str)))
            return _Side(place, [[_json_cell(cell) for cell in row] for row in rows])

    def count(self, cells: int = 0, characters: int = 0) -> None:
        self.cells += cells
        self.characters += characters
        check_size(cells=self.cells, characters=self.characters)


def _are_sentences(inputs: list[_Side], outputs: list[_Side]) -> bool:
    if any(len(side.rows) > 1 for side in inputs + outputs):
        return False
    cells = {str(cell) for side in inputs + outputs for cell in side.rows[0]}
    words = {cell for cell in cells if has_letter(cell)}
    if not any(re.search(r"\d", cell) for cell in cells - words):
        return True
    inputs_with_words = [side for side in inputs if not words.isdisjoint(side.rows[0])]
    return len(inputs_with_words) > len(inputs) / 2


def _sentence(side: _Side) -> Item:
    if len(side.rows) > 1:
        raise AbductionError("several rows; the answer to a sentence is one list of words")
    return tuple(compose(str(word)) for word in side.rows[0])


_WHOLE_NUMBER = re.compile(r"([-+]?\d{1,18})(?:\.0*)?")
_RUN = re.compile(r"[\d.·_…]{2,}|…")  # word processors turn three dots into …
_PLAIN_NUMBER = re.compile(r"(?:0|[1-9]\d*)(?:\.0+)?|\d\.")
_BACKGROUND = (".", "·", "_")


def _run(row: list[str | int]) -> str:
    "The row's only cell if that could be several cells run together, and otherwise nothing."
    could_be = len(row) == 1 and isinstance(row[0], str) and _RUN.fullmatch(row[0])
    return str(row[0]).replace("…", "...") if could_be else ""


def _are_run_together(sides: list[_Side]) -> bool:
    runs = [_run(row) for side in sides for row in side.rows]
    unspaced = [len(row) == 1 and isinstance(row[0], str) and row[0].isdecimal() for side in sides for row in side.rows]
    return all(unspaced) or any(run and not _PLAIN_NUMBER.fullmatch(run) for run in runs)


def _colour(cell: str | int) -> int:
    if cell in _BACKGROUND:
        return 0
    number = _WHOLE_NUMBER.fullmatch(str(cell))
    if not number:
        raise _not_a_colour(cell)
    return int(number[1])


def _colours(side: _Side, as_grid: bool) -> Item:
    lengths = {len(row) for row in side.rows}
    if len(lengths) > 1:
        raise AbductionError(f"rows of {min(lengths)} and of {max(lengths)} cells; a grid's rows must be equally long")
    grid = tuple(tuple(map(_colour, row)) for row in side.rows)
    return grid if as_grid or len(grid) > 1 else grid[0]


def _split_into_cells(shown: list[_Side], answers: list[_Side]) -> None:
    "Read the sides again, now that we know them to be colours."
    grids = [side.text for side in shown if side.text is not None and len(split_rows(side.text)) > 1]
    between_rows = {sign for grid in grids for sign in row_ends(grid)}
    for side in shown + answers:
        if side.text is not None:
            rows = split_rows(side.text, may_be_column=not between_rows.isdisjoint(row_ends(side.text)))
            check_size(cells=sum(map(len, rows)))
            side.rows = [list(row) for row in rows]
    if _are_run_together(shown):
        for side in shown + answers:
            side.rows = [list(_run(row)) or row for row in side.rows]
    check_size(cells=sum(len(row) for side in shown + answers for row in side.rows))


def _answer(output: Any) -> Any:
    "A query's known answer, or `None` for any way of leaving it out."
    if isinstance(output, str):
        check_size(characters=len(output))
        return known_answer(unwrap(output))
    if isinstance(output, list):
        cells = (cell for row in _json_rows(output) for cell in row)
        return None if all(cell == "?" for cell in cells) else output
    return output


def _question(query: Any, example_words: set[str | int]) -> Any:
    "A query's input. A question mark at its end goes, unless it is part of a word that the examples show."
    if not isinstance(query, str) or query.rpartition(" ")[2] in example_words:
        return query
    return without_question_mark(query)


def build_episode(examples: list[RawPair], queries: list[RawPair], id: str = "", all_words: bool = False) -> Episode:
    "The episode that these pairs spell, as sentences if `all_words`. A complaint names the pair."
    pairs = examples + queries
    check_size(pairs=len(pairs))
    reader = _SideReader(keep_signs=all_words)
    inputs = [reader.read(pair.input, f"{pair.place}, input") for pair in examples]
    outputs = [reader.read(pair.output, f"{pair.place}, output") for pair in examples]
    example_words = {cell for side in inputs for cell in side.rows[0]}
    answers: list[_Side | None] = []
    for pair in queries:
        inputs.append(reader.read(_question(pair.input, example_words), f"{pair.place}, input"))
        answer = _answer(pair.output)
        answers.append(None if answer is None else reader.read(answer, f"{pair.place}, output"))

    as_words = all_words or _are_sentences(inputs, outputs)
    if not as_words:
        _split_into_cells(inputs + outputs, [side for side in answers if side])
    as_grids = any(len(side.rows) > 1 for side in inputs + outputs)

    def item(side: _Side) -> Item:
        with located(side.place):
            if not any(side.rows):
                raise AbductionError("empty; give at least one cell")
            return _sentence(side) if as_words else _colours(side, as_grids)

    built = [Pair(item(x), item(y) if y else None) for x, y in zip(inputs, [*outputs, *answers], strict=True)]
    episode = Episode(tuple(built[: len(examples)]), tuple(built[len(examples) :]), id)
    if as_words:
        places = [pair.place for pair in pairs]
        if all(side.text is not None for side in inputs):
            check_typed_words(episode, places)
        check_spelling(episode, places)
    return episode
