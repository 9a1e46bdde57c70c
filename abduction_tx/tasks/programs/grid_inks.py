"""Ways to find a colour for a part of a grid."""

from collections import Counter
from collections.abc import Callable, Hashable

from abduction_tx.tasks.programs.grid_cells import (
    colour_counts,
    distance,
    require,
    winner,
)
from abduction_tx.tasks.programs.grid_markers import want_key
from abduction_tx.tasks.programs.grid_parts import (
    AREAS,
    CELLS,
    GAPS,
    MOTLEY_OBJECTS,
    OBJECTS,
    TIGHT_OBJECTS,
    UPRIGHTS,
    Cut,
    Part,
)
from abduction_tx.tasks.programs.grid_selections import (
    draw_measure,
    draw_trait,
    extent,
    extreme,
    height,
    own_colour,
    shape,
    touching_colours,
    weight,
)
from abduction_tx.tasks.programs.grid_setting import GridSetting
from abduction_tx.tasks.programs.language import Menu

Ink = Callable[[Part, list[Part]], int]


def fixed_ink(setting: GridSetting, cut: Cut) -> Ink:
    colour = setting.new_colour()
    return lambda part, parts: colour


def own_ink(setting: GridSetting, cut: Cut) -> Ink:
    return lambda part, parts: part.colour


def table_ink(setting: GridSetting, cut: Cut) -> Ink:
    "A colour for each colour, size or shape, or for having a trait or not."
    features: list[Callable[[Part], Hashable]] = [own_colour, draw_trait(setting, cut)]
    if cut is not CELLS:
        features += [weight if cut in AREAS.options else extent] * 2
    if cut in (OBJECTS, TIGHT_OBJECTS):
        features.append(setting.pick(shape, height))
    feature = setting.one_of(features)
    if feature is own_colour:
        setting.same_colours = True
        setting.colour_counts = (2, 2, 3)
    elif cut in (OBJECTS, TIGHT_OBJECTS, UPRIGHTS) and setting.maybe(0.6):
        setting.colour_counts = (1,)
    table = setting.table(setting.new_colour)
    return lambda part, parts: table(feature(part))


def rank_ink(setting: GridSetting, cut: Cut) -> Ink:
    "A colour for the first by some measure, another for the second, and so on."
    measure = draw_measure(setting, cut)
    descending = setting.maybe(0.6)
    if cut in (OBJECTS, TIGHT_OBJECTS, UPRIGHTS) and setting.maybe(0.6):
        setting.colour_counts = (1,)
    table = setting.table(setting.new_colour)

    def ink(part: Part, parts: list[Part]) -> int:
        return table(sorted(set(map(measure, parts)), reverse=descending).index(measure(part)))

    return ink


def frequency_ink(setting: GridSetting, cut: Cut) -> Ink:
    "The grid's commonest or rarest colour."
    best = setting.pick(max, min)
    setting.colour_counts = (2, 2, 3, 3, 4)
    return lambda part, parts: winner(colour_counts(part.grid), best)


def spot_ink(setting: GridSetting, cut: Cut) -> Ink:
    "The part's own rarest colour."
    return lambda part, parts: winner(Counter(part.colours), min) if part.colours else 0


def key_ink(setting: GridSetting, cut: Cut) -> Ink:
    want_key(setting)
    return lambda part, parts: part.grid[0][0]


def neighbour_ink(setting: GridSetting, cut: Cut) -> Ink:
    "The colour of the nearest part of another colour. For a gap, the colour around it."
    setting.colour_counts = (2, 2, 2, 3)

    def ink(part: Part, parts: list[Part]) -> int:
        if cut is GAPS:
            return winner(dict.fromkeys(touching_colours(part), 1))
        require(len(parts) < 9)
        nearest: dict[int, int] = {}
        for other in parts:
            if other.colour != part.colour:
                gap = distance(part.centre, other.centre)
                nearest[other.colour] = min(gap, nearest.get(other.colour, gap))
        return winner(nearest, min)

    return ink


def extreme_ink(setting: GridSetting, cut: Cut) -> Ink:
    "The colour of the largest, smallest or topmost part."
    choose = extreme(setting, cut).choose
    setting.colour_counts = (3, 4, 5)
    return lambda part, parts: winner(dict.fromkeys([chosen.colour for chosen in choose(parts)], 1))


NEW_INKS = Menu(
    {fixed_ink: 55, table_ink: 20, rank_ink: 7, frequency_ink: 4, key_ink: 4, neighbour_ink: 5, extreme_ink: 4}
)


def draw_ink(setting: GridSetting, cut: Cut, own: float = 0.0) -> Ink:
    "With probability `own`, a colour of the part itself."
    if cut is GAPS:
        return setting.pick(fixed_ink, fixed_ink, fixed_ink, neighbour_ink, table_ink, rank_ink)(setting, cut)
    if cut is MOTLEY_OBJECTS and setting.maybe(0.4):
        return setting.pick(spot_ink, spot_ink, own_ink)(setting, cut)
    return (own_ink if setting.maybe(own) else NEW_INKS.draw(setting.chance))(setting, cut)
