"""The rows of the one-page chapter: 24 rules on 12 cells, few enough to learn in minutes."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from abduction_tx.errors import AbductionError
from abduction_tx.tasks.arc.rules import SPLITS, Rows, draw_rows, transform

CELLS = 12
_RESHAPES = ("expand", "endpoints", "denoise", "invert")
_SHIFTS = {"left2": -2, "left1": -1, "right1": 1, "right2": 2}
_RULES = [*_RESHAPES, *_SHIFTS, *(f"{reshape}>{shift}" for reshape in _RESHAPES for shift in _SHIFTS)]
UNSEEN = ["expand>right2", "endpoints>right1", "denoise>left2", "invert>left1"]
SEEN = [rule for rule in _RULES if rule not in UNSEEN]


def _draw_episode(rule: str, pairs: int, rng: np.random.Generator) -> tuple[Rows, Rows]:
    steps = rule.split(">")
    if steps[0] in _SHIFTS:
        inputs = outputs = draw_rows("blocks", rng, pairs, CELLS)
    else:
        drawn = draw_rows(SPLITS["train"][steps[0]], rng, pairs, CELLS)
        inputs, outputs = transform(steps[0], drawn, rng)
    return inputs, np.roll(outputs, _SHIFTS.get(steps[-1], 0), axis=1)


def draw_episodes(rules: Sequence[str], count: int, seed: int, pairs: int = 4) -> tuple[Tensor, Tensor]:
    "Inputs and outputs [episodes, pairs, cells]. Each episode follows one of the `rules`, picked at random."
    if not rules or not set(rules) <= set(_RULES):
        raise AbductionError(f"rules is {rules!r}; give a list of some of {', '.join(_RULES)}")
    rng = np.random.default_rng(seed)
    episodes = np.array([_draw_episode(rule, pairs, rng) for rule in rng.choice(rules, count)])
    return torch.from_numpy(episodes[:, 0]), torch.from_numpy(episodes[:, 1])
