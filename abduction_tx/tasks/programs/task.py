"""Batches for `Rows` and `Grids`. A batch has one canvas and one number of pairs, and most are small."""

import zlib
from random import Random

import numpy as np

from abduction_tx.tasks.arc.families import FAMILIES, draw_family
from abduction_tx.tasks.base import Batch, paint
from abduction_tx.tasks.canvas import CanvasTask
from abduction_tx.tasks.canvas_tokens import OUTSIDE
from abduction_tx.tasks.programs import grids, rows
from abduction_tx.tasks.programs.language import Drawn, Menu
from abduction_tx.tasks.rows_and_grids import Grids, Rows

_PAIRS = Menu({3: 22, 4: 54, 5: 18, 6: 6})
_NAMED_CANVAS = 12
_NAMED_PAIRS = 4
_BREADTHS = {f"breadth-{level}": level for level in range(1, rows.FULL + 1)}

# How often each canvas is drawn.
_ROW_CANVASES = {8: 11, 12: 30, 16: 27, 20: 12, 24: 7, 32: 7, 48: 2.5, 64: 1.5, 96: 2}
_MOSTLY_SMALL = {3: 3, 4: 3, 5: 38, 6: 7, 7: 8, 8: 6, 9: 9, 10: 13, 12: 6, 14: 2.5, 16: 2, 20: 1.3, 25: 0.6, 30: 0.6}
_SMALLER = {3: 3, 4: 3, 5: 64, 6: 7, 7: 7, 8: 3, 9: 4, 10: 5, 12: 2, 14: 0.7, 16: 0.6, 20: 0.3, 25: 0.2, 30: 0.2}
_GRID_CANVASES = {"smaller": _SMALLER, "all-sizes": dict.fromkeys(_SMALLER, 1.0), "largest": {30: 1.0}}


def _share_of_families(canvas: int) -> float:
    if canvas < 12:
        return 0.0
    return 0.04 if canvas < 32 else 0.35


def _draw_rows(chance: Random, canvas: int, pairs: int, split: str) -> Drawn:
    if split in rows.NAMED_SCENES:
        return rows.draw_named(split, chance, canvas, pairs)
    if split in _BREADTHS or chance.random() >= _share_of_families(canvas):
        return rows.draw_episode(chance, canvas, pairs, _BREADTHS.get(split, rows.FULL))
    family = chance.choice(list(FAMILIES))
    length = chance.randint(2 * canvas // 3, canvas)
    inputs, outputs = zip(*draw_family(family, length, pairs, chance), strict=True)
    return Drawn(family, list(inputs), list(outputs))


def draw_batch(task: CanvasTask, count: int, split: str, rng: np.random.Generator, shrink: bool) -> Batch:
    "`count` episodes. If `shrink`, a canvas of more than 32 cells in a row, or 49 in a square, gets fewer."
    task.check_split(split)
    chance = Random(int(rng.integers(2**62)) + zlib.crc32(split.encode()))  # far quicker than numpy for one number
    shares = _ROW_CANVASES if isinstance(task, Rows) else _GRID_CANVASES.get(split, _MOSTLY_SMALL)
    canvas = Menu(shares).draw(chance)
    pairs = _PAIRS.draw(chance)
    if split in task.library_rules:
        canvas, pairs = _NAMED_CANVAS, _NAMED_PAIRS
    height, width = task.shape(canvas)
    if shrink:
        full_batch_cells = 49 if task.square else 32
        count = min(count, max(1, count * full_batch_cells // (height * width)))
    if isinstance(task, Grids):
        drawn = [grids.draw_episode(chance, canvas, pairs) for _ in range(count)]
    else:
        drawn = [_draw_rows(chance, canvas, pairs, split) for _ in range(count)]
    inputs = paint([episode.inputs for episode in drawn], (height, width), OUTSIDE)
    outputs = paint([episode.outputs for episode in drawn], (height, width), OUTSIDE)
    return Batch(inputs, outputs, pairs - 1, tuple(episode.name for episode in drawn))
