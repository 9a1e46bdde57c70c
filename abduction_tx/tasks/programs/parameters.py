"""Where the plain parameters of rules come from: numbers, directions, colours and tables."""

from collections.abc import Callable
from functools import partial

from abduction_tx.tasks.programs.cells import (
    AROUND,
    DIAGONAL,
    DOWN,
    LEFT,
    RIGHT,
    SIDEWAYS,
    STRAIGHT,
    UP,
    all_cells,
    painted,
    places_of,
)
from abduction_tx.tasks.programs.language import Chance, Family, Grid, Setting, Source, mixture, require


def by_kind(rows: Source, grids: Source) -> Family:
    return mixture({rows: (1, 0), grids: (0, 1)})


YES = (True,)
EITHER = (False, True)
SELDOM = (False, False, False, True)
MOSTLY = (True, True, True, False)
SMALL = (1, 1, 1, 2, 2, 3)
PERIOD = (2, 2, 2, 3, 3, 4)
EXTREME = (max, max, max, min, min)
DISTANCE = by_kind(rows=(1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5, 6, 8), grids=(1, 1, 1, 1, 2, 2, 3))
BOTH_AXES = by_kind(rows=(False,), grids=EITHER)

WAY = by_kind(rows=(RIGHT, RIGHT, RIGHT, LEFT), grids=STRAIGHT * 4 + DIAGONAL)
NEIGHBOURHOOD = by_kind(rows=(SIDEWAYS,), grids=(STRAIGHT, AROUND))
WAYS = mixture(
    {
        ((RIGHT,), (RIGHT,), (LEFT,)): (5, 4),
        (SIDEWAYS,): (4, 3),
        ((DOWN,), (UP,), (RIGHT, DOWN)): (0, 2),
        (((1, 1),), ((1, 1), (-1, -1)), ((1, 1), (-1, 1))): (0, 2),
        (STRAIGHT, STRAIGHT, STRAIGHT, DIAGONAL, DIAGONAL, AROUND): (0, 7),
    }
)


def ink(setting: Setting) -> int:
    "A colour to paint with."
    setting.written.append(setting.new_colour())
    return setting.written[-1]


INK_OR_BLANK = mixture({ink: 3, (0,): 2})
SELDOM_INK = mixture({ink: 1, (0,): 4})  # for steps that read 0 as a cell's own colour


def inks(setting: Setting) -> list[int]:
    "Two to four colours to paint with in turn."
    return [ink(setting) for _ in range(setting.chance.pick(PERIOD))]


def wanted(setting: Setting) -> int:
    "A colour to look for."
    setting.wanted.append(setting.new_colour())
    return setting.wanted[-1]


def ink_table(setting: Setting) -> Callable:
    return setting.table(setting.new_colour)


def by_colour(entries: Source) -> Source:
    "The source of a table whose keys are colours, which must therefore come up again and again."

    def colour_table(setting: Setting) -> Callable:
        setting.same_colours = True
        return setting.table(partial(entries, setting))

    return colour_table


def divisor(*options: int) -> Source:
    "The source of a number by which the width of the inputs can be divided."

    def draw_divisor(setting: Setting) -> int:
        setting.multiple = setting.chance.pick(options)
        return setting.multiple

    return draw_divisor


def _put_dots(grid: Grid, colour: int, chance: Chance, counts: tuple[int, ...]) -> Grid:
    "They lie on the background, unless there is hardly any."
    count = chance.pick(counts)
    free = places_of(grid, 0)
    if len(free) < count + 2:
        free = list(all_cells(grid))
    require(len(free) > count)
    return painted(grid, dict.fromkeys(chance.sample(free, count), colour))


def _put_wall(grid: Grid, colour: int, chance: Chance) -> Grid:
    x = chance.pick([x for x, column in enumerate(zip(*grid, strict=True)) if not any(column)])
    return painted(grid, {(y, x): colour for y in range(len(grid))})


def _marker(setting: Setting, put: Callable) -> int:
    colour = setting.new_colour()
    setting.markers[colour] = put
    return colour


# Each of these gives a colour, and has cells of that colour put into every input.
one_marker = partial(_marker, put=partial(_put_dots, counts=(1,)))
two_markers = partial(_marker, put=partial(_put_dots, counts=(2,)))
some_markers = partial(_marker, put=partial(_put_dots, counts=(1, 1, 2, 2, 3)))
wall = partial(_marker, put=_put_wall)  # a whole column
LANDMARK = mixture({one_marker: (1, 1), wall: (0, 2)})
