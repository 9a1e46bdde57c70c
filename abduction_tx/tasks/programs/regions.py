"""A *region* is a set of places in a part or near it, such as its ends, its halo, or a ray from it."""

from collections.abc import Callable, Iterable, Sequence

from abduction_tx.tasks.programs import scenes
from abduction_tx.tasks.programs.cells import (
    DIAGONAL,
    LEFT,
    OFF,
    RIGHT,
    STRAIGHT,
    Box,
    Part,
    Place,
    ahead,
    all_cells,
    at,
    box_of,
    moved,
    places_of,
    ray,
    shape,
)
from abduction_tx.tasks.programs.language import Family, Grid, Setting, mixture, require
from abduction_tx.tasks.programs.parameters import (
    DISTANCE,
    EITHER,
    MOSTLY,
    NEIGHBOURHOOD,
    PERIOD,
    SELDOM,
    WAY,
    WAYS,
    by_kind,
)

Region = Callable[[Part, Grid], Iterable[Place]]

INSIDE = Family()
OUTSIDE = Family()

_SMALL_THINGS = mixture({scenes.DOTS: 2, scenes.FEW_DOTS: 2, scenes.BLOCKS: (3, 1), scenes.ONE_BLOCK: 1.5})
_FEW_THINGS = mixture({scenes.FEW_DOTS: 4, scenes.DOTS: 2, scenes.ONE_BLOCK: 1, scenes.BLOCKS: 0.7})
_LARGE = scenes.LARGE_BLOCKS


def itself(part: Part, grid: Grid) -> Iterable[Place]:
    return part


@INSIDE.rule(rows=5, grids=4, ways=by_kind(rows=((LEFT,), (RIGHT,)), grids=WAYS), thickness=(1, 1, 1, 1, 1, 2))
@INSIDE.rule(rows=4, grids=3, scenes=_LARGE, ways=NEIGHBOURHOOD, thickness=(1,))
def edge(part: Part, grid: Grid, ways: Sequence[Place], thickness: int = 1) -> list[Place]:
    "The cells from which a step in one of these ways leaves the part."
    return [place for place in part if any(ahead(place, way, thickness) not in part for way in ways)]


@INSIDE.rule(rows=4, grids=4, scenes=_LARGE, ways=NEIGHBOURHOOD)
@INSIDE.rule(rows=1.5, grids=1, ways=WAYS)
def interior(part: Part, grid: Grid, ways: Sequence[Place]) -> list[Place]:
    return [place for place in part if all(ahead(place, way) in part for way in ways)]


@INSIDE.rule(rows=3, grids=2, scenes=_LARGE)
def centre(part: Part, grid: Grid) -> list[Place]:
    "One cell, or two or four where a side is even."
    box = box_of(part)
    return [(y, x) for y, x in part if max(abs(2 * y - box.top - box.bottom), abs(2 * x - box.left - box.right)) < 2]


@INSIDE.rule(grids=2, scenes=_LARGE)
def corners(part: Part, grid: Grid) -> list[Place]:
    box = box_of(part)
    return [(y, x) for y, x in part if y in (box.top, box.bottom) and x in (box.left, box.right)]


@INSIDE.rule(rows=1.5, grids=2, scenes=_LARGE, first=(0, 1), chequered=by_kind(rows=(False,), grids=SELDOM))
def stripes(part: Part, grid: Grid, first: int, chequered: bool) -> list[Place]:
    box = box_of(part)
    return [(y, x) for y, x in part if (x - box.left + (y - box.top) * chequered) % 2 == first]


