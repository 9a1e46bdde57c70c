"""Steps whose output is shorter or longer than their input."""

from operator import add

from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs.row_arithmetic import OPERATIONS, RECOLOURINGS, SUMS, Operation, difference
from abduction_tx.tasks.programs.row_masks import BY_VALUE, ONE_COLOUR, SIMPLE_MASKS, Mask, chosen_cells
from abduction_tx.tasks.programs.row_orders import AMOUNTS, SIMPLE_ORDERS, reverse, within
from abduction_tx.tasks.programs.row_painting import edit_parts
from abduction_tx.tasks.programs.row_parts import (
    REGIONS,
    SEGMENTS,
    THINGS,
    Cut,
    blanks,
    blocks,
    coloured_places,
    gaps,
    runs,
    span,
)
from abduction_tx.tasks.programs.row_rules import (
    EITHER,
    PERIOD,
    SELDOM,
    SMALL,
    Edit,
    Family,
    Row,
    Table,
    colour_table,
    ink,
    ink_or_blank,
    mixture,
    unchanged,
)
from abduction_tx.tasks.programs.row_selections import CHOOSY, MOSTLY_ALL, ONE, Selection, every
from abduction_tx.tasks.programs.row_summaries import Summary, coloured

SHORTER = Family()
LONGER = Family()
RESIZES = Family()  # edits of an object that change its length
REFITTED = Family()
LENGTHS = mixture({SHORTER: 6.5, LONGER: 4, REFITTED: 0.9})

SHORTER.add(4, coloured, scenes.GAPPY)


@SHORTER.rule(
    4.5,
    scenes=mixture({scenes.ONE_MOTLEY: 2, scenes.ONE_BLOCK: 1, scenes.GAPPY: 2, scenes.FRAMED: 2}),
    both_ends=(True, True, True, False),
)
def trim(row: Row, both_ends: bool = True) -> Row:
    return row[span(row)[0]] if both_ends else row[coloured_places(row)[0] :]


@SHORTER.rule(3, left=(0, 1, 1, 1, 2, 2, 3), right=(0, 0, 0, 1))
@SHORTER.rule(1, left=(1,), right=(1,))
@SHORTER.rule(0.4, left=(2,), right=(2,))
@RESIZES.rule(3, left=(0, 1), right=(1,))
def crop(row: Row, left: int, right: int) -> Row:
    return row[left : max(0, len(row) - right)]


@SHORTER.rule(1.5, count=(1, 2, 3, 3, 3, 4, 4, 5))
@RESIZES.rule(3, count=(1, 1, 2, 2, 3))
def take(row: Row, count: int) -> Row:
    return row[:count]


@SHORTER.rule(1, amount=AMOUNTS, skip=(0, 1), rest=SELDOM)
def take_amount(row: Row, amount: Summary, skip: int, rest: bool) -> Row:
    return row[skip + amount(row) :] if rest else row[skip : skip + amount(row)]


@SHORTER.rule(0.4, scenes=scenes.STRETCHED, period=(2,), phase=(0,))
@SHORTER.rule(4, period=PERIOD, phase=(0, 0, -1))
@RESIZES.rule(1, period=(2,), phase=(0,))
def subsample(row: Row, period: int, phase: int) -> Row:
    return row[phase % period :: period]


SHORTER.add(4, chosen_cells, mask=mixture({BY_VALUE: 1, SIMPLE_MASKS: 1}))


@SHORTER.rule(5.5, mask=mixture({ONE_COLOUR: 1, BY_VALUE: 1, SIMPLE_MASKS: 1}))
def delete(row: Row, mask: Mask) -> Row:
    return [cell for cell, chosen in zip(row, mask(row), strict=True) if not chosen]


@SHORTER.rule(
    3.5, scenes=mixture({scenes.RUNS: 3, scenes.REPEATS: 1, scenes.BLOCKS: 1}), cut=(runs, runs, runs, blocks)
)
def collapse_runs(row: Row, cut: Cut = runs) -> Row:
    return [row[part.start] for part in cut(row)]


@SHORTER.rule(3.5, scenes=scenes.REPEATS, zero_too=EITHER, in_order=(False, False, True))
def distinct(row: Row, zero_too: bool, in_order: bool) -> Row:
    colours = list(dict.fromkeys(row if zero_too else coloured(row)))
    return sorted(colours) if in_order else colours


