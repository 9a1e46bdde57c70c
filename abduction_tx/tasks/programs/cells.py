"""Grids, places and parts, and the plain geometry that the rules share."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from abduction_tx.tasks.programs.language import Grid, require

Place = tuple[int, int]  # a row and a column; also a direction, or *way*
Part = dict[Place, int]  # some cells of a grid with their colours, in reading order

OFF = -1  # the colour of a place that is not on the grid
RIGHT, LEFT, DOWN, UP = (0, 1), (0, -1), (1, 0), (-1, 0)
SIDEWAYS = (LEFT, RIGHT)
STRAIGHT = (LEFT, RIGHT, UP, DOWN)
DIAGONAL = ((1, 1), (1, -1), (-1, 1), (-1, -1))
AROUND = STRAIGHT + DIAGONAL


def blank(height: int, width: int) -> Grid:
    return [[0] * width for _ in range(height)]


def shape(grid: Grid) -> tuple[int, int]:
    return len(grid), len(grid[0])


def unchanged(grid: Grid) -> Grid:
    return grid


def mirror(grid: Grid) -> Grid:
    return [row[::-1] for row in grid]


def upend(grid: Grid) -> Grid:
    return grid[::-1]


def transpose(grid: Sequence[Sequence[int]]) -> Grid:
    return [list(column) for column in zip(*grid, strict=True)]


def half_turn(grid: Grid) -> Grid:
    return mirror(upend(grid))


def turn_right(grid: Grid) -> Grid:
    return transpose(upend(grid))


def turn_left(grid: Grid) -> Grid:
    return upend(transpose(grid))


def other_transpose(grid: Grid) -> Grid:
    return half_turn(transpose(grid))


IMAGES = (mirror, upend, half_turn, transpose, turn_right, turn_left, other_transpose)


def exchange(grid: Grid, one: int, other: int) -> Grid:
    "Two colours take each other's place."
    table = {one: other, other: one}
    return [[table.get(cell, cell) for cell in row] for row in grid]


def all_cells(grid: Grid) -> Part:
    return {(y, x): cell for y, row in enumerate(grid) for x, cell in enumerate(row)}


def coloured(grid: Grid) -> Part:
    return {(y, x): cell for y, row in enumerate(grid) for x, cell in enumerate(row) if cell}


def places_of(grid: Grid, colour: int) -> list[Place]:
    return [(y, x) for y, row in enumerate(grid) for x, cell in enumerate(row) if cell == colour]


def at(grid: Grid, place: Place) -> int:
    y, x = place
    return grid[y][x] if 0 <= y < len(grid) and 0 <= x < len(grid[0]) else OFF


def ahead(place: Place, way: Place, distance: int = 1) -> Place:
    return place[0] + way[0] * distance, place[1] + way[1] * distance


def moved(part: Part, way: Place, distance: int = 1) -> Part:
    down, right = way[0] * distance, way[1] * distance
    return {(y + down, x + right): colour for (y, x), colour in part.items()}


def ray(grid: Grid, start: Place, way: Place, stops: bool) -> list[Place]:
    "The places after `start`, up to the edge. If it `stops`, up to the first coloured cell."
    places = []
    place = ahead(start, way)
    while (colour := at(grid, place)) != OFF and not (stops and colour):
        places.append(place)
        place = ahead(place, way)
    return places


def painted(grid: Grid, *parts: Part, behind: bool = False) -> Grid:
    "A copy with the parts on it, or only on its background. What falls off the grid is lost."
    height, width = shape(grid)
    result = [list(row) for row in grid]
    for part in parts:
        for (y, x), colour in part.items():
            if 0 <= y < height and 0 <= x < width and not (behind and grid[y][x]):
                result[y][x] = colour
    return result


def erased(grid: Grid, *parts: Part) -> Grid:
    return painted(grid, *(dict.fromkeys(part, 0) for part in parts))


class Box(NamedTuple):
    "A rectangle of places. All four sides are included."

    top: int
    left: int
    bottom: int
    right: int

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    def places(self) -> list[Place]:
        return [(y, x) for y in range(self.top, self.bottom + 1) for x in range(self.left, self.right + 1)]


def box_of(places: Iterable[Place]) -> Box:
    require(places)
    ys, xs = zip(*places, strict=True)
    return Box(min(ys), min(xs), max(ys), max(xs))


def picture(part: Part) -> Grid:
    "A part alone, in a grid that just holds it."
    box = box_of(part)
    return painted(blank(box.height, box.width), moved(part, (-box.top, -box.left)))


def connected(cells: Part, ways: Sequence[Place], alike: bool) -> list[Part]:
    "The groups of cells that touch in these ways, and if `alike` have one colour."
    left = dict(cells)
    groups = []
    for start, colour in cells.items():
        if left.pop(start, None) is None:
            continue
        group = [start]
        for y, x in group:
            for down, right in ways:
                place = (y + down, x + right)
                if place in left and (left[place] == colour or not alike):
                    del left[place]
                    group.append(place)
        groups.append({place: cells[place] for place in sorted(group)})
    return groups


def only_best(values: Sequence[int], best: Callable) -> int:
    "The index of the largest or the smallest value, which must not be a tie."
    require(values)
    winner = best(values)
    require(values.count(winner) == 1)
    return values.index(winner)


def by_count(colours: Sequence[int], best: Callable = max) -> int:
    "The commonest colour, or the rarest."
    different = sorted(set(colours))
    return different[only_best([colours.count(colour) for colour in different], best)]
