"""Steps that tile, scale, extend or pad a grid."""

from math import isqrt

from abduction_tx.tasks.programs import grid_scenes as scenes
from abduction_tx.tasks.programs.grid_cells import (
    FLIPS,
    Grid,
    blank,
    cleared,
    colour_counts,
    enlarged,
    half_turn,
    laid,
    mirror,
    painted,
    require,
    turn_left,
    turn_right,
    unchanged,
    upend,
    winner,
)
from abduction_tx.tasks.programs.grid_setting import GridSetting, GridStep, Maker
from abduction_tx.tasks.programs.grid_whole import continued
from abduction_tx.tasks.programs.language import COLOURS, Menu, Step

STEPS: Menu[Maker] = Menu()


def joined(blocks: list[list[Grid]]) -> Grid:
    return [[colour for line in lines for colour in line] for band in blocks for lines in zip(*band, strict=True)]


@STEPS.add(42)
def tile(setting: GridSetting) -> GridStep:
    down, across = setting.pick((2, 2), (2, 2), (2, 2), (2, 2), (1, 2), (1, 2), (1, 2), (1, 3), (1, 4), (3, 3), (2, 3))
    setting.make_room(down, across)
    kaleidoscope = [[unchanged, mirror], [upend, half_turn]]
    plain = [[unchanged, unchanged], [unchanged, unchanged]]
    pinwheel = [[unchanged, turn_right], [turn_left, half_turn]]
    anyhow = [[setting.pick(unchanged, unchanged, *FLIPS, cleared) for _ in range(2)] for _ in range(2)]
    plan = setting.pick(kaleidoscope, kaleidoscope, kaleidoscope, pinwheel, anyhow, anyhow, plain, plain)
    setting.square = setting.square or plan is pinwheel
    first = setting.pick(unchanged, unchanged, unchanged, *FLIPS)

    def apply(grid: Grid) -> Grid:
        require(plan is not pinwheel or len(grid) == len(grid[0]))
        return joined([[plan[row % 2][column % 2](first(grid)) for column in range(across)] for row in range(down)])

    return Step("tile", apply, scenes.TEXTURES)


@STEPS.add(16)
def upscale(setting: GridSetting) -> GridStep:
    taller, wider = setting.pick((2, 2), (2, 2), (2, 2), (3, 3), (3, 3), (1, 2))
    setting.make_room(taller, wider)
    by_colours = taller == 3 and setting.maybe(0.25)

    def apply(grid: Grid) -> Grid:
        factor = len(colour_counts(grid))
        require(factor)
        return enlarged(grid, factor, factor) if by_colours else enlarged(grid, taller, wider)

    return Step("upscale", apply, scenes.TEXTURES)


@STEPS.add(20)
def fractal(setting: GridSetting) -> GridStep:
    "Each coloured cell, or each of some other kind, becomes a copy of the grid."
    side = setting.pick(3, isqrt(setting.canvas))
    require(2 <= side <= isqrt(setting.canvas))
    setting.tallest = setting.widest = side
    setting.square = True
    kind = setting.pick("coloured", "coloured", "coloured", "background", "commonest", "one colour")
    fixed = {"background": [0], "one colour": [setting.wanted_colour()] if kind == "one colour" else []}
    setting.colour_counts = (2, 3) if kind in ("commonest", "one colour") else (1, 1, 2, 3)

    def apply(grid: Grid) -> Grid:
        require(len(grid) <= side and len(grid[0]) <= side)
        chosen = [winner(colour_counts(grid))] if kind == "commonest" else fixed.get(kind, COLOURS)
        return joined([[grid if colour in chosen else cleared(grid) for colour in line] for line in grid])

    return Step(
        f"fractal({kind})", apply, Menu({scenes.noise_of(0.5, 0.6, 0.7, 1.0 if kind == "commonest" else 0.6): 1})
    )


@STEPS.add(5)
def extend(setting: GridSetting) -> GridStep:
    "A repeating pattern goes on to the width of the canvas, and perhaps to its height."
    setting.make_room(margin=setting.between(1, setting.canvas // 2))
    both = setting.maybe(0.4)
    setting.colour_counts = (2, 2, 3, 4)

    def apply(grid: Grid) -> Grid:
        return continued(grid, setting.canvas if both else len(grid), setting.canvas)

    return Step("extend", apply, Menu({scenes.periodic: 1}))


@STEPS.add(5)
def pad(setting: GridSetting) -> GridStep:
    setting.make_room(margin=2)
    ink = setting.pick(0, setting.new_colour(), None)

    def apply(grid: Grid) -> Grid:
        if ink is None:
            return [[line[0], *line, line[-1]] for line in [grid[0], *grid, grid[-1]]]
        return painted(blank(len(grid) + 2, len(grid[0]) + 2, ink), laid(grid, 1, 1))

    return Step("pad", apply, scenes.TEXTURES)
