"""Steps that recolour: cut the grid, select parts, and paint a region of each in the colour that a measure gives."""

from functools import partial
from operator import add, eq, floordiv, mod, mul, sub

from abduction_tx.tasks.programs import measures as m
from abduction_tx.tasks.programs import orders, parts, regions, scenes, selections, summaries
from abduction_tx.tasks.programs.cells import LEFT, RIGHT, blank, coloured, exchange, painted, shape
from abduction_tx.tasks.programs.language import Family, Grid, Rule, Setting, Source, mixture, require
from abduction_tx.tasks.programs.measures import Measure
from abduction_tx.tasks.programs.parameters import (
    EITHER,
    EXTREME,
    INK_OR_BLANK,
    NEIGHBOURHOOD,
    SELDOM,
    SELDOM_INK,
    WAYS,
    YES,
    by_colour,
    by_kind,
    ink,
    ink_table,
    inks,
    some_markers,
    wanted,
)
from abduction_tx.tasks.programs.parts import Cut
from abduction_tx.tasks.programs.regions import Region, itself
from abduction_tx.tasks.programs.selections import (
    ALL,
    COLOUR,
    MOSTLY_ALL,
    OF_CELLS,
    OF_OBJECTS,
    SIZE,
    chosen,
    every,
    picks,
)

ON_OBJECTS = Family()
ON_CELLS = Family()
RECOLOURINGS = Family()
ARITHMETIC = Family()


def difference(one: int, other: int) -> int:
    return abs(one - other)


def add_modulo(one: int, other: int) -> int:
    return (one + other) % 10


def times_modulo(one: int, other: int) -> int:
    return one * other % 10


def add_round(one: int, other: int) -> int:
    "Colours go round from 9 to 1."
    return (one + other - 1) % 9 + 1


def taken_from(one: int, other: int) -> int:
    return other - one


def _fixed(value: Source) -> Source:
    return Rule(m.constant, value=value)


def _coded(measure: Source) -> Source:
    "A colour for each value of a measure."
    return Rule(m.looked_up, measure=measure, table=ink_table)


def _with(operations: tuple, other: Source) -> Source:
    "Each part's colour, combined with another number."
    return Rule(m.combined, operation=operations, other=other)


