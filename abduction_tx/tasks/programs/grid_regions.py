"""Places that belong to a part: its halo, its rays, its box, its inside."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from abduction_tx.tasks.programs import grid_parts as parts_of
from abduction_tx.tasks.programs import grid_scenes as scenes
from abduction_tx.tasks.programs.grid_cells import (
    AROUND,
    DIAGONAL,
    STRAIGHT,
    Box,
    Cells,
    Place,
    holes_of,
    ray,
    reached,
    sign,
    size_of,
    whole,
)
from abduction_tx.tasks.programs.grid_parts import Cut, Part
from abduction_tx.tasks.programs.grid_setting import WAYS, GridSetting
from abduction_tx.tasks.programs.grid_shapes import rectangle
from abduction_tx.tasks.programs.language import Menu


class Region(NamedTuple):
    "Places that belong to a part, and the cuts that suit them. A region `within` the part covers it."

    places: Callable[[Part], Iterable[Place]]
    cuts: Menu[Cut]
    within: bool = False


def _cut_for(scene_menu: dict[scenes.Scene, float]) -> Menu[Cut]:
    return Menu({Cut("objects", parts_of.objects, Menu(scene_menu)): 1})


_DOTS = Menu({parts_of.CELLS: 1})
_DOTS_OR_FIGURES = Menu({parts_of.CELLS: 5, parts_of.FIGURES: 3, parts_of.OBJECTS: 2})
_SPREAD = Menu({parts_of.FIGURES: 4, parts_of.OBJECTS: 3, parts_of.EVERYTHING: 2, parts_of.LAYERS: 1})
_SOLID = _cut_for(
    {scenes.rectangles: 5, scenes.shapes_of(rectangle, least=1, most=1): 4, scenes.one_shape: 2, scenes.overlapping: 1}
)
_THIN = _cut_for({scenes.path: 3, scenes.segments: 3, scenes.uneven_shapes: 3, scenes.lines: 1, scenes.bars: 1})
_HOLLOW = _cut_for({scenes.frames: 5, scenes.open_and_shut: 3, scenes.noise: 1})
_SOLID_OR_THIN = Menu({_SOLID.options[0]: 3, _THIN.options[0]: 2, parts_of.FIGURES: 2})
REGIONS: Menu[Callable[[GridSetting], Region]] = Menu()


@REGIONS.add(18)
def halo(setting: GridSetting) -> Region:
    ways = setting.pick(
        AROUND, AROUND, STRAIGHT, STRAIGHT, DIAGONAL, WAYS.draw(setting.chance), WAYS.draw(setting.chance)
    )
    return Region(lambda part: reached(part.cells, ways).difference(part.cells), _DOTS_OR_FIGURES)


@REGIONS.add(6)
def offsets(setting: GridSetting) -> Region:
    "Any few places near a dot."
    reach = setting.pick(1, 1, 2)
    nearby = [place for place in Box(-reach, -reach, reach, reach).places() if place != (0, 0)]
    ways = set(setting.chance.sample(nearby, setting.between(1, 4 - reach // 2)))
    if setting.maybe(0.6):
        ways |= {(-down, -right) for down, right in ways}
        ways |= {(right, -down) for down, right in ways if len(ways) < 5}
    return Region(lambda part: reached(part.cells, ways), _DOTS)


@REGIONS.add(30)
def rays(setting: GridSetting) -> Region:
    "To the border, or to an obstacle, or for a few cells; whole or dashed."
    ways = WAYS.draw(setting.chance)
    stops = setting.maybe(0.35)
    cells = setting.pick(*[slice(None)] * 12, slice(2), slice(1, None, 2), slice(-1, None))

    def places(part: Part) -> list[Place]:
        return [place for start in part.cells for way in ways for place in ray(part.grid, start, way, stops)[cells]]

    return Region(places, _DOTS if len(ways) > 2 or setting.maybe() else _DOTS_OR_FIGURES)


@REGIONS.add(4)
def corner_rays(setting: GridSetting) -> Region:
    "Diagonals away from the corners of the box."
    corners = setting.pick([0, 1, 2, 3], [0, 1, 2, 3], [0], [0, 1], [0, 2])
    length = setting.pick(1, 30, 30)

    def places(part: Part) -> list[Place]:
        return [place for n in corners for place in ray(part.grid, part.box.corners()[n], DIAGONAL[n])[:length]]

    return Region(places, _SOLID)


@REGIONS.add(4)
def lengthen(setting: GridSetting) -> Region:
    "A straight or slanted line goes on at its ends."
    length = setting.pick(1, 30, 30, 30)
    directions = setting.pick([1, -1], [1, -1], [1])

    def places(part: Part) -> list[Place]:
        first, last = min(part.cells), max(part.cells)
        if first == last:
            return []
        down, right = sign(last[0] - first[0]), sign(last[1] - first[1])
        return [
            place
            for d in directions
            for place in ray(part.grid, last if d > 0 else first, (d * down, d * right))[:length]
        ]

    return Region(places, _cut_for({scenes.segments: 1}))


@REGIONS.add(2.5)
def bouncing_ray(setting: GridSetting) -> Region:
    "A diagonal that runs down, and bounces off the sides."
    first_way = setting.pick(1, -1)

    def places(part: Part) -> Iterable[Place]:
        height, width = size_of(part.grid)
        column, way = part.box.left, first_way
        for row in range(part.box.bottom + 1, height):
            if not 0 <= column + way < width:
                way = -way
            column += way
            yield row, column

    return Region(
        places, Menu({Cut("cells", parts_of.single_cells, Menu({scenes.one_dot: 1, scenes.edge_dots: 1})): 1})
    )


@REGIONS.add(9)
def box(setting: GridSetting) -> Region:
    return Region(lambda part: part.box.places(), _SPREAD)


@REGIONS.add(6)
def frame(setting: GridSetting) -> Region:
    "The outline or the corners of the box, or of a larger one."
    margin = setting.pick(0, 1, 1, 1, 2)
    places = setting.pick(Box.outline, Box.outline, Box.corners)
    return Region(lambda part: places(part.box.grown(margin)), _DOTS_OR_FIGURES if margin else _SPREAD)


@REGIONS.add(1.5)
def ripples(setting: GridSetting) -> Region:
    def places(part: Part) -> list[Place]:
        return [place for margin in range(2, max(size_of(part.grid)), 2) for place in part.box.grown(margin).outline()]

    return Region(places, Menu({Cut("objects", parts_of.objects, Menu({scenes.one_dot: 3, scenes.one_shape: 1})): 1}))


@REGIONS.add(2)
def to_the_corner(setting: GridSetting) -> Region:
    "The rectangle between the part and the top left corner, its two inner sides, or all the rows above the part."
    kind = setting.pick("rectangle", "rectangle", "sides", "rows")

    def places(part: Part) -> list[Place]:
        right = len(part.grid[0]) if kind == "rows" else part.box.right
        corner = Box(-1, -1, part.box.bottom, right)
        return corner.outline() if kind == "sides" else corner.places()

    return Region(places, Menu({Cut("cells", parts_of.single_cells, Menu({scenes.one_dot: 2, scenes.few_dots: 1})): 1}))


@REGIONS.add(9)
def holes(setting: GridSetting) -> Region:
    return Region(lambda part: holes_of(part.cells, part.box), _HOLLOW)


@REGIONS.add(9)
def inside_or_edge(setting: GridSetting) -> Region:
    wants_inside = setting.maybe(0.6)
    ways = setting.pick(STRAIGHT, AROUND)

    def places(part: Part) -> list[Place]:
        inside = [place for place in part.cells if reached([place], ways).issubset(part.cells)]
        return inside if wants_inside else [place for place in part.cells if place not in inside]

    return Region(places, _SOLID, within=True)


@REGIONS.add(5)
def middle(setting: GridSetting) -> Region:
    "The centre of the box, its middle row, or the cross through the centre."
    kind = setting.pick("centre", "centre", "centre", "row", "cross", "long cross")

    def places(part: Part) -> list[Place]:
        box = part.box
        rows = {(box.top + box.bottom) // 2, (box.top + box.bottom + 1) // 2}
        columns = {(box.left + box.right) // 2, (box.left + box.right + 1) // 2}
        if kind == "centre":
            return [(row, column) for row in rows for column in columns]
        area = whole(part.grid) if kind == "long cross" else box
        return [(row, column) for row, column in area.places() if row in rows or (kind != "row" and column in columns)]

    return Region(places, _SOLID_OR_THIN, within=True)


@REGIONS.add(7)
def joints(setting: GridSetting) -> Region:
    "The tips, bends or crossings of the part."
    kind = setting.pick("tips", "tips", "bends", "bends", "crossings")

    def is_joint(place: Place, cells: Cells) -> bool:
        ways = [way for way in STRAIGHT if (place[0] + way[0], place[1] + way[1]) in cells]
        if kind == "bends":
            return len(ways) == 2 and ways[0] != (-ways[1][0], -ways[1][1])
        return len(ways) == 1 if kind == "tips" else len(ways) > 2

    cuts = _SOLID_OR_THIN if kind == "bends" else _THIN
    return Region(lambda part: [place for place in part.cells if is_joint(place, part.cells)], cuts, within=True)


@REGIONS.add(8)
def side(setting: GridSetting) -> Region:
    "The top of the part: its first row, its upper half, its first cell, or all that is open above."
    kind = setting.pick("row", "half", "cell", "open", "open")

    def places(part: Part) -> list[Place]:
        if kind == "cell":
            return [min(part.cells)]
        if kind == "open":
            return [(row, column) for row, column in part.cells if (row - 1, column) not in part.cells]
        last = part.box.top if kind == "row" else part.box.top + part.height // 2 - 1
        return [place for place in part.cells if place[0] <= last]

    return Region(places, _SOLID_OR_THIN, within=True)


@REGIONS.add(3)
def hatching(setting: GridSetting) -> Region:
    "Every other row or cell of the part."
    lean = setting.pick(0, 1, 1)
    parity = setting.pick(0, 1)

    def places(part: Part) -> list[Place]:
        top, left = part.box[:2]
        return [(row, column) for row, column in part.cells if (row - top + lean * (column - left)) % 2 == parity]

    return Region(places, _SOLID_OR_THIN, within=True)
