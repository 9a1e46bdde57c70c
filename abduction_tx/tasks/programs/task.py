"""`Rows` and `Grids`: the generators of random programs, joined to a canvas."""

import zlib
from random import Random
from typing import Any

import numpy as np

from abduction_tx.episodes import Item
from abduction_tx.errors import AbductionError
from abduction_tx.tasks.arc.families import FAMILIES, draw_family
from abduction_tx.tasks.base import Batch
from abduction_tx.tasks.canvas import CanvasTask, GridCanvas, RowCanvas, paint
from abduction_tx.tasks.programs import grids, rows
from abduction_tx.tasks.programs.language import Drawn, Menu, Unfit

_PAIRS = Menu({3: 22, 4: 54, 5: 18, 6: 6})
_NAMED_PAIRS = 4


class _Programs(CanvasTask):
    "A subclass writes `draw_one`."

    canvas_shares: dict[str, dict[int, float]]  # how often each canvas is drawn, by split if it is not as in `train`
    named_canvas: int  # of the episodes of `library_rules`
    full_batch_cells: int  # a training step has fewer episodes when its canvas has more cells than this

    def draw_one(self, chance: Random, canvas: int, pairs: int, split: str) -> Drawn:
        raise NotImplementedError

    def _sample(self, most: int, split: str, rng: np.random.Generator, shrink: bool) -> Batch:
        if split not in (*self.splits, *self.library_rules):
            raise AbductionError(f"{self.name} has no split {split!r}; use {', '.join(self.splits)}")
        chance = Random(int(rng.integers(2**62)) + zlib.crc32(split.encode()))  # far quicker than numpy for one number
        canvas = Menu(self.canvas_shares.get(split, self.canvas_shares["train"])).draw(chance)
        pairs = _PAIRS.draw(chance)
        if split in self.library_rules:
            canvas, pairs = self.named_canvas, _NAMED_PAIRS
        height, width = self.shape(canvas)
        count = min(most, max(1, most * self.full_batch_cells // (height * width))) if shrink else most
        drawn = [self.draw_one(chance, canvas, pairs, split) for _ in range(count)]
        inputs = paint([episode.inputs for episode in drawn], (height, width))
        outputs = paint([episode.outputs for episode in drawn], (height, width))
        return Batch(inputs, outputs, pairs - 1, tuple(episode.name for episode in drawn))

    def sample(self, count: int, split: str, rng: np.random.Generator) -> Batch:
        return self._sample(count, split, rng, shrink=False)

    def training_batch(self, most: int, split: str, rng: np.random.Generator) -> Batch:
        return self._sample(most, split, rng, shrink=True)


_LOSS = {"cross_entropy": "summed", "dirichlet_weight": 0.1, "gaussian_weight": 0.001, "prior_delta": 1.0}
_SMALL = {"positions": "relative", "encoder_layers": 2, "batch_size": 24} | _LOSS
_MEDIUM = _SMALL | {"width": 96, "hidden": 192, "encoder_layers": 3, "decoder_layers": 4}
_LARGE = _SMALL | {"width": 128, "hidden": 256, "encoder_layers": 4, "decoder_layers": 5}
_AN_HOUR = {"rate": 0.003, "muon_rate": 0.006, "warmup": 100, "decay": 0.5, "weight_decay": 0.02, "kl_ramp": 0.2}
_LONG_RUN = {"rate": 0.003, "muon_rate": 0.01, "warmup": 200, "decay": 0.5, "weight_decay": 0.04}
_SEARCH = {"method": "noisy", "hold_out": True}

_BREADTHS = {f"breadth-{level}": level for level in range(1, rows.FULL + 1)}


def _share_of_families(canvas: int) -> float:
    if canvas < 12:
        return 0.0
    return 0.04 if canvas < 32 else 0.35


class Rows(RowCanvas, _Programs):
    "Random programs on rows. A split is one of `splits`, or the name of one step."

    name = "rows"
    splits = ("train", "validation", "test", *_BREADTHS)
    library_rules = tuple(rows.NAMED_STEPS)
    canvas_shares = {"train": {8: 11, 12: 30, 16: 27, 20: 12, 24: 7, 32: 7, 48: 2.5, 64: 1.5, 96: 2}}
    named_canvas = 12
    full_batch_cells = 32
    search: dict[str, Any] = _SEARCH | {"views": 16, "steps": 10, "rate": 0.1, "chain_above": 1.0}
    presets: dict[str, dict[str, Any]] = {
        "quick": _SMALL,
        "cpu": _MEDIUM | _AN_HOUR | {"heads": 6, "steps": 14000, "batch_size": 32},
        "gpu": _LARGE | _LONG_RUN | {"heads": 8, "steps": 12000, "batch_size": 384},
    }

    def draw_one(self, chance: Random, canvas: int, pairs: int, split: str) -> Drawn:
        if split in self.library_rules:
            return rows.draw_named(split, chance, canvas, pairs)
        if split in _BREADTHS or chance.random() >= _share_of_families(canvas):
            return rows.draw_episode(chance, canvas, pairs, _BREADTHS.get(split, rows.FULL))
        family = chance.choice(list(FAMILIES))
        length = chance.randint(2 * canvas // 3, canvas)
        inputs, outputs = zip(*draw_family(family, length, pairs, chance), strict=True)
        return Drawn(family, list(inputs), list(outputs))

    def follows(self, rule: str, before: Item, after: Item) -> bool:
        row: list[Any] = list(before)
        try:
            return rule in rows.NAMED_STEPS and tuple(rows.NAMED_STEPS[rule](row)) == after
        except Unfit:
            return False


_MOSTLY_SMALL = {3: 3, 4: 3, 5: 38, 6: 7, 7: 8, 8: 6, 9: 9, 10: 13, 12: 6, 14: 2.5, 16: 2, 20: 1.3, 25: 0.6, 30: 0.6}
_SMALLER = {3: 3, 4: 3, 5: 64, 6: 7, 7: 7, 8: 3, 9: 4, 10: 5, 12: 2, 14: 0.7, 16: 0.6, 20: 0.3, 25: 0.2, 30: 0.2}
_FULL_SIZE = {"width": 256, "heads": 8, "hidden": 768, "encoder_layers": 6, "decoder_layers": 10, "split": "all-sizes"}


class Grids(GridCanvas, _Programs):
    "Random programs on grids."

    name = "grids"
    splits = ("train", "validation", "test", "smaller", "all-sizes", "largest")
    canvas_shares = {
        "train": _MOSTLY_SMALL,
        "smaller": _SMALLER,  # a processor gets through more of these
        "all-sizes": dict.fromkeys(GridCanvas.canvases, 1.0),
        "largest": {30: 1.0},
    }
    full_batch_cells = 49
    search: dict[str, Any] = _SEARCH | {"views": 4, "steps": 20, "rate": 0.05, "give_up": 25.0}
    presets: dict[str, dict[str, Any]] = {
        "quick": _SMALL,
        "cpu": _MEDIUM | _AN_HOUR | {"heads": 3, "steps": 11000, "split": "smaller"},
        "gpu": _LARGE | _LONG_RUN | {"heads": 4, "steps": 12000, "batch_size": 192},
        "full-arc": _LARGE | _LONG_RUN | _FULL_SIZE | {"steps": 200000, "batch_size": 256, "muon_rate": 0.002},
    }

    def draw_one(self, chance: Random, canvas: int, pairs: int, split: str) -> Drawn:
        return grids.draw_episode(chance, canvas, pairs)