@INSIDE.rule(rows=1, grids=1, scenes=_LARGE)
def front_half(part: Part, grid: Grid) -> list[Place]:
    box = box_of(part)
    return [(y, x) for y, x in part if x - box.left < box.width // 2]


@INSIDE.rule(rows=2, grids=1.5, region=INSIDE)
def the_rest(part: Part, grid: Grid, region: Region) -> list[Place]:
    spared = set(region(part, grid))
    return [place for place in part if place not in spared]


def _pattern(setting: Setting) -> list[Place]:
    "A few offsets, which are often symmetric."
    chance = setting.chance
    reach = Box(0, -3, 0, 3) if setting.kind == "rows" else chance.pick([Box(-1, -1, 1, 1), Box(-2, -2, 2, 2)])
    offsets = chance.sample(reach.places(), chance.between(1, 3))
    if chance.maybe():
        offsets = [(y * down, x * right) for y, x in offsets[:2] for down, right in DIAGONAL]
    return sorted(set(offsets))


@OUTSIDE.rule(rows=9, grids=8, scenes=_SMALL_THINGS, ways=WAYS, length=(1, 1, 1, 1, 1, 2, 2, 3))
@OUTSIDE.rule(rows=1, grids=5, scenes=_SMALL_THINGS, ways=NEIGHBOURHOOD, length=(1,))
@OUTSIDE.rule(rows=1.5, grids=3, scenes=scenes.FEW_DOTS, ways=_pattern, length=(1,))
def halo(part: Part, grid: Grid, ways: Sequence[Place], length: int) -> list[Place]:
    return [ahead(place, way, distance) for way in ways for distance in range(1, length + 1) for place in part]


@OUTSIDE.rule(rows=1, grids=1, scenes=_SMALL_THINGS, way=WAY, distance=DISTANCE)
def shadow(part: Part, grid: Grid, way: Place, distance: int) -> Iterable[Place]:
    return moved(part, way, distance)


@OUTSIDE.rule(rows=5, grids=12, scenes=_FEW_THINGS, ways=WAYS, stops=MOSTLY)
@OUTSIDE.rule(rows=2, grids=1.2, scenes=scenes.FEW_DOTS, ways=WAYS, stops=(False,), period=PERIOD)
def rays(part: Part, grid: Grid, ways: Sequence[Place], stops: bool, period: int = 1) -> list[Place]:
    beams = [ray(grid, start, way, stops) for way in ways for start in edge(part, grid, [way])]
    return [place for beam in beams for place in beam[period - 1 :: period]]


@OUTSIDE.rule(rows=1, grids=1, scenes=mixture({scenes.BLOCKS: 1, scenes.BARS: (0, 2)}), by_colour=(False,))
@OUTSIDE.rule(rows=0.7, scenes=scenes.FEW_DOTS, by_colour=(True,))
def extension(part: Part, grid: Grid, by_colour: bool) -> list[Place]:
    "To the right, by its own width or by as many cells as its colour says."
    return halo(part, grid, [RIGHT], max(part.values()) if by_colour else box_of(part).width)


_SIGHTLINES = by_kind(rows=((RIGHT,),), grids=((RIGHT,), STRAIGHT, STRAIGHT, STRAIGHT + DIAGONAL))


@OUTSIDE.rule(rows=5, grids=7, scenes=scenes.PAIRED_DOTS, ways=_SIGHTLINES, alike=MOSTLY)
@OUTSIDE.rule(rows=1.5, grids=1, scenes=mixture({scenes.BLOCKS: 1, scenes.DOTS: 1}), ways=_SIGHTLINES, alike=SELDOM)
@OUTSIDE.rule(rows=0.7, grids=1, scenes=scenes.PAIRED_DOTS, ways=_SIGHTLINES, alike=MOSTLY, only_middle=(True,))
def bridges(part: Part, grid: Grid, ways: Sequence[Place], alike: bool, only_middle: bool = False) -> list[Place]:
    "The background up to the next coloured cell, which if `alike` must have the same colour."
    places = []
    for way in ways:
        for start, colour in part.items():
            gap = ray(grid, start, way, stops=True)
            end = at(grid, ahead(start, way, len(gap) + 1))
            if end != OFF and (end == colour or not alike):
                places += gap[(len(gap) - 1) // 2 : len(gap) // 2 + 1] if only_middle else gap
    return places


@OUTSIDE.rule(grids=4, scenes=mixture({scenes.BLOCKS: 1, scenes.ONE_BLOCK: 1, scenes.FRAMES: 1}), margin=(0, 0, 0, 1))
def bounding_box(part: Part, grid: Grid, margin: int) -> list[Place]:
    top, left, bottom, right = box_of(part)
    return Box(top - margin, left - margin, bottom + margin, right + margin).places()


@OUTSIDE.rule(rows=0.5, grids=3, scenes=mixture({scenes.PAIRED_DOTS: 1, scenes.FEW_DOTS: (0, 2)}), sides=(0, 2, 4))
def spanned(part: Part, grid: Grid, sides: int) -> list[Place]:
    "The box that holds all cells of the part's colour: filled, as a path along two `sides`, or as an outline."
    box = box_of(places_of(grid, max(part.values())))
    start_y, start_x = min(places_of(grid, max(part.values())))
    if sides == 2:
        return [(y, x) for y, x in box.places() if y == start_y or x == box.left + box.right - start_x]
    return [(y, x) for y, x in box.places() if not sides or y in (box.top, box.bottom) or x in (box.left, box.right)]


@OUTSIDE.rule(grids=1.5, scenes=scenes.FEW_DOTS, period=PERIOD, once=EITHER, reach=(max, max, sum))
def ripples(part: Part, grid: Grid, period: int, once: bool, reach: Callable) -> list[Place]:
    "Squares or diamonds round the part's first cell."
    v, u = min(part)
    distances = {(y, x): reach((abs(y - v), abs(x - u))) for y, x in all_cells(grid)}
    return [place for place, distance in distances.items() if (distance == period if once else distance % period == 0)]


@OUTSIDE.rule(grids=1.5, scenes=scenes.FEW_DOTS, spread=EITHER)
def wedge(part: Part, grid: Grid, spread: bool) -> list[Place]:
    "The pyramid below the part, or the rectangle between it and a corner."
    v, u = min(part)
    return [(y, x) for y, x in all_cells(grid) if y >= v and (abs(x - u) <= y - v if spread else x >= u)]


@OUTSIDE.rule(grids=0.7, scenes=scenes.FEW_DOTS)
def bouncing_ray(part: Part, grid: Grid) -> list[Place]:
    height, width = shape(grid)
    require(height > 1)
    v, u = min(part)
    zigzag = [*range(height - 1), *range(height - 1, 0, -1)]
    return [(zigzag[(v + x - u) % len(zigzag)], x) for x in range(u, width)]


@OUTSIDE.rule(grids=1, scenes=mixture({scenes.ONE_BLOCK: 2, scenes.BLOCKS: 1}), length=(1, 1, 30))
def corner_rays(part: Part, grid: Grid, length: int) -> list[Place]:
    top, left, bottom, right = box_of(part)
    starts = [(bottom, right), (bottom, left), (top, right), (top, left)]
    beams = [ray(grid, start, way, stops=False) for start, way in zip(starts, DIAGONAL, strict=True)]
    return [place for beam in beams for place in beam[:length]]
