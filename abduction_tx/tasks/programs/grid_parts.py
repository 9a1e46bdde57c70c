"""Ways to cut a grid into parts: objects, cells, colours, rows, rings or panels."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from abduction_tx.tasks.programs import grid_scenes as scenes
from abduction_tx.tasks.programs.grid_cells import (
    AROUND,
    DOWN,
    STRAIGHT,
    UP,
    Box,
    Cells,
    Grid,
    Place,
    box_of,
    colour_counts,
    coloured,
    cropped,
    groups,
    in_colour,
    laid,
    places_of,
    require,
    shifted,
    size_of,
    transpose,
    whole,
)
from abduction_tx.tasks.programs.language import Menu


class Part:
    "Some cells of a grid. Its colour is its commonest one."

    def __init__(self, cells: Cells, grid: Grid) -> None:
        self.cells = cells
        self.grid = grid
        self.colours = [colour for colour in cells.values() if colour]
        self.colour = max(dict.fromkeys(self.colours), key=self.colours.count, default=0)

    @cached_property
    def box(self) -> Box:
        return box_of(self.cells)

    @property
    def height(self) -> int:
        return self.box.bottom - self.box.top + 1

    @property
    def width(self) -> int:
        return self.box.right - self.box.left + 1

    @property
    def centre(self) -> Place:
        return (self.box.top + self.box.bottom) // 2, (self.box.left + self.box.right) // 2

    @property
    def shape(self) -> frozenset[Place]:
        return frozenset(shifted(self.cells, -self.box.top, -self.box.left))


class Cut(NamedTuple):
    "A way to cut a grid into parts, and the scenes that it suits."

    name: str
    pieces: Callable[[Grid], list[Cells]]
    scenes: Menu[scenes.Scene]

    def parts(self, grid: Grid) -> list[Part]:
        parts = [Part(cells, grid) for cells in self.pieces(grid)]
        require(0 < len(parts) <= 40)
        return parts


def objects(grid: Grid) -> list[Cells]:
    return groups(coloured(grid), AROUND)


def tight_objects(grid: Grid) -> list[Cells]:
    return groups(coloured(grid), STRAIGHT)


def motley_objects(grid: Grid) -> list[Cells]:
    return groups(coloured(grid), AROUND, motley=True)


def uprights(grid: Grid) -> list[Cells]:
    return groups(coloured(grid), (UP, DOWN))


def single_cells(grid: Grid) -> list[Cells]:
    return [{place: colour} for place, colour in coloured(grid).items()]


def colour_layers(grid: Grid) -> list[Cells]:
    return [in_colour(places_of(grid, colour), colour) for colour in colour_counts(grid)]


def everything(grid: Grid) -> list[Cells]:
    cells = coloured(grid)
    return [cells] if cells else []


def gaps(grid: Grid) -> list[Cells]:
    return groups(in_colour(places_of(grid, 0), 0), STRAIGHT)


def whole_rows(grid: Grid) -> list[Cells]:
    return [laid([line], row, 0) for row, line in enumerate(grid)]


def ring_boxes(grid: Grid) -> list[Box]:
    return [whole(grid).grown(-depth) for depth in range((min(size_of(grid)) + 1) // 2)]


def rings(grid: Grid) -> list[Cells]:
    return [{(row, column): grid[row][column] for row, column in box.outline()} for box in ring_boxes(grid)]


def _spans(grid: Grid, rule: int) -> list[tuple[int, int]]:
    "The first and last row of each stretch between rows of the colour `rule`."
    rules = [-1, *(row for row, line in enumerate(grid) if line.count(rule) == len(line)), len(grid)]
    return [(above + 1, below - 1) for above, below in zip(rules, rules[1:], strict=False) if below > above + 1]


def panel_boxes(grid: Grid) -> list[Box]:
    "The panels between lines of one colour."
    turned = transpose(grid)
    rules = {line[0] for line in grid[1:-1] + turned[1:-1] if line[0] and line.count(line[0]) == len(line)}
    require(len(rules) == 1)
    rule = rules.pop()
    columns = _spans(turned, rule)
    boxes = [Box(top, left, bottom, right) for top, bottom in _spans(grid, rule) for left, right in columns]
    require(len(boxes) > 1)
    return boxes


def quadrant_boxes(grid: Grid) -> list[Box]:
    "Clockwise from the top left. A middle row or column belongs to none."
    height, width = size_of(grid)
    require(height > 1 and width > 1)
    top, bottom = (0, height // 2 - 1), (height - height // 2, height - 1)
    left, right = (0, width // 2 - 1), (width - width // 2, width - 1)
    spans = [(top, left), (top, right), (bottom, right), (bottom, left)]
    return [Box(rows[0], columns[0], rows[1], columns[1]) for rows, columns in spans]


def panels(grid: Grid) -> list[Cells]:
    return [laid(cropped(grid, box), box.top, box.left) for box in panel_boxes(grid)]


def quadrants(grid: Grid) -> list[Cells]:
    return [laid(cropped(grid, box), box.top, box.left) for box in quadrant_boxes(grid)]


_SPECKLED = Menu({scenes.noise: 3, scenes.sparse_noise: 3, scenes.dots: 3, scenes.full_noise: 2, scenes.bars: 1})
_LAYERED = Menu({scenes.dots: 3, scenes.shapes: 3, scenes.noise: 2, scenes.overlapping: 2, scenes.full_noise: 1})
_DIVIDED = Menu({scenes.lines: 3, scenes.noise: 2, scenes.frames: 3, scenes.open_and_shut: 1, scenes.path: 1})

OBJECTS = Cut("objects", objects, scenes.OBJECTS)
TIGHT_OBJECTS = Cut(
    "tight objects", tight_objects, Menu({scenes.shapes: 4, scenes.noise: 1, scenes.bars: 1, scenes.patches: 0.5})
)
MOTLEY_OBJECTS = Cut("motley objects", motley_objects, scenes.MOTLEY)
FIGURES = Cut("objects", motley_objects, scenes.FIGURES)
UPRIGHTS = Cut("uprights", uprights, Menu({scenes.bars: 1}))
CELLS = Cut("cells", single_cells, scenes.DOTS)
LAYERS = Cut("colours", colour_layers, _LAYERED)
EVERYTHING = Cut(
    "everything", everything, Menu({scenes.one_shape: 3, scenes.dots: 2, scenes.patch: 2, scenes.motley_shape: 2})
)
GAPS = Cut("gaps", gaps, _DIVIDED)
ROWS = Cut("rows", whole_rows, _SPECKLED)
RINGS = Cut("rings", rings, Menu({scenes.few_dots: 2, scenes.dots: 1, scenes.noise: 1}))
PANELS = Cut("panels", panels, Menu({scenes.panels: 1}))
QUADRANTS = Cut("quadrants", quadrants, _SPECKLED)

THINGS = Menu({OBJECTS: 40, TIGHT_OBJECTS: 12, MOTLEY_OBJECTS: 10, LAYERS: 9, CELLS: 12})
AREAS = Menu({ROWS: 10, PANELS: 5, QUADRANTS: 2.5, RINGS: 1.5})
