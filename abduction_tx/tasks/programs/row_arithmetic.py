"""Steps that give each cell a new value: by a table, by arithmetic on digits, or by a scan. All keep the row's
length.
"""

from collections.abc import Callable
from itertools import accumulate
from operator import add, floordiv, mod, mul, sub, xor

from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs.row_masks import is_coloured
from abduction_tx.tasks.programs.row_orders import among, rotate, within
from abduction_tx.tasks.programs.row_parts import SEGMENTS
from abduction_tx.tasks.programs.row_rules import (
    EITHER,
    EXTREME,
    SELDOM,
    Edit,
    Family,
    Row,
    Table,
    colour_table,
    ink,
    ink_or_blank,
    mixture,
    shift,
    wanted,
)
from abduction_tx.tasks.programs.row_summaries import (
    KEY_COLOURS,
    Summary,
    first_colour,
    largest,
    last_colour,
    smallest,
)

Operation = Callable[[int, int], int]

RECOLOURINGS = Family(mixture({scenes.REPEATS: 3, scenes.VARIED: 2, scenes.OBJECTS: 1}))
SUMS = Family(scenes.NUMBERS)  # each digit on its own
SCANS = Family(scenes.NUMBERS)  # each digit with others
PARTLY = Family()
ARITHMETIC = mixture({SUMS: 4, SCANS: 6, PARTLY: 1})


@RECOLOURINGS.rule(4, old=wanted, new=ink_or_blank)
@RECOLOURINGS.rule(1, scenes=scenes.GAPPY, old=(0,), new=ink)
def replace(row: Row, old: int, new: int) -> Row:
    return [new if cell == old else cell for cell in row]


@RECOLOURINGS.rule(3, one=wanted, other=wanted)
@RECOLOURINGS.rule(0.4, scenes=scenes.GAPPY, one=wanted, other=(0,))
def swap_colours(row: Row, one: int, other: int) -> Row:
    partners = {one: other, other: one}
    return [partners.get(cell, cell) for cell in row]


@RECOLOURINGS.rule(1, first=wanted, second=wanted, third=wanted)
def cycle_colours(row: Row, first: int, second: int, third: int) -> Row:
    successors = {first: second, second: third, third: first}
    return [successors.get(cell, cell) for cell in row]


@RECOLOURINGS.rule(1, one=wanted, for_one=ink, other=wanted, for_other=ink_or_blank)
def replace_two(row: Row, one: int, for_one: int, other: int, for_other: int) -> Row:
    replacements = {one: for_one, other: for_other}
    return [replacements.get(cell, cell) for cell in row]


@RECOLOURINGS.rule(0.8, scenes=scenes.FEW_COLOURS, first=wanted, second=wanted, colour=ink_or_blank)
def replace_pair(row: Row, first: int, second: int, colour: int) -> Row:
    "Wherever the two colours follow each other, both are painted."
    painted = list(row)
    for index in range(len(row) - 1):
        if row[index : index + 2] == [first, second]:
            painted[index : index + 2] = [colour, colour]
    return painted


@RECOLOURINGS.rule(6, table=colour_table, zero_too=(False,) * 5 + (True,))
def translate(row: Row, table: Table, zero_too: bool) -> Row:
    return [table(cell) if cell or zero_too else 0 for cell in row]


@RECOLOURINGS.rule(1.5, scenes=scenes.GAPPY, colour=ink)
def silhouette(row: Row, colour: int) -> Row:
    return [colour if cell else 0 for cell in row]


@RECOLOURINGS.rule(3, source=KEY_COLOURS)
def all_like(row: Row, source: Summary) -> Row:
    return silhouette(row, source(row))


@RECOLOURINGS.rule(0.7, scenes=scenes.GAPPY, colour=ink)
def negative_in(row: Row, colour: int) -> Row:
    return [0 if cell else colour for cell in row]


@RECOLOURINGS.rule(1.5, scenes=mixture({scenes.BINARY: 3, scenes.ONE_BLOCK: 1}))
def negative(row: Row) -> Row:
    return negative_in(row, max(row))


@RECOLOURINGS.rule(0.8, one=(first_colour,), other=(last_colour,))
@RECOLOURINGS.rule(0.5, one=(largest,), other=(smallest,))
def swap_key_colours(row: Row, one: Summary, other: Summary) -> Row:
    return swap_colours(row, one(row), other(row))


def _in_order_of_appearance(row: Row) -> Row:
    return list(dict.fromkeys(filter(None, row)))


@RECOLOURINGS.rule(0.8, scenes=scenes.REPEATS, by=(1, -1))
def pass_colours_on(row: Row, by: int) -> Row:
    "Each colour becomes the next one to appear. Two colours are swapped."
    colours = _in_order_of_appearance(row)
    return [colours[(colours.index(cell) + by) % len(colours)] if cell else 0 for cell in row]


@RECOLOURINGS.rule(0.5, scenes=scenes.REPEATS)
def number_colours(row: Row) -> Row:
    colours = _in_order_of_appearance(row)
    return [colours.index(cell) + 1 if cell else 0 for cell in row]


def difference(one: int, other: int) -> int:
    return abs(one - other)


def taken_from(one: int, other: int) -> int:
    return other - one


