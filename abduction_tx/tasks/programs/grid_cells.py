"""Grids as lists of rows, sets of cells, and the geometry that programs on grids share."""

from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import NamedTuple

from abduction_tx.tasks.programs.language import Unfit

Grid = list[list[int]]
Place = tuple[int, int]
Cells = dict[Place, int]  # the colour at each of some places

UP = (-1, 0)
DOWN = (1, 0)
LEFT = (0, -1)
RIGHT = (0, 1)
STRAIGHT = (UP, RIGHT, DOWN, LEFT)
DIAGONAL = ((-1, -1), (-1, 1), (1, 1), (1, -1))
AROUND = STRAIGHT + DIAGONAL


def blank(height: int, width: int, colour: int = 0) -> Grid:
    return [[colour] * width for _ in range(height)]


def size_of(grid: Grid) -> tuple[int, int]:
    return len(grid), len(grid[0])


def cleared(grid: Grid, colour: int = 0) -> Grid:
    "A grid of the same size, in one colour."
    return blank(len(grid), len(grid[0]), colour)


@cache
def all_places(height: int, width: int) -> tuple[Place, ...]:
    "In reading order."
    return tuple((row, column) for row in range(height) for column in range(width))


def coloured(grid: Grid) -> Cells:
    return {(row, column): colour for row, line in enumerate(grid) for column, colour in enumerate(line) if colour}


def places_of(grid: Grid, colour: int) -> list[Place]:
    return [(row, column) for row, line in enumerate(grid) for column, own in enumerate(line) if own == colour]


def paint(grid: Grid, cells: Cells, behind: bool = False) -> None:
    "Paint in place, but not outside the grid. What is painted `behind` shows only on the background."
    height, width = len(grid), len(grid[0])
    for (row, column), colour in cells.items():
        if 0 <= row < height and 0 <= column < width and not (behind and grid[row][column]):
            grid[row][column] = colour


def painted(grid: Grid, cells: Cells, behind: bool = False) -> Grid:
    "A painted copy."
    copy = [line[:] for line in grid]
    paint(copy, cells, behind)
    return copy


def in_colour(places: Iterable[Place], colour: int) -> Cells:
    return dict.fromkeys(places, colour)


def recoloured(grid: Grid, changes: dict[int, int]) -> Grid:
    return [[changes.get(colour, colour) for colour in line] for line in grid]


def colour_counts(grid: Grid) -> dict[int, int]:
    "How often each colour but the background occurs, in the order of their first cells."
    flat = [colour for line in grid for colour in line if colour]
    return {colour: flat.count(colour) for colour in dict.fromkeys(flat)}


def winner(counts: dict[int, int], extreme: Callable = max) -> int:
    "The key with the highest count, or with `min` the lowest. A tie is unfit."
    best = extreme(counts.values(), default=0)
    keys = [key for key, count in counts.items() if count == best]
    require(len(keys) == 1)
    return keys[0]


def require(condition: object) -> None:
    if not condition:
        raise Unfit


class Box(NamedTuple):
    "A rectangle, with its last row and column included."

    top: int
    left: int
    bottom: int
    right: int

    def places(self) -> list[Place]:
        columns = range(self.left, self.right + 1)
        return [(row, column) for row in range(self.top, self.bottom + 1) for column in columns]

    def grown(self, margin: int) -> "Box":
        return Box(self.top - margin, self.left - margin, self.bottom + margin, self.right + margin)

    def corners(self) -> list[Place]:
        return [(self.top, self.left), (self.top, self.right), (self.bottom, self.right), (self.bottom, self.left)]

    def outline(self) -> list[Place]:
        "Clockwise from the top left."
        top, left, bottom, right = self
        if top >= bottom or left >= right:
            return self.places()
        places = [(top, column) for column in range(left, right)]
        places += [(row, right) for row in range(top, bottom)]
        places += [(bottom, column) for column in range(right, left, -1)]
        return places + [(row, left) for row in range(bottom, top, -1)]

    def holds(self, place: Place) -> bool:
        return self.top <= place[0] <= self.bottom and self.left <= place[1] <= self.right


