"""Steps that put the cells of a row in another order, or make it symmetric. All keep its length."""

from collections.abc import Callable

from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs.language import Unfit
from abduction_tx.tasks.programs.row_masks import (
    BY_VALUE,
    ONE_COLOUR,
    Mask,
    chosen_cells,
    every_nth,
    has_parity,
    is_coloured,
)
from abduction_tx.tasks.programs.row_parts import PLACES, REGIONS, SEGMENTS, Cut, Place, index_of_best
from abduction_tx.tasks.programs.row_rules import (
    DISTANCE,
    EITHER,
    SELDOM,
    Edit,
    Family,
    Row,
    chunk_size,
    mixture,
    one_marker,
    shift,
    some_markers,
)
from abduction_tx.tasks.programs.row_summaries import COUNTS, Summary, coloured, first_colour, largest, last_colour

SHUFFLES = Family()  # the commonest orders, which look only at positions, and so can also reorder whole objects
SORTS = Family()
SIMPLE_ORDERS = mixture({SHUFFLES: 3, SORTS: 1})
ORDERS = Family()
AMOUNTS = Family()  # a number that the row itself gives
AMOUNTS.add(3, first_colour, scenes.SMALL_NUMBERS)
AMOUNTS.add(2, first_colour, scenes.DIGITS)
AMOUNTS.add(1, last_colour, scenes.SMALL_NUMBERS)
AMOUNTS.add(0.3, largest, scenes.SMALL_NUMBERS)
AMOUNTS.include(3, COUNTS)


@ORDERS.rule(3)
@SHUFFLES.rule(8)
def reverse(row: Row) -> Row:
    return row[::-1]


@ORDERS.rule(8, by=(*DISTANCE, 3, 5))
@SHUFFLES.rule(4, by=(1, 1, 1, -1, -1, -1, 2, -2))
def rotate(row: Row, by: int) -> Row:
    "Move everything to the right. What leaves the row comes back at the other end."
    by %= len(row)
    return row[-by:] + row[:-by]


ORDERS.add(1.5, shift, by=DISTANCE)
ORDERS.add(2, shift, scenes.ROOMY, by=DISTANCE)
ORDERS.add(1.5, rotate, scenes.GAPPY, by=DISTANCE)
ORDERS.add(1, reverse, scenes.GAPPY)


@ORDERS.rule(2.5, amount=AMOUNTS, move=(rotate, rotate, rotate, shift), direction=(1, -1))
def move_by_amount(row: Row, amount: Summary, move: Callable[[Row, int], Row], direction: int) -> Row:
    return move(row, direction * amount(row))


@ORDERS.rule(0.7, scenes=scenes.SMALL_NUMBERS, direction=(1, -1))
def rotate_rest_by_first(row: Row, direction: int) -> Row:
    return row[:1] + rotate(row[1:], direction * row[0]) if len(row) > 1 else row


@ORDERS.rule(1.5, place=PLACES)
def rotate_to_front(row: Row, place: Place) -> Row:
    return rotate(row, -place(row))


@ORDERS.rule(2.5, count=(1, 1, 1, 1, 2, 2, 3))
@SHUFFLES.rule(1.5, count=(1,))
def swap_ends(row: Row, count: int) -> Row:
    if len(row) < 2 * count:
        return row
    return row[-count:] + row[count:-count] + row[:count]


@ORDERS.rule(2.5, multiple=2)
@ORDERS.rule(0.7)
@SHUFFLES.rule(1)
def swap_pairs(row: Row) -> Row:
    swapped = list(row)
    for index in range(1, len(row), 2):
        swapped[index - 1], swapped[index] = row[index], row[index - 1]
    return swapped


