"""Steps that move parts: by some cells, until they are blocked, to a place, or onto markers."""

from collections.abc import Callable

from abduction_tx.tasks.programs import measures as m
from abduction_tx.tasks.programs import orders, parts, scenes, selections
from abduction_tx.tasks.programs.cells import (
    IMAGES,
    LEFT,
    OFF,
    RIGHT,
    Box,
    Part,
    Place,
    at,
    blank,
    box_of,
    coloured,
    erased,
    mirror,
    moved,
    only_best,
    painted,
    picture,
    places_of,
    shape,
)
from abduction_tx.tasks.programs.language import Family, Grid, Rule, Step, mixture, require
from abduction_tx.tasks.programs.measures import Measure
from abduction_tx.tasks.programs.orders import Order
from abduction_tx.tasks.programs.parameters import (
    DISTANCE,
    EITHER,
    INK_OR_BLANK,
    LANDMARK,
    MOSTLY,
    SELDOM,
    SELDOM_INK,
    SMALL,
    WAY,
    YES,
    by_colour,
    by_kind,
    ink,
    one_marker,
)
from abduction_tx.tasks.programs.parts import Cut
from abduction_tx.tasks.programs.selections import ALL, COLOUR, OF_OBJECTS, chosen, every

Heading = Callable[[Part, Grid], Place]  # the way that a part goes

STEPS = Family()
ONE_WAY = Family()
GUIDED = Family()

_MOVERS = mixture({scenes.ONE_BLOCK: 3, scenes.ONE_MOTLEY: 2, scenes.BLOCKS: 3, scenes.DOTS: 2, scenes.FEW_DOTS: 1})
_SINGLE = mixture({scenes.ONE_BLOCK: 1, scenes.ONE_MOTLEY: 1})
_FIXED = Rule(m.constant, value=DISTANCE)
_ANY_IMAGE = by_kind(rows=(mirror,), grids=IMAGES[:3] * 2 + IMAGES)


@ONE_WAY.rule(rows=1, grids=1, way=WAY)
def always(part: Part, grid: Grid, way: Place) -> Place:
    return way


@GUIDED.rule(rows=2, grids=3, table=by_colour(mixture({(LEFT, RIGHT): 2, WAY: (0, 2), ((0, 0),): 0.5})))
def by_its_colour(part: Part, grid: Grid, table: Callable[[int], Place]) -> Place:
    return table(max(part.values()))


def _way_between(start: Box, goal: Box) -> Place:
    return (start.bottom < goal.top) - (goal.bottom < start.top), (start.right < goal.left) - (goal.right < start.left)


@GUIDED.rule(rows=5, grids=5, marker=LANDMARK, sign=(1, 1, 1, -1))
def toward_marker(part: Part, grid: Grid, marker: int, sign: int) -> Place:
    "Or away from it, if the `sign` is negative."
    down, right = _way_between(box_of(part), box_of(places_of(grid, marker)))
    return sign * down, sign * right


