"""Steps that change chosen cells, spread colours, or follow the rule of a cellular automaton. All keep the row's
length.
"""

from collections.abc import Callable
from itertools import accumulate

from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs.row_arithmetic import SUMS
from abduction_tx.tasks.programs.row_masks import BY_POSITION, BY_VALUE, MASKS, SIMPLE_MASKS, Mask, neighbourhoods
from abduction_tx.tasks.programs.row_orders import pack, rotate
from abduction_tx.tasks.programs.row_parts import coloured_places
from abduction_tx.tasks.programs.row_rules import (
    EITHER,
    SELDOM,
    Edit,
    Family,
    Row,
    RowSetting,
    Table,
    ink,
    ink_or_blank,
    ink_table,
    mixture,
    shift,
    some_markers,
    unchanged,
    wanted,
)
from abduction_tx.tasks.programs.row_summaries import KEY_COLOURS, Summary, coloured

NEW_VALUES = Family()  # what a chosen cell may become
CONDITIONS = Family()
NEIGHBOURS = Family(scenes.GAPPY)
CELLS = mixture({CONDITIONS: 3, NEIGHBOURS: 1.7})


@NEW_VALUES.rule(6, colour=ink)
@NEW_VALUES.rule(5, colour=(0,))
def flood(row: Row, colour: int) -> Row:
    return [colour] * len(row)


@NEW_VALUES.rule(1.2, source=KEY_COLOURS)
@CONDITIONS.rule(0.8, source=KEY_COLOURS)
def flood_with(row: Row, source: Summary) -> Row:
    return flood(row, source(row))


@NEW_VALUES.rule(0.8, side=(1, 1, -1))
def neighbour(row: Row, side: int) -> Row:
    "Each cell's neighbour. The cell at the end stands for its own."
    return row[:1] + row[:-1] if side == 1 else row[1:] + row[-1:]


@CONDITIONS.rule(16, mask=MASKS, change=NEW_VALUES, otherwise=(unchanged,))
@CONDITIONS.rule(1.8, mask=mixture({BY_VALUE: 1, BY_POSITION: 1, SIMPLE_MASKS: 1}), change=SUMS, otherwise=(unchanged,))
@CONDITIONS.rule(0.6, mask=BY_VALUE, change=SUMS, otherwise=SUMS)
def where(row: Row, mask: Mask, change: Edit, otherwise: Edit) -> Row:
    return [new if chosen else old for chosen, new, old in zip(mask(row), change(row), otherwise(row), strict=True)]


@CONDITIONS.rule(4, mask=SIMPLE_MASKS)
def keep_where(row: Row, mask: Mask) -> Row:
    return [cell if chosen else 0 for cell, chosen in zip(row, mask(row), strict=True)]


@CONDITIONS.rule(2, mask=mixture({BY_VALUE: 2, SIMPLE_MASKS: 1}), yes=ink, no=ink_or_blank, zero_too=SELDOM)
@CONDITIONS.rule(1.2, mask=SIMPLE_MASKS, yes=(1,), no=(0, 0, 2), zero_too=EITHER)
def classify(row: Row, mask: Mask, yes: int, no: int, zero_too: bool) -> Row:
    answers = [yes if chosen else no for chosen in mask(row)]
    return [answer if cell or zero_too else 0 for cell, answer in zip(row, answers, strict=True)]


@NEIGHBOURS.rule(2.5, scenes=mixture({scenes.DOTS: 2, scenes.GAPPY: 1}))
def fill_forward(row: Row) -> Row:
    filled = list(row)
    for index in range(1, len(row)):
        filled[index] = row[index] or filled[index - 1]
    return filled


@NEIGHBOURS.rule(
    2, scenes=mixture({scenes.DOTS: 3, scenes.TWO_DOTS: 1}), tie=("left", "left", "blank"), margins=(True, True, False)
)
def fill_from_nearest(row: Row, tie: str, margins: bool) -> Row:
    "Each blank takes the nearest colour. `tie` says what a cell halfway between two gets."
    places = coloured_places(row)
    filled = [row[places[0]] if margins else 0] * places[0]
    for start, stop in zip(places, places[1:], strict=False):
        left, right = row[start], row[stop]
        half, odd = divmod(stop - start - 1, 2)
        middle = left if tie == "left" or left == right else 0
        filled += [left] * (half + 1) + [middle] * odd + [right] * half
    last = row[places[-1]]
    return [*filled, last] + [last if margins else 0] * (len(row) - places[-1] - 1)


@NEIGHBOURS.rule(1, scenes=scenes.DOTS, stride=(-1, -1, 1), both_ways=EITHER)
def fade(row: Row, stride: int, both_ways: bool) -> Row:
    "Blank cells count on from the cell before them, until they leave the colours."
    faded = list(row)
    for index in range(1, len(row)):
        if not row[index] and faded[index - 1]:
            faded[index] = (faded[index - 1] + stride) % 10
    if both_ways and stride < 0:
        return list(map(max, faded, fade(row[::-1], stride, both_ways=False)[::-1]))
    return faded


