"""The benchmark's families and our 36 transformations, on rows of any length up to 96."""

import random
from typing import Any

import numpy as np
import torch

from abduction_tx.episodes import Episode
from abduction_tx.tasks.arc.families import FAMILIES, SHORTEST_ROW, draw_family
from abduction_tx.tasks.arc.rules import SPLITS
from abduction_tx.tasks.arc.task import EXAMPLES, Arc, draw_pairs
from abduction_tx.tasks.base import Batch, as_batch, check_pairs

_SLOW_FAMILIES = ("recolor_cnt", "recolor_oe", "recolor_cnt", "recolor_oe", "recolor_cmp", "recolor_all", "mirror")
_MIXES = {"train": (*FAMILIES, *_SLOW_FAMILIES), "families": FAMILIES}
_LONGEST = 96
_PAIRS = EXAMPLES + 1
_COMPACT = {"width": 48, "heads": 3, "hidden": 96, "tokens_per_component": 2}


def _draw_length(rng: np.random.Generator) -> int:
    longest = rng.choice([36, 56, _LONGEST], p=[0.68, 0.2, 0.12])
    shortest = SHORTEST_ROW if longest == 36 else 32
    return int(rng.integers(shortest, longest + 1))


class ArcWide(Arc):
    "1-D ARC as in the public benchmark. A split is one of `splits`, or the name of one rule or family."

    name = "arc-wide"
    input_length = output_length = _LONGEST
    splits = ("train", "families", "validation", "test")
    search: dict[str, Any] = {"method": "gradient"}
    presets: dict[str, dict[str, Any]] = {
        "quick": _COMPACT | {"steps": 2000, "decoder_layers": 2},
        "cpu": _COMPACT | {"steps": 11000},
    }

    def sample(self, count: int, split: str, rng: np.random.Generator) -> Batch:
        if split not in (*_MIXES, *FAMILIES):
            return super().sample(count, split, rng)
        length = _draw_length(rng)
        our_count = rng.binomial(count, 0.3) if split == "train" and length >= 20 else 0  # ours need room
        rules = rng.choice(list(SPLITS["train"]), our_count).tolist()
        families = rng.choice(_MIXES.get(split, (split,)), count - our_count).tolist()
        chance = random.Random(int(rng.integers(2**62)))  # far quicker than numpy for single numbers
        drawn = np.array([draw_family(family, length, _PAIRS, chance) for family in families], dtype=np.int64)
        theirs = drawn.reshape(-1, _PAIRS, 2, length).transpose(2, 0, 1, 3)
        ours = draw_pairs(rules, SPLITS["train"], _PAIRS, length, rng)  # both [2, episodes, pairs, length]
        inputs, outputs = torch.from_numpy(np.concatenate([ours, theirs], 1))
        return Batch(inputs, outputs, EXAMPLES, (*rules, *families))

    def encode(self, episode: Episode) -> Batch:
        check_pairs(episode, self.misfit)
        length = max(SHORTEST_ROW, *(np.size(pair.input) for pair in episode.examples + episode.queries))
        return as_batch(episode, (1, length), (1, length))
