"""The kinds of input that programs are given: noise, dots, objects, patterns and panels."""

from collections.abc import Callable
from math import isqrt

from abduction_tx.tasks.programs import shapes
from abduction_tx.tasks.programs.cells import (
    AROUND,
    DIAGONAL,
    RIGHT,
    STRAIGHT,
    Box,
    Part,
    Place,
    all_cells,
    blank,
    box_of,
    mirror,
    moved,
    painted,
    ray,
    upend,
)
from abduction_tx.tasks.programs.language import Chance, Family, Grid, Rule, mixture, require
from abduction_tx.tasks.programs.parameters import BOTH_AXES, EITHER, MOSTLY, SELDOM, YES, by_kind
from abduction_tx.tasks.programs.shapes import Shape

# A scene draws an input of about this height and width. It takes its colours from the front of the list.
Scene = Callable[[int, int, list[int], Chance], Grid]

DIGITS = Family()  # a number in every cell
SMALL_DIGITS = Family()
SYMBOLS = Family()  # letters or words, as they look once they are numbered
FEW_COLOURS = Family()
SPARSE = Family()
BINARY = Family()
RUNS = Family()  # stretches of one colour that touch
DOTS = Family()
FEW_DOTS = Family()
PAIRED_DOTS = Family()
ONE_BLOCK = Family()  # a block has one colour
BLOCKS = Family()
TOUCHING = Family()
LARGE_BLOCKS = Family()
FRAMES = Family()
FENCED = Family()  # frames, with dots inside and outside
LINES = Family()
CLOSE_PAIR = Family()
ONE_MOTLEY = Family()
MOTLEY = Family()  # objects of several colours each
FLAWED = Family()
IN_LINE = Family()  # objects side by side
BARS = Family()
TEMPLATE_AND_DOTS = Family()
PERIODIC = Family()
SYMMETRIC = Family()
HOLED = Family()  # a periodic pattern with cells missing
DAMAGED = Family()  # with wrong cells
HOLED_SYMMETRIC = Family()
MAYBE_SYMMETRIC = Family()
UNFINISHED = Family()  # its start, and then background
HALF_EMPTY = Family()
FRAMED = Family()  # something with background all round it
SHORT = Family()
SMALL_SUM = Family()
STRETCHED = Family()
PANELS = Family()
TWO_PANELS = Family()
KEYED = Family()  # with a colour in the first cell, or the first column

BLOCKS.include(TOUCHING, rows=1, grids=1)
DENSE = mixture({DIGITS: (6, 1), SYMBOLS: (3, 0), FEW_COLOURS: (1.5, 3), RUNS: (0.5, 0.3)})
REPEATS = mixture({FEW_COLOURS: 4, DIGITS: (2, 0.3), SYMBOLS: (1, 0), SPARSE: (1.5, 4), BLOCKS: (1, 4), RUNS: 0.5})
OBJECTS = mixture({BLOCKS: 6, ONE_BLOCK: 2, DOTS: 2, MOTLEY: 1, ONE_MOTLEY: (0.7, 1.5)})
GAPPY = mixture({SPARSE: 5, OBJECTS: 4, DOTS: 1})
ANY = mixture({DENSE: (7, 3), SPARSE: (1.5, 4), OBJECTS: (1.5, 4), LINES: (0, 0.4)})

VARIETY = (1, 1, 2, 3, 9, 9, 9, 9)


@DIGITS.rule(rows=8, grids=1, variety=(9, 9, 9, 9, 6, 5), density=(1, 1, 0.9))
@FEW_COLOURS.rule(rows=1, grids=1, variety=(2, 3, 3, 4, 4, 5), density=(1, 1, 0.75))
@SPARSE.rule(rows=1, variety=(2, 3, 4, 9, 9, 9, 9), density=(0.3, 0.4, 0.5, 0.6, 0.7))
@SPARSE.rule(grids=1, variety=(1, 2, 2, 3, 3, 4, 9), density=(0.12, 0.2, 0.3, 0.4, 0.5, 0.6))
@BINARY.rule(rows=1, grids=1, variety=(1,), density=(0.3, 0.4, 0.5, 0.6))
def noise(height: int, width: int, colours: list[int], chance: Chance, variety: int, density: float) -> Grid:
    pool = colours[:variety]
    weights = [1 - density] + [density / len(pool)] * len(pool)
    cells = chance.choices([0, *pool], weights, k=height * width)
    return [cells[start : start + width] for start in range(0, len(cells), width)]


