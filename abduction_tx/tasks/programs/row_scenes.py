"""The kinds of row that a program is given as input."""

from collections.abc import Callable
from functools import partial
from random import Random

from abduction_tx.tasks.programs.row_rules import EITHER, SELDOM, Family, Row, mixture

Scene = Callable[[int, Row, Random], Row]

DIGITS = Family()  # a row of numbers
FEW_COLOURS = Family()
SPARSE = Family()  # numbers, with many zeros among them
BINARY = Family()
RUNS = Family()  # runs of one colour that touch
DOTS = Family()
TWO_DOTS = Family()
PAIRED_DOTS = Family()
ONE_BLOCK = Family()
BLOCKS = Family()  # each of one colour
BLOCK_AND_DOT = Family()
TEMPLATE_AND_DOTS = Family()
ONE_MOTLEY = Family()
MOTLEY = Family()  # objects of several colours each
FLAWED = Family()  # blocks with stray cells in them
PERIODIC = Family()
UNFINISHED = Family()  # the start of a periodic row
DAMAGED = Family()  # a periodic row with wrong cells
HOLED = Family()  # a periodic row with missing cells
SYMMETRIC = Family()
MAYBE_SYMMETRIC = Family()
LEADING = Family()  # a few cells, then background
SMALL_NUMBERS = Family()
SMALL_DOTS = Family()
FEW_DOTS = Family()
COLOURS_AND_COUNTS = Family()
COUNTS_AND_COLOURS = Family()
PROGRESSION = Family()
SMALL_SUM = Family()  # digits that seldom add up to more than 9
SHORT = Family()
FEW_DIGITS = Family()
STRETCHED = Family()
ODD_BLOCKS = Family()
LONG_BLOCKS = Family()
HEADED = Family()
TOUCHING_PAIRS = Family()
WANTED_DOTS = Family()
LIGHTS = Family()
FAVOURED = Family()  # numbers, with more of the colours that the program looks for
FRAMED = Family()  # another scene, with background at both ends
CROWDED = Family()  # three blocks or more, even in a short row

BESIDE_MARKER = Family()
BESIDE_DOT = Family()
TWO_SIDES = Family()
KEYED_OBJECTS = Family()
SMALL_KEYED = Family()

MARKER_HERE = -1  # in a scene that cares where the marker stands


def between(low: int, high: int, chance: Random) -> int:
    "Like `chance.randint`, but quicker, and `low` if the range is empty."
    return low + int(chance.random() * max(1, high - low + 1))


def _lay_out(pieces: list[Row], length: int, chance: Random, gap: int = 1) -> Row:
    "As many of the pieces as fit, at least `gap` apart, with the spare background shared out at random."
    spare = length + gap - sum(map(len, pieces)) - gap * len(pieces)
    while spare < 0 and len(pieces) > 1:
        spare += len(pieces[-1]) + gap
        pieces = pieces[:-1]
    offsets = sorted([between(0, spare, chance) for _ in pieces])
    row: Row = []
    used = 0
    for piece, offset in zip(pieces, offsets, strict=True):
        row += [0] * (offset - used) + piece + [0] * gap
        used = offset
    return (row + [0] * length)[:length]


def _palette(colours: Row, variety: int, count: int, chance: Random) -> Row:
    "Colours for `count` things. They all differ if there are enough."
    if count > variety:
        return chance.choices(colours[:variety], k=count)
    return shuffled((colours * 2)[: max(count, min(variety, 4))], chance)[:count]


def shuffled(items: Row, chance: Random) -> Row:
    "Like `chance.sample` of all the items, but quicker."
    return sorted(items, key=lambda _: chance.random())


@DIGITS.rule(8, zeros=EITHER)
def digits(length: int, colours: Row, chance: Random, zeros: bool) -> Row:
    return chance.choices([0, *colours] if zeros else colours, k=length)


@FAVOURED.rule(1, favourites=(1, 1, 2), zeros=EITHER)
def favoured_digits(length: int, colours: Row, chance: Random, favourites: int, zeros: bool) -> Row:
    return digits(length, colours + colours[:favourites] * 2, chance, zeros)