INK = _fixed(ink)
BLANK = _fixed((0,))
OWN_OR_INK = mixture({COLOUR: 1, INK: 1})
KEY_COLOUR = Rule(summaries.overall, summary=summaries.KEY_COLOURS)
_ANY_INK = mixture({_fixed(INK_OR_BLANK): 8, KEY_COLOUR: 0.5})
_COLOUR_TABLE = Rule(m.looked_up, measure=COLOUR, table=by_colour(Setting.new_colour))
_SIZE_RANK = Rule(m.rank, measure=SIZE, descending=EITHER)
_FILLING = mixture({INK: 3, Rule(m.next_colour, way=(LEFT, LEFT, RIGHT)): 2.5, _coded(SIZE): 0.2})
_ONE_OF_ITS_OWN = (m.first_colour, m.last_colour, partial(m.main_colour, best=min))
_OF_THE_CORNER = Rule(summaries.overall, summary=(summaries.corner,))
_OF_AN_OBJECT = mixture(
    {
        SIZE: (3, 1),
        _coded(SIZE): (2, 3),
        _coded(Rule(m.remainder, measure=SIZE)): (1.5, 0.3),
        _coded((m.form, m.width, m.is_rectangle)): (0, 1.5),
        _coded(_SIZE_RANK): (0.7, 1),
        _SIZE_RANK: (0.6, 0.3),
        (m.number,): (1.5, 0.1),
        Rule(m.in_turn, values=inks): (1.5, 0.2),
        Rule(m.reordered, order=orders.CYCLES): (4.5, 1),
        (m.previous,): (0.7, 0),
        KEY_COLOUR: (3, 2.5),
        Rule(summaries.overall, summary=summaries.COUNTS): (0.5, 0.1),
    }
)
_OF_A_CELL = mixture(
    {
        selections.RUN_LENGTH: (0.7, 0),
        (m.frequency, m.occurrence): (1, 0),
        selections.NEIGHBOURS: (0.7, 1),
        _coded(selections.NEIGHBOURS): (0.3, 1.5),
        _coded(selections.PHASE): (1, 2),
        _coded((m.depth,)): (0, 0.5),
        (m.previous,): (0.7, 0),
    }
)
ADDITION = _with((add_modulo, add_modulo, add, add_round), _fixed((1, 1, 1, 1, 2, 2, 3, 4, 5, -1, -1, -2)))
_CALCULATION = mixture(
    {
        ADDITION: 9,
        _with((taken_from,), _fixed((9, 9, 10))): 2,
        _with((mul, times_modulo, times_modulo), _fixed((2, 2, 2, 3))): 2,
        _with((floordiv, mod), _fixed((2, 2, 3))): 1.2,
        _with((min, max), _fixed((3, 4, 5, 6))): 0.8,
        _with((add_modulo, add), Rule(m.number, start=(0, 1))): 1.5,
        _with((add_modulo, sub), Rule(summaries.overall, summary=summaries.NUMBERS)): (1, 0),
        _with((add_modulo, add_modulo, difference, max, min), Rule(m.previous, first=(0, None))): 3,
        _with((add_modulo, max), selections.IN_MIRROR): 0.6,
        Rule(m.running, operation=(max, max, min, add_modulo, add_modulo, add)): 4,
        Rule(m.rank, measure=COLOUR, descending=SELDOM): 0.5,
    }
)
_MARKED = Rule(selections.where, measure=COLOUR, compare=(eq,), value=some_markers)
_BLAST = mixture({Rule(regions.bounding_box, margin=(1, 1, 2)): 2, Rule(regions.halo, ways=WAYS, length=(1,)): 1})


