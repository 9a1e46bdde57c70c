"""Cells that point something out, which a step can ask for on top of any scene."""

from collections.abc import Callable

from abduction_tx.tasks.programs.grid_cells import (
    AROUND,
    STRAIGHT,
    Grid,
    coloured,
    places_of,
    reached,
)
from abduction_tx.tasks.programs.grid_scenes import sprinkle
from abduction_tx.tasks.programs.grid_setting import GridSetting
from abduction_tx.tasks.programs.language import COLOURS

Painter = Callable[[int, int, list[int]], Grid]
Scene = Callable[[GridSetting], Painter]


def want_markers(setting: GridSetting, where: str = "apart", most: int = 1) -> int:
    "The colour of markers that every input will have: `apart`, `beside` or `on` something, or `anywhere`."
    if setting.marker:
        return setting.marker
    setting.marker = setting.new_colour()

    def add_markers(grid: Grid) -> None:
        cells = coloured(grid)
        places = list(cells) if where == "on" else places_of(grid, 0)
        if where == "apart":
            near = reached(cells, AROUND)
            places = [place for place in places if place not in near]
        if where == "beside":
            near = reached(cells, STRAIGHT)
            places = [place for place in places if place in near]
        sprinkle(setting, grid, places, setting.between(1, most), [setting.marker])

    setting.touches.append(add_markers)
    return setting.marker


def want_key(setting: GridSetting, choices: int = 6) -> None:
    "Every input will have a key in its first cell, in one of so many colours."
    colours = [setting.new_colour() for _ in range(min(choices, 4))]
    if choices > 4:
        colours = list(COLOURS)

    def add_key(grid: Grid) -> None:
        grid[0][0] = setting.one_of(
            [colour for colour in colours if not any(colour in line for line in grid)] or colours
        )

    setting.touches.append(add_key)
