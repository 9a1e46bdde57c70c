"""Steps that change the size: crop, enlarge, insert and delete, combine panels, and write out measures."""

from collections.abc import Callable
from functools import partial, reduce
from operator import add, gt

from abduction_tx.tasks.programs import measures as m
from abduction_tx.tasks.programs import orders, parts, scenes, selections, summaries
from abduction_tx.tasks.programs.arranging import arrange
from abduction_tx.tasks.programs.cells import (
    IMAGES,
    blank,
    box_of,
    mirror,
    painted,
    picture,
    shape,
    unchanged,
)
from abduction_tx.tasks.programs.language import Family, Grid, Rule, Setting, Step, mixture, require
from abduction_tx.tasks.programs.measures import Measure
from abduction_tx.tasks.programs.painting import INK, OWN_OR_INK, RECOLOURINGS, add_modulo, difference
from abduction_tx.tasks.programs.parameters import (
    BOTH_AXES,
    INK_OR_BLANK,
    MOSTLY,
    SELDOM,
    YES,
    by_colour,
    by_kind,
    divisor,
    ink,
    wanted,
)
from abduction_tx.tasks.programs.parts import Cut
from abduction_tx.tasks.programs.selections import ALL, COLOUR, OF_OBJECTS, SIZE, chosen, every, picks
from abduction_tx.tasks.programs.summaries import Summary

STEPS = Family()
PLAIN = Family()
COUNTING = Family()

STEPS.include(PLAIN, rows=50, grids=42)
PLAIN.rule(rows=20, grids=10, order=orders.SHORTER, both_axes=BOTH_AXES)(arrange)
PLAIN.rule(rows=15, grids=20, order=orders.LONGER, both_axes=by_kind(rows=(False,), grids=MOSTLY))(arrange)


@PLAIN.rule(rows=3, grids=7, scenes=mixture({scenes.FRAMED: 1, scenes.OBJECTS: 1}), cut=parts.PICTURE, select=ALL)
@STEPS.rule(rows=4, grids=12, cut=parts.THINGS, select=selections.ONE)
@STEPS.rule(grids=3, cut=parts.THINGS, select=OF_OBJECTS)
@STEPS.rule(rows=7, grids=6, cut=parts.STRETCH, select=ALL)
@STEPS.rule(rows=1, grids=5, cut=mixture({parts.PANELS: 3, parts.SECTIONS: 2}), select=selections.OF_PANELS)
@STEPS.rule(rows=0.7, grids=2, cut=parts.LAYERS, select=selections.BY_SIZE)
@STEPS.rule(rows=1, cut=parts.RUNS, select=selections.ONE)
def crop(grid: Grid, cut: Cut, select: Measure) -> Grid:
    "To the one part that is chosen."
    found = chosen(grid, cut, select)
    require(len(found) == 1)
    return picture(found[0])


@PLAIN.rule(rows=5, grids=3, scenes=scenes.GAPPY, both_axes=by_kind(rows=(False,), grids=MOSTLY))
def squeeze(grid: Grid, both_axes: bool) -> Grid:
    "Empty columns go, and perhaps empty rows."
    return arrange(grid, lambda lines: [line for line in lines if any(line)], both_axes)


@PLAIN.rule(rows=4, grids=3, colour=INK_OR_BLANK, before=(0, 1, 1, 1), after=(1, 1, 1, 1, 2), both_axes=BOTH_AXES)
@STEPS.rule(rows=3, grids=2, colour=INK_OR_BLANK, before=(0,), after=(0,), period=(1, 1, 1, 2, 3), both_axes=BOTH_AXES)
def pad(grid: Grid, colour: int, before: int, after: int, both_axes: bool, period: int = 0) -> Grid:
    "Lines of one colour are put at the ends, or after every `period` lines."

    def padded(lines: list[tuple]) -> list[tuple]:
        filler = [(colour,) * len(lines[0])]
        spaced = lines[:1]
        for index, line in enumerate(lines[1:], 1):
            spaced += filler * (period > 0 and index % period == 0) + [line]
        return filler * before + spaced + filler * after

    return arrange(grid, padded, both_axes)


def _layout(setting: Setting) -> list[list[Step]]:
    "Rows of images of a grid."
    down, across = (1, 2) if setting.kind == "rows" else setting.chance.pick([(1, 2), (1, 2), (1, 3), (2, 2), (2, 2)])
    images = [unchanged, *setting.chance.pick([IMAGES[:3], IMAGES])]
    if setting.kind == "rows" or setting.chance.maybe(0.15):
        images = [mirror, RECOLOURINGS(setting), partial(arrange, order=orders.PLAIN(setting))]
    return [[setting.chance.pick(images) if y or x else unchanged for x in range(across)] for y in range(down)]


def _joined(tiles: list[list[Grid]]) -> Grid:
    require(len({shape(tile) for line in tiles for tile in line}) == 1)
    return [sum(rows, []) for line in tiles for rows in zip(*line, strict=True)]


