"""One colour or one number that sums up a row, or a part of one."""

from collections.abc import Callable

from abduction_tx.tasks.programs import row_scenes as scenes
from abduction_tx.tasks.programs.language import Unfit
from abduction_tx.tasks.programs.row_parts import PLACES, Place, blocks, coloured_places, index_of_best, objects, size
from abduction_tx.tasks.programs.row_rules import EXTREME, Family, Row, mixture, one_marker, wanted

Summary = Callable[[Row], int]

KEY_COLOURS = Family()  # a colour that stands out
COUNTS = Family()
STATISTICS = Family(scenes.NUMBERS)
SUMMARIES = mixture({KEY_COLOURS: 4, COUNTS: 5, STATISTICS: 2.2})
MEASURES = Family()  # by which objects are compared
DIGESTS = Family()  # what a few mixed cells come to


def digit(number: int) -> int:
    "A count, which must fit in a cell."
    if number > 9:
        raise Unfit
    return number


def coloured(row: Row) -> Row:
    return [cell for cell in row if cell]


@KEY_COLOURS.rule(3)
@DIGESTS.rule(3)
@MEASURES.rule(1.5)
def first_colour(row: Row) -> int:
    return next(filter(None, row), 0)


@KEY_COLOURS.rule(2)
@DIGESTS.rule(2)
def last_colour(row: Row) -> int:
    return first_colour(row[::-1])


@KEY_COLOURS.rule(2, scenes=scenes.NUMBERS)
@DIGESTS.rule(3)
def largest(row: Row) -> int:
    return max(row)


@KEY_COLOURS.rule(1.2, scenes=scenes.NUMBERS)
@DIGESTS.rule(1.5)
def smallest(row: Row) -> int:
    return min(coloured(row), default=0)


@KEY_COLOURS.rule(4, scenes=scenes.REPEATS, best=(max, max, min))
@DIGESTS.rule(2, best=(max, max, max, min))
def colour_by_frequency(row: Row, best: Callable) -> int:
    "The commonest colour, or the rarest."
    colours = sorted(set(row) - {0}) or [0]
    return colours[index_of_best([row.count(colour) for colour in colours], best)]


@KEY_COLOURS.rule(3, scenes=scenes.SEVERAL, best=EXTREME)
def colour_by_length(row: Row, best: Callable) -> int:
    "The colour of the longest block, or of the shortest."
    parts = blocks(row)
    return row[parts[index_of_best([size(part) for part in parts], best)].start]


def first_cell(row: Row) -> int:
    return row[0]


def last_cell(row: Row) -> int:
    return row[-1]


@KEY_COLOURS.rule(0.5, scenes=scenes.DIGITS)
@DIGESTS.rule(0.5)
def middle_cell(row: Row) -> int:
    return row[len(row) // 2]


@KEY_COLOURS.rule(0.3, scenes=scenes.DIGITS, colour=one_marker)
def cell_after_marker(row: Row, colour: int) -> int:
    if colour not in row[:-1]:
        raise Unfit
    return row[row.index(colour) + 1]


@COUNTS.rule(5, scenes=mixture({scenes.GAPPY: 1, scenes.DOTS: 1}))
def coloured_count(row: Row) -> int:
    return len(row) - row.count(0)


@COUNTS.rule(2.5, scenes=scenes.REPEATS, colour=wanted)
@COUNTS.rule(1, scenes=scenes.SPARSE, colour=(0,))
def count_of(row: Row, colour: int) -> int:
    return row.count(colour)


@COUNTS.rule(3, scenes=scenes.SEVERAL)
def block_count(row: Row) -> int:
    return len(blocks(row))


@COUNTS.rule(0.5, scenes=scenes.MOTLEY)
def object_count(row: Row) -> int:
    return len(objects(row))


@COUNTS.rule(1.5, scenes=scenes.REPEATS)
@MEASURES.rule(0.1, scenes=scenes.MOTLEY)
def colour_count(row: Row) -> int:
    return len(set(row) - {0})


@COUNTS.rule(1.5, scenes=scenes.OBJECTS, best=(max, max, max, min))
def block_length(row: Row, best: Callable) -> int:
    return best([size(part) for part in blocks(row)], default=0)


@COUNTS.rule(0.5, scenes=scenes.TWO_DOTS)
def distance_between_ends(row: Row) -> int:
    places = coloured_places(row)
    return max(0, places[-1] - places[0] - 1)


@COUNTS.rule(0.5, scenes=scenes.ROOMY)
def leading_blanks(row: Row) -> int:
    return coloured_places(row)[0]


@COUNTS.rule(0.5, scenes=scenes.NUMBERS, place=PLACES, first=(0, 1))
def position(row: Row, place: Place, first: int) -> int:
    return place(row) + first


@COUNTS.rule(0.5, scenes=scenes.VARIED)
@MEASURES.rule(8)
@DIGESTS.rule(1)
def length(row: Row) -> int:
    return len(row)


@MEASURES.rule(0.3)
def total(row: Row) -> int:
    return sum(row)


@STATISTICS.rule(6, scenes=scenes.SMALL_SUM)
@STATISTICS.rule(2, scenes=scenes.FEW_DIGITS)
@DIGESTS.rule(1.5)
def last_digit_of_sum(row: Row) -> int:
    return sum(row) % 10


@STATISTICS.rule(1)
def spread(row: Row) -> int:
    return max(row) - min(row)


@STATISTICS.rule(0.7)
def median(row: Row) -> int:
    return sorted(row)[len(row) // 2]


@STATISTICS.rule(0.4)
@DIGESTS.rule(0.2)
def mean(row: Row) -> int:
    return sum(row) // len(row)


@STATISTICS.rule(0.7, scenes=scenes.BINARY)
def parity(row: Row) -> int:
    return coloured_count(row) % 2
