"""`Arc` on 48 cells and `ArcShort` on 16: the generator and the tokens, joined for the trainer and the solver."""

from typing import Any, Self

import numpy as np
import torch

from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.tasks.arc.rules import SPLITS, Rows, draw_rows, obeys, transform, unlisted_rules
from abduction_tx.tasks.arc.tokens import CellTokens
from abduction_tx.tasks.base import Adapter, Batch, Task
from abduction_tx.tasks.canvas import colours_misfit

EXAMPLES = 3


def draw_pairs(rules: list[str], kinds: dict[str, str], pairs: int, length: int, rng: np.random.Generator) -> Rows:
    "Inputs and outputs [2, episodes, pairs, length]. Each kind of row is drawn once, and each rule applied once."
    result = np.zeros((2, len(rules), pairs, length), dtype=np.int64)
    for kind in dict.fromkeys(kinds[rule] for rule in rules):
        chosen = [index for index, rule in enumerate(rules) if kinds[rule] == kind]
        rows = draw_rows(kind, rng, len(chosen) * pairs, length)
        result[0, chosen] = rows.reshape(-1, pairs, length)
    for rule in dict.fromkeys(rules):
        chosen = [index for index, other in enumerate(rules) if other == rule]
        inputs_and_outputs = transform(rule, result[0, chosen].reshape(-1, length), rng)
        result[:, chosen] = np.reshape(inputs_and_outputs, (2, -1, pairs, length))
    return result


_KINDS = {rule: kind for rules in SPLITS.values() for rule, kind in rules.items()}
_DEPTHS = {"unlisted": 2, "deep": 3}
_SLOW_RULES = ["sort", "sort", "sort>translate1", "right_align", "infill", "expand>expand"]  # extra shares in practice
_SHORT = 16  # cells
_SMALL = {"width": 48, "heads": 3, "hidden": 96}
_COMPACT = _SMALL | {"tokens_per_component": 4, "gaussian_weight": 0.001}
_PRESETS: dict[str, dict[str, Any]] = {
    "quick": _COMPACT | {"steps": 2000, "decoder_layers": 2},
    "cpu": _COMPACT | {"steps": 7000, "split": "practice"},
    "plain": {"steps": 16000, "curriculum": 0.75, "muon_rate": 0.005, "rate": 0.003, "decay": 0.3},
}


class Arc(Task):
    "1-D ARC on rows of 48 cells. A shorter row is padded with background."

    name = "arc"
    kind = "rows"
    symbols = 10
    input_length = output_length = drawn_length = 48
    splits = (*SPLITS, *_DEPTHS, "practice", "train-queries")
    search: dict[str, Any] = {"method": "chain", "depth": 3}
    presets = _PRESETS

    def rules(self, split: str) -> dict[str, str]:
        "The split's rules, each with the kind of row that it is shown on."
        if split in _KINDS:
            return {split: _KINDS[split]}
        if split not in Arc.splits:  # which a subclass can draw from too
            self.check_split(split)
        return unlisted_rules(_DEPTHS[split]) if split in _DEPTHS else SPLITS.get(split, SPLITS["train"])

    def sample(self, count: int, split: str, rng: np.random.Generator) -> Batch:
        kinds = self.rules(split)
        choices = [*kinds, *_SLOW_RULES] if split == "practice" else list(kinds)
        rules = rng.choice(choices, count).tolist()
        queries = 4 if split == "train-queries" else 1
        inputs, outputs = torch.from_numpy(draw_pairs(rules, kinds, EXAMPLES + queries, self.drawn_length, rng))
        return Batch(inputs, outputs, EXAMPLES, tuple(rules))

    def easier(self, difficulty: float, rng: np.random.Generator) -> Self:
        lengths = range(_SHORT, self.drawn_length + 1, 8)
        return self.variant(drawn_length=int(rng.choice(lengths)) if difficulty > 2 / 3 else _SHORT)

    def adapter(self, width: int, heads: int, plain: bool) -> Adapter:
        return super().adapter(width, heads, plain) if plain else CellTokens(width, heads)

    def follows(self, rule: str, before: Item, after: Item) -> bool:
        return rule in SPLITS["train"] and obeys(rule, np.array([before]), np.array([after])).item()

    def misfit(self, pair: Pair) -> str | None:
        reason = colours_misfit(pair, self.name, self.input_length, square=False)
        if not reason and pair.output is not None and np.size(pair.output) != np.size(pair.input):
            return f"{np.size(pair.input)} cells go in and {np.size(pair.output)} come out; they must be equally many"
        return reason

    def decode(self, symbols: list[int], episode: Episode, pair: Pair) -> Item:
        return tuple(symbols[: np.size(pair.input)])


class ArcShort(Arc):
    "The same rules and splits on 16 cells."

    name = "arc-short"
    input_length = output_length = drawn_length = _SHORT
    presets = Arc.presets | {"plain": _SMALL | {"steps": 3000}}
