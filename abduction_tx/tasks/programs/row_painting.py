"""Steps that recolour, erase or reshape objects where they stand, or fill the gaps between them."""

from collections.abc import Callable
from functools import partial

from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs.row_arithmetic import SUMS
from abduction_tx.tasks.programs.row_cells import flood
from abduction_tx.tasks.programs.row_orders import SHUFFLES, SIMPLE_ORDERS, reverse, within
from abduction_tx.tasks.programs.row_parts import (
    SEGMENTS,
    THINGS,
    Cut,
    Parts,
    blanks,
    blocks,
    coloured_places,
    gaps,
    objects,
    places_of,
    size,
)
from abduction_tx.tasks.programs.row_rules import (
    EITHER,
    SELDOM,
    Edit,
    Family,
    Row,
    Table,
    ink,
    ink_or_blank,
    ink_table,
    inks,
    mixture,
)
from abduction_tx.tasks.programs.row_selections import (
    CHOOSY,
    GAP_SELECTIONS,
    MOSTLY_ALL,
    ONE,
    SELECTIONS,
    Selection,
    every,
    every_other,
    longest,
    nth,
    shortest,
)
from abduction_tx.tasks.programs.row_summaries import DIGESTS, KEY_COLOURS, Summary, colour_by_frequency, digit

Paints = Callable[[Row, Parts], Row]  # a colour for each part

INKS = Family()
PAINTS = Family()  # colours that differ from object to object
GAP_PAINTS = Family()
PIECES = Family()  # some cells of an object
SHAPES = Family()  # edits of an object that keep its length
CENTRES = Family()
PAINTING = Family()


@INKS.rule(1, colour=ink)
@GAP_PAINTS.rule(4, colour=ink)
def one_colour(row: Row, parts: Parts, colour: int) -> Row:
    return [colour] * len(parts)


@PAINTS.rule(2.5, source=KEY_COLOURS)
@GAP_PAINTS.rule(0.5, source=KEY_COLOURS)
def key_colour(row: Row, parts: Parts, source: Summary) -> Row:
    return [source(row)] * len(parts)


@PAINTS.rule(3, more=(0,) * 8 + (1, -1))
@GAP_PAINTS.rule(1, more=(0,))
def own_length(row: Row, parts: Parts, more: int) -> Row:
    return [digit(size(part) + more) for part in parts]


@PAINTS.rule(2, table=ink_table)
@GAP_PAINTS.rule(0.4, table=ink_table)
def by_length_table(row: Row, parts: Parts, table: Table) -> Row:
    return [table(size(part)) for part in parts]


@PAINTS.rule(1.5, even=ink, odd=ink)
def by_length_parity(row: Row, parts: Parts, even: int, odd: int) -> Row:
    return [odd if size(part) % 2 else even for part in parts]


@PAINTS.rule(1.5, colours=inks)
@GAP_PAINTS.rule(0.3, colours=inks)
def in_turn(row: Row, parts: Parts, colours: Row) -> Row:
    return [colours[number % len(colours)] for number in range(len(parts))]


@PAINTS.rule(1.5)
def numbered(row: Row, parts: Parts) -> Row:
    return [digit(number + 1) for number in range(len(parts))]


@PAINTS.rule(1.2, table=ink_table, as_number=EITHER, descending=EITHER)
def by_rank_of_length(row: Row, parts: Parts, table: Table, as_number: bool, descending: bool) -> Row:
    lengths = sorted({size(part) for part in parts}, reverse=descending)
    ranks = [digit(lengths.index(size(part)) + 1) for part in parts]
    return ranks if as_number else [table(rank) for rank in ranks]


@PAINTS.rule(4, order=SIMPLE_ORDERS)
def colours_reordered(row: Row, parts: Parts, order: Edit) -> Row:
    return order([row[part.start] for part in parts])


@PAINTS.rule(1)
def colour_of_previous(row: Row, parts: Parts) -> Row:
    return [row[part.start] for part in parts[:1] + parts[:-1]]


@PAINTS.rule(0.8)
def longest_and_shortest_swapped(row: Row, parts: Parts) -> Row:
    by_length = sorted(parts, key=size)
    partners: dict[int, int] = {by_length[0].start: by_length[-1].start, by_length[-1].start: by_length[0].start}
    return [row[partners.get(part.start, int(part.start))] for part in parts]


@PAINTS.rule(0.4)
def how_many(row: Row, parts: Parts) -> Row:
    return [digit(len(parts))] * len(parts)


@GAP_PAINTS.rule(5)
def from_the_left(row: Row, parts: Parts) -> Row:
    return [row[part.start - 1] if part.start else 0 for part in parts]


@GAP_PAINTS.rule(1, digest=DIGESTS)
def from_both_sides(row: Row, parts: Parts, digest: Summary) -> Row:
    return [digest([row[part.start - 1], row[part.stop % len(row)]]) for part in parts]


