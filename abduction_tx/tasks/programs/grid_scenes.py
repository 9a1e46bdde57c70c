"""The kinds of input that programs on grids are run on: dots, shapes, lines, panels, patterns and noise."""

from collections.abc import Callable
from functools import cache

from abduction_tx.tasks.programs.grid_cells import (
    DIAGONAL,
    STRAIGHT,
    Box,
    Cells,
    Grid,
    Place,
    all_places,
    blank,
    box_of,
    coloured,
    enlarged,
    half_turn,
    in_colour,
    laid,
    mirror,
    paint,
    painted,
    places_of,
    ray,
    require,
    transpose,
    upend,
    whole,
)
from abduction_tx.tasks.programs.grid_setting import GridSetting, draw_palette, draw_sizes
from abduction_tx.tasks.programs.grid_shapes import (
    SHAPES,
    ShapeMaker,
    blob,
    broken_frame,
    frame,
    glyph,
    loop,
    loose_blob,
    motley,
    rectangle,
    scatter,
    segment,
    slant,
    spotted,
    square,
)
from abduction_tx.tasks.programs.language import Menu

Painter = Callable[[int, int, list[int]], Grid]
Scene = Callable[[GridSetting], Painter]


def sprinkle(setting: GridSetting, grid: Grid, places: list[Place], count: int, colours: list[int]) -> Grid:
    for number, (row, column) in enumerate(setting.chance.sample(places, min(count, len(places)))):
        grid[row][column] = colours[number] if number < len(colours) else setting.one_of(colours)
    return grid


def counted_dots(least: int, most: int) -> Scene:
    "A scene of so many dots, which mostly do not touch."

    def scene(setting: GridSetting) -> Painter:
        apart = setting.maybe(0.75)

        def painter(height: int, width: int, colours: list[int]) -> Grid:
            count = setting.between(least, most)
            return scatter(setting, height, width, [{(0, 0): colours[n % len(colours)]} for n in range(count)], apart)

        return painter

    return scene


one_dot = counted_dots(1, 1)
two_dots = counted_dots(2, 2)
few_dots = counted_dots(1, 3)


