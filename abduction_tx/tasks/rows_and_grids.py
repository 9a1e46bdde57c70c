"""`Rows` and `Grids`: the tasks whose episodes come from random programs."""

from typing import Any

import numpy as np

from abduction_tx.episodes import Item
from abduction_tx.tasks.base import Batch
from abduction_tx.tasks.canvas import CanvasTask, GridCanvas
from abduction_tx.tasks.named_steps import NAMED_STEPS

_LOSS = {"cross_entropy": "summed", "dirichlet_weight": 0.1, "gaussian_weight": 0.001, "prior_delta": 1.0}
_SMALL = {"positions": "relative", "encoder_layers": 2, "batch_size": 24} | _LOSS
_MEDIUM = _SMALL | {"width": 96, "hidden": 192, "encoder_layers": 3, "decoder_layers": 4}
_WIDE = _SMALL | {"width": 128, "hidden": 256, "encoder_layers": 2, "decoder_layers": 4}  # see `reproduce sizes`
_LARGE = _SMALL | {"width": 128, "hidden": 256, "encoder_layers": 4, "decoder_layers": 5}
_AN_HOUR = {"rate": 0.003, "muon_rate": 0.006, "warmup": 100, "decay": 0.5, "weight_decay": 0.02, "kl_ramp": 0.2}
_LONG_RUN = {"rate": 0.003, "muon_rate": 0.01, "warmup": 200, "decay": 0.5, "weight_decay": 0.04}
_TEN_HOURS = _AN_HOUR | {"warmup": 300, "decay": 0.8, "kl_ramp": 0.05}
_FULL_SIZE = {"width": 256, "heads": 8, "hidden": 768, "encoder_layers": 6, "decoder_layers": 10, "split": "all-sizes"}
_SEARCH = {"method": "noisy", "hold_out": True}


class _Programs(CanvasTask):
    former_splits: tuple[str, ...]  # stored runs may name these, and go on with `train`

    def sample(self, count: int, split: str, rng: np.random.Generator, shrink: bool = False) -> Batch:
        from abduction_tx.tasks.programs.task import draw_batch  # here, so that solving does not load it

        return draw_batch(self, count, "train" if split in self.former_splits else split, rng, shrink)

    def training_batch(self, most: int, split: str, rng: np.random.Generator) -> Batch:
        return self.sample(most, split, rng, shrink=True)  # fewer episodes on a large canvas


class Rows(_Programs):
    "Random programs on rows of 1 to 96 cells."

    name = kind = "rows"
    square = False
    canvases = (8, 12, 16, 20, 24, 32, 48, 64, 96)
    input_length = output_length = 96
    splits = ("train", "validation", "test")
    former_splits = ("breadth-1", "breadth-2", "breadth-3", "breadth-4", *NAMED_STEPS)
    search: dict[str, Any] = _SEARCH | {"views": 16, "steps": 10, "rate": 0.1, "chain_above": 1.0}
    presets: dict[str, dict[str, Any]] = {
        "quick": _SMALL,
        "cpu": _MEDIUM | _AN_HOUR | {"heads": 6, "steps": 14000, "batch_size": 32},
        "long": _WIDE | _TEN_HOURS | {"heads": 8, "steps": 70000, "batch_size": 32},
        "gpu": _LARGE | _LONG_RUN | {"heads": 8, "steps": 12000, "batch_size": 384},
    }

    def follows(self, rule: str, before: Item, after: Item) -> bool:
        return rule in NAMED_STEPS and tuple(NAMED_STEPS[rule](list(before))) == after


class Grids(_Programs, GridCanvas):
    "Random programs on grids."

    name = "grids"
    splits = ("train", "validation", "test", "all-sizes", "largest")
    former_splits = ("smaller",)
    search: dict[str, Any] = _SEARCH | {"views": 4, "steps": 20, "rate": 0.05, "give_up": 25.0}
    presets: dict[str, dict[str, Any]] = {
        "quick": _SMALL,
        "cpu": _MEDIUM | _AN_HOUR | {"heads": 3, "steps": 11000},
        "long": _WIDE | _TEN_HOURS | {"heads": 4, "steps": 35000},
        "gpu": _LARGE | _LONG_RUN | {"heads": 4, "steps": 12000, "batch_size": 192},
        "full-arc": _LARGE | _LONG_RUN | _FULL_SIZE | {"steps": 200000, "batch_size": 256, "muon_rate": 0.002},
    }
