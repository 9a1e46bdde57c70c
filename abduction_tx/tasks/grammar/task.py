"""The generator and the tokens, joined into the one object that the trainer and the solver see."""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from abduction_tx.config import check_number
from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.tasks.base import PAD, Adapter, Batch, Task, as_episodes
from abduction_tx.tasks.grammar.rules import COLOURS, LONGEST, WORDS, draw_episode, draw_grammar, draw_pairs
from abduction_tx.tasks.grammar.tokens import END, PAIRED, UNPAIRED, UNSEEN, WordTokens, number_symbols

_Rows = NDArray[np.int64]


def _rows(items: Sequence[Sequence[str]], names: Sequence[str]) -> _Rows:
    "Each name's place in `names`, padded: [items, places]."
    numbers = {name: number for number, name in enumerate(names)}
    lengths = np.fromiter(map(len, items), int, len(items))
    rows = np.full((len(items), LONGEST), PAD)
    rows[np.arange(LONGEST) < lengths[:, None]] = [numbers[name] for item in items for name in item]
    return rows


def _renumber(rows: _Rows, numbers: _Rows) -> _Rows:
    "Look up `rows` [episodes, pairs, places] in each episode's own `numbers`."
    episode = np.arange(len(rows))[:, None, None]
    return np.where(rows == PAD, PAD, numbers[episode, rows])


def _batch(sentences: _Rows, meanings: _Rows, examples: int, words: _Rows, colours: _Rows) -> Batch:
    "Renumber both sides, and put `END` after every output that has room for it."
    outputs = _renumber(meanings, colours)
    first_empty = (meanings[..., 1:] == PAD) & (meanings[..., :-1] != PAD)
    outputs[..., 1:][first_empty] = END
    return Batch(torch.from_numpy(_renumber(sentences, words)), torch.from_numpy(outputs), examples)


_EXAMPLES = 14
_PAIRS = 24
_HARD_QUERIES = 6


def _read_split(split: str) -> tuple[str, int]:
    "Which grammars a split draws from, and how many examples it shows."
    grammars, _, ending = split.partition("-")
    if split in Grammars.splits:
        return grammars, _EXAMPLES
    if grammars in ("train", "validation", "test") and ending in map(str, range(1, _EXAMPLES + 1)):
        return grammars, int(ending)
    raise AbductionError(
        f"grammar has no split {split!r}; use {', '.join(Grammars.splits)}, or test-1 to test-14 for fewer examples"
    )


def _sample(count: int, split: str, functions: int, rng: np.random.Generator) -> Batch:
    grammars, examples = _read_split(split)
    random = Random(int(rng.integers(1 << 62)))
    pairs = []
    for _ in range(count):
        pairs += draw_pairs(draw_grammar(grammars, random, functions=functions), random)
    sentences = _rows([sentence for sentence, _ in pairs], WORDS).reshape(count, _PAIRS, LONGEST)
    meanings = _rows([meaning for _, meaning in pairs], COLOURS).reshape(count, _PAIRS, LONGEST)
    queries = np.tile(np.arange(_EXAMPLES, _PAIRS), (count, 1))
    if split == "train-mixed":
        examples = _EXAMPLES if rng.random() < 0.7 else int(rng.integers(1, _EXAMPLES, 2).max())
        weights = (sentences[:, _EXAMPLES:] != PAD).sum(-1) ** 2
        queries = _EXAMPLES + (rng.exponential(size=weights.shape) / weights).argsort()[:, :_HARD_QUERIES]
    words, colours = number_symbols(sentences[:, :examples], meanings[:, :examples])
    if split == "train-unpaired":
        words, colours = (np.where(new == UNSEEN, UNSEEN, np.arange(new.shape[1])) for new in (words, colours))
    episode = np.arange(count)[:, None]
    kept = np.concatenate([np.tile(np.arange(examples), (count, 1)), queries], 1)
    return _batch(sentences[episode, kept], meanings[episode, kept], examples, words, colours)


def _problem(pair: Pair, is_example: bool) -> str | None:
    "Why the model cannot take this pair, if it cannot."
    sides = {"words": pair.input}
    if is_example:
        sides["colours"] = pair.output or ()
    for unit, side in sides.items():
        if not isinstance(side, tuple) or not all(isinstance(name, str) for name in side):
            return f"not a list of {unit}, but the grammar model solves sentences"
        if not 0 < len(side) <= LONGEST:
            return f"{len(side)} {unit} in a row, but the grammar model takes 1 to {LONGEST}"
    return None


def _vocabulary(episode: Episode) -> tuple[list[str], list[str]]:
    "An episode's words, and its examples' colours, in order of appearance. Refuses what the model cannot take."
    for kind, group in (("example", episode.examples), ("query", episode.queries)):
        for number, pair in enumerate(group, 1):
            if problem := _problem(pair, kind == "example"):
                raise AbductionError(f"{kind} {number}: {problem}")
    words = list(dict.fromkeys(word for pair in episode.examples + episode.queries for word in pair.input))
    colours = list(dict.fromkeys(colour for pair in episode.examples for colour in pair.output or ()))
    shown = len({word for pair in episode.examples for word in pair.input})
    for found, limit, unit in ((words, PAIRED + UNPAIRED, "words"), (colours, PAIRED, "colours")):
        if len(found) > limit:
            raise AbductionError(f"{len(found)} different {unit}, but the grammar model knows at most {limit}")
    if shown > len(colours) + UNPAIRED:
        raise AbductionError(
            f"the examples have {shown} words for {len(colours)} colours, but the grammar model knows at most "
            f"{UNPAIRED} function words, so at most {len(colours) + UNPAIRED} words here"
        )
    return words, colours