@SUMS.rule(6, operation=(add,), number=(1, 1, 1, 1, 1, 2, 2, 3, 3, 4, 5, 5, 7, -1, -1, -1, -2), zero_too=EITHER)
@SUMS.rule(2, operation=(mul,), number=(2, 2, 2, 3, 3, 7), zero_too=(True,))
@SUMS.rule(2, operation=(taken_from,), number=(9, 9, 10), zero_too=EITHER)
@SUMS.rule(1.2, operation=(mod, mod, floordiv), number=(2, 2, 2, 3, 3, 4, 5), zero_too=(True,))
@SUMS.rule(0.7, operation=(min, max), number=(3, 4, 5, 5, 6), zero_too=EITHER)
@SUMS.rule(0.3, operation=(pow,), number=(2,), zero_too=(True,))
def calculate(row: Row, operation: Operation, number: int, zero_too: bool) -> Row:
    "Only the last digit of each result is kept."
    return [operation(cell, number) % 10 if cell or zero_too else 0 for cell in row]


@SUMS.rule(1.5, number=(1, 1, 1, 2, 3, -1))
def add_round_colours(row: Row, number: int) -> Row:
    "After 9 comes 1, and the background stays."
    return [(cell + number - 1) % 9 + 1 if cell else 0 for cell in row]


@SUMS.rule(1.2, number=(-1, -1, -1, -2, -3, 1, 2))
def add_within_bounds(row: Row, number: int) -> Row:
    return [min(9, max(0, cell + number)) if cell else 0 for cell in row]


@SCANS.rule(2, operation=(add,), first=(0, 0, 1), zero_too=(True, True, True, False))
def with_position(row: Row, operation: Operation, first: int, zero_too: bool) -> Row:
    return [operation(cell, index) % 10 if cell or zero_too else 0 for index, cell in enumerate(row, first)]


@SCANS.rule(1.2, source=(first_colour, first_colour, last_colour), operation=(add,), zero_too=EITHER)
@SCANS.rule(0.6, source=(smallest, smallest, largest), operation=(difference,), zero_too=SELDOM)
def with_summary(row: Row, source: Summary, operation: Operation, zero_too: bool) -> Row:
    return calculate(row, operation, source(row), zero_too)


@SCANS.rule(0.7, operation=(add,))
@SCANS.rule(1, scenes=scenes.FEW_DIGITS, operation=(add,))
@SCANS.rule(1.5, scenes=scenes.SMALL_SUM, operation=(add,))
@SCANS.rule(2.5, operation=EXTREME)
@SCANS.rule(0.4, scenes=scenes.BINARY, operation=(xor,))
def running(row: Row, operation: Operation) -> Row:
    return [value % 10 for value in accumulate(row, operation)]


OPERATIONS = (add, add, add, add, difference, difference, difference, sub, max, max, min)


@SCANS.rule(4.5, operation=OPERATIONS, edge=("keep", "keep", "wrap", "zero"), side=(1, -1))
@SCANS.rule(0.6, scenes=scenes.BINARY, operation=(xor,), edge=("keep", "wrap"), side=(1, -1))
def with_neighbour(row: Row, operation: Operation, edge: str, side: int) -> Row:
    "`edge` says what becomes of the cell that has no neighbour on that side."
    results = [value % 10 for value in map(operation, row, rotate(row, side))]
    end = 0 if side == 1 else -1
    results[end] = {"keep": row[end], "wrap": results[end], "zero": 0}[edge]
    return results


@SCANS.rule(2, operation=(add, add, max, max, min), itself=(True, True, False), wrap=SELDOM)
def with_both_neighbours(row: Row, operation: Operation, itself: bool, wrap: bool) -> Row:
    "Combine the two neighbours of each cell, and perhaps the cell itself."
    move = rotate if wrap else shift
    left, right = move(row, 1), move(row, -1)
    if operation is min and not wrap:  # background beyond the ends would always be the least
        left[0], right[-1] = row[0], row[-1]
    results = map(operation, left, right)
    return [value % 10 for value in (map(operation, results, row) if itself else results)]


@SCANS.rule(0.8, operation=(add, add, max, min, difference))
def with_mirror_image(row: Row, operation: Operation) -> Row:
    return [value % 10 for value in map(operation, row, row[::-1])]


@SCANS.rule(0.5, first=(0, 1, 1), descending=SELDOM)
def rank(row: Row, first: int, descending: bool) -> Row:
    values = sorted(set(row) - {0}, reverse=descending)
    return [values.index(cell) + first if cell else 0 for cell in row]


@SCANS.rule(0.4, base=(10,), number=(1, 1, -1))
@SCANS.rule(0.6, scenes=scenes.BINARY, base=(2,), number=(1, 1, 1, -1))
def add_with_carry(row: Row, base: int, number: int) -> Row:
    "Read the row as one number. In base 2, any colour is a one."
    one = max(row) if base == 2 else 1
    digits = []
    carry = number
    for cell in reversed(row):
        carry, digit = divmod(min(cell, base - 1) + carry, base)
        digits.append(digit * one)
    return digits[::-1]


@PARTLY.rule(0.6, scenes=scenes.DIGITS, edit=SUMS)
def spare_first(row: Row, edit: Edit) -> Row:
    return row[:1] + edit(row)[1:]


PARTLY.add(2, among, scenes.SPARSE, mask=(is_coloured,), edit=SCANS)
PARTLY.add(0.7, within, cut=SEGMENTS, edit=SCANS)