def box_of(places: Collection[Place]) -> Box:
    require(places)
    rows, columns = zip(*places, strict=True)
    return Box(min(rows), min(columns), max(rows), max(columns))


def whole(grid: Grid) -> Box:
    return Box(0, 0, len(grid) - 1, len(grid[0]) - 1)


def cropped(grid: Grid, box: Box) -> Grid:
    require(box.top <= box.bottom and box.left <= box.right)
    require(min(box) >= 0 and box.bottom < len(grid) and box.right < len(grid[0]))
    return [line[box.left : box.right + 1] for line in grid[box.top : box.bottom + 1]]


def shifted(cells: Cells, down: int, right: int) -> Cells:
    return {(row + down, column + right): colour for (row, column), colour in cells.items()}


def laid(picture: Grid, top: int, left: int) -> Cells:
    "All the cells of a picture, background too, with its first cell at (top, left)."
    return {(row, column): colour for row, line in enumerate(picture, top) for column, colour in enumerate(line, left)}


def picture_of(cells: Cells) -> Grid:
    "The smallest grid that holds these cells."
    box = box_of(cells)
    columns = range(box.left, box.right + 1)
    return [[cells.get((row, column), 0) for column in columns] for row in range(box.top, box.bottom + 1)]


def ray(grid: Grid, start: Place, way: Place, stops: bool = False) -> list[Place]:
    "The places after `start`, up to the border or, if it `stops`, the first coloured cell."
    height, width = len(grid), len(grid[0])
    places = []
    row, column = start[0] + way[0], start[1] + way[1]
    while 0 <= row < height and 0 <= column < width and not (stops and grid[row][column]):
        places.append((row, column))
        row += way[0]
        column += way[1]
    return places


def reached(places: Iterable[Place], ways: Collection[Place]) -> set[Place]:
    "The places one step away."
    return {(row + down, column + right) for row, column in places for down, right in ways}


def sign(number: float) -> int:
    return 0 if number == 0 else 1 if number > 0 else -1


def distance(one: Place, other: Place) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


def groups(cells: Cells, ways: Collection[Place], motley: bool = False) -> list[Cells]:
    "The connected groups of cells. Each has one colour, unless they may be `motley`."
    left = dict(cells)
    found = []
    for start, colour in cells.items():
        if start not in left:
            continue
        group = {start: left.pop(start)}
        queue = [start]
        for row, column in queue:
            for down, right in ways:
                place = (row + down, column + right)
                if place in left and (motley or left[place] == colour):
                    group[place] = left.pop(place)
                    queue.append(place)
        found.append(group)
    return found


def holes_of(cells: Cells, box: Box) -> list[Place]:
    "The places that these cells, which lie in `box`, shut in."
    if len(cells) < 4 or box.bottom - box.top < 2 or box.right - box.left < 2:
        return []
    inner = box.grown(-1)
    gaps = groups({place: 0 for place in box.places() if place not in cells}, STRAIGHT)
    return [place for gap in gaps if all(map(inner.holds, gap)) for place in gap]


def unchanged(grid: Grid) -> Grid:
    return grid


def mirror(grid: Grid) -> Grid:
    return [line[::-1] for line in grid]


def upend(grid: Grid) -> Grid:
    return [line[:] for line in reversed(grid)]


def transpose(grid: Grid) -> Grid:
    return [list(line) for line in zip(*grid, strict=True)]


def half_turn(grid: Grid) -> Grid:
    return mirror(grid[::-1])


def turn_right(grid: Grid) -> Grid:
    return transpose(grid[::-1])


def turn_left(grid: Grid) -> Grid:
    return transpose(grid)[::-1]


def antitranspose(grid: Grid) -> Grid:
    return transpose(grid[::-1])[::-1]


FLIPS = (mirror, upend, half_turn)  # these keep a rectangle's size
TURNS = (turn_right, turn_left, transpose, antitranspose)
SYMMETRIES = (unchanged, *FLIPS, *TURNS)


def enlarged(grid: Grid, taller: int, wider: int) -> Grid:
    return [[colour for colour in line for _ in range(wider)] for line in grid for _ in range(taller)]