@PAINTING.rule(11, cut=THINGS, select=CHOOSY, paints=INKS)
@PAINTING.rule(11, scenes=scenes.SEVERAL, cut=(blocks,), select=(every,), paints=PAINTS)
@PAINTING.rule(2, cut=THINGS, select=SELECTIONS, paints=PAINTS)
@PAINTING.rule(
    5,
    scenes=mixture({scenes.DOTS: 2, scenes.TWO_DOTS: 1, scenes.PAIRED_DOTS: 2, scenes.BLOCKS: 3, scenes.SPARSE: 1}),
    cut=(gaps,),
    select=GAP_SELECTIONS,
    paints=GAP_PAINTS,
)
@PAINTING.rule(
    0.7, scenes=scenes.PAIRED_DOTS, cut=(gaps,), select=(partial(every_other, first=0),), paints=(from_the_left,)
)
@PAINTING.rule(1.2, scenes=scenes.TWO_DOTS, cut=(gaps,), select=(every,), paints=GAP_PAINTS)
@PAINTING.rule(1, scenes=scenes.GAPPY, cut=(blanks,), select=CHOOSY, paints=INKS)
def paint(row: Row, cut: Cut, select: Selection, paints: Paints) -> Row:
    "Cut the row into parts, select some, and give each one colour."
    parts = cut(row)
    chosen = select(row, parts)
    painted = list(row)
    for part, colour in zip(parts, paints(row, parts) if parts else [], strict=True):
        if part in chosen:
            painted[part] = [colour] * size(part)
    return painted


@PAINTING.rule(6, cut=THINGS, select=CHOOSY)
def erase(row: Row, cut: Cut, select: Selection) -> Row:
    erased = list(row)
    for part in select(row, cut(row)):
        erased[part] = [0] * size(part)
    return erased


@PAINTING.rule(4, cut=THINGS, select=mixture({ONE: 2, CHOOSY: 1}))
def keep(row: Row, cut: Cut, select: Selection) -> Row:
    "Erase all but the chosen parts."
    kept = [0] * len(row)
    for part in select(row, cut(row)):
        kept[part] = row[part]
    return kept


@PAINTING.rule(2, cut=THINGS, select=CHOOSY, yes=ink, no=ink)
def paint_two_ways(row: Row, cut: Cut, select: Selection, yes: int, no: int) -> Row:
    "The chosen parts take one colour, and the rest another."
    parts = cut(row)
    chosen = select(row, parts)
    painted = list(row)
    for part in parts:
        painted[part] = [yes if part in chosen else no] * size(part)
    return painted


@PAINTING.rule(0.7, scenes=scenes.SEVERAL, one=(longest,), for_one=ink, other=(shortest,), for_other=ink)
@PAINTING.rule(
    0.4,
    scenes=scenes.SEVERAL,
    one=(partial(nth, number=0),),
    for_one=ink,
    other=(partial(nth, number=-1),),
    for_other=ink,
)
@PAINTING.rule(0.4, scenes=scenes.SEVERAL, one=ONE, for_one=ink, other=ONE, for_other=ink_or_blank)
def paint_two_blocks(row: Row, one: Selection, for_one: int, other: Selection, for_other: int) -> Row:
    parts = blocks(row)
    painted = list(row)
    for select, colour in ((one, for_one), (other, for_other)):
        for part in select(row, parts):
            painted[part] = [colour] * size(part)
    return painted


Piece = Callable[[int, int], bool]


@PIECES.rule(3, count=(1, 1, 1, 1, 2, 2, 3))
def head(index: int, length: int, count: int) -> bool:
    return index < count


@PIECES.rule(2, count=(1, 1, 1, 2))
def tail(index: int, length: int, count: int) -> bool:
    return index >= length - count


@PIECES.rule(4)
def ends(index: int, length: int) -> bool:
    return index in (0, length - 1)


@PIECES.rule(1.5)
def centre(index: int, length: int) -> bool:
    return abs(2 * index + 1 - length) <= 1


@PIECES.rule(1)
def stripes(index: int, length: int) -> bool:
    return index % 2 == 1


