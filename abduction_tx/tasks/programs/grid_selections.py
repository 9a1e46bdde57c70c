"""Ways to measure the parts of a grid, and to choose some of them."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from abduction_tx.tasks.programs.grid_cells import (
    STRAIGHT,
    Grid,
    Place,
    colour_counts,
    holes_of,
    mirror,
    picture_of,
    reached,
    require,
    upend,
    whole,
)
from abduction_tx.tasks.programs.grid_markers import want_markers
from abduction_tx.tasks.programs.grid_parts import AREAS, CELLS, GAPS, LAYERS, MOTLEY_OBJECTS, UPRIGHTS, Cut, Part
from abduction_tx.tasks.programs.grid_setting import GridSetting
from abduction_tx.tasks.programs.language import Menu


def weight(part: Part) -> int:
    return len(part.colours)


def extent(part: Part) -> int:
    return len(part.cells)


def height(part: Part) -> int:
    return part.height


def top(part: Part) -> int:
    return part.box.top


def left(part: Part) -> int:
    return part.box.left


def box_area(part: Part) -> int:
    return part.height * part.width


def variety(part: Part) -> int:
    return len(set(part.colours))


def spots(part: Part) -> int:
    "Its cells that do not have its main colour."
    return len(part.colours) - part.colours.count(part.colour)


def colour_frequency(part: Part) -> int:
    return sum(line.count(part.colour) for line in part.grid)


def own_colour(part: Part) -> int:
    return part.colour


def shape(part: Part) -> Hashable:
    return part.shape


def touches_border(part: Part) -> bool:
    inner = whole(part.grid).grown(-1)
    return not (inner.holds(part.box[:2]) and inner.holds(part.box[2:]))


def touches_top(part: Part) -> bool:
    return part.box.top == 0


def in_upper_half(part: Part) -> bool:
    return part.box.top + part.box.bottom < len(part.grid) - 1


def has_hole(part: Part) -> bool:
    return bool(holes_of(part.cells, part.box))


def is_single(part: Part) -> bool:
    return len(part.cells) == 1


def is_rectangle(part: Part) -> bool:
    return len(part.cells) == box_area(part)


def is_square(part: Part) -> bool:
    return is_rectangle(part) and part.height == part.width > 1


def is_line(part: Part) -> bool:
    return min(part.height, part.width) == 1 < len(part.cells)


def is_tall(part: Part) -> bool:
    return part.height > part.width


def is_symmetric(part: Part) -> bool:
    picture = picture_of(part.cells)
    return picture == mirror(picture) or (part.height > 1 and picture == upend(picture))


def is_even(part: Part) -> bool:
    return (len(part.colours) or len(part.cells)) % 2 == 0


def is_plain(part: Part) -> bool:
    return len(set(part.cells.values())) == 1 and part.colour != 0


def is_empty(part: Part) -> bool:
    return not part.colours


def is_full(part: Part) -> bool:
    return len(part.colours) == len(part.cells)


def has_repeat(part: Part) -> bool:
    return variety(part) < len(part.colours)


def ends_match(part: Part) -> bool:
    return part.cells.get(part.box[:2], 0) == part.cells.get(part.box[2:]) != 0


def touching_colours(part: Part) -> set[int]:
    inside = whole(part.grid).holds
    return {
        part.grid[row][column]
        for row, column in reached(part.cells, STRAIGHT).difference(part.cells)
        if inside((row, column))
    } - {0}


def touches_another(part: Part) -> bool:
    return bool(touching_colours(part))


_THING_MEASURES = Menu({extent: 16, top: 2, left: 2, height: 2, colour_frequency: 1.5})
_THING_TRAITS = Menu(
    {touches_border: 4, is_single: 5, has_hole: 2, is_rectangle: 2, is_square: 2, is_line: 2, is_tall: 2.5}
    | {is_symmetric: 1, is_even: 0.7, touches_another: 2, touches_top: 1.5, in_upper_half: 1.5}
)
_AREA_MEASURES = Menu({weight: 5, variety: 1})
_AREA_TRAITS = Menu({is_plain: 3, is_empty: 4, is_full: 1, has_repeat: 1.5, ends_match: 2, is_even: 0.5})
_MEASURES: dict[Cut, Menu] = {
    MOTLEY_OBJECTS: Menu({extent: 3, spots: 2, variety: 2, top: 1}),
    CELLS: Menu({top: 2, left: 2, colour_frequency: 3}),
    LAYERS: Menu({extent: 8, top: 1, box_area: 1}),
    GAPS: Menu({extent: 1}),
    UPRIGHTS: Menu({extent: 1}),
    **dict.fromkeys(AREAS.options, _AREA_MEASURES),
}
_TRAITS: dict[Cut, Menu] = {
    UPRIGHTS: Menu({is_even: 1, is_single: 1, touches_top: 1}),
    CELLS: Menu({touches_border: 3, touches_another: 3, in_upper_half: 2}),
    GAPS: Menu({touches_border: 6, is_rectangle: 1, is_single: 1, is_square: 1, touches_top: 1}),
    **dict.fromkeys(AREAS.options, _AREA_TRAITS),
}


class Selection(NamedTuple):
    name: str
    choose: Callable[[list[Part]], list[Part]]


ALL = Selection("all", list)


def draw_measure(setting: GridSetting, cut: Cut) -> Callable[[Part], int]:
    return _MEASURES.get(cut, _THING_MEASURES).draw(setting.chance)


def draw_trait(setting: GridSetting, cut: Cut) -> Callable[[Part], bool]:
    return _TRAITS.get(cut, _THING_TRAITS).draw(setting.chance)


def extreme(setting: GridSetting, cut: Cut) -> Selection:
    "The part with the most or the least of something."
    measure = draw_measure(setting, cut)
    best = setting.pick(max, max, max, min, min)

    def choose(parts: list[Part]) -> list[Part]:
        values = [measure(part) for part in parts]
        target = best(values)
        require(len(set(values)) > 1 and (values.count(target) == 1 or cut is CELLS))
        return [part for part, value in zip(parts, values, strict=True) if value == target]

    return Selection(f"{best.__name__} {measure.__name__}", choose)


def odd_one_out(setting: GridSetting, cut: Cut) -> Selection:
    feature = (
        own_colour if cut is CELLS else setting.pick(own_colour, weight, weight if cut in AREAS.options else shape)
    )
    if feature is own_colour:
        setting.colour_counts = (2, 2, 3)

    def choose(parts: list[Part]) -> list[Part]:
        features = [feature(part) for part in parts]
        alone = [part for part, own in zip(parts, features, strict=True) if features.count(own) == 1]
        require(len(alone) == 1 and len(parts) > 2)
        return alone

    return Selection(f"odd {feature.__name__}", choose)


def of_colour(setting: GridSetting, cut: Cut) -> Selection:
    colour = setting.wanted_colour()
    return Selection("of a colour", lambda parts: [part for part in parts if colour in part.colours])


def with_trait(setting: GridSetting, cut: Cut) -> Selection:
    trait = draw_trait(setting, cut)
    wanted = setting.maybe(0.65)
    name = trait.__name__ if wanted else f"not {trait.__name__}"
    return Selection(name, lambda parts: [part for part in parts if trait(part) == wanted])


def of_size(setting: GridSetting, cut: Cut) -> Selection:
    count = weight if cut in AREAS.options else colour_frequency if cut is CELLS else extent
    limit = setting.pick(1, 2, 2, 3, 3, 4)
    sizes = setting.pick(range(limit, limit + 1), range(limit + 1), range(limit + 1, 1000))
    return Selection("of a size", lambda parts: [part for part in parts if count(part) in sizes])


def marked(setting: GridSetting, cut: Cut) -> Selection:
    "The parts that hold or touch a marker."
    marker = want_markers(setting, "on" if cut is MOTLEY_OBJECTS else "beside")

    def is_marked(part: Part) -> bool:
        if cut is MOTLEY_OBJECTS or cut in AREAS.options:
            return marker in part.colours
        return marker in touching_colours(part)

    return Selection("marked", lambda parts: [part for part in parts if is_marked(part)])


def like_the_key(setting: GridSetting, cut: Cut) -> Selection:
    "The parts that have the colour of the first cell, or of the middle one."
    in_middle = setting.maybe(0.4)

    def key_place(grid: Grid) -> Place:
        return (len(grid) // 2, len(grid[0]) // 2) if in_middle else (0, 0)

    def add_key(grid: Grid) -> None:
        row, column = key_place(grid)
        grid[row][column] = setting.one_of(list(colour_counts(grid)))

    def choose(parts: list[Part]) -> list[Part]:
        row, column = key_place(parts[0].grid)
        return [part for part in parts if part.grid[row][column] in part.colours]

    setting.touches.append(add_key)
    return Selection("like the key", choose)


_SELECTIONS = Menu({extreme: 30, of_colour: 26, with_trait: 22, of_size: 8, odd_one_out: 7, marked: 4, like_the_key: 3})
SINGLING = Menu({extreme: 12, odd_one_out: 4, of_colour: 3, with_trait: 2, marked: 1.5})


def draw_selection(setting: GridSetting, cut: Cut, everything: float = 0.0, menu: Menu = _SELECTIONS) -> Selection:
    "A selection that suits the cut. With probability `everything` it takes all the parts."
    if setting.maybe(everything):
        return ALL
    make = setting.pick(extreme, with_trait, with_trait, of_size) if cut is GAPS else menu.draw(setting.chance)
    selection = make(setting, cut)
    inverted = menu is _SELECTIONS and setting.maybe(0.15)

    def choose(parts: list[Part]) -> list[Part]:
        chosen = selection.choose(parts)
        if len(chosen) == len(parts):
            require(setting.maybe(0.25))  # such an input says little about the selection
        else:
            setting.note("some are left out", choose)
        return [part for part in parts if part not in chosen] if inverted else chosen

    return Selection(f"all but {selection.name}" if inverted else selection.name, choose)
