"""Sets of places that depend only on the size of the grid: its border, its centre, a diagonal."""

from collections.abc import Callable
from functools import cache

from abduction_tx.tasks.programs import grid_scenes as scenes
from abduction_tx.tasks.programs.grid_cells import (
    Box,
    Grid,
    Place,
    all_places,
    distance,
    places_of,
    size_of,
)
from abduction_tx.tasks.programs.grid_setting import GridSetting


@cache
def zones(height: int, width: int) -> dict[str, list[Place]]:
    places = all_places(height, width)
    box = Box(0, 0, height - 1, width - 1)
    middle_row = [(row, column) for row, column in places if abs(2 * row - height + 1) < 2]
    middle_column = [(row, column) for row, column in places if abs(2 * column - width + 1) < 2]
    return {
        "everywhere": list(places),
        "border": box.outline(),
        "inside": box.grown(-1).places(),
        "second ring": box.grown(-1).outline(),
        "corners": box.corners(),
        "first cell": [(0, 0)],
        "centre": [place for place in middle_row if place in middle_column],
        "middle row": middle_row,
        "cross": middle_row + middle_column,
        "first row": Box(0, 0, 0, width - 1).places(),
        "second row": [(row, column) for row, column in places if row == 1],
        "outer rows": [(row, column) for row, column in places if row in (0, height - 1)],
        "half": [(row, column) for row, column in places if row < height // 2],
        "quadrant": Box(0, 0, height // 2 - 1, width // 2 - 1).places(),
        "large quadrant": Box(0, 0, height // 2, width // 2).places(),
        "diagonal": [(row, column) for row, column in places if row == column],
        "diagonals": [(row, column) for row, column in places if row in (column, width - 1 - column)],
        "triangle": [(row, column) for row, column in places if row > column],
        "diamond": [place for place in places if distance(place, (height // 2, width // 2)) == height // 2],
        "even rows": [(row, column) for row, column in places if row % 2 == 0],
        "chequers": [(row, column) for row, column in places if (row + column) % 2 == 0],
        "even lattice": [(row, column) for row, column in places if row % 2 == column % 2 == 0],
        "odd lattice": [(row, column) for row, column in places if row % 2 == column % 2 == 1],
    }


Zone = Callable[[Grid], list[Place]]


def freehand_zone(setting: GridSetting) -> Zone:
    "Any places, mostly symmetric ones, which stay the same for the whole episode."
    setting.same_size = True
    painter = setting.pick(scenes.symmetric, scenes.symmetric, scenes.one_shape)(setting)

    @cache
    def places(height: int, width: int) -> list[Place]:
        return places_of(painter(height, width, [1, 2]), 1)

    def zone(grid: Grid) -> list[Place]:
        setting.note(places, size_of(grid))
        return places(*size_of(grid))

    return zone


def draw_zone(setting: GridSetting) -> Zone:
    name = setting.one_of([*zones(5, 5), "everywhere", "border", "border", "inside", "half", "cross", "diagonals"])
    inverted = setting.maybe(0.2)

    def zone(grid: Grid) -> list[Place]:
        places = zones(*size_of(grid))[name]
        return sorted(set(all_places(*size_of(grid))).difference(places)) if inverted else places

    return zone