@SHORTER.rule(0.5, scenes=scenes.REPEATS)
def cancel_pairs(row: Row) -> Row:
    "Equal neighbours vanish, again and again."
    stack: Row = []
    for cell in row:
        if stack and stack[-1] == cell:
            stack.pop()
        else:
            stack.append(cell)
    return stack


@SHORTER.rule(3.5, cut=THINGS, select=mixture({ONE: 3, CHOOSY: 1}))
@SHORTER.rule(0.7, cut=SEGMENTS, select=mixture({ONE: 3, CHOOSY: 1}))
@SHORTER.rule(9, cut=REGIONS, select=(every,))
def extract(row: Row, cut: Cut, select: Selection) -> Row:
    return [cell for part in select(row, cut(row)) for cell in row[part]]


@SHORTER.rule(1, cut=THINGS, select=CHOOSY)
def cut_out(row: Row, cut: Cut, select: Selection) -> Row:
    return edit_parts(row, cut, select, lambda cells: [])


SHORTER.add(1.2, within, scenes.GAPPY, cut=(blanks, gaps), edit=RESIZES)
SHORTER.add(2, edit_parts, cut=THINGS, select=MOSTLY_ALL, edit=RESIZES)


def overlay(one: int, other: int) -> int:
    return one or other


def agreement(one: int, other: int) -> int:
    return one if one == other else 0


def either_alone(one: int, other: int) -> int:
    return 0 if one and other else one or other


def stencil(one: int, other: int) -> int:
    return one if other else 0


