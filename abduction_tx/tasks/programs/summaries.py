"""A *summary* is one number for a whole grid: a colour that stands out, or a count."""

from collections.abc import Callable
from functools import partial
from operator import add

from abduction_tx.tasks.programs import measures as m
from abduction_tx.tasks.programs import parts, scenes, selections
from abduction_tx.tasks.programs.cells import Part
from abduction_tx.tasks.programs.language import Family, Grid, Rule, mixture, require
from abduction_tx.tasks.programs.measures import Measure
from abduction_tx.tasks.programs.parameters import EXTREME
from abduction_tx.tasks.programs.parts import Cut
from abduction_tx.tasks.programs.selections import ALL, BY_SIZE, MOSTLY_ALL, SIZE, chosen, picks

Summary = Callable[[Grid], int]

KEY_COLOURS = Family()
COUNTS = Family()
NUMBERS = Family()  # of a row of digits
SUMMARIES = mixture({KEY_COLOURS: 5, COUNTS: (5, 2), NUMBERS: (4, 0)})

_AT_AN_END = Rule(selections.nth, indices=((0,), (0,), (-1,)))
_WHOLE = (parts.rows,)


@KEY_COLOURS.rule(rows=3, grids=4, cut=parts.LAYERS, select=BY_SIZE)
@KEY_COLOURS.rule(rows=3, grids=3, cut=parts.BLOCKS, select=mixture({BY_SIZE: 3, selections.ONE: 1}))
@KEY_COLOURS.rule(rows=2, grids=0.5, scenes=scenes.GAPPY, cut=parts.DOTS, select=_AT_AN_END)
@KEY_COLOURS.rule(rows=0.3, grids=0.8, scenes=scenes.DENSE, cut=parts.CELLS, select=_AT_AN_END)
@KEY_COLOURS.rule(rows=0.5, grids=0.7, scenes=scenes.DENSE, cut=parts.CELLS, select=(selections.middle,))
@COUNTS.rule(rows=1.5, grids=0.5, cut=parts.BLOCKS, select=BY_SIZE, measure=SIZE)
@COUNTS.rule(rows=0.5, cut=parts.GAPS, select=ALL, measure=SIZE)
@COUNTS.rule(rows=0.5, scenes=scenes.FEW_DOTS, cut=parts.DOTS, select=ALL, measure=(m.position,))
@NUMBERS.rule(rows=3, scenes=scenes.DENSE, cut=parts.CELLS, select=_AT_AN_END)
@NUMBERS.rule(rows=5, scenes=scenes.DIGITS, cut=_WHOLE, select=ALL, measure=Rule(m.folded, operation=EXTREME))
@NUMBERS.rule(rows=4, scenes=scenes.SMALL_SUM, cut=_WHOLE, select=ALL, measure=(partial(m.folded, operation=add),))
@NUMBERS.rule(rows=1, scenes=scenes.DENSE, cut=_WHOLE, select=ALL, measure=(m.size, m.size, m.variety))
def of_the_one(grid: Grid, cut: Cut, select: Measure, measure: Measure = m.first_colour) -> int:
    "A measure of the part that is chosen."
    found = cut(grid)
    values = {value for pick, value in zip(picks(found, grid, select), measure(found, grid), strict=True) if pick}
    require(len(values) == 1)
    return values.pop()


@COUNTS.rule(rows=4, grids=4, cut=parts.DOTS, select=ALL)
@COUNTS.rule(rows=3, grids=3, cut=parts.BLOCKS, select=MOSTLY_ALL)
@COUNTS.rule(rows=2.5, grids=1.5, cut=parts.LAYERS, select=ALL)
@COUNTS.rule(rows=3, grids=1.5, scenes=scenes.REPEATS, cut=parts.CELLS, select=selections.OF_COLOUR)
@COUNTS.rule(rows=0.7, select=selections.BY_COLOUR, cut=parts.CELLS)
def how_many(grid: Grid, cut: Cut, select: Measure) -> int:
    return len(chosen(grid, cut, select))


def overall(parts: list[Part], grid: Grid, summary: Summary) -> list[int]:
    "A summary as a measure, which is the same for every part."
    return [summary(grid)] * len(parts)


def corner(grid: Grid) -> int:
    return grid[0][0]