@ORDERS.rule(4, multiple=2)
@ORDERS.rule(0.3)
def swap_halves(row: Row) -> Row:
    return swap_ends(row, len(row) // 2) if len(row) > 1 else row


@ORDERS.rule(0.7, one=(0, 0, 1), other=(1, 2, 3, -2))
def swap_places(row: Row, one: int, other: int) -> Row:
    if len(row) <= max(one, abs(other)):
        raise Unfit
    swapped = list(row)
    swapped[one], swapped[other] = row[other], row[one]
    return swapped


@ORDERS.rule(0.6, scenes=scenes.DIGITS)
def swap_largest_and_smallest(row: Row) -> Row:
    return swap_places(row, index_of_best(row, max), index_of_best(row, min))


@ORDERS.rule(0.8, colour=some_markers)
def swap_with_next(row: Row, colour: int) -> Row:
    swapped = list(row)
    for index in reversed(range(len(row) - 1)):
        if row[index] == colour:
            swapped[index], swapped[index + 1] = swapped[index + 1], colour
    return swapped


@ORDERS.rule(1.2, place=PLACES)
def swap_sides(row: Row, place: Place) -> Row:
    pivot = place(row)
    return row[pivot + 1 :] + [row[pivot]] + row[:pivot]


@ORDERS.rule(7, scenes=scenes.NUMBERS, descending=EITHER)
@SORTS.rule(1, descending=(False, False, True))
def sort(row: Row, descending: bool = False) -> Row:
    return sorted(row, reverse=descending)


@ORDERS.rule(2.5, scenes=scenes.SPARSE, descending=SELDOM)
def sort_and_pack(row: Row, descending: bool) -> Row:
    return sort(coloured(row), descending) + [0] * row.count(0)


@ORDERS.rule(0.7, scenes=scenes.REPEATS)
def group_by_colour(row: Row) -> Row:
    return sorted(row, key=row.index)


@ORDERS.rule(0.6, scenes=scenes.FEW_COLOURS, descending=(True, True, False))
def sort_by_frequency(row: Row, descending: bool) -> Row:
    return sorted(group_by_colour(row), key=row.count, reverse=descending)


@ORDERS.rule(5, scenes=scenes.GAPPY)
def pack(row: Row) -> Row:
    "Gravity: the coloured cells fall to the left."
    return coloured(row) + [0] * row.count(0)


@ORDERS.rule(1, scenes=scenes.GAPPY)
def pack_in_centre(row: Row) -> Row:
    return shift(pack(row), row.count(0) // 2)


@ORDERS.rule(2.5, mask=BY_VALUE)
@ORDERS.rule(2.5, mask=ONE_COLOUR)
def bring_to_front(row: Row, mask: Mask) -> Row:
    chosen = mask(row)
    return [row[index] for index in sorted(range(len(row)), key=chosen.__getitem__, reverse=True)]


@ORDERS.rule(0.7, scenes=scenes.DIGITS, best=(max, min))
def extreme_to_front(row: Row, best: Callable) -> Row:
    place = index_of_best(row, best)
    return [row[place], *row[:place], *row[place + 1 :]]


@ORDERS.rule(1.5, hands=(2, 2, 2, 2, 3), first=(0, 0, 1))
def deal(row: Row, hands: int, first: int) -> Row:
    "Deal the cells out like cards, and put the hands together."
    return [cell for hand in range(hands) for cell in row[(first + hand) % hands :: hands]]


@ORDERS.rule(1.6, multiple=2, from_the_end=EITHER)
def riffle(row: Row, from_the_end: bool) -> Row:
    "Take cells from the two halves in turn."
    half = (len(row) + 1) // 2
    riffled = list(row)
    riffled[::2] = row[:half]
    riffled[1::2] = row[half:][::-1] if from_the_end else row[half:]
    return riffled


@ORDERS.rule(2.5, scenes=mixture({scenes.VARIED: 2, scenes.SYMMETRIC: 1}))
def mirror_first_half(row: Row) -> Row:
    return row[: (len(row) + 1) // 2] + row[: len(row) // 2][::-1]


@ORDERS.rule(0.7, multiple=2)
def copy_first_half(row: Row) -> Row:
    return row[: (len(row) + 1) // 2] + row[: len(row) // 2]


@ORDERS.rule(2, scenes=mixture({scenes.SYMMETRIC: 2, scenes.ROOMY: 1}))
def complete_symmetry(row: Row) -> Row:
    return [cell or image for cell, image in zip(row, row[::-1], strict=True)]


def reflect(row: Row, pivot: int, keep: bool) -> Row:
    "The mirror image about one cell, over the row itself if we `keep` that."
    image = shift(row[::-1], 2 * pivot + 1 - len(row))
    return [cell or other for cell, other in zip(row, image, strict=True)] if keep else image


@ORDERS.rule(0.8, colour=one_marker, backwards=(True, True, False))
def copy_past_marker(row: Row, colour: int, backwards: bool) -> Row:
    "What lies before the marker is written after it too."
    if row.count(colour) != 1:
        raise Unfit
    left = row[: row.index(colour)]
    copied = [*left, colour, *(left[::-1] if backwards else left)]
    return (copied + row[len(copied) :])[: len(row)]


@ORDERS.rule(4, cut=SEGMENTS, edit=SIMPLE_ORDERS)
@ORDERS.rule(1.5, cut=REGIONS, edit=SIMPLE_ORDERS)
@ORDERS.rule(5, cut=SEGMENTS, edit=(reverse,))
@ORDERS.rule(5.5, cut=REGIONS, edit=(reverse,))
def within(row: Row, cut: Cut, edit: Edit) -> Row:
    "Edit each part as if it were a row."
    edited = list(row)
    for part in reversed(cut(row)):
        edited[part] = edit(row[part])
    return edited


SUBSEQUENCES = Family()
SUBSEQUENCES.add(10, is_coloured, scenes.SPARSE)
SUBSEQUENCES.add(2, every_nth, scenes.DIGITS, period=(2,), phase=(0, 1))
SUBSEQUENCES.add(1, has_parity, scenes.DIGITS, remainder=(0, 1))


@ORDERS.rule(3.5, mask=SUBSEQUENCES, edit=mixture({SHUFFLES: 3, SORTS: 2}))
def among(row: Row, mask: Mask, edit: Edit) -> Row:
    "Edit the chosen cells as if they were a row. The others stay where they are."
    cells = chosen_cells(row, mask)
    edited = iter(edit(cells) if cells else cells)
    return [next(edited) if chosen else cell for cell, chosen in zip(row, mask(row), strict=True)]


@ORDERS.rule(1.2, width=chunk_size, order=SHUFFLES)
def reorder_chunks(row: Row, width: int, order: Edit) -> Row:
    starts = order(list(range(0, len(row), width)))
    return [cell for start in starts for cell in row[start : start + width]]