@SHORTER.rule(
    1.2, scenes=scenes.NUMBERS, multiple=2, operation=(add, add, add, max, max, min, difference), folded=EITHER
)
@SHORTER.rule(
    1.2,
    scenes=mixture({scenes.SPARSE: 1, scenes.BINARY: 1}),
    multiple=2,
    operation=(overlay, overlay, agreement, either_alone, stencil),
    folded=SELDOM,
)
def combine_halves(row: Row, operation: Operation, folded: bool) -> Row:
    second = row[(len(row) + 1) // 2 :]
    return [value % 10 for value in map(operation, row, second[::-1] if folded else second)]


@SHORTER.rule(2.5, scenes=scenes.NUMBERS, operation=(*OPERATIONS, difference, difference))
def combine_neighbours(row: Row, operation: Operation) -> Row:
    return [value % 10 for value in map(operation, row[1:], row)]


@SHORTER.rule(0.4, scenes=scenes.NUMBERS, count=(2, 3, 3), descending=EITHER)
def top(row: Row, count: int, descending: bool) -> Row:
    return sorted(row, reverse=descending)[:count]


@LONGER.rule(4, times=(2, 2, 2, 2, 3))
@RESIZES.rule(2, times=(2,))
def stretch(row: Row, times: int) -> Row:
    return [cell for cell in row for _ in range(times)]


@LONGER.rule(3, times=(2, 2, 2, 3))
def repeat(row: Row, times: int) -> Row:
    return row * times


@LONGER.rule(3.5, shared=(0, 0, 1))
def append_mirror_image(row: Row, shared: int) -> Row:
    return row + row[::-1][shared:]


@LONGER.rule(0.8, edit=mixture({SIMPLE_ORDERS: 2, SUMS: 2, RECOLOURINGS: 0.5}), between=((), (), (0,)))
@LONGER.rule(1, edit=(unchanged, reverse), between=tuple((colour,) for colour in (0, 0, 0, 0, *range(1, 10))))
def append_edited(row: Row, edit: Edit, between: tuple[int, ...]) -> Row:
    return [*row, *between, *edit(row)]


@LONGER.rule(0.7, edit=mixture({SUMS: 3, SIMPLE_ORDERS: 1}))
def interleave_edited(row: Row, edit: Edit) -> Row:
    return [cell for pair in zip(row, edit(row), strict=True) for cell in pair]


@LONGER.rule(3, colour=ink_or_blank, count=SMALL, both_ends=EITHER)
@RESIZES.rule(1, colour=ink, count=(1,), both_ends=EITHER)
def pad(row: Row, colour: int, count: int, both_ends: bool) -> Row:
    padding = [colour] * count
    return padding + row + padding if both_ends else row + padding


@LONGER.rule(0.4, left=ink, right=ink)
def bracket(row: Row, left: int, right: int) -> Row:
    return [left, *row, right]


@LONGER.rule(1.2, count=SMALL, both_ends=EITHER)
@RESIZES.rule(2, count=(1,), both_ends=SELDOM)
def repeat_ends(row: Row, count: int, both_ends: bool) -> Row:
    longer = row + row[-1:] * count
    return row[:1] * count + longer if both_ends else longer


@LONGER.rule(1, count=SMALL)
def append_start(row: Row, count: int) -> Row:
    return row + row[:count]


@LONGER.rule(2, colour=(0,), period=(1, 1, 1, 1, 2, 3), at_end=SELDOM)
@LONGER.rule(1.5, colour=ink, period=(1, 1, 1, 2, 2, 3), at_end=SELDOM)
def intersperse(row: Row, colour: int, period: int, at_end: bool) -> Row:
    "Insert the colour after every `period` cells."
    spaced = []
    for start in range(0, len(row), period):
        spaced += [*row[start : start + period], colour]
    return spaced if at_end and len(row) % period == 0 else spaced[:-1]


@LONGER.rule(1, scenes=scenes.RUNS, colour=ink_or_blank)
def separate_runs(row: Row, colour: int) -> Row:
    return [cell for part in runs(row) for cell in [*row[part], colour]][:-1]


@LONGER.rule(0.5, multiple=2, colour=ink_or_blank)
def insert_in_middle(row: Row, colour: int) -> Row:
    return [*row[: len(row) // 2], colour, *row[len(row) // 2 :]]


@LONGER.rule(2, mask=mixture({BY_VALUE: 3, SIMPLE_MASKS: 1}), colour=(None,))
@LONGER.rule(1.5, mask=mixture({BY_VALUE: 3, SIMPLE_MASKS: 1}), colour=ink_or_blank)
def insert_after(row: Row, mask: Mask, colour: int | None) -> Row:
    "After each chosen cell comes the colour, or else a copy of the cell."
    longer = []
    for cell, chosen in zip(row, mask(row), strict=True):
        longer.append(cell)
        if chosen:
            longer.append(cell if colour is None else colour)
    return longer


@LONGER.rule(1.5, scenes=scenes.SMALL_NUMBERS)
def repeat_by_value(row: Row) -> Row:
    return [cell for cell in row for _ in range(cell)]


@LONGER.rule(0.4, scenes=scenes.SMALL_NUMBERS, colour=ink)
def tally(row: Row, colour: int) -> Row:
    return [mark for cell in row for mark in [colour] * cell + [0]][:-1]


@LONGER.rule(0.4)
def repeat_by_position(row: Row) -> Row:
    return [cell for times, cell in enumerate(row, 1) for _ in range(times)]


@LONGER.rule(0.5, scenes=scenes.SMALL_NUMBERS, whole=EITHER)
def repeat_by_first(row: Row, whole: bool) -> Row:
    return repeat(row[1:], row[0]) if whole else stretch(row[1:], row[0])


@LONGER.rule(0.7, scenes=scenes.FEW_COLOURS, first=colour_table, second=colour_table, keep=EITHER)
def substitute(row: Row, first: Table, second: Table, keep: bool) -> Row:
    "Each colour becomes two."
    return [new for cell in row for new in (cell if keep else first(cell), second(cell))]


OFTEN_REFITTED = Family()
OFTEN_REFITTED.add(3, delete, mask=mixture({ONE_COLOUR: 2, BY_VALUE: 1}))
OFTEN_REFITTED.add(2, collapse_runs, scenes.RUNS, cut=(runs, blocks))
OFTEN_REFITTED.add(2, distinct, scenes.REPEATS, zero_too=(False,), in_order=SELDOM)
OFTEN_REFITTED.add(1.5, stretch, mixture({scenes.LEADING: 1, scenes.VARIED: 1}), times=(2,))


@REFITTED.rule(2, edit=OFTEN_REFITTED, close_up=EITHER)
@REFITTED.rule(1, edit=mixture({SHORTER: 3, LONGER: 1}), close_up=(False,))
def refit(row: Row, edit: Edit, close_up: bool) -> Row:
    "The result, at the length of the row. If we `close_up`, its own blanks go too."
    edited = coloured(edit(row)) if close_up else edit(row)
    return (edited + [0] * len(row))[: len(row)]