# Choose some objects and paint them, or paint all by what they are.
@ON_OBJECTS.rule(rows=7, grids=7, cut=parts.THINGS, select=OF_OBJECTS, colour=INK)
@ON_OBJECTS.rule(rows=5, grids=4, cut=parts.THINGS, select=OF_OBJECTS, colour=BLANK)
@ON_OBJECTS.rule(rows=1.5, grids=2, cut=parts.THINGS, select=OF_OBJECTS, colour=INK, otherwise=_ANY_INK)
@ON_OBJECTS.rule(rows=11, grids=7, colour=_OF_AN_OBJECT, cut=parts.BLOCKS)
@ON_OBJECTS.rule(rows=0.7, grids=0.7, cut=parts.BLOCKS, select=OF_OBJECTS, colour=_OF_AN_OBJECT)
# Paint a piece of each object, make it one colour, or fill the gaps.
@ON_OBJECTS.rule(rows=10, grids=8, region=regions.INSIDE, cut=parts.BLOCKS, select=MOSTLY_ALL, colour=_ANY_INK)
@ON_OBJECTS.rule(rows=2, grids=1.5, scenes=scenes.FLAWED, cut=parts.OBJECTS, colour=Rule(m.main_colour, best=EXTREME))
@ON_OBJECTS.rule(rows=1.5, grids=1.5, cut=parts.OBJECTS, colour=_ONE_OF_ITS_OWN)
@ON_OBJECTS.rule(rows=3.5, grids=3, cut=parts.GAPS, colour=_FILLING)
@ON_OBJECTS.rule(rows=3.5, grids=0.5, cut=parts.GAPS, select=selections.OF_GAPS, colour=_FILLING)
# Take the colour from a key, from a row, or from what is near.
@ON_OBJECTS.rule(rows=1, grids=1.5, scenes=scenes.KEYED, cut=parts.DOTS, colour=_OF_THE_CORNER)
@ON_OBJECTS.rule(grids=1.5, scenes=mixture({scenes.KEYED: 2, scenes.SPARSE: 1}), cut=parts.LINES, colour=COLOUR)
@ON_OBJECTS.rule(grids=1.5, cut=parts.LINES, select=OF_OBJECTS, colour=_ANY_INK)
@ON_OBJECTS.rule(rows=0.5, grids=2, scenes=scenes.FEW_DOTS, cut=parts.SECTIONS, colour=(m.main_colour,))
@ON_OBJECTS.rule(rows=0.7, grids=2, select=selections.OF_COLOUR, cut=parts.BLOCKS, colour=(m.nearest_colour,))
# Paint single cells, or areas.
@ON_CELLS.rule(rows=1.5, grids=0.7, select=_MARKED, cut=parts.CELLS, region=_BLAST, colour=_ANY_INK)
@ON_CELLS.rule(rows=12, grids=9, select=OF_CELLS, cut=parts.CELLS, colour=_ANY_INK)
@ON_CELLS.rule(rows=2, grids=5, select=OF_CELLS, scenes=scenes.SPARSE, cut=parts.DOTS, colour=_ANY_INK)
@ON_CELLS.rule(rows=2.5, grids=1, select=OF_CELLS, cut=parts.CELLS, colour=INK, otherwise=_ANY_INK)
@ON_CELLS.rule(rows=1.5, grids=2, scenes=scenes.SPARSE, cut=parts.DOTS, colour=_OF_A_CELL)
@ON_CELLS.rule(rows=1.5, grids=1, cut=parts.STRETCH, colour=_ANY_INK)
@ON_CELLS.rule(rows=1, grids=1.5, cut=parts.AREAS, colour=(m.main_colour, m.first_colour))
@ON_CELLS.rule(rows=0.5, grids=1, cut=parts.AREAS, select=selections.OF_PANELS, colour=_ANY_INK)
@ON_CELLS.rule(rows=1.5, grids=0.2, cut=parts.RUNS, select=OF_OBJECTS, colour=_ANY_INK)
@ON_CELLS.rule(rows=2, grids=1, colour=Rule(summaries.overall, summary=summaries.SUMMARIES), cut=parts.CELLS)
# Change colours wherever they are, or reckon with them as numbers.
@RECOLOURINGS.rule(rows=2, grids=1.5, scenes=scenes.GAPPY, cut=parts.PICTURE, colour=INK)
@RECOLOURINGS.rule(rows=4, grids=3, scenes=scenes.REPEATS, cut=parts.DOTS, colour=_COLOUR_TABLE)
@RECOLOURINGS.rule(rows=2, grids=2, colour=KEY_COLOUR, cut=parts.PICTURE)
@RECOLOURINGS.rule(rows=1.5, grids=3, cut=parts.LAYERS, colour=Rule(m.reordered, order=orders.CYCLES))
@RECOLOURINGS.rule(rows=1, grids=2.5, cut=parts.LAYERS, select=selections.BY_SIZE, colour=_ANY_INK)
@ARITHMETIC.rule(rows=7, grids=0.2, scenes=scenes.DIGITS, cut=parts.CELLS, colour=_CALCULATION)
@ARITHMETIC.rule(rows=1.5, scenes=scenes.SMALL_DIGITS, cut=parts.CELLS, colour=_CALCULATION)
@ARITHMETIC.rule(rows=2, grids=1, scenes=scenes.GAPPY, cut=parts.DOTS, colour=_CALCULATION)
@ARITHMETIC.rule(rows=0.8, scenes=scenes.DIGITS, cut=parts.CELLS, select=OF_CELLS, colour=_CALCULATION)
def paint(
    grid: Grid,
    cut: Cut,
    colour: Measure,
    select: Measure = every,
    region: Region = itself,
    otherwise: Measure | None = None,
) -> Grid:
    "The parts that are not chosen stay as they are, or get the colour `otherwise`."
    found = cut(grid)
    choices = picks(found, grid, select)
    colours = colour(found, grid)
    others = otherwise(found, grid) if otherwise else None
    strokes = []
    for index, part in enumerate(found):
        if choices[index]:
            strokes.append(dict.fromkeys(region(part, grid), colours[index]))
        elif others:
            strokes.append(dict.fromkeys(part, others[index]))
    return painted(grid, *strokes)


