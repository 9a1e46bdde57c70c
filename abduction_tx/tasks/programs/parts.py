"""The ways to *cut* a grid into parts. Each names the scenes in which it finds something."""

from collections.abc import Callable

from abduction_tx.tasks.programs import scenes
from abduction_tx.tasks.programs.cells import (
    AROUND,
    SIDEWAYS,
    STRAIGHT,
    Box,
    Part,
    Place,
    all_cells,
    box_of,
    coloured,
    connected,
    places_of,
    shape,
)
from abduction_tx.tasks.programs.language import Family, Grid, mixture, require
from abduction_tx.tasks.programs.parameters import (
    BOTH_AXES,
    EITHER,
    SMALL,
    divisor,
    one_marker,
    some_markers,
    two_markers,
    wanted,
)

Cut = Callable[[Grid], list[Part]]

CELLS = Family()
DOTS = Family()
BLOCKS = Family()
OBJECTS = Family()
RUNS = Family()
LAYERS = Family()
PICTURE = Family()
GAPS = Family()
LINES = Family()
PANELS = Family()
SECTIONS = Family()  # a grid divided by position, whatever is in it
STRETCH = Family()  # a single section

AREAS = mixture({SECTIONS: 2, PANELS: (0.5, 1)})
THINGS = mixture({BLOCKS: 8, OBJECTS: 1.5, DOTS: (1.2, 0.3)})


def _part(grid: Grid, places: list[Place]) -> Part:
    return {(y, x): grid[y][x] for y, x in places}


def _inset(grid: Grid, box: Box, margin: int) -> Part:
    above = margin if len(grid) > 1 else 0
    places = Box(box.top + above, box.left + margin, box.bottom - above, box.right - margin).places()
    require(len(places) > 1)
    return _part(grid, places)


@CELLS.rule(rows=1, grids=1, scenes=mixture({scenes.DENSE: (6, 1), scenes.REPEATS: 2, scenes.SPARSE: 1}))
def cells(grid: Grid) -> list[Part]:
    return [{(y, x): cell} for y, row in enumerate(grid) for x, cell in enumerate(row)]


@DOTS.rule(rows=1, grids=1, scenes=scenes.DOTS)
def dots(grid: Grid) -> list[Part]:
    "Each coloured cell."
    return [{place: colour} for place, colour in coloured(grid).items()]


@BLOCKS.rule(rows=1, grids=1, scenes=scenes.BLOCKS)
@RUNS.rule(rows=1, grids=1, scenes=scenes.RUNS)
def blocks(grid: Grid) -> list[Part]:
    "Cells of one colour that share sides."
    return connected(coloured(grid), STRAIGHT if len(grid) > 1 else SIDEWAYS, alike=True)


@OBJECTS.rule(rows=1, grids=1, scenes=mixture({scenes.MOTLEY: 3, scenes.ONE_MOTLEY: 1}))
def objects(grid: Grid) -> list[Part]:
    "Coloured cells that touch, if only at a corner."
    return connected(coloured(grid), AROUND if len(grid) > 1 else SIDEWAYS, alike=False)


@LAYERS.rule(rows=1, grids=1, scenes=scenes.REPEATS)
def layers(grid: Grid) -> list[Part]:
    "All the cells of each colour."
    by_colour: dict[int, Part] = {}
    for place, colour in coloured(grid).items():
        by_colour.setdefault(colour, {})[place] = colour
    return list(by_colour.values())


@PICTURE.rule(rows=1, grids=1, scenes=scenes.OBJECTS)
def foreground(grid: Grid) -> list[Part]:
    "All that is coloured, as one part."
    return [coloured(grid)] if any(map(any, grid)) else []


@GAPS.rule(rows=1, scenes=mixture({scenes.PAIRED_DOTS: 2, scenes.BLOCKS: 2, scenes.DOTS: 1}))
@GAPS.rule(grids=1, scenes=scenes.FRAMES)
def gaps(grid: Grid) -> list[Part]:
    "Background that is shut in: between coloured cells in a row, and a hole in a grid."
    height, width = shape(grid)
    areas = connected(dict.fromkeys(places_of(grid, 0), 0), STRAIGHT, alike=False)
    rim_rows = (0, height - 1) if height > 1 else ()
    return [area for area in areas if not any(y in rim_rows or x in (0, width - 1) for y, x in area)]


