"""Symmetries, shifts, gravity, permutations and fixed zones: steps that go by position."""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from itertools import product

from abduction_tx.tasks.programs import grid_scenes as scenes
from abduction_tx.tasks.programs.grid_cells import (
    FLIPS,
    SYMMETRIES,
    TURNS,
    Box,
    Cells,
    Grid,
    Place,
    box_of,
    cleared,
    colour_counts,
    coloured,
    cropped,
    half_turn,
    in_colour,
    laid,
    mirror,
    paint,
    painted,
    places_of,
    require,
    shifted,
    size_of,
    transpose,
    turn_right,
    unchanged,
    upend,
    winner,
)
from abduction_tx.tasks.programs.grid_parts import panel_boxes, quadrant_boxes, ring_boxes
from abduction_tx.tasks.programs.grid_setting import GridSetting, GridStep, Maker, draw_way
from abduction_tx.tasks.programs.grid_zones import draw_zone, freehand_zone, zones
from abduction_tx.tasks.programs.language import Menu, Step, Unfit
from abduction_tx.tasks.programs.row_cells import CELLS
from abduction_tx.tasks.programs.row_moving import MOVING
from abduction_tx.tasks.programs.row_orders import ORDERS
from abduction_tx.tasks.programs.row_painting import PAINTING
from abduction_tx.tasks.programs.row_plain import PLAIN_OBJECTS, PLAIN_ORDERS
from abduction_tx.tasks.programs.row_rules import RowSetting

STEPS: Menu[Maker] = Menu()


def draw_symmetry(setting: GridSetting) -> Callable[[Grid], Grid]:
    symmetry = setting.pick(*FLIPS, *FLIPS, *TURNS, *TURNS[:2])
    setting.square = setting.square or symmetry in TURNS
    return symmetry


@STEPS.add(100)
def flip(setting: GridSetting) -> GridStep:
    symmetry = draw_symmetry(setting)
    return Step("flip", symmetry, scenes.PICTURES)


@STEPS.add(36)
def add_images(setting: GridSetting) -> GridStep:
    "Mirror images or turned copies go behind the picture, perhaps in a new colour."
    one = [draw_symmetry(setting)]
    both = [mirror, upend]
    symmetries: Sequence[Callable] = setting.pick(one, one, one, [mirror], both, both, [turn_right, half_turn])
    setting.square = setting.square or turn_right in symmetries
    ink = setting.new_colour() if setting.maybe(0.25) else 0

    def apply(grid: Grid) -> Grid:
        for symmetry in symmetries:
            require(size_of(symmetry(grid)) == size_of(grid))
            image = coloured(symmetry(grid))
            grid = painted(grid, in_colour(image, ink) if ink else image, behind=True)
        return grid

    return Step(
        "add_images", apply, Menu({scenes.one_side: 6, scenes.dots: 2, scenes.one_shape: 2, scenes.sparse_noise: 2})
    )


def _want_damage(setting: GridSetting, cover: int) -> None:
    def damage(grid: Grid) -> None:
        paint(grid, in_colour(scenes.random_box(setting, *size_of(grid), least=1, share=0.4).places(), cover))

    setting.touches.append(damage)


@STEPS.add(13)
def repair_symmetry(setting: GridSetting) -> GridStep:
    "A covered patch is restored from its mirror images. The answer may be the patch alone."
    symmetries = setting.pick([mirror], [mirror, upend], [mirror, upend], [half_turn])
    cover = setting.pick(0, setting.new_colour())
    crops = cover and setting.canvas > 5 and setting.maybe(0.35)
    _want_damage(setting, cover)

    def apply(grid: Grid) -> Grid:
        hidden = places_of(grid, cover)
        for symmetry in symmetries:
            image = symmetry(grid)
            grid = painted(grid, {(row, column): image[row][column] for row, column in places_of(grid, cover)})
        require(not (cover and places_of(grid, cover)))
        return cropped(grid, box_of(hidden)) if crops else grid

    return Step("repair_symmetry", apply, Menu({scenes.symmetric_under(*symmetries): 1}))


