"""`Pattern` and `SparsePattern`: the two settings of the task in Macfarlane and Bonnet's LPN paper."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np
import torch

from abduction_tx.errors import AbductionError
from abduction_tx.tasks.base import Batch
from abduction_tx.tasks.canvas import GridCanvas
from abduction_tx.tasks.views import View

_MARKER = 1  # its colour
_EXAMPLES = 3


class Sizes(NamedTuple):
    "The sides of the pattern and of the grid."

    pattern: int
    grid: int


def draw_pattern_episodes(count: int, sizes: Sizes, density: float, rng: np.random.Generator) -> Batch:
    "Episodes that each have a pattern of their own, and the marker anywhere that leaves room for it."
    shape = (count, sizes.pattern, sizes.pattern)
    patterns = np.where(rng.random(shape) < density, rng.integers(1, 10, shape), 0)
    corners = rng.integers(sizes.grid - sizes.pattern + 1, size=(count, _EXAMPLES + 1, 2))

    inputs = np.zeros((count, _EXAMPLES + 1, sizes.grid, sizes.grid), dtype=np.int64)
    outputs = np.zeros_like(inputs)
    for episode, pair in np.ndindex(count, _EXAMPLES + 1):
        top, left = corners[episode, pair]
        inputs[episode, pair, top, left] = _MARKER
        outputs[episode, pair, top : top + sizes.pattern, left : left + sizes.pattern] = patterns[episode]
    return Batch(torch.from_numpy(inputs).flatten(2), torch.from_numpy(outputs).flatten(2), _EXAMPLES)


_FULL_SIZE = Sizes(pattern=4, grid=10)
_STAGES = {  # by the difficulty at which each ends
    0.1: Sizes(pattern=2, grid=2),
    0.25: Sizes(pattern=3, grid=3),
    0.5: Sizes(pattern=4, grid=4),
    0.7: Sizes(pattern=4, grid=5),
    0.8: Sizes(pattern=4, grid=6),
    0.9: Sizes(pattern=4, grid=7),
    1.0: Sizes(pattern=4, grid=8),
}
_NETWORK = {"positions": "relative", "encoder_layers": 2, "decoder_layers": 2}
_RECIPE = {**_NETWORK, "curriculum": 0.7, "rate": 0.002, "muon_rate": 0.007}  # the rates that suit the LPN


class Pattern(GridCanvas):
    "Trained and tested on full patterns."

    name = "pattern"
    input_length = output_length = _FULL_SIZE.grid**2
    canvases = (_FULL_SIZE.grid,)
    densities = {"train": 1.0, "validation": 1.0, "test": 1.0}
    sizes = _FULL_SIZE
    presets: dict[str, dict[str, Any]] = {
        "quick": {**_RECIPE, "steps": 1600, "batch_size": 8},
        "cpu": {**_RECIPE, "steps": 1600, "batch_size": 16},  # a hundredth of the LPN paper's episodes
    }

    def sample(self, count: int, split: str, rng: np.random.Generator) -> Batch:
        if split not in self.splits:
            raise AbductionError(f"{self.name} has no split {split!r}; use {', '.join(self.splits)}")
        own_rng = np.random.default_rng(
            [int(rng.integers(2**63)), self.splits.index(split)]
        )  # no split repeats another
        return draw_pattern_episodes(count, self.sizes, self.densities[split], own_rng)

    def easier(self, difficulty: float, rng: np.random.Generator) -> "Pattern":
        task = copy(self)
        task.sizes = next((sizes for end, sizes in _STAGES.items() if difficulty < end), _FULL_SIZE)
        return task

    def view(self, number: int) -> View:
        return View()  # a mirror would move the marker to another corner, and new colours would repaint it


class SparsePattern(Pattern):
    "Trained on patterns that are half empty, and tested on full ones."

    name = "pattern-sparse"
    densities = {"train": 0.5, "validation": 0.75, "test": 1.0}
