"""Ways for a part to move, turn, grow or repeat."""

from collections.abc import Callable

from abduction_tx.tasks.programs import grid_parts as parts_of
from abduction_tx.tasks.programs.grid_cells import (
    FLIPS,
    STRAIGHT,
    TURNS,
    Cells,
    Grid,
    Place,
    cleared,
    coloured,
    enlarged,
    mirror,
    painted,
    picture_of,
    ray,
    require,
    shifted,
    sign,
    size_of,
    upend,
)
from abduction_tx.tasks.programs.grid_parts import Cut, Part
from abduction_tx.tasks.programs.grid_setting import WAYS, GridSetting, draw_way
from abduction_tx.tasks.programs.language import Menu

Motion = Callable[[Part], Cells]
MOTIONS: Menu[Callable[[GridSetting], Motion]] = Menu()


@MOTIONS.add(32)
def shift(setting: GridSetting) -> Motion:
    down, right = draw_way(setting)
    steps = setting.pick(1, 1, 1, 1, 2, 2, 3)
    if setting.maybe(0.08):
        down, right, steps = down + right * 2, right + down * 2, 1
    wraps = setting.maybe(0.25)

    def motion(part: Part) -> Cells:
        cells = shifted(part.cells, down * steps, right * steps)
        height, width = size_of(part.grid)
        wrapped = {(row % height, column % width): colour for (row, column), colour in cells.items()}
        if wrapped != cells:
            setting.note("crosses the border", motion)
        return wrapped if wraps else cells

    return motion


@MOTIONS.add(7)
def shift_by_colour(setting: GridSetting) -> Motion:
    setting.same_colours = True
    setting.colour_counts = (2, 2, 3, 4)
    ways = setting.table(lambda: setting.pick(*STRAIGHT, *STRAIGHT, (0, 0), (2, 0), (0, 2)))
    far = setting.maybe(0.3)
    return lambda part: pushed(part, ways(part.colour)) if far else shifted(part.cells, *ways(part.colour))


def pushed(part: Part, way: Place) -> Cells:
    "The part against the side or in the corner that lies this way."
    height, width = size_of(part.grid)
    down = {-1: -part.box.top, 0: 0, 1: height - 1 - part.box.bottom}[sign(way[0])]
    right = {-1: -part.box.left, 0: 0, 1: width - 1 - part.box.right}[sign(way[1])]
    return shifted(part.cells, down, right)


def slid(cells: Cells, way: Place, grid: Grid) -> Cells:
    "The cells, moved this way until they meet the border or anything in `grid`."
    return shifted(cells, *(min(len(ray(grid, place, way, stops=True)) for place in cells) * step for step in way))


@MOTIONS.add(20)
def push(setting: GridSetting) -> Motion:
    way = draw_way(setting, diagonal=0.35)
    return lambda part: pushed(part, way)


