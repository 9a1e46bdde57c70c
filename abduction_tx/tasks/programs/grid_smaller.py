"""Steps that crop, squeeze, combine panels, count and classify."""

from collections.abc import Callable, Hashable
from functools import partial
from itertools import groupby

from abduction_tx.tasks.programs import grid_scenes as scenes
from abduction_tx.tasks.programs.grid_cells import (
    Box,
    Grid,
    all_places,
    blank,
    box_of,
    cleared,
    colour_counts,
    cropped,
    in_colour,
    laid,
    mirror,
    paint,
    painted,
    picture_of,
    places_of,
    require,
    size_of,
    transpose,
)
from abduction_tx.tasks.programs.grid_parts import (
    CELLS,
    EVERYTHING,
    LAYERS,
    MOTLEY_OBJECTS,
    OBJECTS,
    PANELS,
    QUADRANTS,
)
from abduction_tx.tasks.programs.grid_selections import ALL, SINGLING, draw_selection, has_hole
from abduction_tx.tasks.programs.grid_setting import GridSetting, GridStep, Maker
from abduction_tx.tasks.programs.grid_zones import draw_zone, zones
from abduction_tx.tasks.programs.language import Menu, Step

STEPS: Menu[Maker] = Menu()


@STEPS.add(36)
def crop_to_part(setting: GridSetting) -> GridStep:
    cut = setting.pick(EVERYTHING, EVERYTHING, OBJECTS, OBJECTS, OBJECTS, MOTLEY_OBJECTS, PANELS, LAYERS, QUADRANTS)
    selection = draw_selection(setting, cut, everything=1 if cut is EVERYTHING else 0, menu=SINGLING)
    only_colour = cut is not EVERYTHING and setting.maybe(0.12)

    def apply(grid: Grid) -> Grid:
        chosen = selection.choose(cut.parts(grid))
        require(len(chosen) == 1)
        return [[chosen[0].colour]] if only_colour else picture_of(chosen[0].cells)

    return Step(f"crop_to_part({cut.name}, {selection.name})", apply, cut.scenes)


@STEPS.add(4)
def crop_to_markers(setting: GridSetting) -> GridStep:
    "What lies in a frame, or between four corners."
    marker = setting.marker = setting.new_colour()
    outline = setting.pick(Box.outline, Box.corners)
    margin = setting.pick(-1, -1, 0)

    def add_frame(grid: Grid) -> None:
        paint(grid, in_colour(outline(scenes.random_box(setting, *size_of(grid), least=3, share=0.9)), marker))

    setting.touches.append(add_frame)
    return Step(
        "crop_to_markers", lambda grid: cropped(grid, box_of(places_of(grid, marker)).grown(margin)), scenes.TEXTURES
    )


@STEPS.add(8)
def crop_to_zone(setting: GridSetting) -> GridStep:
    name = setting.pick("inside", "half", "quadrant", "quadrant", "large quadrant", "centre", "first row", "fixed")
    side = setting.pick(2, 3)

    def apply(grid: Grid) -> Grid:
        return cropped(grid, box_of(zones(*size_of(grid)).get(name, all_places(side, side))))

    return Step(f"crop_to_zone({name})", apply, scenes.TEXTURES)


@STEPS.add(9)
def squeeze(setting: GridSetting) -> GridStep:
    "Empty or repeated rows go, and mostly such columns too."
    kind = setting.pick("empty", "repeated", "repeated")
    both = setting.maybe(0.8)

    def squeezed(grid: Grid) -> Grid:
        kept = list(filter(any, grid)) if kind == "empty" else [line for line, _ in groupby(grid)]
        require(kept)
        return kept

    suitable = {
        "empty": Menu({scenes.dots: 1, scenes.shapes: 1}),
        "repeated": Menu(
            {scenes.patches: 2, scenes.stripes: 2, scenes.blocks: 1, scenes.lines: 1, scenes.overlapping: 1}
        ),
    }
    return Step(
        f"squeeze({kind})",
        lambda grid: transpose(squeezed(transpose(squeezed(grid)))) if both else squeezed(grid),
        suitable[kind],
    )


@STEPS.add(7)
def downscale(setting: GridSetting) -> GridStep:
    "One cell for each square block."
    side = setting.pick(2, 3) if setting.canvas >= 6 else 2
    setting.colour_counts = (2, 3, 4, 5)
    setting.same_size = True
    setting.tallest = setting.widest = setting.canvas - setting.canvas % side

    def apply(grid: Grid) -> Grid:
        return [line[::side] for line in grid[::side]]

    return Step("downscale", apply, Menu({partial(scenes.blocks, side=side): 1}))


@STEPS.add(48)
def combine_panels(setting: GridSetting) -> GridStep:
    "Panels are laid on top of each other, or combined by logic."
    down, across = setting.pick(*[(1, 2)] * 7, (2, 2), (2, 2), (1, 3))
    gap = setting.canvas % 2 if across == 2 and setting.canvas <= 10 else setting.pick(0, 1, 1)
    truths = setting.pick(None, None, {2}, {1}, {1}, {0}, {0}, {1, 2}, {1, 2}) if down * across == 2 else None
    order = setting.chance.sample(all_places(down, across), down * across)
    folds = truths is None and across == 2 and setting.maybe(0.2)
    ink = setting.new_colour()

    def combined(colours: tuple[int, ...]) -> int:
        shown = [colour for colour in colours if colour]
        if truths:
            return ink if len(shown) in truths else 0
        return shown[0] if shown else 0

    def apply(grid: Grid) -> Grid:
        tall, wide = (len(grid) + gap) // down, (len(grid[0]) + gap) // across
        layers = []
        for row, column in order:
            layer = cropped(
                grid, Box(row * tall, column * wide, (row + 1) * tall - gap - 1, (column + 1) * wide - gap - 1)
            )
            layers.append(mirror(layer) if folds and column else layer)
        return [[combined(colours) for colours in zip(*lines, strict=True)] for lines in zip(*layers, strict=True)]

    return Step("combine_panels", apply, Menu({scenes.stacked_panels(down, across, gap): 1}))