@DIGITS.rule(rows=1.5)
def distinct(height: int, width: int, colours: list[int], chance: Chance) -> Grid:
    "No colour comes twice in a row, unless the row is too long for that."
    pool = colours * (1 + (width - 1) // len(colours))
    return [chance.shuffled(pool)[:width] for _ in range(height)]


@SMALL_DIGITS.rule(rows=1, grids=1, largest=(3, 3, 4, 5), density=(1, 1, 0.8))
@DIGITS.rule(rows=0.7, largest=(4, 5, 6), density=(1, 0.8))
def small_digits(height: int, width: int, colours: list[int], chance: Chance, largest: int, density: float) -> Grid:
    return noise(height, width, list(range(1, largest + 1)), chance, largest, density)


@RUNS.rule(rows=1, grids=1, variety=(2, 3, 4, 9, 9, 9), longest=(2, 3, 3, 4, 4, 5, 6))
def runs(height: int, width: int, colours: list[int], chance: Chance, variety: int, longest: int) -> Grid:
    row: list[int] = []
    while len(row) < width:
        colour = chance.pick([colour for colour in colours[:variety] if [colour] != row[-1:]])
        row += [colour] * chance.between(1, longest + width // 24)
    return [row[:width] for _ in range(height)]


@SYMBOLS.rule(rows=1, grids=1, scene=mixture({DIGITS: 6, FEW_COLOURS: 1, RUNS: 1}))
def renumbered(height: int, width: int, colours: list[int], chance: Chance, scene: Scene) -> Grid:
    "No background, and the lowest colours that are free, as when each pair's symbols are numbered in sorted order."
    grid = scene(height, width, colours, chance)
    used = sorted({cell for row in grid for cell in row})
    require(len(used) <= len(colours))
    names = dict(zip(used, sorted(colours), strict=False))
    return [[names[cell] for cell in row] for row in grid]


def side_by_side(height: int, width: int, parts: list[Part], chance: Chance, gap: int) -> Grid:
    "As many of the parts as fit, from left to right, with the spare columns shared out at random."
    boxes = [box_of(part) for part in parts]
    while (spare := width + gap - sum(box.width + gap for box in boxes)) < 0:
        boxes.pop()
    offsets = sorted(chance.between(0, spare) for _ in boxes)
    placed, used = [], 0
    for part, box, offset in zip(parts, boxes, offsets, strict=False):
        placed.append(moved(part, (chance.between(0, height - box.height), used + offset)))
        used += box.width + gap
    return painted(blank(height, width), *placed)


def scattered(height: int, width: int, parts: list[Part], chance: Chance, gap: int) -> Grid:
    "As many of the parts as find room. With a `gap`, they do not touch."
    if height == 1:
        return side_by_side(height, width, chance.shuffled(parts), chance, gap)
    placed: list[Part] = []
    taken: set[Place] = set()
    for part in parts:
        box = box_of(part)
        for _ in range(8):
            there = moved(part, (chance.between(0, height - box.height), chance.between(0, width - box.width)))
            if taken.isdisjoint(there):
                placed.append(there)
                taken.update(there, [(y + down, x + right) for y, x in there for down, right in AROUND if gap])
                break
    return painted(blank(height, width), *placed)


def _count(counts: tuple[int, int], height: int, width: int, room: int, chance: Chance) -> int:
    "How many things to place. Where there may be several, a large grid gets more."
    least, most = counts
    more = height * width // 50 if height > 1 and least > 1 and most > 2 else 0
    return chance.between(least + more // 2, min(most + more, room))


def _palette(colours: list[int], variety: int, count: int, chance: Chance) -> list[int]:
    "Colours for `count` things. They all differ if there are enough."
    first = colours[: min(variety, count)]
    return chance.shuffled(first + chance.choices(first, k=count - len(first)))


@DOTS.rule(rows=4, grids=4, counts=((2, 3), (2, 4), (2, 5), (3, 7)), variety=VARIETY, gap=(0, 1, 1, 2))
@DOTS.rule(rows=1.5, grids=2, counts=((1, 1), (2, 2), (1, 3)), variety=(1, 9, 9), gap=(1,))
@FEW_DOTS.rule(rows=1, grids=1, counts=((1, 1), (1, 1), (1, 2), (2, 2), (1, 3)), variety=(1, 9, 9), gap=(1,))
def dots(
    height: int, width: int, colours: list[int], chance: Chance, counts: tuple[int, int], variety: int, gap: int
) -> Grid:
    count = _count(counts, height, width, height * width // 3, chance)
    return scattered(height, width, [{(0, 0): each} for each in _palette(colours, variety, count, chance)], chance, gap)


@PAIRED_DOTS.rule(grids=1, ways=((RIGHT,), STRAIGHT, STRAIGHT, DIAGONAL), alike=MOSTLY, strays=SELDOM)
def dots_in_sight(
    height: int, width: int, colours: list[int], chance: Chance, ways: tuple[Place, ...], alike: bool, strays: bool
) -> Grid:
    "Pairs of dots in line with each other, and perhaps one without a partner."
    grid = dots(height, width, colours[::-1], chance, (1, 1), 1, 0) if strays else blank(height, width)
    for colour in colours[: chance.between(1, width // 3 + 1)]:
        start = (chance.randrange(height), chance.randrange(width))
        if ends := max((ray(grid, start, way, stops=True)[1:] for way in chance.shuffled(ways)[:2]), key=len):
            grid = painted(grid, {start: colour, chance.pick(ends): colour if alike else colours[-2]}, behind=True)
    return grid


def _sizes(height: int, width: int, count: int, least: int, most: int, chance: Chance) -> list[tuple[int, int]]:
    "Heights and widths for `count` objects. In a row they all differ if there is room."
    if height == 1:
        widths = range(least, min(most, max(least + 1, int(1.3 * width / (count + 1)))) + 1)
        require(widths)
        enough = len(widths) >= count and chance.maybe(0.8)
        return [(1, each) for each in (chance.sample(widths, count) if enough else chance.choices(widths, k=count))]
    side = min(most, max(2, isqrt(height * width // (count + 1))))
    return [(min(height, chance.between(least, side)), min(width, chance.between(least, side))) for _ in range(count)]


ONE = ((1, 1),)
ONE_OR_MORE = ((1, 1), (1, 2), (1, 3), (2, 3))
SEVERAL = ((2, 2), (2, 3), (2, 3), (2, 4), (3, 3), (3, 4), (3, 5), (4, 9))
SIDES = by_kind(
    rows=((1, 3), (1, 4), (1, 5), (1, 48), (1, 48), (2, 5), (2, 48)), grids=((1, 3), (1, 5), (2, 3), (2, 4), (2, 6))
)
LARGE = by_kind(rows=((3, 6), (3, 7), (2, 6), (3, 48)), grids=((3, 5), (3, 9), (2, 6)))
NOT_TINY = by_kind(rows=((2, 5), (3, 6), (2, 48)), grids=((2, 3), (2, 4), (2, 6)))


@ONE_BLOCK.rule(rows=1, grids=1, shape=shapes.PLAIN, counts=ONE, sides=NOT_TINY)
@BLOCKS.rule(rows=9, grids=9, shape=shapes.PLAIN, counts=SEVERAL, sides=SIDES, variety=VARIETY)
@TOUCHING.rule(rows=1, grids=1, shape=shapes.PLAIN, counts=SEVERAL, sides=SIDES, gap=(0,))
@LARGE_BLOCKS.rule(rows=1, grids=3, shape=shapes.SOLID, counts=ONE_OR_MORE, sides=LARGE, variety=(1, 9, 9))
@LARGE_BLOCKS.rule(grids=1, shape=shapes.PLAIN, counts=ONE_OR_MORE, sides=LARGE, variety=(1, 9, 9))
@FRAMES.rule(rows=1, grids=1, shape=shapes.HOLLOW, counts=ONE_OR_MORE, sides=LARGE, variety=(1, 9, 9))
@PAIRED_DOTS.rule(rows=1, shape=shapes.HOLLOW, counts=ONE_OR_MORE, sides=LARGE, variety=(1, 9, 9))
@ONE_MOTLEY.rule(rows=1, grids=1, shape=shapes.MOTLEY, counts=ONE, sides=NOT_TINY)
@MOTLEY.rule(rows=1, grids=1, shape=shapes.MOTLEY, counts=ONE_OR_MORE[1:] + SEVERAL[:4], sides=NOT_TINY)
@FLAWED.rule(rows=1, shape=shapes.FLAWED, counts=ONE_OR_MORE, sides=((4, 7), (5, 48)))
@FLAWED.rule(grids=1, shape=shapes.FLAWED, counts=ONE_OR_MORE, sides=LARGE)
@IN_LINE.rule(rows=1, grids=1, shape=shapes.PLAIN, counts=SEVERAL, sides=SIDES, variety=(1, 9, 9, 9), in_line=YES)
def objects(
    height: int,
    width: int,
    colours: list[int],
    chance: Chance,
    shape: Shape,
    counts: tuple[int, int],
    sides: tuple[int, int],
    variety: int = 9,
    gap: int = 1,
    in_line: bool = False,
) -> Grid:
    "`counts` and `sides` each give the least and the most."
    room = (width + 2) // 4 if height == 1 else height * width // 9
    count = _count(counts, height, width, room, chance)
    sizes = _sizes(height, width, count, *sides, chance)
    parts = []
    for size, colour in zip(sizes, _palette(colours, variety, count, chance), strict=True):
        parts.append(shape(*size, [colour, *(other for other in colours if other != colour)], chance))
    return (side_by_side if in_line else scattered)(height, width, parts, chance, gap)


@BARS.rule(rows=1, grids=1, variety=(1, 9, 9), spacing=(1, 1, 2), standing=MOSTLY)
@BLOCKS.rule(grids=0.7, variety=(1, 9, 9), spacing=(2,), standing=MOSTLY)
def bars(
    height: int, width: int, colours: list[int], chance: Chance, variety: int, spacing: int, standing: bool
) -> Grid:
    "A bar chart that stands on the left edge, or bars that float."
    grid = blank(height, width)
    rows = grid[::spacing]
    lengths = chance.shuffled(list(range(1, width + 1)) * (1 + len(rows) // (width + 1)))
    for row, colour, length in zip(rows, _palette(colours, variety, len(rows), chance), lengths, strict=False):
        start = 0 if standing else chance.between(0, width - length)
        row[start : start + length] = [colour] * length
    return grid


@LINES.rule(grids=1, variety=(1, 2, 9), crossing=MOSTLY)
def lines(height: int, width: int, colours: list[int], chance: Chance, variety: int, crossing: bool) -> Grid:
    "Whole columns, and perhaps whole rows."
    drawn = []
    for number, colour in enumerate(_palette(colours, variety, chance.between(2, width // 2), chance)):
        y, x = chance.randrange(height), chance.randrange(width)
        box = Box(y, 0, y, width - 1) if crossing and number % 2 else Box(0, x, height - 1, x)
        drawn.append(dict.fromkeys(box.places(), colour))
    return painted(blank(height, width), *chance.shuffled(drawn))


@FENCED.rule(grids=1, scene=FRAMES, density=(0.1, 0.15, 0.25), alike=(False,))
@BLOCKS.rule(rows=0.3, grids=0.7, scene=LARGE_BLOCKS, density=(0.05, 0.1, 0.15), alike=EITHER)
def dusty(
    height: int, width: int, colours: list[int], chance: Chance, scene: Scene, density: float, alike: bool
) -> Grid:
    "A scene with specks on its background."
    specks = noise(height, width, colours if alike else colours[::-1], chance, 1, density)
    return painted(scene(height, width, colours, chance), all_cells(specks), behind=True)


@TEMPLATE_AND_DOTS.rule(rows=1, grids=1, shape=mixture({shapes.PLAIN: 2, shapes.MOTLEY: 1}), variety=(1, 1, 9))
def template_and_dots(height: int, width: int, colours: list[int], chance: Chance, shape: Shape, variety: int) -> Grid:
    template = shape(min(height, 3), 3, colours, chance)
    room = dict.fromkeys(shapes.rectangle(min(height, 3), 3, colours, chance), 0)
    centre = (min(height, 3) // 2, 1)
    others = [room | {centre: colour} for colour in _palette(colours[1:], variety, chance.between(1, 3), chance)]
    return (side_by_side if height == 1 else scattered)(height, width, [template, *others], chance, gap=1)


@PERIODIC.rule(rows=1, grids=1, periods=((2, 3), (2, 4), (3, 5)), slant=(0, 0, 1))
def periodic(height: int, width: int, colours: list[int], chance: Chance, periods: tuple[int, int], slant: int) -> Grid:
    period = chance.between(periods[0], min(periods[1], width // 2))
    motif = distinct(1 if slant else chance.between(1, period), period, colours[: period + 1], chance)
    return [[motif[y % len(motif)][(x + slant * y) % period] for x in range(width)] for y in range(height)]


@SYMMETRIC.rule(rows=1, grids=1, scene=mixture({DENSE: 3, SPARSE: 1}), both_axes=BOTH_AXES)
def symmetric(height: int, width: int, colours: list[int], chance: Chance, scene: Scene, both_axes: bool) -> Grid:
    half = scene(height, (width + 1) // 2, colours, chance)
    grid = [left + right[width % 2 :] for left, right in zip(half, mirror(half), strict=True)]
    return grid[: (height + 1) // 2] + upend(grid[: height // 2]) if both_axes else grid


@HOLED.rule(rows=1, grids=1, scene=PERIODIC, holes=YES, patch=(1, 1, 2, 3), most=(1, 2, 3))
@HOLED_SYMMETRIC.rule(rows=1, grids=1, scene=SYMMETRIC, holes=YES, patch=(1, 1, 2), most=(1, 2, 3))
@MAYBE_SYMMETRIC.rule(rows=1, grids=1, scene=SYMMETRIC, holes=(False,), patch=(1,), most=(2,), least=(0,))
@DAMAGED.rule(rows=1, grids=1, scene=PERIODIC, holes=(False,), patch=(1,), most=(1, 1, 1, 2))
def damaged(
    height: int,
    width: int,
    colours: list[int],
    chance: Chance,
    scene: Scene,
    holes: bool,
    patch: int,
    most: int,
    least: int = 1,
) -> Grid:
    grid = scene(height, width, colours, chance)
    for _ in range(chance.between(least, most)):
        spot = shapes.rectangle(patch, patch, [0 if holes else chance.pick(colours)], chance)
        grid = painted(grid, moved(spot, (chance.randrange(height), chance.randrange(width))))
    return grid


_TWO_DOTS = Rule(dots, counts=((2, 2),), variety=(1,), gap=(1,))


@UNFINISHED.rule(rows=1, grids=1, scene=PERIODIC, shares=((0.4, 0.7),))
@UNFINISHED.rule(rows=0.7, grids=0.5, scene=DIGITS, shares=((0.15, 0.35),))
@CLOSE_PAIR.rule(rows=1, grids=1, scene=_TWO_DOTS, shares=((0.3, 0.6),), both_axes=BOTH_AXES)
@HALF_EMPTY.rule(rows=1, grids=1, scene=ANY, shares=((0.5, 0.5),), both_axes=BOTH_AXES)
def unfinished(
    height: int,
    width: int,
    colours: list[int],
    chance: Chance,
    scene: Scene,
    shares: tuple[float, float],
    both_axes: bool = False,
) -> Grid:
    start_height = max(1, height // 2) if both_axes else height
    start_width = max(2, int(width * chance.uniform(*shares)))
    start = scene(start_height, start_width, colours, chance)
    return painted(blank(height, width), all_cells(start))


@FRAMED.rule(rows=1, grids=1, scene=mixture({DENSE: (3, 1), SPARSE: 1, OBJECTS: 1}), least=(0.3, 0.5))
def framed(height: int, width: int, colours: list[int], chance: Chance, scene: Scene, least: float) -> Grid:
    inner_height, inner_width = (chance.between(max(1, round(least * side)), side - 2) for side in (height, width))
    inner = all_cells(scene(inner_height, max(2, inner_width), colours, chance))
    return scattered(height, width, [inner], chance, gap=0)


@SHORT.rule(rows=1, grids=1, scene=mixture({DIGITS: 1, SYMBOLS: (0.3, 0), SPARSE: (0, 2)}), most=(3, 4, 5, 6))
@SMALL_SUM.rule(rows=1, grids=1, scene=SMALL_DIGITS, most=(3, 4, 4, 5))
def short(height: int, width: int, colours: list[int], chance: Chance, scene: Scene, most: int) -> Grid:
    return scene(min(height, most), min(width, chance.between(most - 2, most)), colours, chance)


@STRETCHED.rule(rows=1, grids=1, scene=mixture({DENSE: 1, SPARSE: (0.3, 2)}), times=(2, 2, 3))
def stretched(height: int, width: int, colours: list[int], chance: Chance, scene: Scene, times: int) -> Grid:
    small = scene(max(1, height // times), max(1, width // times), colours, chance)
    return [[cell for cell in row for _ in range(times)] for row in small for _ in range(min(height, times))]


@TWO_PANELS.rule(rows=1, grids=1, scene=mixture({BINARY: 3, SPARSE: 1}), across=(2,), both_axes=(False,), alike=EITHER)
@PANELS.rule(rows=1, grids=1, scene=GAPPY, across=(2, 2, 3, 3), both_axes=BOTH_AXES, alike=EITHER)
def panels(
    height: int, width: int, colours: list[int], chance: Chance, scene: Scene, across: int, both_axes: bool, alike: bool
) -> Grid:
    "Equal panels, with lines between them. The lines have the first of the colours."
    down = across if both_axes else 1
    panel_height, panel_width = (height + 1) // down - 1, (width + 1) // across - 1
    require(panel_height > 0 and panel_width > 1)
    grid = [[colours[0]] * (across * (panel_width + 1) - 1) for _ in range(down * (panel_height + 1) - 1)]
    for number in range(down * across):
        own = colours[1:] if alike else colours[1 + number % 4 :]
        corner = (number // across * (panel_height + 1), number % across * (panel_width + 1))
        grid = painted(grid, moved(all_cells(scene(panel_height, panel_width, own, chance)), corner))
    return grid


@KEYED.rule(rows=1, grids=1, scene=mixture({BLOCKS: 3, ONE_BLOCK: 1, BINARY: 1}), every_row=BOTH_AXES)
def keyed(height: int, width: int, colours: list[int], chance: Chance, scene: Scene, every_row: bool) -> Grid:
    keys = chance.shuffled(colours[1:]) * height
    rest = scene(height, max(2, width - 2), colours[:1] * 9, chance)
    return [[keys[y] if every_row or y == 0 else 0, 0, *row] for y, row in enumerate(rest)]


def stacked(height: int, width: int, colours: list[int], chance: Chance, scene: Scene, fullness: float) -> Grid:
    "A grid whose rows are scenes of height one, or else blank."
    rows = [scene(1, width, colours, chance)[0] if chance.maybe(fullness) else [] for _ in range(height)]
    return [(row + [0] * width)[:width] for row in rows]