def continued(grid: Grid, height: int, width: int) -> Grid:
    "A grid of this size, filled from the smallest tile that fits all the coloured cells. A tile's rows may lean."
    cells = coloured(grid)
    shapes = [(tall, wide, 0) for tall, wide in product([1, 2, 3, 4, len(grid)], [1, 2, 3, 4])]
    shapes += [(1, wide, 1) for wide in (2, 3, 4)]

    def in_tile(row: int, column: int, tall: int, wide: int, lean: int) -> Place:
        return row % tall, (column + lean * row) % wide

    for shape in sorted(shapes, key=lambda shape: shape[0] * shape[1]):
        tile: Cells = {}
        if all(tile.setdefault(in_tile(*place, *shape), own) == own for place, own in cells.items()):
            return [[tile.get(in_tile(row, column, *shape), 0) for column in range(width)] for row in range(height)]
    raise Unfit


@STEPS.add(16)
def continue_pattern(setting: GridSetting) -> GridStep:
    "A repeating pattern is restored where it is cut off or has a hole."

    def cut_off(grid: Grid) -> None:
        height, width = size_of(grid)
        paint(grid, in_colour(Box(0, setting.between(width // 2 + 1, width - 1), height, width).places(), 0))

    if setting.maybe():
        setting.touches.append(cut_off)
    else:
        _want_damage(setting, 0)
    setting.colour_counts = (2, 3, 3, 4)
    return Step("continue_pattern", lambda grid: continued(grid, *size_of(grid)), Menu({scenes.periodic: 1}))


def rolled(items: list, by: int) -> list:
    by %= len(items)
    return items[-by:] + items[:-by]


@STEPS.add(36)
def roll(setting: GridSetting) -> GridStep:
    down, right = draw_way(setting)
    steps = setting.pick(1, 1, 1, 2)
    wraps = setting.maybe(0.65)

    def apply(grid: Grid) -> Grid:
        if wraps:
            return [rolled(line, right * steps) for line in rolled(grid, down * steps)]
        return painted(cleared(grid), shifted(coloured(grid), down * steps, right * steps))

    return Step("roll", apply)


@STEPS.add(6)
def shear(setting: GridSetting) -> GridStep:
    "Each row moves by its own amount."
    amounts = setting.pick(list(range(30)), [0, 1], [1, 0], [1, -1], [0, 1, 0, -1])
    wraps = setting.maybe(0.6)

    def apply(grid: Grid) -> Grid:
        if wraps:
            return [rolled(line, amounts[row % len(amounts)]) for row, line in enumerate(grid)]
        cells = {(row, column + amounts[row % len(amounts)]): own for (row, column), own in coloured(grid).items()}
        return painted(cleared(grid), cells)

    return Step("shear", apply)


def packed(grid: Grid) -> Grid:
    return [sorted(line, key=bool) for line in grid]


@STEPS.add(40)
def gravity(setting: GridSetting) -> GridStep:
    "Cells fall to a side or a corner. One colour may fall the other way."
    kind = setting.pick("side", "side", "side", "side", "corner", "both sides")
    light = setting.wanted_colour() if kind == "both sides" else None

    def apply(grid: Grid) -> Grid:
        grid = packed(grid)
        if kind == "both sides":
            return [sorted(line, key=lambda colour: -1 if colour == light else min(colour, 1)) for line in grid]
        return transpose(packed(transpose(grid))) if kind == "corner" else grid

    return Step(
        f"gravity({kind})", apply, Menu({scenes.sparse_noise: 3, scenes.noise: 2, scenes.dots: 2, scenes.shapes: 1})
    )


@STEPS.add(20)
def reorder_rows(setting: GridSetting) -> GridStep:
    "Two rows swap, one is copied, or all go to fixed places."
    setting.same_size = True
    kind = setting.pick(
        "swap",
        "swap ends",
        "swap ends",
        "swap pairs",
        "swap halves",
        "swap halves",
        "shuffle",
        "copy",
        "repeat",
        "reflect",
    )
    columns_too = setting.maybe(0.2)

    @cache
    def order(count: int) -> list[int]:
        rows = list(range(count))
        one, other = (0, count - 1) if kind == "swap ends" else (setting.one_of(rows), setting.one_of(rows))
        half = count // 2
        orders = {
            "swap pairs": [min(row ^ 1, count - 1) for row in rows],
            "swap halves": rows[count - half :] + rows[half : count - half] + rows[:half],
            "shuffle": setting.chance.sample(rows, count),
            "copy": [one if row == other else row for row in rows],
            "repeat": [row % (1 + one % 3) for row in rows],
            "reflect": [min(row, count - 1 - row) for row in rows],
        }
        return orders.get(kind) or [{one: other, other: one}.get(row, row) for row in rows]

    def reorder(grid: Grid) -> Grid:
        setting.note(order, len(grid))
        return [grid[row][:] for row in order(len(grid))]

    return Step(
        f"reorder_rows({kind})",
        lambda grid: transpose(reorder(transpose(reorder(grid)))) if columns_too else reorder(grid),
    )


@STEPS.add(13)
def sort_rows(setting: GridSetting) -> GridStep:
    "Bars are sorted by length, or the empty rows go last."
    by_length = setting.maybe(0.7)

    def apply(grid: Grid) -> Grid:
        return transpose(sorted(transpose(grid), key=lambda line: line.count(0) if by_length else not any(line)))

    return Step("sort_rows", apply, Menu({scenes.bars if by_length else scenes.dots: 1}))


@STEPS.add(18)
def each_row(setting: GridSetting) -> GridStep:
    "A random step of the row language, on every row."
    family = setting.pick(PLAIN_ORDERS, ORDERS, CELLS, PAINTING, MOVING, PLAIN_OBJECTS)
    row_setting = RowSetting(setting.chance, max(setting.canvas, 6))
    edit = family(row_setting)
    require(not row_setting.markers and not row_setting.background)
    setting.wanted += row_setting.wanted

    def apply(grid: Grid) -> Grid:
        row_setting.facts = setting.facts
        output = [list(edit(line[:])) if any(line) else line[:] for line in grid]
        require(all(len(line) == len(grid[0]) and 0 <= min(line) <= max(line) <= 9 for line in output))
        return output

    return Step("each_row", apply, Menu({scenes.noise: 2, scenes.sparse_noise: 2, scenes.shapes: 2, scenes.one_row: 1}))


@STEPS.add(12)
def turn_rings(setting: GridSetting) -> GridStep:
    "The cells of the outer ring, the next one or all rings move round."
    which = setting.pick(slice(1), slice(1), slice(1, 2), slice(None), slice(None))
    steps = setting.pick(1, 1, 1, 2)

    def apply(grid: Grid) -> Grid:
        output = painted(grid, {})
        for box in ring_boxes(grid)[which]:
            places = box.outline()
            paint(output, dict(zip(places, rolled([grid[row][column] for row, column in places], steps), strict=True)))
        return output

    return Step("turn_rings", apply)


@STEPS.add(12)
def reorder_blocks(setting: GridSetting) -> GridStep:
    "Quadrants or panels change places, or one is copied to the others."
    boxes_of = setting.pick(quadrant_boxes, quadrant_boxes, panel_boxes)
    kind = setting.pick("roll", "roll", "opposite", "copy", "copy", "overlay")

    def apply(grid: Grid) -> Grid:
        boxes = boxes_of(grid)
        blocks = [cropped(grid, box) for box in boxes]
        overlay = reduce(lambda front, back: painted(front, coloured(back), behind=True), blocks)
        orders = {"roll": rolled(blocks, 1), "opposite": rolled(blocks, 2), "copy": blocks[:1] * len(boxes)}
        orders |= {"overlay": [overlay] * len(boxes)}
        output = painted(grid, {})
        for box, block in zip(boxes, orders[kind], strict=True):
            paint(output, laid(block, box.top, box.left))
        return output

    corners = Menu(
        {scenes.noise: 2, scenes.full_noise: 1, scenes.one_side: 2, scenes.panels_of((2, 2)): 3, scenes.dots: 1}
    )
    return Step(f"reorder_blocks({kind})", apply, Menu({scenes.panels: 1}) if boxes_of is panel_boxes else corners)


@STEPS.add(40)
def paint_zone(setting: GridSetting) -> GridStep:
    "A zone is erased, or painted in a fixed colour or in one that is read from the grid."
    zone = freehand_zone(setting) if setting.canvas <= 7 and setting.maybe(0.15) else draw_zone(setting)
    kind = setting.pick("erase", "erase", "fixed", "fixed", "read", "read", "read")
    fixed = 0 if kind == "erase" else setting.new_colour()
    source = setting.pick("commonest", "commonest", "rarest", "centre", "first cell")
    target = setting.pick("all", "all", "background", "coloured", "alone") if fixed else "all"

    def read(grid: Grid) -> int:
        if source in ("commonest", "rarest"):
            return winner(colour_counts(grid), max if source == "commonest" else min)
        row, column = zones(*size_of(grid))[source][0]
        require(grid[row][column])
        return grid[row][column]

    def apply(grid: Grid) -> Grid:
        places = [(row, column) for row, column in zone(grid) if target != "coloured" or grid[row][column]]
        cells = in_colour(places, read(grid) if kind == "read" else fixed)
        return painted(cleared(grid) if target == "alone" else grid, cells, behind=target == "background")

    dense = kind == "erase" or target == "coloured"
    return Step(f"paint_zone({kind}, {target})", apply, scenes.TEXTURES if dense else None)


@STEPS.add(14)
def copy_block(setting: GridSetting) -> GridStep:
    "A block in a corner or in the centre is copied, moved or swapped to other such places, or turned where it is."
    setting.same_size = True
    side = setting.between(1, setting.canvas // 2 + 1)
    source = setting.pick(0, 0, 4)
    targets = setting.pick([1], [2], [2], [4], [0], [0, 1, 2, 3])
    kind = setting.pick("copy", "copy", "swap", "alone")
    symmetry = setting.one_of(SYMMETRIES) if targets == [source] or setting.maybe(0.2) else unchanged

    def apply(grid: Grid) -> Grid:
        bottom, right = len(grid) - side, len(grid[0]) - side
        starts = [*Box(0, 0, bottom, right).corners(), (bottom // 2, right // 2)]
        blocks = [cropped(grid, Box(top, left, top + side - 1, left + side - 1)) for top, left in starts]
        output = cleared(grid) if kind == "alone" else painted(grid, {})
        if kind == "swap":
            paint(output, laid(blocks[targets[0]], *starts[source]))
        for target in targets:
            paint(output, laid(symmetry(blocks[source]), *starts[target]))
        return output

    return Step(f"copy_block({kind})", apply, scenes.TEXTURES)


@STEPS.add(11)
def spread_row(setting: GridSetting) -> GridStep:
    "The colours of the first row go to rows, rings or diagonals, or the row is repeated with a shift."
    layout = setting.pick("rows", "columns", "rings", "diagonals", "corners", "shifted")

    def apply(grid: Grid) -> Grid:
        key = grid[0]
        if layout == "shifted":
            return [rolled(key, row) for row in range(len(grid))]
        return [[key[band % len(key)] for band in line] for line in scenes.bands(layout, *size_of(grid))]

    return Step(f"spread_row({layout})", apply, Menu({scenes.confined("row"): 4, scenes.full_noise: 1}))
