"""What a stroke of the brush, or a change of size, does to the text in the editor's box."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.files import read_text
from abduction_tx.io.tokens import without_comment
from abduction_tx.io.typed import typed_text
from abduction_tx.viz.colours import ARC_COLOURS
from abduction_tx.viz.layout import rows_of

MOST_PICTURES = 24
LONGEST_ROW = 96
LONGEST_SIDE = 30  # of a grid
LIMITS = f"rows of up to {LONGEST_ROW} cells, or grids of up to {LONGEST_SIDE} × {LONGEST_SIDE}"


class Picture(NamedTuple):
    "An input or a known output."

    pair: str  # such as "example 2"
    label: str
    rows: tuple[Item, ...]


def pictures_of(episode: Episode) -> list[Picture]:
    "Every input and known output, in order."
    pictures = []
    for name, pairs, output_name in (("example", episode.examples, "output"), ("query", episode.queries, "answer")):
        for number, pair in enumerate(pairs, 1):
            pair_name = f"{name} {number}"
            pictures.append(Picture(pair_name, pair_name, tuple(rows_of(pair.input))))
            if pair.output is not None:
                pictures.append(Picture(pair_name, output_name, tuple(rows_of(pair.output))))
    return pictures


def _cells(episode: Episode) -> list[int]:
    return [cell for picture in pictures_of(episode) for row in picture.rows for cell in row]


def paintable(episode: Episode) -> bool:
    "Is it a puzzle of a few rows or grids of ARC's colours?"
    pictures = pictures_of(episode)
    sides = [side for picture in pictures for side in (len(picture.rows), *map(len, picture.rows))]
    longest = LONGEST_ROW if episode.kind == "rows" else LONGEST_SIDE
    if len(pictures) > MOST_PICTURES or not all(1 <= side <= longest for side in sides):
        return False
    return all(cell in range(len(ARC_COLOURS)) for cell in _cells(episode))


def read_puzzle(text: str) -> Episode:
    "The one puzzle in the box."
    episodes = read_text(text, "your puzzle")
    if len(episodes) != 1:
        raise AbductionError(f"the box holds {len(episodes)} puzzles; keep one")
    return episodes[0]


_LIKE_A_DECIMAL = re.compile(r"(\d\d)\.")  # painting .11. gives 111., which may be read as one number


def _change_cell(text: str, cells: list[int], owners: list[int], index: int, colour: int) -> str:
    "The text after the cell at `index` has been given a new colour. `owners` has the number of each cell's picture."
    old = cells[index]
    wanted = [*cells[:index], colour, *cells[index + 1 :]]
    spellings = "0.·_" if old == 0 else str(old)
    places = [place for place, character in enumerate(text) if character in spellings]
    alike = [other for other, cell in enumerate(cells) if cell == old]
    rank = alike.index(index)
    untried = [*range(rank, len(places)), *range(min(rank, len(places)))]
    while untried:
        guess = untried.pop(0)
        plain = text[: places[guess]] + str(colour) + text[places[guess] + 1 :]
        for attempt in dict.fromkeys([plain, _LIKE_A_DECIMAL.sub(r"\g<1>0", plain)]):
            with suppress(AbductionError):
                found = _cells(read_puzzle(attempt))
                if found == wanted:
                    return attempt
                hits = [other for other in alike if len(found) == len(cells) and found[other] != old]
                if hits and owners[hits[0]] == owners[index]:
                    better = guess + rank - alike.index(hits[0])
                    untried.sort(key=better.__ne__)  # it comes next, unless it has been tried
                elif hits:
                    rest = sum(owners[other] == owners[hits[0]] for other in alike if other > hits[0])
                    untried = [other for other in untried if not guess < other <= guess + rest]
    raise AbductionError("the canvas cannot find this cell in the text; change it in the box")


@dataclass(frozen=True)
class Stroke:
    picture: int  # among the episode's `pictures_of`
    row: int
    cell: int
    brush: int  # a colour


def paint(text: str, stroke: Stroke) -> str:
    "The text after a stroke. A cell that already has the brush's colour is cleared."
    episode = read_puzzle(text)
    places = []
    for number, picture in enumerate(pictures_of(episode)):
        for row, colours in enumerate(picture.rows):
            places += [(number, row, cell) for cell in range(len(colours))]
    place = (stroke.picture, stroke.row, stroke.cell)
    if not paintable(episode) or place not in places:
        return text  # the text changed while the click was on its way
    index = places.index(place)
    cells = _cells(episode)
    colour = 0 if cells[index] == stroke.brush else stroke.brush
    owners = [number for number, _, _ in places]
    return text if colour == cells[index] else _change_cell(text, cells, owners, index, colour)


@dataclass(frozen=True)
class Resize:
    picture: int
    height: int
    width: int


def _with_size(rows: tuple[Item, ...], height: int, width: int) -> tuple[Item, ...]:
    rows = (rows + ((),) * height)[:height]
    return tuple((row + (0,) * width)[:width] for row in rows)


def _comments(text: str) -> str:
    comments = ""
    for line in map(str.strip, text.splitlines()):
        if remark := line.removeprefix(without_comment(line)).strip():
            comments += f"{remark}\n" if remark.startswith("#") else f"# {remark}\n"
    return comments


def resize(text: str, size: Resize) -> str:
    "The text after one row or grid has been given another size."
    episode = read_puzzle(text)
    grids = [picture.rows for picture in pictures_of(episode)]
    if not paintable(episode) or size.picture >= len(grids):
        return text
    grids[size.picture] = _with_size(grids[size.picture], size.height, size.width)
    remaining = iter(grids)
    pairs = []
    for pair in episode.examples + episode.queries:
        given = next(remaining)
        pairs.append(Pair(given, None if pair.output is None else next(remaining)))
    shown = len(episode.examples)
    resized = replace(episode, examples=tuple(pairs[:shown]), queries=tuple(pairs[shown:]))
    if not paintable(resized):
        raise AbductionError(f"the canvas takes {LIMITS}")
    text = _comments(text) + typed_text(resized)
    if pictures_of(read_puzzle(text)) != pictures_of(resized):
        raise AbductionError("a lone column would be read as a row; first make one grid at least 2 × 2")
    return text
