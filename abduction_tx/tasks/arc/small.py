"""The rows of the one-page chapter: 24 rules on 12 cells, few enough to learn in minutes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from abduction_tx.errors import AbductionError
from abduction_tx.tasks.arc.rules import SPLITS, Rows, draw_rows, transform

CELLS = 12
_RESHAPES = ("expand", "endpoints", "denoise", "invert")
_SHIFTS = {"left2": -2, "left1": -1, "right1": 1, "right2": 2}


class _Rule(NamedTuple):
    reshape: str | None
    shift: int


_RULES = {
    **{reshape: _Rule(reshape, 0) for reshape in _RESHAPES},
    **{name: _Rule(None, shift) for name, shift in _SHIFTS.items()},
    **{f"{reshape}>{name}": _Rule(reshape, shift) for reshape in _RESHAPES for name, shift in _SHIFTS.items()},
}
UNSEEN = ["expand>right2", "endpoints>right1", "denoise>left2", "invert>left1"]
SEEN = [rule for rule in _RULES if rule not in UNSEEN]


def _draw_episode(rule: str, pairs: int, rng: np.random.Generator) -> tuple[Rows, Rows]:
    reshape, shift = _RULES[rule]
    if reshape is None:
        inputs = outputs = draw_rows("blocks", rng, pairs, CELLS)
    else:
        drawn = draw_rows(SPLITS["train"][reshape], rng, pairs, CELLS)
        inputs, outputs = transform(reshape, drawn, rng)
    return inputs, np.roll(outputs, shift, axis=1)


def draw_episodes(rules: Sequence[str], count: int, seed: int, pairs: int = 4) -> tuple[Tensor, Tensor]:
    "Inputs and outputs [episodes, pairs, cells]. Each episode follows one of the `rules`, picked at random."
    if not rules or not set(rules) <= set(_RULES):
        raise AbductionError(f"rules is {rules!r}; give a list of some of {', '.join(_RULES)}")
    rng = np.random.default_rng(seed)
    episodes = np.array([_draw_episode(rule, pairs, rng) for rule in rng.choice(rules, count)])
    return torch.from_numpy(episodes[:, 0]), torch.from_numpy(episodes[:, 1])
