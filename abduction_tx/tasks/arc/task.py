"""`Arc` on 48 cells and `ArcShort` on 16: the generator and the tokens, joined for the trainer and the solver."""

from copy import copy
from typing import Any

import numpy as np
import torch

from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.tasks.arc.compositions import unlisted_rules
from abduction_tx.tasks.arc.meanings import obeys
from abduction_tx.tasks.arc.rules import SPLITS, Rows, draw_rows, transform
from abduction_tx.tasks.arc.tokens import CellTokens
from abduction_tx.tasks.base import PAD, Adapter, Batch, Task

EXAMPLES = 3
PAIRS = EXAMPLES + 1


def draw_pairs(
    rules: list[str], kinds: dict[str, str], length: int, rng: np.random.Generator, pairs: int = PAIRS
) -> Rows:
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


_SLOW_RULES = ["sort", "sort", "sort>translate1", "right_align", "infill", "expand>expand"]  # extra shares in practice
_DEPTHS = {"unlisted": 2, "deep": 3}
_FORMS_OF_TRAIN = ("practice", "train-queries")
_SMALL = {"width": 48, "heads": 3, "hidden": 96}
_COMPACT = _SMALL | {"tokens_per_component": 4, "gaussian_weight": 0.001}
_SHORT = 16  # cells


class Arc(Task):
    "1-D ARC on rows of 48 cells. A split is one of `splits`, or the name of one rule."

    name = "arc"
    kind = "rows"
    symbols = 10
    input_length = output_length = 48
    drawn_length = 48  # of the rows that `sample` draws
    splits = (*SPLITS, *_DEPTHS, *_FORMS_OF_TRAIN)
    library_rules = tuple(SPLITS["train"])
    search: dict[str, Any] = {"method": "chain"}
    presets: dict[str, dict[str, Any]] = {
        "quick": _COMPACT | {"steps": 2000, "decoder_layers": 2},
        "cpu": _COMPACT | {"steps": 7000, "split": "practice"},
        "plain": {
            "steps": 16000,
            "curriculum": 0.75,
            "muon_rate": 0.005,
            "rate": 0.003,
            "decay": 0.3,
        },
    }

    def rules(self, split: str) -> dict[str, str]:
        "The split's rules, each with the kind of row that it is shown on."
        if split in _DEPTHS:
            return unlisted_rules(_DEPTHS[split])
        if split in SPLITS:
            return SPLITS[split]
        kinds = {rule: kind for rules in SPLITS.values() for rule, kind in rules.items()}
        if split not in kinds:
            raise AbductionError(f"{self.name} has no split {split!r}; use {', '.join(self.splits)} or a rule's name")
        return {split: kinds[split]}

    def sample(self, count: int, split: str, rng: np.random.Generator) -> Batch:
        kinds = self.rules("train" if split in _FORMS_OF_TRAIN else split)
        choices = list(kinds)
        if split == "practice":
            choices += _SLOW_RULES
        rules = rng.choice(choices, count).tolist()
        queries = 4 if split == "train-queries" else 1
        inputs, outputs = torch.from_numpy(draw_pairs(rules, kinds, self.drawn_length, rng, EXAMPLES + queries))
        return Batch(inputs, outputs, EXAMPLES, tuple(rules))

    def easier(self, difficulty: float, rng: np.random.Generator) -> "Arc":
        task = copy(self)
        task.drawn_length = _SHORT
        if difficulty > 2 / 3:
            task.drawn_length = int(rng.choice(range(_SHORT, self.drawn_length + 1, 8)))
        return task

    def adapter(self, width: int, heads: int, plain: bool) -> Adapter:
        return super().adapter(width, heads, plain) if plain else CellTokens(width, heads)

    def follows(self, rule: str, before: Item, after: Item) -> bool:
        return rule in self.library_rules and obeys(rule, np.array([before]), np.array([after]))

    def padded_length(self, longest: int) -> int:
        "How long an episode's rows are made, by adding background on the right."
        return self.input_length

    def encode(self, episode: Episode) -> Batch:
        _check_fit(episode, self)
        pairs = episode.examples + episode.queries
        length = self.padded_length(max(len(pair.input) for pair in pairs))
        inputs = [_padded(pair.input, length) for pair in pairs]
        outputs = [_padded(pair.output, length) for pair in pairs]
        return Batch(torch.tensor([inputs]), torch.tensor([outputs]), len(episode.examples))

    def decode(self, symbols: list[int], episode: Episode, pair: Pair) -> Item:
        return tuple(symbols[: len(pair.input)])


class ArcShort(Arc):
    "The same rules and splits on 16 cells, on which an experiment takes minutes."

    name = "arc-short"
    input_length = output_length = drawn_length = _SHORT
    presets = Arc.presets | {"plain": _SMALL | {"steps": 3000}}


def _padded(row: Item | None, length: int) -> list[int]:
    return [PAD] * length if row is None else [*row] + [0] * (length - len(row))


def _problem(pair: Pair, task: Task) -> str | None:
    "Why the model cannot take this pair, if it cannot."
    for cell in pair.input + (pair.output or ()):
        if isinstance(cell, tuple):
            return f"a grid of several rows, but the {task.name} model solves puzzles of one row"
        if isinstance(cell, str):
            return f"words, but the {task.name} model solves rows of colours"
        if not isinstance(cell, int) or not 0 <= cell <= 9:
            return f"colour {cell}, but colours are whole numbers from 0 to 9"
    if not 0 < len(pair.input) <= task.input_length:
        advice = "; arc-wide takes up to 96" if task.input_length < len(pair.input) <= 96 else ""
        return f"a row of {len(pair.input)} cells, but the {task.name} model takes 1 to {task.input_length}{advice}"
    if pair.output is not None and len(pair.output) != len(pair.input):
        return f"the input has {len(pair.input)} cells and the output {len(pair.output)}; they must be equally long"
    return None


def _check_fit(episode: Episode, task: Task) -> None:
    for kind, group in (("example", episode.examples), ("query", episode.queries)):
        for number, pair in enumerate(group, 1):
            if problem := _problem(pair, task):
                raise AbductionError(f"{kind} {number}: {problem}")