@STEPS.rule(rows=1.5, grids=8, layout=_layout)
def tile(grid: Grid, layout: list[list[Step]]) -> Grid:
    return _joined([[step(grid) for step in line] for line in layout])


@STEPS.rule(grids=3, scenes=scenes.SHORT, on_background=SELDOM)
def fractal(grid: Grid, on_background: bool) -> Grid:
    "Each coloured cell becomes a copy of the grid, or each empty one."
    require(all(2 <= side <= 5 for side in shape(grid)))
    return _joined([[grid if bool(cell) != on_background else blank(*shape(grid)) for cell in row] for row in grid])


@STEPS.rule(rows=0.7, grids=2, scenes=scenes.SHORT, summary=summaries.COUNTS, order=(orders.stretch, orders.repeat))
def enlarge_by_count(grid: Grid, summary: Summary, order: Callable) -> Grid:
    times = summary(grid)
    require(0 < times <= 5)
    return arrange(grid, partial(order, times=times), both_axes=len(grid) > 1)


def _upper(one: int, other: int) -> int:
    return one or other


def _both(one: int, other: int) -> int:
    return one and other


def _just_one(one: int, other: int) -> int:
    return 0 if one and other else one or other


def _neither(one: int, other: int) -> int:
    return not (one or other)


_TWO = Rule(parts.panels, divider=wanted)
_HALVES = Rule(parts.shares, across=divisor(2))
_QUARTERS = Rule(parts.shares, across=divisor(2), both_axes=BOTH_AXES)
_LOGIC = (_upper, _both, _just_one, _neither)


@STEPS.rule(rows=1.5, grids=6, scenes=scenes.TWO_PANELS, cut=_TWO, operation=_LOGIC, colour=ink)
@STEPS.rule(rows=0.5, grids=3, scenes=scenes.BINARY, cut=_HALVES, operation=_LOGIC, colour=ink)
@STEPS.rule(rows=0.7, grids=4, cut=parts.PANELS, operation=(_upper,), colour=(0,))
@STEPS.rule(rows=0.5, grids=2, scenes=scenes.SPARSE, cut=_QUARTERS, operation=(_upper,), colour=(0,))
@STEPS.rule(rows=1, scenes=scenes.DIGITS, cut=_HALVES, operation=(add_modulo, max, min), colour=(0,))
def overlay(grid: Grid, cut: Cut, operation: Callable[[int, int], int], colour: int) -> Grid:
    "Panels of one size are combined cell by cell. What is left gets this `colour`, or for 0 keeps its own."
    pictures = [picture(part) for part in cut(grid)]
    require(len(pictures) > 1 and len(set(map(shape, pictures))) == 1)
    stacks = [zip(*rows, strict=True) for rows in zip(*pictures, strict=True)]
    combined = [[reduce(operation, stack) for stack in row] for row in stacks]
    return [[colour or cell if cell else 0 for cell in row] for row in combined]


@STEPS.rule(grids=2.5, cut=mixture({parts.PANELS: 2, Rule(parts.shares, across=divisor(2, 3), both_axes=YES): 1}))
def shrink_panels(grid: Grid, cut: Cut) -> Grid:
    "Each panel becomes one cell of its main colour."
    found = cut(grid)
    lines: dict[int, list[int]] = {}
    for part, colour in zip(found, m.main_colour(found, grid), strict=True):
        lines.setdefault(box_of(part).top, []).append(colour)
    require(len(set(map(len, lines.values()))) == 1)
    return list(lines.values())


_ONCE = partial(m.constant, value=1)
_PAIRS = Rule(parts.chunks, width=divisor(2))
_FOLDED = Rule(m.folded, operation=(add_modulo, add, max, max, min, difference))
_WITH_PREVIOUS = Rule(m.combined, operation=(difference, difference, add_modulo, max), other=(m.previous,))
_NOT_FIRST = (partial(selections.where, measure=m.number, compare=gt, value=1),)
_SUBSTITUTE = Rule(m.looked_up, measure=COLOUR, table=by_colour(Setting.new_colour))


