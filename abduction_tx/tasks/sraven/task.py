"""The generator and the tokens, joined into the objects that the trainer and the solver see."""

from bisect import bisect
from copy import copy
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.tasks.base import PAD, Adapter, Batch, Task, as_episodes
from abduction_tx.tasks.sraven.rules import FEATURES, RULES, VALUES, Combination, draw_puzzles, split_combinations
from abduction_tx.tasks.sraven.tokens import AlignmentTokens


def _flatten(grid: Item | None, panels: int, where: str, model: str) -> list[int]:
    "The values of a grid of `panels` panels in one list, or `PAD` for an answer that is not known."
    if grid is None:
        return [PAD] * (panels * FEATURES)
    if not isinstance(grid, tuple) or len(grid) != panels or not all(isinstance(panel, tuple) for panel in grid):
        shape = "2 panels" if panels == 2 else "1 panel"
        raise AbductionError(f"{where}: the {model} model needs a grid of {shape} here, with {FEATURES} features each")
    for panel in grid:
        if len(panel) != FEATURES:
            raise AbductionError(f"{where}: {len(panel)} features, but the {model} model takes exactly {FEATURES}")
        for value in panel:
            if type(value) is not int or not 0 <= value < VALUES:
                raise AbductionError(f"{where}: value {value!r}, but the {model} model knows 0 to {VALUES - 1}")
    return [value for panel in grid for value in panel]


_COMPACT = {"width": 48, "heads": 2, "hidden": 128, "encoder_layers": 0, "decoder_layers": 2, "mean": "elementwise"}
_FIRST_SPAN = 3
_NEXT_VALUE_AT = (0.006, 0.012, 0.018, 0.024, 0.03)  # the difficulties at which the span grows by one
_NEXT_FEATURE_AT = (0.06, 0.35, 0.65)  # and those at which another feature appears
_REHEARSED = 0.3  # the share of steps with fewer features than have appeared


class Sraven90(Task):
    "SRAVEN, trained on 297 of the 330 combinations of rules."

    name = "sraven-90"
    kind = "raven"
    symbols = VALUES
    input_length = 2 * FEATURES
    output_length = FEATURES
    most_examples = 2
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

    def seeded(self, seed: int) -> "Sraven90":
        task = copy(self)
        task.seed = seed
        return task

    def easier(self, difficulty: float, rng: np.random.Generator) -> "Sraven90":
        task = copy(self)
        task.span = _FIRST_SPAN + bisect(_NEXT_VALUE_AT, difficulty)
        task.features = 1 + bisect(_NEXT_FEATURE_AT, difficulty)
        if task.features > 1 and rng.random() < _REHEARSED:
            task.features = int(rng.integers(1, task.features))
        return task

    def combinations(self, split: str) -> tuple[Combination, ...]:
        "A split's combinations. Validation is fresh puzzles of the training ones, so tuning never meets the test's."
        if split not in self.splits:
            raise AbductionError(f"{self.name} has no split {split!r}; use {', '.join(self.splits)}")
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

    def encode(self, episode: Episode) -> Batch:
        inputs, outputs = [], []
        for role, pairs in (("example", episode.examples), ("query", episode.queries)):
            for number, pair in enumerate(pairs, 1):
                inputs.append(_flatten(pair.input, 2, f"{role} {number}'s input", self.name))
                outputs.append(_flatten(pair.output, 1, f"{role} {number}'s output", self.name))
        return Batch(torch.tensor([inputs]), torch.tensor([outputs]), len(episode.examples))

    def decode(self, symbols: list[int], episode: Episode, pair: Pair) -> Item:
        return (tuple(symbols),)

    def episodes(self, batch: Batch) -> list[Episode]:
        return as_episodes(batch, batch.inputs.unflatten(-1, (2, -1)).tolist(), batch.outputs[:, :, None].tolist())


class Sraven1(Sraven90):
    "SRAVEN, trained on 4 of the 330 combinations of rules."

    name = "sraven-1"
    seen = 4
    isolated = True
    search = Sraven90.search | {"steps": 100}