@MOTIONS.add(5)
def to_the_centre(setting: GridSetting) -> Motion:
    both_axes = setting.maybe(0.6)

    def motion(part: Part) -> Cells:
        height, width = size_of(part.grid)
        right = (width - part.width) // 2 - part.box.left if both_axes else 0
        return shifted(part.cells, (height - part.height) // 2 - part.box.top, right)

    return motion


@MOTIONS.add(5)
def in_or_out(setting: GridSetting) -> Motion:
    "A step toward the centre or away from it, or all the way out."
    kind = setting.pick("in", "in", "out", "far out")

    def motion(part: Part) -> Cells:
        height, width = size_of(part.grid)
        down = sign(part.box.top + part.box.bottom - height + 1)
        right = sign(part.box.left + part.box.right - width + 1)
        if kind == "far out":
            return pushed(part, (down, right))
        return shifted(part.cells, down, right) if kind == "out" else shifted(part.cells, -down, -right)

    return motion


@MOTIONS.add(14)
def turn_in_place(setting: GridSetting) -> Motion:
    symmetry = setting.pick(*FLIPS, *FLIPS, *TURNS, *TURNS[:2])

    def motion(part: Part) -> Cells:
        picture = symmetry(picture_of(part.cells))
        slack = part.height - len(picture)
        offset = slack // 2 if slack % 2 == 0 else 0
        return shifted(coloured(picture), part.box.top + offset, part.box.left - offset)

    return motion


@MOTIONS.add(5)
def flip_over(setting: GridSetting) -> Motion:
    "The mirror image, next to the part."
    way = setting.one_of(STRAIGHT)
    overlap = setting.pick(0, 0, 0, 1, -1)

    def motion(part: Part) -> Cells:
        picture = (upend if way[0] else mirror)(picture_of(part.cells))
        top = part.box.top + way[0] * (part.height - overlap)
        return shifted(coloured(picture), top, part.box.left + way[1] * (part.width - overlap))

    return motion


@MOTIONS.add(6)
def across_the_grid(setting: GridSetting) -> Motion:
    "Where a symmetry of the whole grid takes the part."
    symmetry = setting.pick(*FLIPS, *FLIPS, *TURNS)
    setting.square = setting.square or symmetry in TURNS
    return lambda part: coloured(symmetry(painted(cleared(part.grid), part.cells)))


@MOTIONS.add(4)
def repeat(setting: GridSetting) -> Motion:
    "Copies of the part, up to the border."
    ways = setting.pick((draw_way(setting, 0.3),), (draw_way(setting, 0.3),), WAYS.draw(setting.chance))
    gap = setting.pick(0, 0, 1)

    def motion(part: Part) -> Cells:
        cells: Cells = {}
        for down, right in ways:
            for count in range(max(size_of(part.grid)) // min(part.height + gap, part.width + gap) + 1):
                cells |= shifted(part.cells, count * down * (part.height + gap), count * right * (part.width + gap))
        return cells

    return motion


@MOTIONS.add(3)
def double(setting: GridSetting) -> Motion:
    taller, wider = setting.pick((2, 2), (2, 2), (1, 2))
    return lambda part: shifted(coloured(enlarged(picture_of(part.cells), taller, wider)), part.box.top, part.box.left)


@MOTIONS.add(2)
def negative(setting: GridSetting) -> Motion:
    return lambda part: {place: part.colour for place in part.box.places() if place not in part.cells}


@MOTIONS.add(4)
def swap_own_colours(setting: GridSetting) -> Motion:
    setting.colour_counts = (2, 2, 2, 3)

    def motion(part: Part) -> Cells:
        colours = list(dict.fromkeys(part.colours))
        require(len(colours) <= 2)
        return {place: colours[colours.index(colour) - 1] for place, colour in part.cells.items()}

    return motion


_CUTS_FOR: dict[Callable, Menu[Cut]] = {
    shift_by_colour: Menu({parts_of.OBJECTS: 2, parts_of.CELLS: 3}),
    swap_own_colours: Menu({parts_of.MOTLEY_OBJECTS: 1}),
    in_or_out: Menu({parts_of.CELLS: 3, parts_of.OBJECTS: 1}),
    to_the_centre: Menu({parts_of.EVERYTHING: 3, parts_of.OBJECTS: 1, parts_of.CELLS: 1}),
    **dict.fromkeys(
        (turn_in_place, flip_over, repeat, double, negative),
        Menu({parts_of.FIGURES: 4, parts_of.EVERYTHING: 3, parts_of.OBJECTS: 2, parts_of.MOTLEY_OBJECTS: 2}),
    ),
}
_MOVABLE = Menu(
    {parts_of.OBJECTS: 5, parts_of.EVERYTHING: 2, parts_of.CELLS: 3, parts_of.FIGURES: 2, parts_of.LAYERS: 1}
)


def cuts_for(make: Callable[[GridSetting], Motion]) -> Menu[Cut]:
    "The cuts on whose parts this motion shows."
    return _CUTS_FOR.get(make, _MOVABLE)