def _number(episode: Episode) -> tuple[Batch, dict[int, str]]:
    "An episode as a batch of one, and the colour that each symbol stands for."
    words, colours = _vocabulary(episode)
    shown = len(episode.examples)
    sentences = _rows([pair.input for pair in episode.examples + episode.queries], words)[None]
    outputs = [pair.output or () for pair in episode.examples + episode.queries]
    writable = [output if len(output) <= LONGEST and set(output) <= set(colours) else () for output in outputs]
    meanings = _rows(writable, colours)[None]  # an answer that the model could not give counts as unknown
    word_numbers, colour_numbers = number_symbols(sentences[:, :shown], meanings[:, :shown])
    names = dict(zip(colour_numbers[0].tolist(), colours, strict=False))
    return _batch(sentences, meanings, shown, word_numbers, colour_numbers), names


@lru_cache(1)  # an episode's pairs are decoded one after another
def _colour_names(episode: Episode) -> dict[int, str]:
    return _number(episode)[1]


def _doubts(episode: Episode, query: Pair, prediction: Item) -> Iterator[str]:
    shown = dict.fromkeys(word for pair in episode.examples for word in pair.input)
    unknown = [word for word in dict.fromkeys(query.input) if word not in shown]
    for word in unknown:
        similar = get_close_matches(word.casefold(), list(shown), 1)
        hint = f" (did you mean {similar[0]!r}?)" if similar else ""
        yield f"no example shows the word {word!r}{hint}, so the answer is a guess"
    if not unknown and (not prediction or set(prediction) - set(_colour_names(episode).values())):
        yield "the answer is empty, or has a colour that no example shows"
    if len(prediction) == LONGEST:
        yield f"the answer reached the model's limit of {LONGEST} colours, and may be cut short"


_COMPACT = {
    "split": "train-mixed",
    "targets": "queries",
    "batch_size": 32,
    "encoder_layers": 2,
    "decoder_layers": 5,
    "dirichlet_weight": 1e-4,
    "gaussian_weight": 1e-5,
    "muon_rate": 0.008,
    "decay": 0.6,
}


class Grammars(Task):
    "Grammar induction. Besides `splits`, a name such as `test-5` keeps only the first 5 examples."

    name = "grammar"
    kind = "words"
    symbols = END + 1
    end_symbol = END
    input_length = output_length = LONGEST
    most_examples = _EXAMPLES
    functions = 3  # of the grammars that `sample` draws
    splits = ("train", "validation", "test", "train-mixed", "train-unpaired")
    search: dict[str, Any] = {"steps": 30}
    presets: dict[str, dict[str, Any]] = {
        "quick": _COMPACT | {"steps": 800},
        "cpu": _COMPACT | {"steps": 8000},
        "plain": {"split": "train-unpaired", "batch_size": 8, "steps": 8000, "curriculum": 0.5},
        "paper": {"split": "train-unpaired", "decoder_layers": 4},  # Table 5
    }

    def sample(self, count: int, split: str, rng: np.random.Generator) -> Batch:
        return _sample(count, split, self.functions, rng)

    def easier(self, difficulty: float, rng: np.random.Generator) -> "Grammars":
        "Grammars with no function, then one, then two."
        task = copy(self)
        task.functions = int(self.functions * difficulty)
        return task

    def draw(self, count: int, split: str = "train", seed: int = 0) -> list[Episode]:
        "Episodes in words. One seed gives the same grammars and queries for any number of examples."
        check_number("count", count)
        check_number("seed", seed, least=-math.inf)
        grammars, examples = _read_split(split)
        random = Random(seed)
        episodes = []
        for number in range(count):
            grammar = draw_grammar(grammars, random)
            recursive = sum("x1" in rule.left for rule in grammar.rules[:-1])
            episodes.append(replace(draw_episode(grammar, random, examples), id=f"{recursive}-recursive#{number}"))
        return episodes

    def adapter(self, width: int, heads: int, plain: bool) -> Adapter:
        return super().adapter(width, heads, plain) if plain else WordTokens(width)

    def encode(self, episode: Episode) -> Batch:
        return _number(episode)[0]

    def decode(self, symbols: list[int], episode: Episode, pair: Pair) -> Item:
        "Colours up to `END`, with `?` for one that no example names."
        names = _colour_names(episode)
        length = [*symbols, END].index(END)
        return tuple(names.get(symbol, "?") for symbol in symbols[:length])

    def doubts(self, episode: Episode, query: Pair, prediction: Item) -> list[str]:
        return list(_doubts(episode, query, prediction))

    def episodes(self, batch: Batch) -> list[Episode]:
        "A sampled batch has lost its names, so each symbol gets the word or colour of its number."
        return as_episodes(batch, _named(batch.inputs, WORDS), _named(batch.outputs, COLOURS))


def _named(side: torch.Tensor, names: Sequence[str]) -> list[list[list[str]]]:
    name_of = dict(enumerate(names))

    def named(row: list[int]) -> list[str]:
        return [name_of.get(symbol, "?") for symbol in row if symbol not in (PAD, END)]

    return [[named(row) for row in episode] for episode in side.tolist()]
