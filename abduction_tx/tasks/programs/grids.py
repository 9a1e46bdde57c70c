"""Episodes of random programs on grids: a scene, one to three steps, and a random turn of the whole."""

from collections.abc import Callable
from contextlib import suppress
from random import Random

import numpy as np

from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.tasks.programs import (
    grid_actions,
    grid_colours,
    grid_larger,
    grid_relations,
    grid_smaller,
    grid_whole,
)
from abduction_tx.tasks.programs import grid_scenes as scenes
from abduction_tx.tasks.programs.grid_cells import SYMMETRIES, Grid, recoloured, require
from abduction_tx.tasks.programs.grid_setting import GridSetting, GridStep, Maker
from abduction_tx.tasks.programs.language import COLOURS, Drawn, Menu, Unfit, draw_examples

SAME_SIZE = Menu(
    {grid_actions.STEPS: 44, grid_whole.STEPS: 30, grid_colours.STEPS: 14, grid_relations.STEPS: 9}
    | {Menu({grid_smaller.on_same_grid: 1}): 4}
)
OTHER_SIZE = Menu({grid_smaller.STEPS: 60, grid_larger.STEPS: 40})
PLAIN = Menu(
    {grid_whole.flip: 6, grid_whole.roll: 3, grid_whole.gravity: 1.5, grid_whole.add_images: 1}
    | {
        grid_colours.replace_colour: 9,
        grid_colours.permute_colours: 1.5,
        grid_colours.invert: 1,
        grid_colours.colour_table: 1,
    }
)
STEP_COUNTS = Menu({1: 87, 2: 12.5, 3: 0.5})


def _draw_makers(chance: Random, canvas: int) -> list[Maker]:
    resizes = chance.random() < (0.08 if canvas <= 5 else 0.38)
    makers = [(OTHER_SIZE if resizes else SAME_SIZE).draw(chance).draw(chance)]
    for _ in range(STEP_COUNTS.draw(chance) - 1):
        menu = PLAIN if chance.random() < 0.75 else SAME_SIZE.draw(chance)
        makers.append(menu.draw(chance))
    return makers


def _try_program(program: list[GridStep], setting: GridSetting, pairs: int) -> Drawn | None:
    "An episode of the program, on one of a few scenes. Now and then the first is any scene at all."

    def key(grid: Grid) -> tuple:
        require(0 < len(grid) <= setting.canvas and 0 < len(grid[0]) <= setting.canvas)
        require(len(grid) * len(grid[0]) < 4 or any(map(any, grid)))
        return tuple(map(tuple, grid))

    suitable = program[0].scenes or scenes.ANY
    for menu in (scenes.ANY if setting.maybe(0.06) else suitable, suitable):
        scene = scenes.draw_scene(setting, menu.draw(setting.chance))
        if drawn := draw_examples(program, scene, setting, pairs, key, patience=5):
            return drawn
    return None


def _finish(drawn: Drawn, symmetry: Callable[[Grid], Grid], background: int) -> Drawn:
    "The episode as arrays, turned, and with 0 swapped for the colour of the background."

    def as_array(grid: Grid) -> np.ndarray:
        return np.array(symmetry(recoloured(grid, {0: background, background: 0}) if background else grid))

    return Drawn(drawn.name, list(map(as_array, drawn.inputs)), list(map(as_array, drawn.outputs)))


def _check(canvas: int, pairs: int) -> None:
    if not (3 <= canvas <= 30 and 1 <= pairs <= 16):
        raise AbductionError("Random programs on grids need a canvas of 3 to 30 cells a side, and 1 to 16 pairs.")


def _try_makers(makers: list[Maker], chance: Random, canvas: int, pairs: int) -> Drawn | None:
    for _ in range(2):  # a second try with new parameters, or fussy steps would be rare
        setting = GridSetting(chance, canvas)
        with suppress(Unfit):
            if drawn := _try_program([make(setting) for make in makers], setting, pairs):
                background = setting.one_of(COLOURS) if setting.maybe(0.09) else 0
                return _finish(drawn, setting.one_of(SYMMETRIES), background)
    return None


def draw_episode(chance: Random, canvas: int, pairs: int) -> Drawn:
    "An episode of a random program, with no grid longer than `canvas` on any side."
    _check(canvas, pairs)
    while True:
        if drawn := _try_makers(_draw_makers(chance, canvas), chance, canvas, pairs):
            return drawn


def illustrate(make: Maker, canvas: int = 5, seed: int = 0) -> Episode:
    "Three examples and a query, with its answer, of one step with random parameters."
    _check(canvas, pairs=4)
    chance = Random(seed)
    for _ in range(100):
        if drawn := _try_makers([make], chance, canvas, pairs=4):
            *examples, query = map(Pair, drawn.inputs, drawn.outputs)
            return Episode(tuple(examples), (query,), drawn.name)
    raise AbductionError(f"{make.__name__} gives no fair episode on a canvas of {canvas}; try a larger one.")