@STEPS.rule(rows=10, select=selections.OF_CELLS, cut=parts.CELLS, first=COLOUR)
@STEPS.rule(rows=2, scenes=scenes.DIGITS, cut=_PAIRS, first=_FOLDED)
@STEPS.rule(rows=2.5, scenes=scenes.DIGITS, cut=parts.CELLS, select=_NOT_FIRST, first=_WITH_PREVIOUS)
@STEPS.rule(rows=1.5, scenes=scenes.SMALL_SUM, cut=parts.CELLS, first=COLOUR, times=COLOUR)
@STEPS.rule(rows=0.7, scenes=scenes.FEW_COLOURS, cut=parts.CELLS, first=COLOUR, second=_SUBSTITUTE)
@STEPS.rule(rows=1.5, grids=1, cut=parts.BLOCKS, select=selections.MOSTLY_ALL, first=COLOUR)
@STEPS.rule(rows=1, cut=mixture({parts.BLOCKS: 1, parts.RUNS: 1}), select=OF_OBJECTS, first=COLOUR, times=SIZE)
@COUNTING.rule(rows=4, cut=mixture({parts.BLOCKS: 3, parts.RUNS: 2, parts.GAPS: 0.7, parts.LAYERS: 0.5}), first=SIZE)
@COUNTING.rule(rows=2, cut=mixture({parts.RUNS: 3, parts.BLOCKS: 1, parts.LAYERS: 1}), first=COLOUR, second=SIZE)
@COUNTING.rule(rows=2, cut=mixture({parts.RUNS: 3, parts.BLOCKS: 1}), first=SIZE, second=COLOUR)
@COUNTING.rule(rows=1.5, scenes=scenes.SMALL_DIGITS, cut=_PAIRS, first=(m.last_colour,), times=COLOUR)
@COUNTING.rule(rows=1, scenes=scenes.SMALL_DIGITS, cut=_PAIRS, first=COLOUR, times=(m.last_colour,))
@COUNTING.rule(rows=2, grids=2, cut=mixture({parts.DOTS: 2, parts.BLOCKS: 1}), select=selections.MOSTLY_ALL, first=INK)
@COUNTING.rule(rows=1, cut=parts.DOTS, first=(m.position,))
def write_out(
    grid: Grid,
    cut: Cut,
    first: Measure,
    second: Measure | None = None,
    select: Measure = every,
    times: Measure = _ONCE,
) -> Grid:
    "A row with one or two measures of each chosen part, so many `times` over. If none is chosen, the row is empty."
    found = cut(grid)
    choices = picks(found, grid, select)
    entries = zip(*(measure(found, grid) for measure in (first, second) if measure), strict=True)
    listed = zip(choices, entries, times(found, grid), strict=True)
    return [[value for pick, entry, count in listed if pick for value in entry * count]]


@STEPS.rule(rows=3.5, select=mixture({selections.BY_COLOUR: 3, selections.OF_CELLS: 1}), colour=OWN_OR_INK)
def insert_after(grid: Grid, select: Measure, colour: Measure) -> Grid:
    cells = parts.cells(grid)
    listed = zip(m.first_colour(cells, grid), picks(cells, grid, select), colour(cells, grid), strict=True)
    return [[value for cell, pick, new in listed for value in ([cell, new] if pick else [cell])]]


@COUNTING.rule(rows=1.2, grids=2, cut=mixture({parts.LAYERS: 1, parts.BLOCKS: 1}), descending=MOSTLY)
@COUNTING.rule(grids=2, cut=mixture({parts.LAYERS: 1, parts.BLOCKS: 1}), descending=MOSTLY, as_bars=YES)
def league_table(grid: Grid, cut: Cut, descending: bool, as_bars: bool = False) -> Grid:
    "The parts' colours in order of size, as a row or as a bar chart."
    found = sorted(cut(grid), key=len, reverse=descending)
    require(len(set(map(len, found))) == len(found) > 1)
    if not as_bars:
        return [m.first_colour(found, grid)]
    longest = max(map(len, found))
    return [list(part.values()) + [0] * (longest - len(part)) for part in found]


_SWATCH = by_kind(rows=((1, 1),), grids=((1, 1), (1, 1), (2, 2), (3, 3)))


@COUNTING.rule(rows=20, grids=6, summary=by_kind(rows=summaries.SUMMARIES, grids=summaries.KEY_COLOURS), size=_SWATCH)
@COUNTING.rule(grids=1, summary=summaries.COUNTS, size=((1, 1),))
def summarise(grid: Grid, summary: Summary, size: tuple[int, int]) -> Grid:
    return [[summary(grid)] * size[1] for _ in range(size[0])]


@COUNTING.rule(rows=4, summary=mixture({summaries.NUMBERS: 3, summaries.SUMMARIES: 1}))
def append_summary(grid: Grid, summary: Summary) -> Grid:
    return [[*row, summary(grid)] for row in grid]


@COUNTING.rule(rows=1, scenes=scenes.DIGITS)
def range_of(grid: Grid) -> Grid:
    return [orders.ends(sorted(row), count=1) for row in grid]


@COUNTING.rule(rows=3, grids=4, summary=summaries.COUNTS, colour=ink, size=by_kind(rows=(0, 0, 1), grids=(0, 1, 3)))
def gauge(grid: Grid, summary: Summary, colour: int, size: int) -> Grid:
    "A count as so many cells: alone, in a grid of the input's size, or in a square of side 3."
    count = summary(grid)
    height, width = {0: (1, count), 1: shape(grid), 3: (3, 3)}[size]
    require(0 < count <= height * width)
    return painted(blank(height, width), {divmod(index, width): colour for index in range(count)})


@COUNTING.rule(rows=1.5, grids=1, scenes=scenes.MAYBE_SYMMETRIC, yes=ink, no=INK_OR_BLANK)
def judge(grid: Grid, yes: int, no: int) -> Grid:
    return [[yes if grid == mirror(grid) else no]]