def dots(setting: GridSetting) -> Painter:
    most = setting.between(3, setting.canvas + 1)
    return counted_dots(max(2, most // 2), most)(setting)


def edge_dots(setting: GridSetting) -> Painter:
    "Dots along one, two or all sides."
    sides = setting.pick("top", "top", "top", "top and left", "top and bottom", "all")

    def painter(height: int, width: int, colours: list[int]) -> Grid:
        top = [(0, column) for column in range(width)]
        lines = {
            "top": [top],
            "top and left": [top[1:], [(row, 0) for row in range(1, height)]],
            "top and bottom": [top, [(height - 1, column) for column in range(width)]],
            "all": [Box(0, 0, height - 1, width - 1).outline()],
        }
        grid = blank(height, width)
        for places in lines[sides]:
            sprinkle(setting, grid, places, setting.between(1, width // 2 + 1), colours)
        return grid

    return painter


def lined_up(ways: tuple[Place, ...]) -> Scene:
    "A scene of pairs of dots that see each other in one of these directions, and perhaps a stray dot."

    def scene(setting: GridSetting) -> Painter:
        alike = setting.maybe(0.8)
        strays = setting.pick(0, 0, 1, 2)
        most = setting.between(1, setting.canvas // 3 + 1)

        def painter(height: int, width: int, colours: list[int]) -> Grid:
            grid = blank(height, width)
            count = setting.between(1, most)
            placed = 0
            for _ in range(4 * count):
                start = setting.one_of(all_places(height, width))
                ends = ray(grid, start, setting.one_of(ways), stops=True)[1:]
                if ends and placed < count:
                    colour = colours[placed % len(colours)]
                    other = colour if alike else colours[(placed + 1) % len(colours)]
                    paint(grid, {start: colour, setting.one_of(ends): other}, behind=True)
                    placed += 1
            return sprinkle(setting, grid, places_of(grid, 0), setting.between(0, strays), colours[::-1])

        return painter

    return scene


straight_pairs = lined_up(STRAIGHT)


def loose_pairs(setting: GridSetting) -> Painter:
    "Two dots of each colour, anywhere."

    def painter(height: int, width: int, colours: list[int]) -> Grid:
        used = colours[: setting.between(1, min(3, width // 3 + 1))]
        return sprinkle(setting, blank(height, width), list(all_places(height, width)), 2 * len(used), used * 2)

    return painter


def shapes_of(*makers: ShapeMaker, least: int = 2, most: int = 0, colouring: Callable | None = None) -> Scene:
    "A scene of shapes from one or all of these makers (or any), each in one colour unless there is a `colouring`."

    def scene(setting: GridSetting) -> Painter:
        kinds = list(makers) or [SHAPES.draw(setting.chance) for _ in range(setting.pick(1, 1, 2, 4))]
        if makers and setting.maybe():
            kinds = [setting.one_of(kinds)]
        apart = setting.maybe(0.88)
        crowd = setting.pick(0, 1, 1, 2)

        def painter(height: int, width: int, colours: list[int]) -> Grid:
            room = int((height * width) ** 0.5)
            count = setting.between(least, most or min(8, room // 4 + 1 + crowd))
            side = min(height, width, max(2, round(room / (count**0.5 + 0.3))))
            if count == 1:
                side = min(side, 7)
            figures = []
            for number in range(count):
                shape = setting.one_of(kinds)(setting, max(side, 3) if number == 0 else side)
                colour = colours[number % len(colours)]
                figures.append(colouring(setting, shape, colours) if colouring else in_colour(shape, colour))
            return scatter(setting, height, width, figures, apart)

        return painter

    return scene


shapes = shapes_of()
one_shape = shapes_of(least=1, most=1)
few_shapes = shapes_of(least=1, most=2)
two_shapes = shapes_of(least=2, most=2)
uneven_shapes = shapes_of(blob, glyph, glyph, loose_blob, least=1)
rectangles = shapes_of(rectangle, rectangle, square, least=1)
segments = shapes_of(segment, segment, segment, slant, least=1)
frames = shapes_of(frame, frame, loop, least=1, most=2)
open_and_shut = shapes_of(frame, loop, broken_frame, glyph, rectangle)
motley_shapes = shapes_of(least=1, colouring=motley)
motley_shape = shapes_of(blob, rectangle, glyph, square, least=1, most=1, colouring=motley)
spotted_shapes = shapes_of(rectangle, blob, glyph, segment, least=1, colouring=spotted)


def copies(setting: GridSetting) -> Painter:
    "Repeats of two or three shapes, which may stay the same for the whole episode."
    side = 2 if setting.canvas < 7 and setting.maybe(0.7) else 3
    make = setting.pick(glyph, glyph, blob, rectangle)
    fixed = [make(setting, side) for _ in range(setting.pick(2, 2, 3))] if setting.maybe() else []

    def painter(height: int, width: int, colours: list[int]) -> Grid:
        kinds = fixed or [make(setting, side), make(setting, side)]
        chosen = [kinds[0], kinds[1], kinds[0]] + [setting.one_of(kinds) for _ in range(setting.between(0, width // 4))]
        return scatter(setting, height, width, [in_colour(shape, setting.one_of(colours)) for shape in chosen])

    return painter


def with_dots(base: Scene) -> Scene:
    "Another scene, with dots of other colours, if there are any, on its background."

    def scene(setting: GridSetting) -> Painter:
        paint_base = base(setting)
        most = setting.between(1, setting.canvas)

        def painter(height: int, width: int, colours: list[int]) -> Grid:
            half = (len(colours) + 1) // 2
            grid = paint_base(height, width, colours[:half])
            return sprinkle(setting, grid, places_of(grid, 0), setting.between(1, most), colours[half:] or colours)

        return painter

    return scene


def filled_frames(setting: GridSetting) -> Painter:
    "Frames with something inside."
    density = setting.pick(0.0, 0.4, 1.0, 1.0)
    mixed = setting.maybe(0.3)

    def colouring(setting: GridSetting, shape: list[Place], colours: list[int]) -> Cells:
        first = setting.between(0, len(colours) - 1)
        inks = colours if mixed else [colours[first - 1]]
        inside = box_of(shape).grown(-1).places()
        contents = [place for place in inside if setting.maybe(density)] or [setting.one_of(inside)]
        return in_colour(shape, colours[first]) | motley(setting, contents, inks)

    return shapes_of(frame, least=1, most=2, colouring=colouring)(setting)


def random_box(setting: GridSetting, height: int, width: int, least: int = 2, share: float = 0.7) -> Box:
    tall = min(height, setting.between(least, round(height * share)))
    wide = min(width, setting.between(least, round(width * share)))
    top = setting.between(0, height - tall)
    left = setting.between(0, width - wide)
    return Box(top, left, top + tall - 1, left + wide - 1)


def overlapping(setting: GridSetting) -> Painter:
    "Rectangles or frames on top of each other."
    places = setting.pick(Box.places, Box.places, Box.places, Box.outline)

    def painter(height: int, width: int, colours: list[int]) -> Grid:
        grid = blank(height, width)
        for colour in colours[: setting.between(2, 4)]:
            paint(grid, in_colour(places(random_box(setting, height, width)), colour))
        return grid

    return painter


def path(setting: GridSetting) -> Painter:
    "A winding line, perhaps with an end in another colour."
    has_head = setting.maybe(0.4)

    def painter(height: int, width: int, colours: list[int]) -> Grid:
        grid = blank(height, width)
        start = place = setting.one_of(all_places(height, width))
        heading = setting.between(0, 3)
        for _ in range(setting.between(3, 3 + width // 2)):
            heading = (heading + setting.pick(1, 3)) % 4
            leg = [place, *ray(grid, place, STRAIGHT[heading], stops=True)[: setting.between(2, width - 1)]]
            paint(grid, in_colour(leg, colours[0]))
            place = leg[-1]
        return painted(grid, {start: colours[-1] if has_head else colours[0]})

    return painter


def lines(setting: GridSetting) -> Painter:
    "Lines across the whole grid."
    ways = setting.pick(STRAIGHT, STRAIGHT, STRAIGHT, STRAIGHT[:1], DIAGONAL)
    most = setting.between(2, setting.canvas // 3 + 2)

    def painter(height: int, width: int, colours: list[int]) -> Grid:
        grid = blank(height, width)
        for number in range(setting.between(most - 1, most)):
            start = setting.one_of(all_places(height, width))
            down, right = ways[number % len(ways)]
            line = [start, *ray(grid, start, (down, right)), *ray(grid, start, (-down, -right))]
            paint(grid, in_colour(line, colours[number % len(colours)]))
        return transpose(grid) if height == width and len(ways) > 1 and setting.maybe() else grid

    return painter


def bars(setting: GridSetting) -> Painter:
    "Columns of different heights that stand on the floor."
    stride = setting.pick(1, 1, 2)
    least = setting.pick(0, 1, 1)
    stacked = setting.maybe(0.15)

    def painter(height: int, width: int, colours: list[int]) -> Grid:
        grid = blank(height, width)
        columns = range(0 if width % 2 or stride == 1 else 1, width, stride)
        heights = list(range(least, height + 1)) * (len(columns) // height + 1)
        for number, length in enumerate(setting.chance.sample(heights, len(columns))):
            for row in range(height - length, height):
                grid[row][columns[number]] = setting.one_of(colours) if stacked else colours[number % len(colours)]
        return grid

    return painter


def stripes(setting: GridSetting) -> Painter:
    "Rows, rings or diagonals, each of one colour."
    layout = setting.pick("rows", "rows", "rings", "rings", "diagonals", "corners")
    gaps = setting.pick([], [], [0])

    def painter(height: int, width: int, colours: list[int]) -> Grid:
        inks = (setting.chance.sample(colours + gaps, len(colours + gaps)) * (height + width))[: height + width]
        if setting.maybe():
            inks = [setting.one_of(colours + gaps) for _ in inks]
        return [[inks[band] for band in line] for line in bands(layout, height, width)]

    return painter


@cache
def bands(layout: str, height: int, width: int) -> Grid:
    "The number of the band that each cell lies in. The result is shared, so do not change it."
    band_at: dict[str, Callable[[int, int], int]] = {
        "rows": lambda row, column: row,
        "columns": lambda row, column: column,
        "diagonals": lambda row, column: row + column,
        "corners": max,
        "rings": lambda row, column: min(row, column, height - 1 - row, width - 1 - column),
        "diamonds": lambda row, column: abs(row - height // 2) + abs(column - width // 2),
    }
    return [[band_at[layout](row, column) for column in range(width)] for row in range(height)]


def walled(base: Scene) -> Scene:
    "Another scene, with a line across it: along the floor, in the middle or anywhere."

    def scene(setting: GridSetting) -> Painter:
        paint_base = base(setting)
        where = setting.pick("floor", "floor", "middle", "anywhere")
        key_row = where == "floor" and setting.maybe(0.35)

        def painter(height: int, width: int, colours: list[int]) -> Grid:
            grid = paint_base(height, width, colours[1:] or colours)
            rows = {"floor": len(grid) - 1, "middle": len(grid) // 2, "anywhere": setting.between(0, len(grid) - 1)}
            grid[rows[where]] = [setting.one_of(colours) if key_row else colours[0] for _ in grid[0]]
            return grid

        return painter

    return scene


def noise_of(*densities: float) -> Scene:
    def scene(setting: GridSetting) -> Painter:
        density = setting.one_of(densities)
        skewed = setting.maybe(0.4)

        def painter(height: int, width: int, colours: list[int]) -> Grid:
            inks = colours + colours[:1] * len(colours) + colours[:2] if skewed else colours
            draw = setting.chance.random
            scale = len(inks) / density
            numbers = [[draw() for _ in range(width)] for _ in range(height)]
            return [[inks[int(x * scale) % len(inks)] if x < density else 0 for x in line] for line in numbers]

        return painter

    return scene


sparse_noise = noise_of(0.12, 0.2, 0.3)
noise = noise_of(0.3, 0.4, 0.5, 0.6, 0.7)


def full_noise(setting: GridSetting) -> Painter:
    setting.colour_counts = [count for count in setting.colour_counts if count > 1] or [2]
    return noise_of(1.0, 1.0, 1.0, 0.85)(setting)


def patches(setting: GridSetting) -> Painter:
    "The whole grid, cut into rectangles of one colour."
    setting.colour_counts = [count for count in setting.colour_counts if count > 1] or [2]

    def painter(height: int, width: int, colours: list[int]) -> Grid:
        grid = blank(height, width, colours[0])
        for number in range(1, setting.between(3, 6)):
            corner = setting.one_of(whole(grid).corners())
            box = box_of([corner, setting.one_of(all_places(height, width))])
            paint(grid, in_colour(box.places(), colours[number % len(colours)]))
        return grid

    return painter


def blocks(setting: GridSetting, side: int = 2) -> Painter:
    "Noise in square blocks."
    paint_noise = noise_of(0.5, 0.7, 1.0)(setting)

    def painter(height: int, width: int, colours: list[int]) -> Grid:
        grid = enlarged(paint_noise(height // side + 1, width // side + 1, colours), side, side)
        return [line[:width] for line in grid[:height]]

    return painter


def symmetric_under(*symmetries: Callable[[Grid], Grid]) -> Scene:
    "A scene that these symmetries, each its own inverse, leave as it is."

    def scene(setting: GridSetting) -> Painter:
        paint_noise = noise_of(0.5, 0.7, 1.0)(setting)

        def painter(height: int, width: int, colours: list[int]) -> Grid:
            grid = paint_noise(height, width, colours)
            sources = [list(range(row * width, (row + 1) * width)) for row in range(height)]
            for symmetry in symmetries:
                if symmetry is not transpose or height == width:
                    sources = [list(map(min, *both)) for both in zip(sources, symmetry(sources), strict=True)]
            return [[grid[source // width][source % width] for source in line] for line in sources]

        return painter

    return scene


def symmetric(setting: GridSetting) -> Painter:
    return symmetric_under(*setting.pick([mirror], [mirror, upend], [half_turn], [mirror, upend, transpose]))(setting)


def periodic(setting: GridSetting) -> Painter:
    "A small tile, repeated."
    paint_tile = noise_of(0.6, 1.0, 1.0)(setting)
    layout = setting.pick("tiles", "rows", "diagonals")

    def painter(height: int, width: int, colours: list[int]) -> Grid:
        period = setting.between(2, min(4, (width + 1) // 2))
        tall = {"tiles": setting.between(1, min(4, height // 2)), "rows": height, "diagonals": 1}[layout]
        tile = paint_tile(tall, period, colours)
        lean = 1 if layout == "diagonals" else 0
        return [[tile[row % tall][(column + lean * row) % period] for column in range(width)] for row in range(height)]

    return painter


def stencil(setting: GridSetting) -> Painter:
    "The same places in every input, in changing colours."
    setting.same_size = True
    paint_layout = setting.pick(symmetric, symmetric, one_shape, sparse_noise)(setting)
    layouts: dict[tuple[int, int], list[Place]] = {}

    def painter(height: int, width: int, colours: list[int]) -> Grid:
        if (height, width) not in layouts:
            layouts[height, width] = list(coloured(paint_layout(height, width, [1])))
        return painted(blank(height, width), motley(setting, layouts[height, width], colours))

    return painter


def confined(*regions: str) -> Scene:
    "A scene in which only one of these regions is painted."

    def scene(setting: GridSetting) -> Painter:
        region = setting.one_of(regions)
        thin = region in ("row", "middle row")
        paint_inside = setting.pick(noise, noise, full_noise, full_noise if thin else one_shape)(setting)
        spare = setting.pick(0, 1)

        def painter(height: int, width: int, colours: list[int]) -> Grid:
            bottom = max(0, (height + spare) // 2 - 1)
            right = max(0, (width + spare) // 2 - 1)
            boxes = {
                "corner": Box(0, 0, bottom, right),
                "half": Box(0, 0, height - 1, right),
                "row": Box(0, 0, 0, width - 1),
                "middle row": Box(height // 2, 0, height // 2, width - 1),
                "centre": Box(0, 0, height - 1, width - 1).grown(-((min(height, width) + 1) // 4)),
            }
            box = boxes.get(region) or random_box(setting, height, width, share=0.5)
            inside = paint_inside(box.bottom - box.top + 1, box.right - box.left + 1, colours)
            return painted(blank(height, width), laid(inside, box.top, box.left))

        return painter

    return scene


patch = confined("corner", "centre", "anywhere", "anywhere")
one_side = confined("corner", "corner", "half", "half")
one_row = confined("row", "row", "row", "middle row")


def panels_of(*layouts: tuple[int, int], ruled: float = 0.75) -> Scene:
    "A scene of so many panels down and across, which are `ruled` apart by lines with that probability."

    def scene(setting: GridSetting) -> Painter:
        down, across = setting.one_of(layouts)
        rule = setting.new_colour() if setting.maybe(ruled) else 0
        gap = 1 if rule else 0
        paint_panel = setting.pick(noise, noise, noise, few_dots, sparse_noise)(setting)
        own_colours = setting.maybe(0.6)
        empty_share = setting.pick(0, 0, 0.5) if down * across > 2 else 0

        def painter(height: int, width: int, colours: list[int]) -> Grid:
            tall = max(1, (height + gap) // down - gap)
            wide = max(1, (width + gap) // across - gap)
            grid = blank(down * (tall + gap) - gap, across * (wide + gap) - gap, rule)
            for number, (row, column) in enumerate(all_places(down, across)):
                inks = [colours[number % len(colours)]] if own_colours else colours
                panel = blank(tall, wide) if setting.maybe(empty_share) else paint_panel(tall, wide, inks)
                paint(grid, laid(panel, row * (tall + gap), column * (wide + gap)))
            return grid

        return painter

    return scene


def panels(setting: GridSetting) -> Painter:
    "Panels with lines between them."
    more = [(3, 3), (3, 3), (1, 3), (2, 3)] if setting.canvas >= 8 else []
    return panels_of((1, 2), (2, 2), (2, 2), *more, ruled=1)(setting)


def stacked_panels(down: int, across: int, gap: int) -> Scene:
    "Panels of noise that are nearly square. Mostly each keeps a colour of its own for the whole episode."

    def scene(setting: GridSetting) -> Painter:
        rule = setting.new_colour()
        inks = [setting.new_colour() for _ in range(down * across)]
        colouring = setting.pick("own", "own", "own", "own", "shared", "changing")
        paint_panel = noise_of(0.35, 0.5, 0.5, 0.6)(setting)
        wide = (setting.canvas + gap) // across - gap
        require(wide > 0)
        tall = min(max(2, wide + setting.pick(-1, 0, 0, 0, 1, 2)), (setting.canvas + gap) // down - gap)
        if setting.canvas <= 5 and setting.maybe(0.7):
            tall = (setting.canvas + gap) // down - gap

        def painter(height: int, width: int, colours: list[int]) -> Grid:
            grid = blank(down * (tall + gap) - gap, across * (wide + gap) - gap, rule)
            for ink, (row, column) in zip(inks, all_places(down, across), strict=True):
                palette = {"own": [ink], "shared": inks[:1], "changing": colours}[colouring]
                paint(grid, laid(paint_panel(tall, wide, palette), row * (tall + gap), column * (wide + gap)))
            return grid

        return painter

    return scene


def either(*options: Scene) -> Scene:
    def scene(setting: GridSetting) -> Painter:
        painters = [option(setting) for option in options]
        return lambda height, width, colours: setting.one_of(painters)(height, width, colours)

    return scene


shapes_and_dots = with_dots(few_shapes)
frames_and_dots = with_dots(frames)
wall_and_dots = walled(dots)
wall_and_shapes = walled(few_shapes)

DOTS: Menu[Scene] = Menu({one_dot: 3, two_dots: 2, few_dots: 5, dots: 5, edge_dots: 2, sparse_noise: 1})
OBJECTS: Menu[Scene] = Menu(
    {
        shapes: 14,
        rectangles: 3,
        segments: 2,
        copies: 2,
        shapes_and_dots: 3,
        bars: 1.5,
        open_and_shut: 1,
        sparse_noise: 1,
    }
)
FIGURES: Menu[Scene] = Menu(
    {one_shape: 8, few_shapes: 5, shapes: 3, rectangles: 3, motley_shape: 2, few_dots: 2, path: 1}
)
MOTLEY: Menu[Scene] = Menu({motley_shapes: 3, motley_shape: 3, spotted_shapes: 4, filled_frames: 2, patch: 1})
ENCLOSURES: Menu[Scene] = Menu({frames: 5, open_and_shut: 3, frames_and_dots: 1, noise: 2, overlapping: 1, lines: 1})
TEXTURES: Menu[Scene] = Menu(
    {noise: 8, full_noise: 6, sparse_noise: 3, patches: 2, stripes: 2, symmetric: 1, periodic: 0.5, blocks: 0.5}
)
PICTURES: Menu[Scene] = Menu(
    {
        noise: 8,
        full_noise: 8,
        sparse_noise: 3,
        patches: 1,
        stripes: 1,
        one_shape: 3,
        motley_shape: 2,
        shapes: 3,
        dots: 2,
    }
)
ANY: Menu[Scene] = Menu(
    {noise: 11, full_noise: 9, sparse_noise: 7, dots: 7, few_dots: 4, edge_dots: 1.5, straight_pairs: 1}
    | {one_shape: 8, shapes: 12, rectangles: 3, segments: 2, motley_shape: 4, motley_shapes: 2, spotted_shapes: 1}
    | {frames: 1, filled_frames: 1.5, shapes_and_dots: 3, overlapping: 2.5, path: 2, lines: 2.5, bars: 2.5}
    | {stripes: 3, patches: 3, blocks: 0.7, symmetric: 2, periodic: 1, stencil: 1.5, patch: 3, one_side: 2}
    | {one_row: 1, panels: 1.5, wall_and_dots: 1.5, wall_and_shapes: 1}
)


def draw_scene(setting: GridSetting, scene: Scene) -> Callable[[], Grid]:
    "A function that paints one input after another, as the setting wishes."
    painter = scene(setting)
    sizes = draw_sizes(setting)
    palette = draw_palette(setting)

    def draw_input() -> Grid:
        grid = painter(*sizes(), palette())
        for touch in setting.touches:
            touch(grid)
        return grid

    return draw_input