@STEPS.add(5)
def summarise_panels(setting: GridSetting) -> GridStep:
    "One cell for each panel, in its commonest colour."

    def apply(grid: Grid) -> Grid:
        rows = groupby(PANELS.parts(grid), key=lambda part: part.box.top)
        return [[part.colour for part in parts] for _, parts in rows]

    return Step("summarise_panels", apply, PANELS.scenes)


@STEPS.add(13)
def count(setting: GridSetting) -> GridStep:
    "The number of cells or objects, as a row, a diagonal, a square or filled cells."
    cut = setting.pick(CELLS, CELLS, OBJECTS)
    selection = draw_selection(setting, cut, everything=0.7)
    layout = setting.pick("row", "row", "row", "diagonal", "square", "filled", "filled", "gauge")
    ink = setting.new_colour() if setting.maybe(0.4) else 0
    width = setting.canvas if setting.canvas <= 5 else 3
    if not ink and selection is ALL:
        setting.colour_counts = (1,)

    def apply(grid: Grid) -> Grid:
        colours = [ink or part.colour for part in selection.choose(cut.parts(grid))]
        number = len(colours)
        require(len(set(colours)) == 1)
        if layout == "filled":
            require(number <= width * width)
            return painted(blank(width, width), {divmod(index, width): colours[0] for index in range(number)})
        if layout == "gauge":
            require(number <= 5)
            return [colours + [0] * (5 - number)]
        if layout == "diagonal":
            return painted(blank(number, number), {(index, index): colours[0] for index in range(number)})
        return blank(number if layout == "square" else 1, number, colours[0])

    return Step(f"count({cut.name}, {layout})", apply, Menu({scenes.dots: 1}) if cut is CELLS else cut.scenes)


@STEPS.add(7)
def histogram(setting: GridSetting) -> GridStep:
    "The colours from the commonest to the rarest, as bars or as a list."
    setting.colour_counts = (2, 3, 3, 4)
    kind = setting.pick("bars", "bars", "list", "winner")

    def apply(grid: Grid) -> Grid:
        counts = colour_counts(grid)
        require(len(set(counts.values())) == len(counts) > 1)
        order = sorted(counts, key=lambda colour: -counts[colour])
        if kind == "bars":
            return [[colour] * counts[colour] + [0] * (counts[order[0]] - counts[colour]) for colour in order]
        return [order if kind == "list" else order[:1]]

    return Step(f"histogram({kind})", apply, Menu({scenes.sparse_noise: 3, scenes.dots: 1, scenes.shapes: 1}))


@STEPS.add(7)
def classify(setting: GridSetting) -> GridStep:
    "A colour or a sign for each answer to a question about the grid."
    questions: list[tuple[Callable[[Grid], Hashable], Menu]] = [
        (lambda grid: grid == mirror(grid), Menu({scenes.either(scenes.symmetric_under(mirror), scenes.noise): 1})),
        (lambda grid: len(OBJECTS.parts(grid)), Menu({scenes.few_shapes: 1, scenes.few_dots: 1})),
        (
            lambda grid: any(map(has_hole, OBJECTS.parts(grid))),
            Menu({scenes.either(scenes.frames, scenes.one_shape): 1}),
        ),
        (lambda grid: len(colour_counts(grid)), Menu({scenes.few_dots: 1, scenes.few_shapes: 1})),
    ]
    question, suitable = setting.one_of(questions)
    side = setting.pick(1, 1, 3, min(setting.canvas, 5))
    ink = setting.new_colour()
    signs = setting.table(lambda: painted(blank(side, side), in_colour(draw_zone(setting)(blank(side, side)), ink)))
    colours = setting.table(lambda: blank(side, side, setting.new_colour()))
    answers = signs if side > 1 and setting.maybe() else colours
    return Step("classify", lambda grid: answers(question(grid)), suitable)


_FITTING: Menu[Maker] = Menu(
    {count: 12, crop_to_part: 8, histogram: 4, classify: 4, combine_panels: 2, squeeze: 2, crop_to_zone: 1}
)


def on_same_grid(setting: GridSetting) -> GridStep:
    "A smaller result, drawn in a corner or the centre of an empty grid, or repeated all over it."
    step = _FITTING.draw(setting.chance)(setting)
    where = setting.pick("corner", "corner", "corner", "centre", "centre", "repeated")

    def apply(grid: Grid) -> Grid:
        result = step.apply(grid)
        height, width = size_of(grid)
        tall, wide = size_of(result)
        require(tall <= height and wide <= width)
        if where == "repeated":
            return [[result[row % tall][column % wide] for column in range(width)] for row in range(height)]
        if where == "centre":
            return painted(cleared(grid), laid(result, (height - tall) // 2, (width - wide) // 2))
        return painted(cleared(grid), laid(result, 0, 0))

    return Step(f"on_same_grid({step.name})", apply, step.scenes)
