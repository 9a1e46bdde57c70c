"""The objects that scenes are made of. Each fills a box of a given size, so in a row most are plain blocks."""

from collections.abc import Callable

from abduction_tx.tasks.programs.cells import STRAIGHT, Box, Part, ahead, box_of, moved
from abduction_tx.tasks.programs.language import Chance, Family
from abduction_tx.tasks.programs.parameters import EITHER, SELDOM

Shape = Callable[[int, int, list[int], Chance], Part]  # from a height, a width and colours, of which the first leads

SOLID = Family()
HOLLOW = Family()
PLAIN = Family()  # of one colour
MOTLEY = Family()
FLAWED = Family()


@SOLID.rule(rows=1, grids=1)
@PLAIN.rule(rows=1, grids=3)
def rectangle(height: int, width: int, colours: list[int], chance: Chance) -> Part:
    return dict.fromkeys(Box(0, 0, height - 1, width - 1).places(), colours[0])


@PLAIN.rule(grids=1, upright=(0.0, 0.5))
def line(height: int, width: int, colours: list[int], chance: Chance, upright: float) -> Part:
    return rectangle(height, 1, colours, chance) if chance.maybe(upright) else rectangle(1, width, colours, chance)


@HOLLOW.rule(rows=1, grids=1, gaps=(0.0, 0.0, 0.0, 0.4))
@PLAIN.rule(grids=0.7, gaps=(0.0, 0.5))
def frame(height: int, width: int, colours: list[int], chance: Chance, gaps: float) -> Part:
    "The outline of a rectangle, perhaps with one side open. In a row it is two dots."
    inside = Box(min(1, height - 1), 1, max(0, height - 2), width - (1 if chance.maybe(gaps) else 2))
    hole = set(inside.places()) if height != 2 else set()
    return {place: colours[0] for place in rectangle(height, width, colours, chance) if place not in hole}


@PLAIN.rule(grids=5, fullness=(0.55, 0.65, 0.75))
def blob(height: int, width: int, colours: list[int], chance: Chance, fullness: float) -> Part:
    "It grows from one cell, a neighbour at a time."
    if min(height, width) == 1:
        return rectangle(height, width, colours, chance)
    places = [(chance.randrange(height), chance.randrange(width))]
    while len(places) < fullness * height * width:
        y, x = ahead(chance.pick(places), chance.pick(STRAIGHT))
        if 0 <= y < height and 0 <= x < width and (y, x) not in places:
            places.append((y, x))
    box = box_of(places)
    return moved(dict.fromkeys(sorted(places), colours[0]), (-box.top, -box.left))


@MOTLEY.rule(rows=5, grids=3, shape=PLAIN, variety=(2, 3, 9, 9))
def speckled(height: int, width: int, colours: list[int], chance: Chance, shape: Shape, variety: int) -> Part:
    return {place: chance.pick(colours[:variety]) for place in shape(height, width, colours, chance)}


@MOTLEY.rule(rows=1, grids=1, shape=PLAIN, long=SELDOM)
def headed(height: int, width: int, colours: list[int], chance: Chance, shape: Shape, long: bool) -> Part:
    "Its first column has another colour, or its first few."
    head = chance.between(1, width - 1) if long else 1
    return {(y, x): colours[x < head] for y, x in shape(height, width, colours, chance)}


@FLAWED.rule(rows=1, grids=1, shape=SOLID, holes=SELDOM, several=EITHER)
@MOTLEY.rule(rows=0.3, grids=2, shape=PLAIN, holes=(False,), several=SELDOM)
def flawed(
    height: int, width: int, colours: list[int], chance: Chance, shape: Shape, holes: bool, several: bool
) -> Part:
    "A few cells, but not the first or the last, have other colours."
    part = shape(height, width, colours, chance)
    inner = chance.shuffled(list(part)[1:-1])
    count = chance.between(1, len(part) // 4) if several else 1
    return part | {place: 0 if holes else chance.pick(colours[1:]) for place in inner[:count]}
