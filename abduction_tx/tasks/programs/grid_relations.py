"""Steps that connect dots, and that move or copy one part to another."""

from abduction_tx.tasks.programs import grid_scenes as scenes
from abduction_tx.tasks.programs.grid_cells import (
    DOWN,
    RIGHT,
    STRAIGHT,
    Cells,
    Grid,
    Place,
    all_places,
    box_of,
    cleared,
    colour_counts,
    coloured,
    in_colour,
    paint,
    painted,
    places_of,
    ray,
    recoloured,
    require,
    shifted,
    sign,
    size_of,
    winner,
)
from abduction_tx.tasks.programs.grid_markers import want_markers
from abduction_tx.tasks.programs.grid_motions import slid
from abduction_tx.tasks.programs.grid_parts import EVERYTHING, LAYERS, OBJECTS, Part
from abduction_tx.tasks.programs.grid_setting import GridSetting, GridStep, Maker
from abduction_tx.tasks.programs.grid_shapes import glyph, motley
from abduction_tx.tasks.programs.language import Menu, Step

STEPS: Menu[Maker] = Menu()


def connections(grid: Grid, ways: tuple[Place, ...], alike: bool = True) -> list[tuple[int, int, list[Place]]]:
    "For each two cells that see each other, their colours and the places between them."
    cells = coloured(grid)
    found = []
    for start, colour in cells.items():
        for down, right in ways:
            between = ray(grid, start, (down, right), stops=True)
            if between:
                other = cells.get((between[-1][0] + down, between[-1][1] + right))
                if other and (other == colour or not alike):
                    found.append((colour, other, between))
    return found


@STEPS.add(42)
def connect(setting: GridSetting) -> GridStep:
    straight, slanted = (RIGHT, DOWN), ((1, 1), (1, -1))
    ways = setting.pick(straight, straight, straight, (RIGHT,), slanted, straight + slanted)
    kind = setting.pick("whole", "whole", "whole", "whole", "whole", "middle", "halves")
    ink = setting.new_colour() if kind != "halves" and setting.maybe(0.4) else 0
    alike = kind != "halves" and setting.maybe(0.85)

    def apply(grid: Grid) -> Grid:
        cells: Cells = {}
        for colour, other, between in connections(grid, ways, alike):
            half = len(between) // 2
            if kind == "halves":
                cells |= in_colour(between[:half], colour) | in_colour(between[len(between) - half :], other)
            else:
                cells |= in_colour([between[half], between[-1 - half]] if kind == "middle" else between, ink or colour)
        return painted(grid, cells)

    return Step(f"connect({kind})", apply, Menu({scenes.lined_up(ways): 6, scenes.dots: 1, scenes.shapes: 1}))


@STEPS.add(20)
def span(setting: GridSetting) -> GridStep:
    "Two dots of one colour, or of any, span a rectangle, its outline, its corners or an L."
    kind = setting.pick("full", "full", "outline", "outline", "corners", "corners", "bend", "bend")
    mixed = setting.maybe(0.25)
    ink = setting.new_colour() if mixed or setting.maybe(0.25) else 0

    def add_third_corners(grid: Grid) -> None:
        for part in LAYERS.parts(grid):
            free = [corner for corner in part.box.corners() if corner not in part.cells]
            paint(grid, {setting.one_of(free): part.colour})

    if kind == "corners" and not mixed and setting.maybe():
        setting.touches.append(add_third_corners)

    def apply(grid: Grid) -> Grid:
        cells: Cells = {}
        for part in (EVERYTHING if mixed else LAYERS).parts(grid):
            dots = list(part.cells)
            box = box_of(dots)
            bend = [(row, column) for row, column in box.outline() if row == dots[0][0] or column == dots[-1][1]]
            places = {"full": box.places(), "outline": box.outline(), "corners": box.corners(), "bend": bend}[kind]
            require(cells.keys().isdisjoint(places))
            cells |= in_colour(places, ink or part.colour)
        return painted(grid, cells, behind=True)

    return Step(f"span({kind})", apply, Menu({scenes.two_dots if mixed else scenes.loose_pairs: 1}))


