"""Steps that rearrange or complete a grid and keep its size: orders, symmetries and periodic patterns."""

from collections import Counter

from abduction_tx.tasks.programs import orders, parts, scenes, selections
from abduction_tx.tasks.programs.cells import (
    IMAGES,
    coloured,
    half_turn,
    mirror,
    painted,
    shape,
    transpose,
    turn_right,
    upend,
)
from abduction_tx.tasks.programs.language import Family, Grid, Rule, Step, mixture, require
from abduction_tx.tasks.programs.measures import Measure
from abduction_tx.tasks.programs.orders import Order
from abduction_tx.tasks.programs.parameters import EITHER, SELDOM_INK, SMALL, YES, by_kind
from abduction_tx.tasks.programs.parts import Cut
from abduction_tx.tasks.programs.selections import chosen, every, picks

STEPS = Family()
PLAIN = Family()
PATTERNS = Family()

STEPS.include(PLAIN, rows=24, grids=26)
PLAIN.include(IMAGES, grids=14)


@PLAIN.rule(rows=20, grids=8, order=orders.PLAIN)
@STEPS.rule(rows=19, grids=7, order=orders.OTHERS)
@STEPS.rule(grids=2, order=orders.SHUFFLES, both_axes=YES)
def arrange(grid: Grid, order: Order, both_axes: bool = False) -> Grid:
    "Put the columns in an order, and then perhaps the rows. The columns of a row are its cells."
    columns = order(list(zip(*grid, strict=True)))
    require(columns)
    rows = list(zip(*columns, strict=True))
    return [list(row) for row in (order(rows) if both_axes else rows)]


@STEPS.rule(rows=7, grids=5, cut=parts.SECTIONS, order=orders.SHUFFLES)
@STEPS.rule(rows=5, grids=0.5, cut=parts.STRETCH, order=orders.SHUFFLES)
@STEPS.rule(rows=2.5, grids=0.5, cut=parts.OBJECTS, order=orders.SHUFFLES)
@STEPS.rule(rows=3, grids=1, scenes=scenes.SPARSE, cut=parts.LINES, order=orders.SHUFFLES)
@STEPS.rule(rows=0.5, grids=1.5, cut=parts.SECTIONS, select=selections.OF_PANELS, order=orders.PLAIN)
@STEPS.rule(grids=2, scenes=scenes.ANY, cut=(parts.rings,), order=Rule(orders.rotate, by=(1, -1)))
def within(grid: Grid, cut: Cut, order: Order, select: Measure = every) -> Grid:
    "The cells of each part are put in an order."
    longer = [part for part in chosen(grid, cut, select) if len(part) > 1]
    return painted(grid, *(dict(zip(part, order(list(part.values())), strict=True)) for part in longer))


@STEPS.rule(rows=1, select=selections.BY_PLACE, cut=parts.CELLS, order=orders.PLAIN)
@STEPS.rule(rows=1, select=selections.BY_COLOUR, cut=parts.CELLS, order=orders.PLAIN)
@STEPS.rule(rows=1.5, grids=2.5, cut=parts.AREAS, order=orders.CYCLES)
def among(grid: Grid, cut: Cut, order: Order, select: Measure = every) -> Grid:
    "Chosen parts of one size exchange their contents."
    slots = chosen(grid, cut, select)
    require(len(slots) > 1 and len(set(map(len, slots))) == 1)
    contents = order([tuple(part.values()) for part in slots])
    return painted(grid, *(dict(zip(slot, cells, strict=True)) for slot, cells in zip(slots, contents, strict=True)))


@STEPS.rule(rows=5, grids=0.7, select=selections.BY_COLOUR)
def to_front(grid: Grid, select: Measure) -> Grid:
    "In each row the chosen cells come first."
    choices = iter(picks(parts.cells(grid), grid, select))
    marked = [[(not next(choices), cell) for cell in row] for row in grid]
    return [[cell for _, cell in sorted(row, key=lambda each: each[0])] for row in marked]


