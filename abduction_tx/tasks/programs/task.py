"""Batches for `Rows` and `Grids`. A batch has one canvas and one number of pairs."""

import zlib
from collections.abc import Mapping

import numpy as np

from abduction_tx.tasks.arc.families import FAMILIES, draw_family
from abduction_tx.tasks.base import Batch, paint
from abduction_tx.tasks.canvas import CanvasTask
from abduction_tx.tasks.canvas_tokens import OUTSIDE
from abduction_tx.tasks.programs.episodes import Drawn, draw_episode
from abduction_tx.tasks.programs.language import Chance

# How often each is drawn. Every side of a grid up to 12 is as likely as any other; the canvas of 12 also holds 11.
_PAIRS = {3: 22, 4: 54, 5: 18, 6: 6}
_ROW_CANVASES = {8: 11, 12: 26, 16: 22, 20: 12, 24: 10, 32: 10, 48: 6, 64: 1.5, 96: 1.5}
_GRID_CANVASES = dict.fromkeys(range(3, 11), 9.0) | {12: 18, 14: 3.5, 16: 3, 20: 2, 25: 0.8, 30: 0.7}
_GRID_SPLITS = {"all-sizes": dict.fromkeys(_GRID_CANVASES, 1.0), "largest": {30: 1.0}}


def _weighted(weights: Mapping[int, float], chance: Chance) -> int:
    return chance.choices(list(weights), list(weights.values()))[0]


def _draw_benchmark_family(chance: Chance, canvas: int, pairs: int) -> Drawn:
    family = chance.choice(FAMILIES)
    rows = draw_family(family, chance.between(2 * canvas // 3, canvas), pairs, chance)
    return Drawn(family, [[before] for before, _ in rows], [[after] for _, after in rows])


def _draw(task: CanvasTask, chance: Chance, canvas: int, pairs: int) -> Drawn:
    if task.square:
        return draw_episode(chance, "grids", canvas, pairs)
    if canvas >= 12 and chance.maybe(0.04 if canvas < 32 else 0.25):
        return _draw_benchmark_family(chance, canvas, pairs)
    return draw_episode(chance, "rows", canvas, pairs)


def draw_batch(task: CanvasTask, count: int, split: str, rng: np.random.Generator, shrink: bool) -> Batch:
    "`count` episodes. If `shrink`, a canvas of more than 32 cells in a row, or 49 in a square, gets fewer."
    task.check_split(split)
    chance = Chance(int(rng.integers(2**62)) + zlib.crc32(split.encode()))  # far quicker than numpy for one number
    canvas = _weighted(_GRID_SPLITS.get(split, _GRID_CANVASES) if task.square else _ROW_CANVASES, chance)
    pairs = _weighted(_PAIRS, chance)
    height, width = task.shape(canvas)
    if shrink:
        full_batch_cells = 49 if task.square else 32
        count = min(count, max(1, count * full_batch_cells // (height * width)))
    drawn = [_draw(task, chance, canvas, pairs) for _ in range(count)]
    inputs = paint([episode.inputs for episode in drawn], (height, width), OUTSIDE)
    outputs = paint([episode.outputs for episode in drawn], (height, width), OUTSIDE)
    return Batch(inputs, outputs, pairs - 1, tuple(episode.name for episode in drawn))