@NEIGHBOURS.rule(
    1.5, scenes=mixture({scenes.FLAWED: 2, scenes.RUNS: 1, scenes.FEW_COLOURS: 1, scenes.BINARY: 1}), zero_too=EITHER
)
def smooth(row: Row, zero_too: bool) -> Row:
    "A cell between two equal neighbours takes their colour."
    smoothed = [left if left == right and (left or zero_too) else cell for left, cell, right in neighbourhoods(row)]
    smoothed[0], smoothed[-1] = row[0], row[-1]
    return smoothed


@NEIGHBOURS.rule(1.5, scenes=scenes.REPEATS, colour=wanted, victims=("any", "coloured", "blank"), both_ways=EITHER)
def infect(row: Row, colour: int, victims: str, both_ways: bool) -> Row:
    "The colour spreads by one cell."
    prone = {"any": range(10), "coloured": range(1, 10), "blank": range(1)}[victims]
    return [
        colour if cell in prone and (left == colour or (both_ways and right == colour)) else cell
        for left, cell, right in neighbourhoods(row)
    ]


def _famous_rule(setting: RowSetting) -> int:
    return setting.pick(90, 90, 90, 30, 30, 110, 110, 150, 184, 184, 232, 254, 128, 22, 54, 60, 126, 18, 50)


@NEIGHBOURS.rule(2.5, scenes=scenes.BINARY, number=_famous_rule, wrap=SELDOM)
def automaton(row: Row, number: int, wrap: bool) -> Row:
    "One step of an elementary cellular automaton. The bits of Wolfram's `number` are its table."
    alive = [min(cell, 1) for cell in row]
    move = rotate if wrap else shift
    cases = [
        4 * left + 2 * cell + right for left, cell, right in zip(move(alive, 1), alive, move(alive, -1), strict=True)
    ]
    colour = max(row)
    return [colour if number >> case & 1 else 0 for case in cases]


@NEIGHBOURS.rule(1, filled=EITHER, table=ink_table, as_number=EITHER)
def count_neighbours(row: Row, filled: bool, table: Table, as_number: bool) -> Row:
    "Coloured cells, or blank ones as in Minesweeper, show how many coloured neighbours they have."
    shown = list(row)
    for index, (left, cell, right) in enumerate(neighbourhoods(row)):
        if bool(cell) == filled:
            count = 2 - [left, right].count(0)
            shown[index] = count if as_number else table(count)
    return shown


@NEIGHBOURS.rule(
    0.7, scenes=mixture({scenes.FEW_COLOURS: 1, scenes.DIGITS: 2}), up=ink, level=ink_or_blank, down=ink, first=EITHER
)
def slopes(row: Row, up: int, level: int, down: int, first: bool) -> Row:
    marks = [up if cell > last else down if cell < last else level for last, cell in zip(row, row[1:], strict=False)]
    return [row[0] if first else 0, *marks]


@NEIGHBOURS.rule(1)
def creep(row: Row) -> Row:
    "Every cell that has a blank to its right steps into it."
    crept = list(row)
    for index in range(len(row) - 1):
        if row[index] and not row[index + 1]:
            crept[index], crept[index + 1] = 0, row[index]
    return crept


def plus_one(cell: int) -> int:
    return (cell + 1) % 10


def doubled(cell: int) -> int:
    return 2 * cell % 10


@NEIGHBOURS.rule(0.7, scenes=scenes.SMALL_NUMBERS, merge=(plus_one, doubled, doubled), padded=(True, True, False))
def merge_equal_pairs(row: Row, merge: Callable[[int], int], padded: bool) -> Row:
    "A move in the game 2048."
    waiting = coloured(row)
    merged = []
    while waiting:
        cell = waiting.pop(0)
        merged.append(merge(cell) if waiting[:1] == [cell] else cell)
        if waiting[:1] == [cell]:
            waiting.pop(0)
    return merged + [0] * (len(row) - len(merged)) if padded else merged


@NEIGHBOURS.rule(1.5, wall=some_markers)
def pack_against_walls(row: Row, wall: int) -> Row:
    "Cells fall to the left, and the walls stay and stop them."
    packed: Row = []
    for index, cell in enumerate(row):
        if cell == wall:
            packed += [*pack(row[len(packed) : index]), wall]
    return packed + pack(row[len(packed) :])


@NEIGHBOURS.rule(0.8, switch=some_markers, change=NEW_VALUES)
def toggle(row: Row, switch: int, change: Edit) -> Row:
    "Each switch turns the change on, or off again."
    passed = accumulate(cell == switch for cell in row)
    return [
        new if count % 2 and old != switch else old for count, new, old in zip(passed, change(row), row, strict=True)
    ]