@STEPS.rule(rows=2, grids=0.5, scenes=scenes.SPARSE, descending=EITHER)
def sort_and_pack(grid: Grid, descending: bool) -> Grid:
    return [sorted(filter(None, row), reverse=descending) + [0] * row.count(0) for row in grid]


@STEPS.rule(grids=1.5, scenes=mixture({scenes.BARS: 3, scenes.SPARSE: 1}), descending=EITHER)
def sort_rows(grid: Grid, descending: bool) -> Grid:
    "By how full they are."
    return sorted(grid, key=lambda row: row.count(0), reverse=descending)


@STEPS.rule(rows=1.5, grids=0.5, by=SMALL)
@STEPS.rule(grids=1.5, by=(0,), growing=(1,), wrap=EITHER)
def push(grid: Grid, by: int, growing: int = 0, wrap: bool = False) -> Grid:
    "Each row moves right: by one distance, or each by one more than the row above."
    width = len(grid[0])
    pushed = []
    for y, row in enumerate(grid):
        stay = width - (by + growing * y) % width
        pushed.append((row[stay:] if wrap else [0] * (width - stay)) + row[:stay])
    return pushed


_OVERLAYS = by_kind(
    rows=((mirror,),), grids=((mirror,), (mirror,), (mirror, upend), (half_turn,), (transpose,), (turn_right,) * 3)
)
_HALF_DONE = mixture({scenes.HALF_EMPTY: 3, scenes.HOLED_SYMMETRIC: 2, scenes.OBJECTS: (0.5, 2), scenes.DOTS: 1})


@PATTERNS.rule(rows=4, grids=8, scenes=_HALF_DONE, images=_OVERLAYS, colour=SELDOM_INK)
def symmetrise(grid: Grid, images: tuple[Step, ...], colour: int) -> Grid:
    "Each image in turn is laid behind the grid, in this `colour`, or for 0 in its own."
    for image in images:
        require(shape(image(grid)) == shape(grid))
        grid = painted(grid, {place: colour or cell for place, cell in coloured(image(grid)).items()}, behind=True)
    return grid


def _repeating(grid: Grid, period: int) -> Grid:
    "Each cell takes the commonest colour of those a whole number of periods away along its row."
    motifs = [[Counter(filter(None, row[start::period])) for start in range(period)] for row in grid]
    colours = [[max(votes, key=votes.__getitem__, default=0) for votes in motif] for motif in motifs]
    return [(motif * len(grid[0]))[: len(grid[0])] for motif in colours]


def _disagreements(grid: Grid, other: Grid) -> int:
    return sum(cell != other[y][x] for (y, x), cell in coloured(grid).items())


@PATTERNS.rule(rows=7, grids=5, scenes=mixture({scenes.UNFINISHED: 2, scenes.HOLED: 1}))
def continue_pattern(grid: Grid) -> Grid:
    "With the shortest period that agrees with every coloured cell."
    for period in range(1, len(grid[0])):
        if not _disagreements(grid, pattern := _repeating(grid, period)):
            require(all(map(all, pattern)))
            return pattern
    return grid


@PATTERNS.rule(rows=2.5, grids=1.5, scenes=scenes.DAMAGED, mark=SELDOM_INK)
def repair(grid: Grid, mark: int) -> Grid:
    "The cells that break a periodic pattern get the colour `mark`, or for 0 the right one."
    candidates = [_repeating(grid, period) for period in range(2, min(5, len(grid[0]) // 3) + 1)]
    require(candidates)
    pattern = min(candidates, key=lambda each: _disagreements(grid, each))
    require(_disagreements(grid, pattern) <= 2)
    flaws = [(y, x) for (y, x), cell in coloured(grid).items() if cell != pattern[y][x]]
    return painted(grid, {(y, x): mark or pattern[y][x] for y, x in flaws})


@PATTERNS.rule(rows=1, grids=1, scenes=scenes.CLOSE_PAIR)
def continue_spacing(grid: Grid) -> Grid:
    "Two dots are followed by more, as far apart."
    dots = coloured(grid)
    require(len(dots) == 2)
    (v, u), (y, x) = dots
    return painted(grid, {(y + far * (y - v), x + far * (x - u)): dots[y, x] for far in range(max(shape(grid)))})