@LINES.rule(rows=1, grids=1, scenes=mixture({scenes.BARS: 2, scenes.SPARSE: 1}))
def lines(grid: Grid) -> list[Part]:
    "The coloured cells of each row that has any."
    return [{(y, x): cell for x, cell in enumerate(row) if cell} for y, row in enumerate(grid) if any(row)]


@SECTIONS.rule(grids=3, scenes=scenes.ANY)
def rows(grid: Grid) -> list[Part]:
    return [{(y, x): cell for x, cell in enumerate(row)} for y, row in enumerate(grid)]


@SECTIONS.rule(rows=4, grids=0.5, scenes=scenes.DENSE, width=divisor(2, 3, 3, 3, 4))
def chunks(grid: Grid, width: int) -> list[Part]:
    height, total = shape(grid)
    boxes = [Box(0, left, height - 1, min(left + width, total) - 1) for left in range(0, total, width)]
    return [_part(grid, box.places()) for box in boxes]


@SECTIONS.rule(rows=2, grids=2, scenes=scenes.ANY, across=divisor(2, 2, 2, 3), both_axes=BOTH_AXES)
def shares(grid: Grid, across: int, both_axes: bool = False) -> list[Part]:
    "Halves, thirds or quadrants."
    height, width = shape(grid)
    down = across if both_axes else 1
    require(height % down == 0 and width % across == 0)
    tall, wide = height // down, width // across
    corners = [(top, left) for top in range(0, height, tall) for left in range(0, width, wide)]
    return [_part(grid, Box(top, left, top + tall - 1, left + wide - 1).places()) for top, left in corners]


@SECTIONS.rule(grids=1, scenes=scenes.ANY)
def rings(grid: Grid) -> list[Part]:
    "The border, the ring inside it, and so on. The cells of each go clockwise."
    height, width = shape(grid)
    found = []
    for depth in range(min(height, width) // 2):
        bottom, right = height - 1 - depth, width - 1 - depth
        places = [(depth, x) for x in range(depth, right)] + [(y, right) for y in range(depth, bottom)]
        opposite = [(height - 1 - y, width - 1 - x) for y, x in places]
        found.append(_part(grid, places + opposite))
    return found


@PANELS.rule(rows=1, grids=1, scenes=scenes.PANELS, divider=wanted)
@SECTIONS.rule(rows=1.5, scenes=scenes.DENSE, divider=some_markers)
def panels(grid: Grid, divider: int) -> list[Part]:
    "What lies between the cells of a dividing colour."
    rest = {place: colour for place, colour in all_cells(grid).items() if colour != divider}
    return connected(rest, STRAIGHT, alike=False)


@STRETCH.rule(rows=5, scenes=scenes.DENSE, marker=two_markers, margin=(1,))
@STRETCH.rule(grids=3, scenes=scenes.ANY, marker=two_markers, margin=(0, 1))
def between_markers(grid: Grid, marker: int, margin: int) -> list[Part]:
    "In a grid, the markers are two corners of it. A `margin` of 1 leaves them out."
    return [_inset(grid, box_of(places_of(grid, marker)), margin)]


@STRETCH.rule(rows=5, scenes=scenes.DENSE, marker=one_marker, after=EITHER)
def beside_marker(grid: Grid, marker: int, after: bool) -> list[Part]:
    box = box_of(places_of(grid, marker))
    side = {(y, x): cell for (y, x), cell in all_cells(grid).items() if (x > box.right if after else x < box.left)}
    require(side)
    return [side]


@STRETCH.rule(rows=1.5, grids=1, scenes=scenes.DENSE, margin=SMALL)
def inside(grid: Grid, margin: int) -> list[Part]:
    height, width = shape(grid)
    return [_inset(grid, Box(0, 0, height - 1, width - 1), margin)]


@STRETCH.rule(rows=2.5, grids=1.5, scenes=scenes.ANY, count=(0, 0, 0, 2, 3, 4), second=EITHER)
def start(grid: Grid, count: int, second: bool) -> list[Part]:
    "The first columns, or for a `count` of 0 the first half. `second` takes the rest instead."
    count = count or len(grid[0]) // 2
    side = {(y, x): cell for (y, x), cell in all_cells(grid).items() if (x >= count) == second}
    require(side)
    return [side]


@STRETCH.rule(rows=1.5, grids=1.5, scenes=scenes.FRAMED)
def span(grid: Grid) -> list[Part]:
    "The smallest box that holds all that is coloured."
    return [_part(grid, box_of(coloured(grid)).places())]
