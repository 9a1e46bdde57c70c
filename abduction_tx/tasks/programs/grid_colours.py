"""Steps that give each cell a colour by its own colour, or by those around it."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from abduction_tx.tasks.programs import grid_scenes as scenes
from abduction_tx.tasks.programs.grid_cells import (
    AROUND,
    STRAIGHT,
    Cells,
    Grid,
    Place,
    all_places,
    colour_counts,
    coloured,
    distance,
    groups,
    in_colour,
    painted,
    places_of,
    reached,
    recoloured,
    require,
    winner,
)
from abduction_tx.tasks.programs.grid_markers import want_key, want_markers
from abduction_tx.tasks.programs.grid_setting import WAYS, GridSetting, GridStep, Maker
from abduction_tx.tasks.programs.grid_whole import rolled
from abduction_tx.tasks.programs.language import COLOURS, Menu, Step

STEPS: Menu[Maker] = Menu()


@STEPS.add(32)
def replace_colour(setting: GridSetting) -> GridStep:
    kind = setting.pick("replace", "replace", "replace", "swap", "swap", "erase", "keep", "silhouette", "background")
    old = 0 if kind in ("silhouette", "background") else setting.wanted_colour()
    new = setting.wanted_colour() if kind == "swap" else setting.new_colour()
    changes = {
        "swap": {old: new, new: old},
        "erase": {old: 0},
        "keep": {colour: 0 for colour in COLOURS if colour != old},
        "silhouette": dict.fromkeys(COLOURS, new),
    }.get(kind, {old: new})
    return Step(f"replace_colour({kind})", partial(recoloured, changes=changes))


@STEPS.add(20)
def colour_table(setting: GridSetting) -> GridStep:
    setting.same_colours = True
    setting.colour_counts = (2, 3, 3, 4, 4, 5, 6)
    shuffled = setting.chance.sample(COLOURS, 9)
    first = 0 if setting.maybe(0.15) else 1

    def apply(grid: Grid) -> Grid:
        setting.facts.update((apply, colour) for colour in colour_counts(grid))
        return recoloured(grid, {colour: shuffled[colour - 1] for colour in range(first, 10)})

    return Step("colour_table", apply, scenes.ANY if setting.maybe() else scenes.TEXTURES)


@STEPS.add(11)
def invert(setting: GridSetting) -> GridStep:
    "Figure and background change places."
    ink = setting.new_colour() if setting.maybe(0.35) else 0
    setting.colour_counts = (1,)

    def apply(grid: Grid) -> Grid:
        return recoloured(grid, dict.fromkeys(COLOURS, 0) | {0: ink or winner(colour_counts(grid))})

    return Step("invert", apply)


@STEPS.add(22)
def permute_colours(setting: GridSetting) -> GridStep:
    "The colours that are present change places, in the order of their first cells."
    setting.colour_counts = setting.pick((2,), (2,), (3,), (2, 3, 4))
    reverses = setting.maybe(0.4)

    def apply(grid: Grid) -> Grid:
        colours = list(colour_counts(grid))
        require(len(colours) > 1)
        return recoloured(grid, dict(zip(colours, colours[::-1] if reverses else rolled(colours, 1), strict=True)))

    ordered = Menu(
        {scenes.stripes: 4, scenes.shapes: 2, scenes.filled_frames: 2, scenes.overlapping: 1, scenes.bars: 1}
    )
    return Step("permute_colours", apply, None if setting.colour_counts == (2,) else ordered)


@STEPS.add(32)
def by_frequency(setting: GridSetting) -> GridStep:
    "The commonest or rarest colour fills the grid or the background, stays alone, or is replaced."
    setting.colour_counts = (2, 3, 3, 4, 5)
    best = setting.pick(max, max, min)
    kind = setting.pick("fill", "fill", "background", "figure", "keep", "keep", "replace")
    ink = setting.pick(0, setting.new_colour())

    def apply(grid: Grid) -> Grid:
        colour = winner(colour_counts(grid), best)
        changes = {
            "fill": dict.fromkeys(range(10), colour),
            "background": {0: colour},
            "figure": dict.fromkeys(COLOURS, colour),
            "keep": {other: ink for other in COLOURS if other != colour},
            "replace": {colour: ink},
        }
        return recoloured(grid, changes[kind])

    return Step(f"by_frequency({kind})", apply, scenes.ANY if setting.maybe() else scenes.TEXTURES)


@STEPS.add(14)
def follow_key(setting: GridSetting) -> GridStep:
    "Cells take the colour of the key of their column, which is in the last row, or of a single key."
    single = setting.maybe()
    erases = setting.maybe()

    def add_keys(grid: Grid) -> None:
        grid[-1] = [setting.one_of(COLOURS) for _ in grid[0]]

    def apply(grid: Grid) -> Grid:
        if not single:
            return [[key if own else 0 for own, key in zip(line, grid[-1], strict=True)] for line in grid]
        counts = colour_counts(grid)
        key = winner(counts, min)
        require(len(counts) > 1)
        return recoloured(grid, dict.fromkeys(counts, key) | {key: 0 if erases else key})

    setting.colour_counts = (1,)
    if single and setting.maybe():
        setting.colour_counts = (2,)
        return Step("follow_key", apply, Menu({scenes.with_dots(scenes.one_shape): 1, scenes.spotted_shapes: 1}))
    if single:
        want_key(setting)
    else:
        setting.touches.append(add_keys)
    return Step("follow_key", apply, Menu({scenes.one_shape: 2, scenes.sparse_noise: 1, scenes.shapes: 1}))


@STEPS.add(28)
def count_neighbours(setting: GridSetting) -> GridStep:
    "Background or coloured cells change if they have so many coloured neighbours, or neighbours of one colour."
    ways = setting.pick(STRAIGHT, STRAIGHT, AROUND, WAYS.draw(setting.chance))
    on_background = setting.maybe(0.4)
    counted = setting.wanted_colour() if setting.maybe(0.35) else 0
    full = len(ways)
    counts = setting.pick(
        range(1), range(1, 9), range(1, 9), range(2, 9), range(3, 9), range(2), range(1, 2), range(full, 9)
    )
    ink = setting.pick(setting.new_colour(), counted if counted or not on_background else setting.new_colour())

    def apply(grid: Grid) -> Grid:
        cells = coloured(grid)
        sources = places_of(grid, counted) if counted else cells
        seen = Counter((row + down, column + right) for row, column in sources for down, right in ways)
        targets = places_of(grid, 0) if on_background else [place for place in cells if cells[place] != counted]
        return painted(grid, in_colour([place for place in targets if seen[place] in counts], ink))

    return Step("count_neighbours", apply, Menu({scenes.noise: 3, scenes.sparse_noise: 3, scenes.shapes_and_dots: 2}))


@STEPS.add(12)
def code_neighbours(setting: GridSetting) -> GridStep:
    "A colour for each number of coloured neighbours: on a rectangle, one each for corners, sides and inside."
    on_background = setting.maybe(0.35)
    ways = AROUND if on_background else STRAIGHT
    ink = setting.table(setting.new_colour)
    setting.colour_counts = (1,)

    def apply(grid: Grid) -> Grid:
        cells = coloured(grid)
        seen = Counter((row + down, column + right) for row, column in cells for down, right in ways)
        targets = places_of(grid, 0) if on_background else cells
        return painted(grid, {place: ink(seen[place]) for place in targets if seen[place]})

    suitable = (
        Menu({scenes.few_dots: 1, scenes.dots: 1}) if on_background else Menu({scenes.rectangles: 3, scenes.path: 1})
    )
    return Step("code_neighbours", apply, suitable)


@STEPS.add(14)
def find_pattern(setting: GridSetting) -> GridStep:
    "Wherever a small shape fits, in the background or in one colour, it is painted."
    shapes: Sequence[Sequence[Place]] = setting.pick(
        [all_places(2, 2)],
        [all_places(2, 2)],
        [all_places(1, 3), all_places(3, 1)],
        [all_places(1, 3)],
        [all_places(1, 2)],
        [((0, 0), *STRAIGHT)],
        [((0, 0), (1, 1), (2, 2)), ((0, 0), (1, -1), (2, -2))],
    )
    in_background = setting.maybe(0.4)
    ink = setting.new_colour() if in_background or setting.maybe(0.7) else 0
    setting.colour_counts = (1, 1, 2)

    def apply(grid: Grid) -> Grid:
        cells = in_colour(places_of(grid, 0), 0) if in_background else coloured(grid)
        found: Cells = {}
        for shape in shapes:
            for (row, column), own in cells.items():
                if all(cells.get((row + down, column + right)) == own for down, right in shape):
                    found |= in_colour(reached([(row, column)], shape), ink)
        return painted(grid, found)

    return Step("find_pattern", apply, Menu({scenes.noise: 1}))


@STEPS.add(14)
def flood(setting: GridSetting) -> GridStep:
    "Paint runs from each marker through the background, or through the object that it touches."
    in_objects = setting.maybe(0.35)
    marker = want_markers(setting, "on" if in_objects else "anywhere", most=setting.pick(1, 1, 2))

    def apply(grid: Grid) -> Grid:
        cells = (
            coloured(grid)
            if in_objects
            else in_colour(places_of(grid, 0), 0) | in_colour(places_of(grid, marker), marker)
        )
        areas = groups(cells, STRAIGHT, motley=True)
        require(len(areas) > 1)
        return painted(grid, {place: marker for area in areas if marker in area.values() for place in area})

    return Step("flood", apply, Menu({scenes.shapes: 1}) if in_objects else scenes.ENCLOSURES)


@STEPS.add(4)
def nearest_colour(setting: GridSetting) -> GridStep:
    "Each cell takes the colour of the nearest dot, and stays as it is in a tie."
    setting.colour_counts = (2, 3, 4)

    def apply(grid: Grid) -> Grid:
        dots = coloured(grid)
        require(1 < len(dots) < 5)
        cells = {}
        for place in places_of(grid, 0):
            first, second = sorted((distance(place, dot), colour) for dot, colour in dots.items())[:2]
            cells[place] = first[1] if first[0] < second[0] else 0
        return painted(grid, cells)

    return Step("nearest_colour", apply, Menu({scenes.two_dots: 3, scenes.few_dots: 1}))