@STEPS.add(10)
def crossings(setting: GridSetting) -> GridStep:
    "Where the row of one dot meets the column of another. The lines may be drawn too."
    headers = setting.maybe()
    draws_lines = setting.maybe(0.4)
    ink = setting.new_colour()

    def add_headers(grid: Grid) -> None:
        colour = winner(colour_counts(grid))
        paint(grid, in_colour(all_places(*size_of(grid)), 0))
        for _ in range(len(grid) // 2):
            paint(
                grid,
                {(0, setting.between(1, len(grid[0]) - 1)): colour, (setting.between(1, len(grid) - 1), 0): colour},
            )

    def apply(grid: Grid) -> Grid:
        dots = coloured(grid)
        rows = {row: colour for (row, _), colour in dots.items() if row or not headers}
        columns = {column: colour for (_, column), colour in dots.items() if column or not headers}
        cells = {}
        for row, column in places_of(grid, 0):
            if row in rows and column in columns:
                cells[row, column] = ink
            elif draws_lines:
                cells[row, column] = rows.get(row, 0) or columns.get(column, 0)
        return painted(grid, cells)

    if headers:
        setting.touches.append(add_headers)
    return Step("crossings", apply, Menu({scenes.one_dot if headers else scenes.two_dots: 1}))


@STEPS.add(20)
def to_markers(setting: GridSetting) -> GridStep:
    "The picture is copied or moved onto the markers, by its centre or its first corner."
    moves = setting.maybe(0.4)
    marker = want_markers(setting, "apart", most=1 if moves else 2)
    by_centre = setting.maybe(0.6)
    recolours = setting.maybe(0.3)

    def apply(grid: Grid) -> Grid:
        markers = places_of(grid, marker)
        figure = Part(coloured(recoloured(grid, {marker: 0})), grid)
        require(markers and figure.cells)
        top, left = figure.centre if by_centre else figure.box[:2]
        output = cleared(grid) if moves else painted(grid, {})
        for row, column in markers:
            cells = shifted(figure.cells, row - top, column - left)
            paint(output, in_colour(cells, marker) if recolours else cells)
        return output

    small = [scenes.shapes_of(glyph, least=1, most=1, colouring=colouring) for colouring in (None, motley)]
    return Step("to_markers", apply, Menu({small[0]: 3, small[1]: 2, scenes.confined("anywhere"): 2}))


@STEPS.add(26)
def attract(setting: GridSetting) -> GridStep:
    "Objects that face those of one colour slide up to them, take one step, or reach out to them."
    magnet = setting.wanted_colour()
    kind = setting.pick("slide", "slide", "slide", "step", "reach", "reach")

    def apply(grid: Grid) -> Grid:
        output = painted(grid, {})
        poles = places_of(grid, magnet)
        require(poles)
        box = box_of(poles)
        for part in OBJECTS.parts(grid):
            down = sign(max(0, box.top - part.box.bottom) + min(0, box.bottom - part.box.top))
            right = sign(max(0, box.left - part.box.right) + min(0, box.right - part.box.left))
            if abs(down) + abs(right) != 1:
                continue
            if kind == "reach":
                gap = [place for start in part.cells for place in ray(grid, start, (down, right), stops=True)]
                paint(output, in_colour(gap, part.colour))
                continue
            paint(output, in_colour(part.cells, 0))
            paint(
                output, shifted(part.cells, down, right) if kind == "step" else slid(part.cells, (down, right), output)
            )
        return output

    suitable = Menu({scenes.two_shapes: 3, scenes.wall_and_dots: 3, scenes.shapes_and_dots: 2, scenes.dots: 1})
    return Step(f"attract({kind})", apply, suitable)


@STEPS.add(12)
def stain(setting: GridSetting) -> GridStep:
    "Each dot that faces a block gives its colour to the nearest cell of the block, or to all of it."
    plain = setting.marker = setting.new_colour()
    wholly = setting.maybe()
    ways = setting.pick(STRAIGHT, (DOWN,))

    def add_blocks(grid: Grid) -> None:
        block = scenes.random_box(setting, len(grid) - 2, len(grid[0]) - 2, least=2, share=0.8)
        paint(grid, shifted(in_colour(block.places(), plain), 1, 1))

    def apply(grid: Grid) -> Grid:
        hits: Cells = {}
        for dot, colour in coloured(recoloured(grid, {plain: 0})).items():
            for way in ways:
                in_line = [(row, column) for row, column in ray(grid, dot, way) if grid[row][column] == plain]
                hits |= in_colour(in_line[:1], colour)
        if wholly:
            return recoloured(grid, {plain: winner(dict.fromkeys(hits.values(), 1))})
        return painted(grid, hits)

    setting.touches.append(add_blocks)
    return Step("stain", apply, Menu({scenes.edge_dots: 1}))


@STEPS.add(9)
def reflect_in_line(setting: GridSetting) -> GridStep:
    keeps = setting.maybe(0.7)

    def apply(grid: Grid) -> Grid:
        axis = winner({row: 1 for row, line in enumerate(grid) if all(line)})
        image = {(2 * axis - row, column): colour for (row, column), colour in coloured(grid).items()}
        return painted(grid if keeps else cleared(grid), image, behind=True)

    return Step("reflect_in_line", apply, Menu({scenes.wall_and_dots: 1, scenes.wall_and_shapes: 1}))


@STEPS.add(7)
def bring_to_front(setting: GridSetting) -> GridStep:
    "What lay behind now lies in front."
    ink = setting.new_colour() if setting.maybe(0.4) else 0
    setting.colour_counts = (2,)

    def apply(grid: Grid) -> Grid:
        cells = coloured(grid)
        hidden: Cells = {}
        for part in LAYERS.parts(grid):
            hidden |= {
                place: ink or part.colour for place in part.box.places() if cells.get(place, 0) not in (0, part.colour)
            }
        return painted(grid, hidden)

    return Step("bring_to_front", apply, Menu({scenes.overlapping: 2, scenes.lines: 1}))
