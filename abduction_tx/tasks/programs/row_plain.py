"""The steps that people think of first. Programs of several steps are mostly made of these."""

from functools import partial
from operator import add, eq

from abduction_tx.tasks.programs import row_arithmetic as arithmetic
from abduction_tx.tasks.programs import row_cells as cells
from abduction_tx.tasks.programs import row_lengths as lengths
from abduction_tx.tasks.programs import row_masks as masks
from abduction_tx.tasks.programs import row_moving as moving
from abduction_tx.tasks.programs import row_orders as orders
from abduction_tx.tasks.programs import row_painting as painting
from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs import row_selections as selections
from abduction_tx.tasks.programs.row_parts import blocks, gaps, objects
from abduction_tx.tasks.programs.row_rules import (
    EITHER,
    SMALL,
    Family,
    Row,
    colour_table,
    ink,
    ink_or_blank,
    mixture,
    shift,
    wanted,
)
from abduction_tx.tasks.programs.row_summaries import coloured

PLAIN_OBJECTS = Family(scenes.OBJECTS)
PLAIN_ORDERS = Family()
PLAIN_COLOURS = Family()
PLAIN_LENGTHS = Family()


@PLAIN_OBJECTS.rule(1.5)
def keep_longest(row: Row) -> Row:
    return painting.keep(row, blocks, selections.longest)


@PLAIN_OBJECTS.rule(1.5)
def erase_single_cells(row: Row) -> Row:
    return painting.erase(row, blocks, partial(selections.by_length, compare=eq, limit=1))


@PLAIN_OBJECTS.rule(1, scenes=scenes.LONG_BLOCKS)
def hollow(row: Row) -> Row:
    return orders.within(row, blocks, partial(painting.paint_piece, piece=painting.ends, colour=0, the_rest=True))


@PLAIN_OBJECTS.rule(2, scenes=scenes.ROOMY, both_ways=EITHER)
def grow_by_one(row: Row, both_ways: bool) -> Row:
    return moving.grow(row, partial(moving.fixed, cells_along=1), objects, selections.every, both_ways, colour=0)


@PLAIN_OBJECTS.rule(1, scenes=scenes.PAIRED_DOTS)
def fill_between_equals(row: Row) -> Row:
    return painting.paint(row, gaps, partial(selections.by_sides, compare=eq), painting.from_the_left)


@PLAIN_OBJECTS.rule(1, scenes=scenes.SEVERAL)
def paint_by_length(row: Row) -> Row:
    return painting.paint(row, blocks, selections.every, partial(painting.own_length, more=0))


@PLAIN_OBJECTS.rule(1.5, scenes=mixture({scenes.MOTLEY: 1, scenes.ONE_MOTLEY: 1}))
def reverse_objects(row: Row) -> Row:
    return orders.within(row, objects, orders.reverse)


PLAIN_OBJECTS.add(
    0.8, painting.edit_parts, scenes.LONG_BLOCKS, cut=(blocks,), select=(selections.every,), edit=painting.SHAPES
)
PLAIN_OBJECTS.add(4, shift, scenes.ROOMY, by=SMALL)
PLAIN_OBJECTS.add(1.5, painting.paint, cut=(blocks,), select=selections.ONE, paints=painting.INKS)
PLAIN_OBJECTS.add(1, painting.erase, cut=(blocks,), select=selections.ONE)

PLAIN_ORDERS.add(8, orders.reverse)
PLAIN_ORDERS.add(4, orders.rotate, by=SMALL)
PLAIN_ORDERS.add(3, orders.sort, descending=EITHER)
PLAIN_ORDERS.add(4, orders.pack, scenes.GAPPY)
PLAIN_ORDERS.add(0.8, orders.swap_pairs, multiple=2)
PLAIN_ORDERS.add(0.6, orders.swap_halves, multiple=2)
PLAIN_ORDERS.add(0.6, orders.swap_ends, count=(1,))
PLAIN_ORDERS.add(0.5, orders.mirror_first_half)
PLAIN_ORDERS.add(1, cells.fill_forward, scenes.GAPPY)

PLAIN_COLOURS.add(4, arithmetic.replace, scenes.REPEATS, old=wanted, new=ink_or_blank)
PLAIN_COLOURS.add(2, arithmetic.swap_colours, scenes.REPEATS, one=wanted, other=wanted)
PLAIN_COLOURS.add(1.5, arithmetic.silhouette, scenes.GAPPY, colour=ink)
PLAIN_COLOURS.add(0.7, arithmetic.replace, scenes.GAPPY, old=(0,), new=ink)
PLAIN_COLOURS.add(1, arithmetic.translate, scenes.REPEATS, table=colour_table, zero_too=(False,))
PLAIN_COLOURS.add(3, arithmetic.calculate, operation=(add,), number=(1, 1, 1, 1, 2, 3, -1), zero_too=EITHER)
PLAIN_COLOURS.include(2, arithmetic.SUMS)

PLAIN_LENGTHS.add(5, coloured, scenes.GAPPY)
PLAIN_LENGTHS.add(2, lengths.trim, scenes.GAPPY)
PLAIN_LENGTHS.add(2, lengths.collapse_runs, scenes.RUNS)
PLAIN_LENGTHS.add(1.2, lengths.distinct, scenes.REPEATS, zero_too=(True,), in_order=(False,))
PLAIN_LENGTHS.add(2, lengths.stretch, times=(2,))
PLAIN_LENGTHS.add(1.2, lengths.repeat, times=(2,))
PLAIN_LENGTHS.add(1.2, lengths.append_mirror_image, shared=(0,))
PLAIN_LENGTHS.add(1.5, lengths.crop, left=(1, 1, 2), right=(0, 0, 1))
PLAIN_LENGTHS.add(0.8, lengths.take, count=(3, 3, 4, 5))
PLAIN_LENGTHS.add(1.2, lengths.subsample, period=(2,), phase=(0, 0, 1))
PLAIN_LENGTHS.add(1, lengths.pad, colour=ink_or_blank, count=(1,), both_ends=EITHER)
PLAIN_LENGTHS.add(1.2, lengths.delete, scenes.NUMBERS, mask=masks.BY_VALUE)

NAMED_SCENES = {  # the inputs on which each of `NAMED_STEPS` is shown
    "reverse": scenes.VARIED,
    "rotate-left-1": scenes.VARIED,
    "rotate-right-1": scenes.VARIED,
    "shift-left-2": scenes.GAPPY,
    "shift-right-2": scenes.GAPPY,
    "sort": scenes.NUMBERS,
    "swap-pairs": scenes.VARIED,
    "swap-ends": scenes.VARIED,
    "mirror-left-half": scenes.VARIED,
    "pack-left": scenes.GAPPY,
    "pack-right": scenes.GAPPY,
    "fill-right": scenes.DOTS,
    "fill-between": scenes.PAIRED_DOTS,
    "grow": scenes.ROOMY,
    "hollow": scenes.BLOCKS,
    "erase-singles": scenes.BLOCKS,
    "keep-longest": scenes.BLOCKS,
    "paint-by-length": scenes.BLOCKS,
    "add-1": scenes.DIGITS,
    "drop-zeros": scenes.GAPPY,
    "trim": scenes.GAPPY,
    "collapse-runs": scenes.RUNS,
    "double-cells": scenes.VARIED,
    "repeat-twice": scenes.VARIED,
}
