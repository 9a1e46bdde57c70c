"""The generator and the tokens, joined into the objects that the trainer and the solver see."""

from bisect import bisect
from typing import Any, Self

import numpy as np
import torch
import torch.nn.functional as F

from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.tasks.base import PAD, Adapter, Batch, Task, as_batch, as_episodes, check_pairs
from abduction_tx.tasks.sraven.rules import FEATURES, RULES, VALUES, Combination, draw_puzzles, split_combinations
from abduction_tx.tasks.sraven.tokens import AlignmentTokens


class _Matrices(Task):
    kind = "raven"
    symbols = VALUES
    input_length = 2 * FEATURES
    output_length = FEATURES
    most_examples = 2

    def misfit(self, pair: Pair) -> str | None:
        sides = [(pair.input, 2)] if pair.output is None else [(pair.input, 2), (pair.output, 1)]
        for grid, panels in sides:
            if not isinstance(grid, tuple) or [type(panel) for panel in grid] != [tuple] * panels:
                return f"the {self.name} model needs a grid of 2 panels as input, and a grid of 1 panel as output"
            for panel in grid:
                if len(panel) != FEATURES:
                    return f"{len(panel)} features, but the {self.name} model takes exactly {FEATURES}"
                if unknown := [value for value in panel if type(value) is not int or not 0 <= value < VALUES]:
                    return f"value {unknown[0]!r}, but the {self.name} model knows 0 to {VALUES - 1}"
        return None

    def encode(self, episode: Episode) -> Batch:
        check_pairs(episode, self.misfit)
        return as_batch(episode, (2, FEATURES), (1, FEATURES))

    def decode(self, symbols: list[int], episode: Episode, pair: Pair) -> Item:
        return (tuple(symbols),)

    def episodes(self, batch: Batch) -> list[Episode]:
        return as_episodes(batch, lambda row: (row[:FEATURES], row[FEATURES:]), lambda row: (row,))


_COMPACT = {"width": 48, "heads": 2, "hidden": 128, "encoder_layers": 0, "decoder_layers": 2, "mean": "elementwise"}
_FIRST_SPAN = 3
_NEXT_VALUE_AT = (0.006, 0.012, 0.018, 0.024, 0.03)  # the difficulties at which the span grows by one
_NEXT_FEATURE_AT = (0.06, 0.35, 0.65)  # and those at which another feature appears
_REHEARSED = 0.3  # the share of steps with fewer features than have appeared


class Sraven90(_Matrices):
    "SRAVEN, trained on 297 of the 330 combinations of rules."

    name = "sraven-90"
    seen = 297  # combinations
    isolated = False
    seed = 0
    features = FEATURES  # that `sample` fills in
    span = VALUES  # of the values that `sample` starts a row from
    pads_when_easier = True
    search: dict[str, Any] = {"steps": 10, "optimizer": "ascent"}  # steps as in Table 2
    presets: dict[str, dict[str, Any]] = {
        "quick": {**_COMPACT, "steps": 1500},
        "cpu": {**_COMPACT, "steps": 4000},
        "plain": {"steps": 80000, "batch_size": 32, "muon_rate": 0.005, "curriculum": 0.85},
        "paper": {"decoder_layers": 4},
    }

    def seeded(self, seed: int) -> Self:
        return self.variant(seed=seed)

    def easier(self, difficulty: float, rng: np.random.Generator) -> Self:
        features = 1 + bisect(_NEXT_FEATURE_AT, difficulty)
        if features > 1 and rng.random() < _REHEARSED:
            features = int(rng.integers(1, features))
        return self.variant(features=features, span=_FIRST_SPAN + bisect(_NEXT_VALUE_AT, difficulty))

    def combinations(self, split: str) -> tuple[Combination, ...]:
        self.check_split(split)
        training, unseen = split_combinations(self.seen, self.seed)
        return unseen if split == "test" else training

    def sample(self, count: int, split: str, rng: np.random.Generator) -> Batch:
        combinations = self.combinations(split)
        rules = np.array([combinations[index] for index in rng.integers(len(combinations), size=count)])
        if self.features < FEATURES:
            rules = rng.permuted(rules, axis=1)[:, : self.features]
        puzzles = torch.from_numpy(draw_puzzles(rules, rng, self.span))  # [episodes, row, column, feature]
        puzzles = F.pad(puzzles, (0, FEATURES - self.features), value=PAD)
        names = tuple("+".join(RULES[rule] for rule in combination) for combination in rules)
        return Batch(puzzles[:, :, :2].flatten(2), puzzles[:, :, 2], 2, names)

    def adapter(self, width: int, heads: int, plain: bool) -> Adapter:
        return super().adapter(width, heads, plain) if plain else AlignmentTokens(width, self.isolated)


class Sraven1(Sraven90):
    "SRAVEN, trained on 4 of the 330 combinations of rules."

    name = "sraven-1"
    seen = 4
    isolated = True
    search = Sraven90.search | {"steps": 100}