_FOR_A_REGION = mixture({COLOUR: 6, INK: 5, _COLOUR_TABLE: 0.6})
_SOURCES = by_kind(rows=parts.BLOCKS, grids=mixture({parts.BLOCKS: 5, parts.DOTS: 1}))


@ON_OBJECTS.rule(rows=19, grids=30, region=regions.OUTSIDE, cut=_SOURCES, colour=_FOR_A_REGION)
@ON_OBJECTS.rule(rows=2.5, grids=4, cut=parts.THINGS, region=regions.OUTSIDE, select=OF_OBJECTS, colour=OWN_OR_INK)
@ON_OBJECTS.rule(rows=0.7, grids=2, region=regions.OUTSIDE, cut=_SOURCES, colour=OWN_OR_INK, alone=YES)
@ON_OBJECTS.rule(rows=0.7, grids=1, scenes=scenes.FEW_DOTS, cut=parts.CELLS, colour=(m.nearest_colour,))
def decorate(
    grid: Grid, cut: Cut, colour: Measure, region: Region = itself, select: Measure = every, alone: bool = False
) -> Grid:
    "Paint on the background only. If `alone`, all else then vanishes."
    drawing = painted(grid, coloured(paint(grid, cut, colour, select, region)), behind=True)
    return painted(drawing, dict.fromkeys(coloured(grid), 0)) if alone else drawing


@ON_OBJECTS.rule(rows=5, grids=5, cut=parts.THINGS, select=OF_OBJECTS)
@ON_CELLS.rule(rows=3.5, grids=3, select=OF_CELLS, cut=parts.CELLS)
@ON_CELLS.rule(rows=0.7, grids=0.7, cut=parts.STRETCH, select=ALL)
def keep(grid: Grid, cut: Cut, select: Measure) -> Grid:
    return painted(blank(*shape(grid)), *chosen(grid, cut, select))


@RECOLOURINGS.rule(rows=6, grids=5, scenes=scenes.REPEATS, old=wanted, new=INK_OR_BLANK)
@RECOLOURINGS.rule(rows=1.5, grids=1.5, scenes=scenes.GAPPY, old=(0,), new=ink)
def replace(grid: Grid, old: int, new: int) -> Grid:
    return [[new if cell == old else cell for cell in row] for row in grid]


RECOLOURINGS.rule(rows=3, grids=2, scenes=scenes.REPEATS, one=wanted, other=mixture({wanted: 6, (0,): 1}))(exchange)


@RECOLOURINGS.rule(rows=2, grids=2.5, scenes=mixture({scenes.BINARY: 2, scenes.ONE_BLOCK: 1}), colour=SELDOM_INK)
def negative(grid: Grid, colour: int) -> Grid:
    "The background gets this `colour`, or for 0 that of the picture, which becomes background."
    used = set(coloured(grid).values())
    require(len(used) == 1)
    return [[0 if cell else colour or max(used) for cell in row] for row in grid]


@ON_CELLS.rule(rows=0.5, grids=1, scenes=scenes.DOTS, ways=NEIGHBOURHOOD, least=(1, 2), colour=INK_OR_BLANK)
def mark_crowded(grid: Grid, ways: tuple, least: int, colour: int) -> Grid:
    "Empty cells with enough neighbours get this `colour`, or for 0 their number, as in Minesweeper."
    cells = parts.cells(grid)
    counts = zip(cells, m.neighbours(cells, grid, ways), strict=True)
    return painted(grid, {min(cell): colour or count for cell, count in counts if count >= least}, behind=True)