@PIECES.rule(0.7, round_up=EITHER)
def front_half(index: int, length: int, round_up: bool) -> bool:
    return index < ((length + 1) // 2 if round_up else length // 2)


@CENTRES.rule(1, piece=(centre,), colour=(0,), the_rest=(True, True, False))
@CENTRES.rule(1, piece=(centre,), colour=ink, the_rest=(False,))
@SHAPES.rule(6, piece=PIECES, colour=(0,), the_rest=EITHER)
@SHAPES.rule(4, piece=PIECES, colour=ink, the_rest=(False, False, True))
def paint_piece(cells: Row, piece: Piece, colour: int, the_rest: bool) -> Row:
    return [colour if piece(index, len(cells)) != the_rest else cell for index, cell in enumerate(cells)]


@SHAPES.rule(0.5, piece=PIECES, inside=ink, outside=ink)
def two_tone(cells: Row, piece: Piece, inside: int, outside: int) -> Row:
    return [inside if piece(index, len(cells)) else outside for index in range(len(cells))]


@SHAPES.rule(0.8, from_own=SELDOM, stride=(1,))
@SHAPES.rule(0.2, from_own=(True,), stride=(-1,))
def count_along(cells: Row, from_own: bool, stride: int) -> Row:
    start = cells[0] if from_own else 1
    return [(start + stride * index) % 10 for index in range(len(cells))]


@SHAPES.rule(0.4, colours=inks)
def stripe(cells: Row, colours: Row) -> Row:
    return (colours * len(cells))[: len(cells)]


@SHAPES.rule(0.5)
def length_at_head(cells: Row) -> Row:
    return [digit(len(cells))] + [0] * (len(cells) - 1)


@PAINTING.rule(4.5, cut=THINGS, select=MOSTLY_ALL, edit=SHAPES)
@PAINTING.rule(6, scenes=scenes.LONG_BLOCKS, cut=(blocks,), select=(every,), edit=SHAPES)
@PAINTING.rule(1.5, scenes=scenes.ODD_BLOCKS, cut=(blocks,), select=(every,), edit=CENTRES)
@PAINTING.rule(0.7, scenes=scenes.HEADED, cut=(objects,), select=(every,), edit=(reverse,))
@PAINTING.rule(1, cut=THINGS, select=CHOOSY, edit=SUMS)
@PAINTING.rule(0.6, cut=SEGMENTS, select=CHOOSY, edit=SIMPLE_ORDERS)
@PAINTING.rule(
    1.5, scenes=mixture({scenes.MOTLEY: 2, scenes.ONE_MOTLEY: 1}), cut=(objects,), select=(every,), edit=SHUFFLES
)
def edit_parts(row: Row, cut: Cut, select: Selection, edit: Edit) -> Row:
    "Edit each chosen part as if it were a row."
    edited = list(row)
    for part in reversed(select(row, cut(row))):
        edited[part] = edit(row[part])
    return edited


@PAINTING.rule(2, cut=SEGMENTS, digest=DIGESTS)
@PAINTING.rule(
    1.2,
    scenes=scenes.FLAWED,
    cut=(objects,),
    digest=(partial(colour_by_frequency, best=max),) * 4 + (partial(colour_by_frequency, best=min),),
)
def make_uniform(row: Row, cut: Cut, digest: Summary) -> Row:
    return within(row, cut, lambda cells: flood(cells, digit(digest(cells))))


@PAINTING.rule(1.2, scenes=mixture({scenes.TWO_DOTS: 2, scenes.DOTS: 1, scenes.BLOCKS: 1}), piece=PIECES, colour=ink)
@PAINTING.rule(0.7, scenes=scenes.TWO_DOTS, piece=(centre,), colour=ink)
def mark_gaps(row: Row, piece: Piece, colour: int) -> Row:
    return within(row, gaps, partial(paint_piece, piece=piece, colour=colour, the_rest=False))


@PAINTING.rule(2, scenes=mixture({scenes.PAIRED_DOTS: 3, scenes.DOTS: 1}), cover=EITHER)
def join_equal_colours(row: Row, cover: bool) -> Row:
    "Fill from the first cell of each colour to its last."
    joined = list(row)
    for colour in dict.fromkeys(filter(None, row)):
        places = places_of(row, colour)
        for index in range(places[0], places[-1]):
            if cover or not row[index]:
                joined[index] = colour
    return joined


@PAINTING.rule(1, scenes=mixture({scenes.BLOCK_AND_DOT: 2, scenes.TEMPLATE_AND_DOTS: 1}), keep_dots=EITHER)
def dye_from_dots(row: Row, keep_dots: bool) -> Row:
    "Each larger object takes the colour of the nearest dot."
    parts = objects(row)
    dots = [part.start for part in parts if size(part) == 1]
    dyed = list(row)
    for part in parts:
        if size(part) > 1 and dots:
            distances = [abs(2 * dot - part.start - part.stop + 1) for dot in dots]
            dyed[part] = [row[dots[distances.index(min(distances))]]] * size(part)
        elif not keep_dots:
            dyed[part.start] = 0
    return dyed


@PAINTING.rule(0.6, scenes=scenes.ROOMY, colour=ink, right=EITHER)
def paint_margins(row: Row, colour: int, right: bool) -> Row:
    places = coloured_places(row)
    return [colour if index < places[0] or (right and index > places[-1]) else cell for index, cell in enumerate(row)]
