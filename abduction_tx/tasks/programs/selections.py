"""A *selection* is a measure whose numbers are yes and no. Most compare another measure with something."""

from collections.abc import Callable
from functools import partial
from operator import eq, ge, gt, le, lt, ne

from abduction_tx.tasks.programs import measures as m
from abduction_tx.tasks.programs import scenes
from abduction_tx.tasks.programs.cells import DOWN, LEFT, RIGHT, Part, mirror, only_best
from abduction_tx.tasks.programs.language import Family, Grid, Rule, mixture, require
from abduction_tx.tasks.programs.measures import Measure
from abduction_tx.tasks.programs.parameters import (
    EXTREME,
    LANDMARK,
    NEIGHBOURHOOD,
    PERIOD,
    SMALL,
    WAYS,
    by_kind,
    one_marker,
    some_markers,
    wanted,
)
from abduction_tx.tasks.programs.parts import Cut, blocks, lines

Comparison = Callable[[int, int], bool]

ONE = Family()  # of several objects
SOME = Family()
OF_OBJECTS = Family()
OF_GAPS = Family()
OF_PANELS = Family()
BY_COLOUR = Family()  # these three are for single cells
BY_PLACE = Family()
BY_CONTEXT = Family()
OF_COLOUR = Family()
BY_SIZE = Family()  # the largest or the smallest

OF_OBJECTS.include(ONE, rows=5, grids=5)
OF_OBJECTS.include(SOME, rows=6, grids=6)
OF_CELLS = mixture({BY_COLOUR: (5, 2), BY_PLACE: (3, 4), BY_CONTEXT: (4, 3)})


COLOUR = (m.first_colour,)
SIZE = (m.size,)
EXTENT = by_kind(rows=SIZE, grids=(m.size,) * 5 + (m.width,))
LIKENESS = by_kind(rows=(m.first_colour, m.first_colour, m.size), grids=(m.first_colour, m.size, m.form))
POSITION = Rule(m.position, way=by_kind(rows=(RIGHT,), grids=(RIGHT, RIGHT, DOWN, (1, 1), (1, -1))))
PHASE = Rule(m.remainder, measure=POSITION, period=PERIOD)
COUNT_OF_COLOUR = Rule(m.count_of, colour=wanted)
NEIGHBOURS = Rule(m.neighbours, ways=NEIGHBOURHOOD)
BESIDE_COLOUR = Rule(m.neighbours, ways=WAYS, colour=mixture({wanted: 1, some_markers: 1}))
RUN_LENGTH = (partial(m.of_owner, cut=blocks, measure=m.size),)
IN_ITS_ROW = (partial(m.of_owner, cut=lines, measure=m.size),)
PREVIOUS = (m.previous, partial(m.previous, first=-1))
IN_MIRROR = (partial(m.in_image, step=mirror),)


def every(parts: list[Part], grid: Grid) -> list[bool]:
    return [True] * len(parts)


ALL = (every,)
MOSTLY_ALL = mixture({ALL: 7, OF_OBJECTS: 3})


def picks(parts: list[Part], grid: Grid, select: Measure) -> list[int]:
    "Which parts are chosen. An input in which all are would show nothing of the selection."
    require(parts)
    found = list(select(parts, grid))
    require(select is every or not all(found))
    return found


def chosen(grid: Grid, cut: Cut, select: Measure) -> list[Part]:
    parts = cut(grid)
    return [part for part, pick in zip(parts, picks(parts, grid, select), strict=True) if pick]


@ONE.rule(rows=5, grids=0.5, indices=((0,), (0,), (0,), (-1,), (-1,), (1,), (1,), (2,)))
@SOME.rule(rows=0.5, indices=((0, -1),))
@OF_GAPS.rule(rows=0.7, indices=((0,), (-1,)))
@OF_PANELS.rule(rows=2, grids=2, indices=((0,), (0,), (-1,), (1,)))
@BY_PLACE.rule(rows=2.5, indices=((0,), (-1,), (0, -1), (0, -1), (1,), (2,), (3,)))
def nth(parts: list[Part], grid: Grid, indices: tuple[int, ...]) -> list[bool]:
    return [index in indices or index - len(parts) in indices for index in range(len(parts))]


@ONE.rule(rows=0.4)
@BY_PLACE.rule(rows=0.7, grids=0.3)
def middle(parts: list[Part], grid: Grid) -> list[bool]:
    return [abs(2 * index + 1 - len(parts)) < 2 for index in range(len(parts))]


