"""Small shapes as people paint them, and how to scatter them on a grid."""

from collections.abc import Callable, Iterable

from abduction_tx.tasks.programs.grid_cells import (
    AROUND,
    STRAIGHT,
    SYMMETRIES,
    Box,
    Cells,
    Grid,
    Place,
    all_places,
    blank,
    box_of,
    coloured,
    in_colour,
    paint,
    reached,
    shifted,
)
from abduction_tx.tasks.programs.grid_setting import GridSetting
from abduction_tx.tasks.programs.language import Menu

Shape = list[Place]
ShapeMaker = Callable[[GridSetting, int], Shape]

_GLYPHS = [
    [[1, 1], [1, 0]],
    [[1, 1], [1, 1]],
    [[1, 1]],
    [[1, 0], [0, 1]],
    [[1, 1, 1]],
    [[0, 1, 0], [1, 1, 1], [0, 1, 0]],
    [[1, 0, 1], [0, 1, 0], [1, 0, 1]],
    [[0, 1, 0], [1, 0, 1], [0, 1, 0]],
    [[1, 1, 1], [0, 1, 0]],
    [[1, 1, 1], [1, 0, 0]],
    [[1, 1, 1], [1, 0, 1]],
    [[1, 1, 0], [0, 1, 1]],
    [[1, 0, 1], [0, 1, 0]],
    [[1, 1, 1], [1, 1, 0]],
    [[1, 1, 1], [0, 1, 0], [0, 1, 0]],
    [[1, 1, 1], [1, 0, 0], [1, 0, 0]],
    [[1, 1, 1], [1, 1, 0], [1, 0, 0]],
    [[1, 1, 1], [1, 0, 1], [1, 1, 1]],
    [[1, 1, 1], [1, 0, 1], [1, 0, 1]],
    [[1, 0, 1], [1, 1, 1], [1, 0, 1]],
]
_SMALL_GLYPHS = [list(coloured(symmetry(rows))) for rows in _GLYPHS[:4] for symmetry in SYMMETRIES]
_ALL_GLYPHS = [list(coloured(symmetry(rows))) for rows in _GLYPHS for symmetry in SYMMETRIES]


def glyph(setting: GridSetting, side: int) -> Shape:
    "A plus, a corner, a T, a cup or the like."
    return setting.one_of(_ALL_GLYPHS if side >= 3 else _SMALL_GLYPHS)


def at_origin(places: Shape) -> Shape:
    box = box_of(places)
    return [(row - box.top, column - box.left) for row, column in places]


def blob(setting: GridSetting, side: int, ways: tuple[Place, ...] = STRAIGHT) -> Shape:
    "Cells that grow at random from one."
    side = min(side, 6)
    places = [(side // 2, side // 2)]
    for _ in range(setting.between(side, side * side + side)):
        row, column = setting.one_of(places)
        down, right = setting.one_of(ways)
        new = (row + down, column + right)
        if 0 <= new[0] < side and 0 <= new[1] < side and new not in places:
            places.append(new)
    return at_origin(places)


def loose_blob(setting: GridSetting, side: int) -> Shape:
    return blob(setting, min(side, 4), AROUND)


def symmetric_blob(setting: GridSetting, side: int) -> Shape:
    half = blob(setting, side)
    right = box_of(half).right
    return sorted({*half, *((row, right - column) for row, column in half)})


def rectangle(setting: GridSetting, side: int) -> Shape:
    least = setting.pick(1, 2, 2, 3 if side > 3 else 2)
    return list(all_places(setting.between(least, side), setting.between(least, side)))


def square(setting: GridSetting, side: int) -> Shape:
    length = setting.between(1, side)
    return list(all_places(length, length))


def segment(setting: GridSetting, side: int) -> Shape:
    length = setting.between(2, side + 1)
    return list(all_places(1, length) if setting.maybe() else all_places(length, 1))


def slant(setting: GridSetting, side: int) -> Shape:
    lean = setting.pick(1, -1)
    return at_origin([(step, lean * step) for step in range(setting.between(2, side))])


def frame(setting: GridSetting, side: int) -> Shape:
    return Box(0, 0, setting.between(2, side - 1), setting.between(2, side - 1)).outline()


def broken_frame(setting: GridSetting, side: int) -> Shape:
    places = frame(setting, side)
    corners = box_of(places).corners()
    places.remove(setting.one_of([place for place in places if place not in corners]))
    return places


def loop(setting: GridSetting, side: int) -> Shape:
    "A wall around a blob."
    inside = blob(setting, max(1, side - 2))
    return at_origin(sorted(reached(inside, setting.pick(STRAIGHT, AROUND)) - set(inside)))


def bitten_rectangle(setting: GridSetting, side: int) -> Shape:
    places = list(all_places(setting.between(2, side), setting.between(2, side)))
    for _ in range(setting.between(1, len(places) // 4)):
        places.remove(setting.one_of(places))
    return at_origin(places)


def dot(setting: GridSetting, side: int) -> Shape:
    return [(0, 0)]


SHAPES: Menu[ShapeMaker] = Menu(
    {blob: 24, glyph: 20, rectangle: 18, segment: 9, square: 5, loose_blob: 6, symmetric_blob: 4, bitten_rectangle: 4}
    | {frame: 4, loop: 1, broken_frame: 1, slant: 2, dot: 2}
)


def scatter(setting: GridSetting, height: int, width: int, figures: Iterable[Cells], apart: bool = True) -> Grid:
    "Each figure goes to a free spot, if a few tries find one. Figures that are `apart` do not even touch."
    grid = blank(height, width)
    taken: set[Place] = set()
    for figure in figures:
        box = box_of(figure)
        if box.bottom >= height or box.right >= width:
            continue
        for _ in range(8):
            moved = shifted(
                figure, setting.between(0, height - 1 - box.bottom), setting.between(0, width - 1 - box.right)
            )
            if taken.isdisjoint(moved):
                paint(grid, moved)
                taken.update(reached(moved, AROUND) if apart else (), moved)
                break
    return grid


def motley(setting: GridSetting, shape: Shape, colours: list[int]) -> Cells:
    return {place: setting.one_of(colours) for place in shape}


def spotted(setting: GridSetting, shape: Shape, colours: list[int]) -> Cells:
    "In the first colour, but for one cell."
    return in_colour(shape, colours[0]) | {setting.one_of(shape): setting.one_of(colours[1:] or colours)}