@DIGITS.rule(1.5, zeros=SELDOM)
def distinct_digits(length: int, colours: Row, chance: Random, zeros: bool) -> Row:
    "No digit comes twice, unless the row is too long for that."
    pool = [0, *colours] if zeros else colours
    return shuffled(pool * (1 + (length - 1) // len(pool)), chance)[:length]


@DIGITS.rule(1.5, variety=(4, 5, 6), zeros=SELDOM)
@FEW_COLOURS.rule(1, variety=(2, 3, 3, 4, 4, 5), zeros=(False, False, True))
def few_colours(length: int, colours: Row, chance: Random, variety: int, zeros: bool) -> Row:
    return chance.choices([0] * zeros + colours[:variety], k=length)


@DIGITS.rule(0.7, largest=(4, 5, 6), smallest=(0, 1))
@FEW_COLOURS.rule(0.2, largest=(2, 3, 4), smallest=(0, 1))
@SMALL_NUMBERS.rule(2, largest=(3, 3, 4, 5), smallest=(0, 1, 1))
def small_numbers(length: int, colours: Row, chance: Random, largest: int, smallest: int) -> Row:
    return chance.choices(range(smallest, largest + 1), k=length)


@SPARSE.rule(1, variety=(2, 3, 4, 9, 9, 9, 9), density=(0.3, 0.4, 0.5, 0.6, 0.7, 0.8))
@WANTED_DOTS.rule(1, variety=(2, 2, 2, 3), density=(0.3, 0.4, 0.6))
@LIGHTS.rule(1, variety=(1,), density=(0.4, 0.5))
@BINARY.rule(1, variety=(1,), density=(0.25, 0.4, 0.5, 0.6))
def scattered(length: int, colours: Row, chance: Random, variety: int, density: float) -> Row:
    return [cell if chance.random() < density else 0 for cell in chance.choices(colours[:variety], k=length)]


@FEW_COLOURS.rule(0.2, most=(1, 1, 2, 3))
def mostly_one_colour(length: int, colours: Row, chance: Random, most: int) -> Row:
    common, *rare = shuffled(colours[:4], chance)
    row = [common] * length
    for _ in range(between(1, most, chance)):
        row[chance.randrange(length)] = chance.choice(rare)
    return row


@SMALL_SUM.rule(1, largest=(2, 3, 3, 4))
def small_sum(length: int, colours: Row, chance: Random, largest: int) -> Row:
    values = chance.choices(range(1, largest + 1), k=between(2, 12 // largest, chance))
    return shuffled(values + [0] * (length - len(values)), chance)[:length]


@SMALL_SUM.rule(1.5, most=(4, 5, 6, 7), whole=(partial(small_numbers, largest=3, smallest=0),))
@FEW_DIGITS.rule(1, most=(4, 5, 6), whole=DIGITS)
@SHORT.rule(1, most=(1, 2, 2, 3), whole=DIGITS)
def short(length: int, colours: Row, chance: Random, most: int, whole: Scene) -> Row:
    return whole(length, colours, chance)[: between(max(1, most - 2), most, chance)]


@FRAMED.rule(1, whole=mixture({DIGITS: 3, SPARSE: 1, RUNS: 1}))
def framed(length: int, colours: Row, chance: Random, whole: Scene) -> Row:
    return _lay_out([whole(between(max(2, length // 3), length - 2, chance), colours, chance)], length, chance)


@STRETCHED.rule(1, times=(2, 2, 3), whole=DIGITS)
def stretched(length: int, colours: Row, chance: Random, times: int, whole: Scene) -> Row:
    return [cell for cell in whole(max(1, length // times), colours, chance) for _ in range(times)][:length]


@BINARY.rule(1)
def bits(length: int, colours: Row, chance: Random) -> Row:
    return chance.choices((0, 1), k=length)


@RUNS.rule(1, variety=(2, 3, 4, 9, 9, 9), longest=(2, 3, 3, 4, 4, 5, 6), zeros=SELDOM)
def touching_runs(length: int, colours: Row, chance: Random, variety: int, longest: int, zeros: bool) -> Row:
    pool = [0, 0] * zeros + colours[:variety]
    row: Row = []
    while len(row) < length:
        colour = chance.choice(pool)
        if not row or colour != row[-1]:
            row += [colour] * between(1, longest + length // 24, chance)
    return row[:length]


@DOTS.rule(4, variety=(1, 2, 3, 9, 9, 9), spacing=(3, 4, 5, 7), gap=(0, 1, 1, 2, 2))
def dots(length: int, colours: Row, chance: Random, variety: int, spacing: int, gap: int) -> Row:
    most = max(2, min(length // spacing, 7))
    count = between((most + 1) // 2, most, chance)
    return _lay_out([[colour] for colour in _palette(colours, variety, count, chance)], length, chance, gap)


@DOTS.rule(1.5, count=(1, 1, 2, 2, 3), variety=(1, 9))
@FEW_DOTS.rule(1, count=(1, 1, 1, 2), variety=(9,))
@TWO_DOTS.rule(1, count=(2,), variety=(1, 2))
def counted_dots(length: int, colours: Row, chance: Random, count: int, variety: int) -> Row:
    return _lay_out([[colour] for colour in _palette(colours, variety, count, chance)], length, chance)


@SMALL_NUMBERS.rule(0.2, largest=(3, 4))
@SMALL_DOTS.rule(1, largest=(3, 4, 5, 6))
def small_dots(length: int, colours: Row, chance: Random, largest: int) -> Row:
    "Small numbers, each with room for that many cells after it."
    values = chance.choices(range(1, largest + 1), k=between(1, 1 + length // 7, chance))
    return _lay_out([[value] + [0] * value for value in values], length, chance, gap=0)


@PAIRED_DOTS.rule(1, variety=(1, 9, 9), strays=SELDOM)
def paired_dots(length: int, colours: Row, chance: Random, variety: int, strays: bool) -> Row:
    "Pairs of dots of one colour, and perhaps a dot without a partner."
    count = between(1, min(4, 1 + length // 8), chance)
    pieces = []
    for colour in _palette(colours, variety, count, chance):
        pieces.append([colour] + [0] * between(1, length // count - 3, chance) + [colour])
    if strays:
        pieces.insert(between(0, count, chance), colours[-1:])
    return _lay_out(pieces, length, chance)


def _sizes(length: int, count: int, smallest: int, chance: Random) -> list[int]:
    "Sizes for `count` objects in a row. They all differ if there is room."
    largest = max(smallest + 1, int(1.25 * length / (count + 1)))
    if largest - smallest + 1 >= count:
        return shuffled(list(range(smallest, largest + 1)), chance)[:count]
    return [between(smallest, largest + 1, chance) for _ in range(count)]


@ONE_BLOCK.rule(1, fewest=(1,), most=(1,), smallest=(1, 2, 3), variety=(1,), gap=(1,))
@BLOCKS.rule(
    3, fewest=(2, 2, 3), most=(2, 3, 3, 4, 5), smallest=(1, 1, 2), variety=(1, 2, 9, 9, 9), gap=(1, 1, 1, 2, 0)
)
def few_blocks(
    length: int, colours: Row, chance: Random, fewest: int, most: int, smallest: int, variety: int, gap: int
) -> Row:
    "Blocks whose lengths grow with the row."
    count = between(fewest, min(most, length // 4), chance)
    sizes = _sizes(length, count, smallest, chance)
    palette = _palette(colours, variety, count, chance)
    return _lay_out([[colour] * size for colour, size in zip(palette, sizes, strict=True)], length, chance, gap)


@BLOCKS.rule(2, largest=(3, 3, 4, 4, 5, 6), variety=(1, 1, 2, 3, 9, 9), widest_gap=(1, 2, 2, 3, 4))
def many_blocks(length: int, colours: Row, chance: Random, largest: int, variety: int, widest_gap: int) -> Row:
    "Blocks from one end of the row to the other."
    widest_gap += length // 24
    row = [0] * between(0, widest_gap, chance)
    for colour in chance.choices(colours[:variety], k=length // 2):
        size = between(1, largest, chance)
        if len(row) + size > length:
            break
        row += [colour] * size + [0] * between(1, widest_gap, chance)
    return (row + [0] * length)[:length]


@ODD_BLOCKS.rule(1, sizes=((3, 5, 7), (1, 3, 5), (3, 3, 5)), variety=(1, 9, 9), gap=(1, 1, 2))
@LONG_BLOCKS.rule(1, sizes=((3, 4, 5, 6), (2, 3, 4, 5), (3, 4, 5)), variety=(1, 9, 9), gap=(1, 1, 2))
@BLOCKS.rule(2, sizes=((1, 2, 3, 4), (1, 2, 3, 4, 5), (2, 3, 4), (1, 2, 3)), variety=(1, 9, 9, 9), gap=(1, 1, 2, 3))
def sized_blocks(length: int, colours: Row, chance: Random, sizes: tuple[int, ...], variety: int, gap: int) -> Row:
    "Blocks whose lengths come from `sizes`, however long the row is."
    count = between(2, min(length // 4, 4 + length // 32), chance)
    drawn = shuffled(list(sizes), chance) if chance.random() < 0.5 else []
    drawn += chance.choices(sizes, k=count)
    pieces = [[colour] * size for colour, size in zip(_palette(colours, variety, count, chance), drawn, strict=False)]
    return _lay_out(pieces, length, chance, gap)


@BLOCKS.rule(1, variety=(1, 2, 9, 9), distinct=EITHER)
@CROWDED.rule(1, variety=(1, 9, 9), distinct=(True, True, False))
def crowded_blocks(length: int, colours: Row, chance: Random, variety: int, distinct: bool) -> Row:
    "The lengths of the blocks all differ if they are to be `distinct`."
    count = between(3, min(5, (length + 2) // 4), chance)
    sizes = list(range(1, max(count, min(6, length // 3)) + 1))
    sizes = shuffled(sizes, chance)[:count] if distinct else chance.choices(sizes[:4], k=count)
    pieces = [[colour] * size for colour, size in zip(_palette(colours, variety, count, chance), sizes, strict=True)]
    return _lay_out(pieces, length, chance)


@TOUCHING_PAIRS.rule(1)
@MOTLEY.rule(0.1)
def touching_pairs(length: int, colours: Row, chance: Random) -> Row:
    pieces = []
    for _ in range(between(1, length // 7, chance)):
        left, right = shuffled(colours[:4], chance)[:2]
        sizes = shuffled([1, 2, 3, 4], chance)
        pieces.append([left] * sizes[0] + [right] * sizes[1])
    return _lay_out(pieces, length, chance)


@BLOCK_AND_DOT.rule(1, motley=SELDOM, dot_first=(0.0, 0.0, 0.5))
def block_and_dot(length: int, colours: Row, chance: Random, motley: bool, dot_first: float) -> Row:
    size = between(2, length // 2 - 1, chance)
    block = chance.choices(colours[1:4], k=size) if motley else [colours[1]] * size
    pieces = [colours[:1], block] if chance.random() < dot_first else [block, colours[:1]]
    return _lay_out(pieces, length, chance)


@BLOCKS.rule(0.4, size=(0,), motley=(False,), variety=(1, 1, 9), template_first=(False,))
@TEMPLATE_AND_DOTS.rule(1, size=(3, 3, 3, 2, 5, 0), motley=SELDOM, variety=(1, 9), template_first=(True, True, False))
def template_and_dots(
    length: int, colours: Row, chance: Random, size: int, motley: bool, variety: int, template_first: bool
) -> Row:
    "One object, of any size if `size` is 0, and dots with some room around them."
    room = [0] * (size // 2)
    size = size or between(2, length // 2, chance)
    template = chance.choices(colours[:3], k=size) if motley else [colours[0]] * size
    count = between(1, min(5, (length - size) // 3), chance)
    pieces = [[*room, colour, *room] for colour in chance.choices(colours[:variety], k=count)]
    pieces.insert(0 if template_first else between(0, count, chance), template)
    return _lay_out(pieces, length, chance)


@ONE_MOTLEY.rule(1, fewest=(1,), most=(1,), smallest=(2, 3), variety=(3, 9, 9))
@MOTLEY.rule(1, fewest=(1, 2, 2), most=(2, 3, 3, 4, 6), smallest=(1, 2, 2), variety=(2, 3, 9, 9, 9))
def motley_objects(
    length: int, colours: Row, chance: Random, fewest: int, most: int, smallest: int, variety: int
) -> Row:
    count = between(fewest, min(most, length // 4), chance)
    pieces = [chance.choices(colours[:variety], k=size) for size in _sizes(length, count, smallest, chance)]
    return _lay_out(pieces, length, chance)


@HEADED.rule(1, most=(1, 1, 2))
@ONE_MOTLEY.rule(0.3, most=(1,))
@MOTLEY.rule(0.15, most=(2, 3))
def headed_blocks(length: int, colours: Row, chance: Random, most: int) -> Row:
    "Blocks whose first cell has another colour."
    pieces = []
    for size in _sizes(length, between(1, most, chance), 2, chance):
        head, body = shuffled(colours[: 2 * most], chance)[:2]
        pieces.append([head] + [body] * size)
    return _lay_out(pieces, length, chance)


@FLAWED.rule(1, most=(1, 1, 2, 3), holes=SELDOM)
def flawed_blocks(length: int, colours: Row, chance: Random, most: int, holes: bool) -> Row:
    "Long blocks, with stray colours or holes inside them."
    count = between(1, min(most, length // 6), chance)
    pieces = []
    for colour in colours[:count]:
        size = between(max(3, length // (2 * count)), length // count - 1, chance)
        block = [colour] * size
        for _ in range(between(1, size // 4, chance)):
            block[between(1, size - 2, chance)] = 0 if holes else chance.choice(colours[count:])
        pieces.append(block)
    return _lay_out(pieces, length, chance)


@PERIODIC.rule(1, period=(0, 0, 0, 2, 3, 4), zeros=SELDOM)
def periodic(length: int, colours: Row, chance: Random, period: int, zeros: bool) -> Row:
    "A motif again and again. A `period` of 0 is drawn afresh for each row."
    period = period or between(2, min(5, length // 3), chance)
    pool = [0, 0] * zeros + colours[:5] + colours[:2]
    return (shuffled(pool, chance)[:period] * length)[:length]


@UNFINISHED.rule(1.5, period=(0, 0, 0, 0, 2, 3), whole_motifs=EITHER, zeros=(False,) * 7 + (True,))
def unfinished(length: int, colours: Row, chance: Random, period: int, whole_motifs: bool, zeros: bool) -> Row:
    period = period or between(2, min(5, length // 3), chance)
    shown = 2 * period if whole_motifs else between(period + 2, max(2 * period, length * 2 // 3), chance)
    return (periodic(shown, colours, chance, period, zeros) + [0] * length)[:length]


@UNFINISHED.rule(0.3)
def evenly_spaced_dots(length: int, colours: Row, chance: Random) -> Row:
    motif = colours[:1] + [0] * between(1, length // 4, chance)
    row = [0] * between(0, 2, chance) + motif * between(2, 3, chance)
    return (row + [0] * length)[:length]


@SYMMETRIC.rule(0.05)
def palindrome(length: int, colours: Row, chance: Random) -> Row:
    half = chance.choices(colours, k=(length + 1) // 2)
    return half + half[: length // 2][::-1]


@DAMAGED.rule(1, whole=PERIODIC, holes=(False,), most=(1, 1, 2))
@HOLED.rule(1, whole=PERIODIC, holes=(True,), most=(1, 2, 3, 4))
@SYMMETRIC.rule(1, whole=(palindrome,), holes=(False, True, True), most=(1, 2, 3, 4))
def damaged(length: int, colours: Row, chance: Random, whole: Scene, holes: bool, most: int) -> Row:
    "Another scene, with a few cells blanked or changed."
    row = whole(length, colours, chance)
    for _ in range(between(1, most, chance)):
        row[chance.randrange(length)] = 0 if holes else chance.choice(colours)
    return row


@SYMMETRIC.rule(0.5, whole=mixture({DIGITS: 1, SPARSE: 1, RUNS: 1}), exactly=EITHER)
def half_empty(length: int, colours: Row, chance: Random, whole: Scene, exactly: bool) -> Row:
    shown = (length + 1) // 2 if exactly else between(2, length // 2, chance)
    return whole(shown, colours, chance) + [0] * (length - shown)


@MAYBE_SYMMETRIC.rule(1)
def maybe_palindrome(length: int, colours: Row, chance: Random) -> Row:
    return (
        damaged(length, colours, chance, palindrome, False, 3)
        if chance.random() < 0.5
        else palindrome(length, colours, chance)
    )


@LEADING.rule(1, zeros=SELDOM)
def leading_cells(length: int, colours: Row, chance: Random, zeros: bool) -> Row:
    shown = between(2, min(5, length // 2), chance)
    return digits(shown, colours, chance, zeros) + [0] * (length - shown)


@COUNTS_AND_COLOURS.rule(1, largest=(3, 4, 5), first=(0,))
@COLOURS_AND_COUNTS.rule(1, largest=(3, 4, 5), first=(1,))
def counts_and_colours(length: int, colours: Row, chance: Random, largest: int, first: int) -> Row:
    row = chance.choices(colours, k=length)
    row[first::2] = chance.choices(range(1, largest + 1), k=len(row[first::2]))
    return row


@PROGRESSION.rule(1, shown=(2, 3, 4, 99))
def progression(length: int, colours: Row, chance: Random, shown: int) -> Row:
    start = between(1, 9, chance)
    stride = chance.choice((1, 1, 2, 3, -1, -2))
    return [(start + stride * index) % 10 if index < shown else 0 for index in range(length)]


@BESIDE_MARKER.rule(1, side=mixture({ONE_BLOCK: 2, ONE_MOTLEY: 2, SPARSE: 1, DOTS: 1}), marked=(True,))
@BESIDE_DOT.rule(1, side=mixture({ONE_BLOCK: 1, ONE_MOTLEY: 1}), marked=(False,))
def beside_a_pivot(length: int, colours: Row, chance: Random, side: Scene, marked: bool) -> Row:
    "Something on the left, then a single cell, with room on the right for a mirror image."
    width = between(max(2, length // 3), (length - 1) // 2, chance)
    left = side(width, colours[1:], chance) if marked else [*side(width - 1, colours[1:], chance), 0]
    row = [0] * between(0, length - 2 * width - 1, chance) + left + [MARKER_HERE if marked else colours[0]]
    return (row + [0] * length)[:length]


@TWO_SIDES.rule(1, side=mixture({BINARY: 3, SPARSE: 1, FEW_COLOURS: 1}))
def two_sides(length: int, colours: Row, chance: Random, side: Scene) -> Row:
    width = max(1, (length - 1) // 2)
    cells = side(2 * width, colours, chance)
    return [*cells[:width], MARKER_HERE, *cells[width:]]


@KEYED_OBJECTS.rule(1, rest=mixture({BLOCKS: 3, DOTS: 1, ONE_BLOCK: 1, SPARSE: 1}), small=(False,))
@SMALL_KEYED.rule(1, rest=mixture({ONE_BLOCK: 1, ONE_MOTLEY: 1, DIGITS: 1}), small=(True,))
def keyed(length: int, colours: Row, chance: Random, rest: Scene, small: bool) -> Row:
    "A key in the first cell, and then another scene."
    if small:
        return [between(1, 4, chance), *rest(length - 1, colours, chance)]
    return [chance.choice(colours[2:]), 0, *rest(max(1, length - 2), colours, chance)]


def with_markers(row: Row, markers: Row, chance: Random) -> Row:
    "The row with these markers, and no other cell of their colours. If it has much background, they go there."
    row = [0 if cell in markers else cell for cell in row]
    places = [index for index, cell in enumerate(row) if not cell]
    if len(places) < max(len(markers), len(row) / 3):
        margin = 1 if chance.random() < 0.7 else 0
        places = list(range(margin, len(row) - margin))
    places = shuffled(places, chance)
    if MARKER_HERE in row:
        places.insert(0, row.index(MARKER_HERE))
    for index, marker in zip(places, markers, strict=False):
        row[index] = marker
    return row


OBJECTS = mixture({BLOCKS: 9, CROWDED: 2, LONG_BLOCKS: 1, ONE_BLOCK: 2, DOTS: 1.5, MOTLEY: 1, RUNS: 1.5})
SEVERAL = mixture({BLOCKS: 5, CROWDED: 3, RUNS: 1})
ROOMY = mixture({BLOCKS: 4, ONE_BLOCK: 3, DOTS: 4, ONE_MOTLEY: 1, MOTLEY: 1, BLOCK_AND_DOT: 0.5})
SINGLE = mixture({ONE_BLOCK: 1, ONE_MOTLEY: 1})
GAPPY = mixture({SPARSE: 4, DOTS: 3, BLOCKS: 3, MOTLEY: 2, ONE_MOTLEY: 1, BINARY: 0.5, FRAMED: 0.5})
NUMBERS = mixture({DIGITS: 7, SPARSE: 2, FEW_COLOURS: 1})
REPEATS = mixture({FEW_COLOURS: 3.5, FAVOURED: 3, RUNS: 2, DIGITS: 2, SPARSE: 2, BLOCKS: 1})
VARIED = mixture({DIGITS: 10, SPARSE: 4, FEW_COLOURS: 2, RUNS: 1.5, BLOCKS: 1.5, MOTLEY: 1, DOTS: 0.5})
BOARDS = mixture({SPARSE: 3, DOTS: 3, BINARY: 2, BLOCKS: 2, DIGITS: 2})
ANY = mixture({VARIED: 8, OBJECTS: 4, GAPPY: 3, REPEATS: 2, BINARY: 1, PERIODIC: 0.3, SYMMETRIC: 0.3, FLAWED: 0.3})