@GUIDED.rule(rows=1.5, grids=1.5, sign=(1, -1))
def toward_centre(part: Part, grid: Grid, sign: int) -> Place:
    height, width = shape(grid)
    down, right = _way_between(box_of(part), Box((height - 1) // 2, (width - 1) // 2, height // 2, width // 2))
    return sign * down, sign * right


@GUIDED.rule(rows=1, grids=1, scenes=scenes.BLOCKS)
def toward_largest(part: Part, grid: Grid) -> Place:
    blocks = parts.blocks(grid)
    return _way_between(box_of(part), box_of(blocks[only_best(m.size(blocks, grid), max)]))


@STEPS.rule(rows=9, grids=9, scenes=_MOVERS, cut=parts.PICTURE, heading=ONE_WAY, distance=_FIXED, lossy=SELDOM)
@STEPS.rule(rows=3, grids=1, scenes=_MOVERS, cut=parts.PICTURE, heading=ONE_WAY, distance=_FIXED, wrap=YES)
@STEPS.rule(rows=4, grids=4, cut=parts.THINGS, select=OF_OBJECTS, heading=ONE_WAY, distance=_FIXED, wrap=SELDOM)
@STEPS.rule(rows=3, grids=3, heading=GUIDED, scenes=_MOVERS, cut=parts.BLOCKS, distance=Rule(m.constant, value=SMALL))
@STEPS.rule(rows=1.5, grids=0.7, scenes=_MOVERS, cut=parts.BLOCKS, heading=ONE_WAY, distance=(m.width,))
@STEPS.rule(rows=1.2, grids=0.2, scenes=scenes.FEW_DOTS, cut=parts.DOTS, heading=ONE_WAY, distance=COLOUR, wrap=EITHER)
def shift(
    grid: Grid,
    cut: Cut,
    heading: Heading,
    distance: Measure,
    select: Measure = every,
    wrap: bool = False,
    lossy: bool = False,
) -> Grid:
    "What leaves the grid comes round again if they `wrap`, and is lost if `lossy`. Otherwise nothing may leave."
    height, width = shape(grid)
    movers = chosen(grid, cut, select)
    arrived = [moved(part, heading(part, grid), far) for part, far in zip(movers, distance(movers, grid), strict=True)]
    if wrap:
        arrived = [{(y % height, x % width): colour for (y, x), colour in part.items()} for part in arrived]
    require(lossy or all(at(grid, place) != OFF for part in arrived for place in part))
    return painted(erased(grid, *movers), *arrived)


def _progress(part: Part, way: Place) -> int:
    return max(y * way[0] + x * way[1] for y, x in part)


def _free_run(part: Part, way: Place, grid: Grid) -> int:
    "How far a part can go before it meets something."
    distance = 0
    while way != (0, 0) and all(at(grid, place) == 0 for place in moved(part, way, distance + 1)):
        distance += 1
    return distance


_FALLING = mixture({scenes.SPARSE: 3, scenes.DOTS: 2, scenes.BLOCKS: 1})
_TRAIL = mixture({(None,): 1, ink: 1})


@STEPS.rule(rows=5, grids=7, scenes=_FALLING, cut=parts.DOTS, heading=ONE_WAY)
@STEPS.rule(rows=3, grids=4, scenes=_MOVERS, cut=parts.OBJECTS, heading=ONE_WAY, gap=(0, 0, 0, 1))
@STEPS.rule(rows=1.5, scenes=scenes.BLOCKS, cut=parts.BLOCKS, heading=ONE_WAY, gap=(1, 1, 2))
@STEPS.rule(rows=2.5, grids=2.5, cut=parts.THINGS, select=OF_OBJECTS, heading=ONE_WAY)
@STEPS.rule(rows=5, grids=5, heading=GUIDED, scenes=_MOVERS, cut=parts.BLOCKS)
@STEPS.rule(rows=2.5, grids=2.5, heading=GUIDED, scenes=_FALLING, cut=parts.DOTS)
@STEPS.rule(rows=1.5, grids=1.5, heading=GUIDED, scenes=_SINGLE, cut=parts.BLOCKS, trail=_TRAIL)
def slide(grid: Grid, cut: Cut, heading: Heading, select: Measure = every, gap: int = 0, trail: int | None = 0) -> Grid:
    "Each part goes as far as it can, the foremost first. Its `trail` is a colour, or `None` for its own."
    ways = [(part, heading(part, grid)) for part in chosen(grid, cut, select)]
    for part, way in sorted(ways, key=lambda each: -_progress(*each)):
        grid = erased(grid, part)
        distance = _free_run(part, way, grid)
        if all(at(grid, place) != OFF for place in moved(part, way, distance + 1)):  # it has met another part
            distance = max(0, distance - gap)
        if trail != 0:
            wake = part if trail is None else dict.fromkeys(part, trail)
            grid = painted(grid, *(moved(wake, way, far) for far in range(distance)))
        grid = painted(grid, moved(part, way, distance))
    return grid


@STEPS.rule(rows=2.5, grids=3, scenes=_SINGLE, across=(0.5, 0.5, 1), down=by_kind(rows=(0,), grids=(0, 0.5, 1)))
def align(grid: Grid, across: float, down: float) -> Grid:
    "The picture goes to a side, a corner or the centre. Each number is the share of the spare room before it."
    part = coloured(grid)
    box = box_of(part)
    height, width = shape(grid)
    top, left = (height - box.height) * down, (width - box.width) * across
    require(top % 1 == left % 1 == 0)
    return painted(blank(height, width), moved(part, (int(top) - box.top, int(left) - box.left)))


@STEPS.rule(rows=3, grids=4, scenes=_MOVERS, marker=LANDMARK, copy=EITHER, colour=SELDOM_INK)
def reflect(grid: Grid, marker: int, copy: bool, colour: int) -> Grid:
    "In a wall, or through a point. The image has this `colour`, or for 0 its own."
    top, left, bottom, right = box_of(places_of(grid, marker))
    rest = {place: cell for place, cell in coloured(grid).items() if cell != marker}
    image = {(y if top < bottom else 2 * top - y, left + right - x): colour or cell for (y, x), cell in rest.items()}
    require(all(at(grid, place) != OFF for place in image))
    return painted(grid if copy else erased(grid, rest), image, behind=True)


@STEPS.rule(rows=4, grids=5, cut=parts.OBJECTS, select=selections.MOSTLY_ALL, step=_ANY_IMAGE)
@STEPS.rule(rows=1.5, grids=3, cut=parts.PICTURE, select=ALL, step=_ANY_IMAGE)
@STEPS.rule(grids=1.5, cut=mixture({parts.SECTIONS: 1, parts.STRETCH: 1}), select=ALL, step=_ANY_IMAGE)
def in_place(grid: Grid, cut: Cut, select: Measure, step: Step) -> Grid:
    "Another step is applied to each part, as a picture of its own."
    movers = chosen(grid, cut, select)
    images = []
    for part in movers:
        box, image = box_of(part), step(picture(part))
        require(shape(image) == (box.height, box.width))
        images.append(moved(coloured(image), (box.top, box.left)))
    return painted(erased(grid, *movers), *images)


@STEPS.rule(rows=2.5, grids=2.5, scenes=_SINGLE, way=WAY, gap=(0, 0, 1, 1, 2), times=(1, 1, 99))
def echo(grid: Grid, way: Place, gap: int, times: int) -> Grid:
    "Copies of the picture follow it."
    part = coloured(grid)
    box = box_of(part)
    stride = (way[0] * (box.height + gap), way[1] * (box.width + gap))
    return painted(grid, *(moved(part, stride, far) for far in range(1, min(times, max(shape(grid))) + 1)))


@STEPS.rule(rows=2.5, grids=4, scenes=scenes.TEMPLATE_AND_DOTS, recoloured=EITHER, keep=MOSTLY)
def stamp(grid: Grid, recoloured: bool, keep: bool) -> Grid:
    "The largest object is copied onto every dot, in its own colours or in the dot's."
    found = parts.objects(grid)
    template = found.pop(only_best(m.size(found, grid), max))
    box = box_of(template)
    copies = []
    for dot in found:
        require(len(dot) == 1)
        [((y, x), colour)] = dot.items()
        copy = moved(template, (y - (box.top + box.bottom) // 2, x - (box.left + box.right) // 2))
        copies.append(dict.fromkeys(copy, colour) if recoloured else copy)
    return painted(grid if keep else erased(grid, template), *copies)


@STEPS.rule(rows=4, grids=1.5, scenes=scenes.IN_LINE, order=orders.SORT, key=(m.size,) * 4 + COLOUR)
@STEPS.rule(rows=3, grids=1.5, scenes=scenes.IN_LINE, order=orders.CYCLES, key=(m.number,))
def reorder(grid: Grid, order: Order, key: Measure) -> Grid:
    "Objects that stand side by side change places, and the gaps between them stay."
    found = sorted(parts.blocks(grid), key=lambda part: box_of(part).left)
    keys = list(key(found, grid))
    require(len(set(keys)) == len(keys) > 1)
    boxes = [box_of(part) for part in found]
    placed, lag = [], 0  # how much wider the objects so far are than those that they replace
    for slot, index in zip(boxes, map(keys.index, order(keys)), strict=True):
        placed.append(moved(found[index], RIGHT, slot.left + lag - boxes[index].left))
        lag += boxes[index].width - slot.width
    return painted(blank(*shape(grid)), *placed)


@STEPS.rule(rows=1.5, grids=0.7, scenes=scenes.SPARSE, runner=one_marker, goal=one_marker, trail=INK_OR_BLANK)
@STEPS.rule(rows=0.6, scenes=scenes.SPARSE, runner=one_marker, goal=(OFF,), trail=INK_OR_BLANK)
def run_over(grid: Grid, runner: int, goal: int, trail: int) -> Grid:
    "A marker runs along its row to the column of another, or to the edge, over all that lies between."
    y, start, *_ = box_of(places_of(grid, runner))
    stop = len(grid[0]) if goal == OFF else box_of(places_of(grid, goal)).left
    way = 1 if stop > start else -1
    require(abs(stop - start) > 1)
    return painted(grid, {(y, x): trail for x in range(start, stop, way)}, {(y, stop - way): runner})