@BY_PLACE.rule(rows=1, grids=0.7)
def first_half(parts: list[Part], grid: Grid) -> list[bool]:
    return [index < len(parts) // 2 for index in range(len(parts))]


@ONE.rule(rows=7, grids=7, measure=EXTENT, best=EXTREME)
@ONE.rule(rows=0.7, grids=1.5, measure=by_kind(rows=COLOUR, grids=POSITION), best=EXTREME)
@ONE.rule(rows=0.4, grids=0.5, measure=Rule(m.distance_to, marker=one_marker), best=(min,))
@ONE.rule(rows=0.7, grids=1.5, measure=Rule(m.frequency, measure=LIKENESS), best=(min,))
@ONE.rule(rows=0.2, grids=0.7, scenes=scenes.MOTLEY, measure=COUNT_OF_COLOUR, best=(max,))
@ONE.rule(rows=0.1, grids=0.3, scenes=scenes.MOTLEY, measure=(m.variety,), best=EXTREME)
@OF_GAPS.rule(rows=1.5, grids=0.5, measure=SIZE, best=EXTREME)
@OF_PANELS.rule(rows=2, grids=4, measure=(m.weight, m.weight, m.variety), best=EXTREME)
@BY_SIZE.rule(rows=1, grids=1, measure=SIZE, best=EXTREME)
def extreme(parts: list[Part], grid: Grid, measure: Measure, best: Callable) -> list[bool]:
    "The one part with the largest value, or the smallest."
    winner = only_best(measure(parts, grid), best)
    return [index == winner for index in range(len(parts))]


@SOME.rule(rows=0.7, grids=0.7, measure=EXTENT, best=EXTREME)
@BY_COLOUR.rule(rows=2.5, grids=0.2, measure=COLOUR, best=EXTREME)
@BY_COLOUR.rule(rows=2.5, grids=3, scenes=scenes.FEW_COLOURS, measure=(m.frequency,), best=EXTREME)
@BY_PLACE.rule(grids=2, measure=mixture({POSITION: 2, (m.depth,): 1}), best=EXTREME)
@BY_CONTEXT.rule(rows=0.7, scenes=scenes.RUNS, measure=RUN_LENGTH, best=EXTREME)
@BY_CONTEXT.rule(grids=1, scenes=scenes.BARS, measure=IN_ITS_ROW, best=EXTREME)
def extremes(parts: list[Part], grid: Grid, measure: Measure, best: Callable) -> list[bool]:
    values = measure(parts, grid)
    winner = best(values)
    return [value == winner for value in values]


@SOME.rule(rows=3, grids=2, measure=SIZE, compare=(eq,), value=SMALL)
@SOME.rule(rows=4.5, measure=SIZE, compare=(gt, gt, le), value=(1, 2, 2, 3))
@SOME.rule(grids=2, measure=SIZE, compare=(gt, gt, le), value=(1, 2, 3, 4, 5))
@SOME.rule(rows=3, grids=4, measure=COUNT_OF_COLOUR, compare=(gt, gt, gt, eq), value=(0,))
@SOME.rule(rows=2, grids=0.5, measure=Rule(m.remainder, measure=SIZE), compare=(eq,), value=(0, 1))
@SOME.rule(rows=1.5, measure=Rule(m.remainder, measure=(m.number,)), compare=(eq,), value=(0, 1))
@SOME.rule(rows=1, grids=1, measure=Rule(m.frequency, measure=LIKENESS), compare=(eq, gt), value=(1,))
@SOME.rule(rows=0.7, grids=1.5, measure=(m.depth,), compare=(eq, gt), value=(0,))
@SOME.rule(rows=0.8, grids=0.7, measure=Rule(m.past_marker, marker=LANDMARK), compare=(lt, gt), value=(0,))
@SOME.rule(rows=0.4, grids=0.8, measure=Rule(m.distance_to, marker=some_markers), compare=(eq,), value=(1,))
@SOME.rule(grids=2, measure=(m.is_rectangle, m.is_rectangle, m.is_symmetric), compare=(eq,), value=(0, 1))
@SOME.rule(grids=1, measure=Rule(m.is_nested, scenes.FENCED), compare=(eq,), value=(1,))
@SOME.rule(rows=0.3, grids=1, scenes=scenes.TOUCHING, measure=NEIGHBOURS, compare=(eq, gt), value=(0,))
@OF_GAPS.rule(rows=2.5, grids=0.5, measure=SIZE, compare=(eq, le, le, ge), value=(1, 1, 2, 2, 3))
@OF_PANELS.rule(rows=1, grids=1, measure=Rule(m.frequency, measure=(m.main_colour,)), compare=(eq,), value=(1,))
@BY_COLOUR.rule(rows=6, grids=6, scenes=scenes.REPEATS, measure=COLOUR, compare=(eq, eq, ne), value=wanted)
@BY_COLOUR.rule(rows=3, scenes=scenes.DIGITS, measure=COLOUR, compare=(lt, gt), value=(3, 4, 4, 5, 5, 5, 6))
@BY_COLOUR.rule(rows=3, scenes=scenes.DIGITS, measure=Rule(m.remainder, measure=COLOUR), compare=(eq,), value=(0, 1))
@BY_COLOUR.rule(rows=2, grids=1, measure=(m.frequency,), compare=(eq, gt), value=(1,))
@BY_COLOUR.rule(rows=3, measure=(m.occurrence,), compare=(eq, gt, gt), value=(1,))
@BY_PLACE.rule(rows=5, grids=4, measure=PHASE, compare=(eq, eq, ne), value=(0, 1))
@BY_PLACE.rule(rows=2, measure=POSITION, compare=(lt, gt, eq), value=(2, 3, 4))
@BY_PLACE.rule(grids=3, measure=POSITION, compare=(lt, gt, eq), value=(0, 0, 1, 2))
@BY_PLACE.rule(rows=1, grids=3, measure=(m.depth,), compare=(eq, gt), value=(0, 0, 0, 1))
@BY_CONTEXT.rule(rows=4, grids=3, measure=BESIDE_COLOUR, compare=(gt,), value=(0,))
@BY_CONTEXT.rule(grids=1, scenes=scenes.LINES, measure=NEIGHBOURS, compare=(gt,), value=(2, 3))
@BY_CONTEXT.rule(rows=1.5, grids=4, scenes=scenes.BINARY, measure=NEIGHBOURS, compare=(eq, gt), value=(0, 0, 1, 2))
@BY_CONTEXT.rule(rows=2.5, scenes=scenes.RUNS, measure=RUN_LENGTH, compare=(eq, gt, gt), value=(1, 1, 2, 2))
@BY_CONTEXT.rule(rows=1.5, grids=1, measure=Rule(m.past_marker, marker=one_marker), compare=(lt, gt), value=(0,))
@BY_CONTEXT.rule(rows=1, grids=1, measure=Rule(m.distance_to, marker=some_markers), compare=(le,), value=(1, 1, 2))
@OF_COLOUR.rule(rows=1, grids=1, measure=COLOUR, compare=(eq,), value=wanted)
def where(parts: list[Part], grid: Grid, measure: Measure, compare: Comparison, value: int) -> list[bool]:
    return [compare(each, value) for each in measure(parts, grid)]


@BY_CONTEXT.rule(rows=2, scenes=mixture({scenes.RUNS: 2, scenes.FEW_COLOURS: 1}), other=PREVIOUS, compare=(eq, ne))
@BY_CONTEXT.rule(rows=1.5, scenes=scenes.DIGITS, other=(m.previous,), compare=(gt, lt))
@BY_CONTEXT.rule(rows=0.6, scenes=scenes.DIGITS, other=Rule(m.running, operation=(max, max, min)), compare=(eq, ne))
@BY_CONTEXT.rule(rows=0.6, grids=0.7, scenes=scenes.FEW_COLOURS, other=IN_MIRROR, compare=(eq, ne))
@OF_GAPS.rule(
    rows=4,
    measure=(partial(m.next_colour, way=LEFT),),
    other=(partial(m.next_colour, way=RIGHT),),
    compare=(eq, eq, eq, eq, ne),
)
def against(
    parts: list[Part], grid: Grid, other: Measure, compare: Comparison, measure: Measure = m.first_colour
) -> list[bool]:
    return list(map(compare, measure(parts, grid), other(parts, grid)))


@BY_CONTEXT.rule(rows=1.5, scenes=scenes.DIGITS, compare=(gt, gt, lt))
def peaks(parts: list[Part], grid: Grid, compare: Comparison) -> list[bool]:
    values = m.first_colour(parts, grid)
    triples = zip(values[:1] + values, values, values[1:] + values[-1:], strict=False)
    return [compare(value, before) and compare(value, after) for before, value, after in triples]


@OF_OBJECTS.rule(rows=0.7, grids=0.7, select=ONE)
def all_but(parts: list[Part], grid: Grid, select: Measure) -> list[bool]:
    return [not pick for pick in picks(parts, grid, select)]
