"""The generator and the tokens, joined into the one object that the trainer and the solver see."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache, partial
from random import Random
from typing import Any, Self

import numpy as np
import torch

from abduction_tx.config import check_number
from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.tasks.base import PAD, Adapter, Batch, Task, as_episodes, check_pairs
from abduction_tx.tasks.grammar import rules
from abduction_tx.tasks.grammar.rules import COLOURS, EXAMPLES, LONGEST, PAIRS, WORDS
from abduction_tx.tasks.grammar.tokens import END, PAIRED, UNPAIRED, UNSEEN, Rows, WordTokens, number_symbols


def _rows(items: Sequence[Sequence[str]], names: Sequence[str]) -> Rows:
    "Each name's place in `names`, padded: [items, places]."
    numbers = {name: number for number, name in enumerate(names)}
    lengths = np.fromiter(map(len, items), int, len(items))
    rows = np.full((len(items), LONGEST), PAD)
    rows[np.arange(LONGEST) < lengths[:, None]] = [numbers[name] for item in items for name in item]
    return rows


def _renumber(sentences: Rows, meanings: Rows, examples: int, paired: bool = True) -> tuple[Batch, Rows]:
    "Episodes [episodes, pairs, places] in the numbers that their examples suggest, and each colour's new number."
    words, colours = number_symbols(sentences[:, :examples], meanings[:, :examples])
    if not paired:
        words, colours = (np.where(new == UNSEEN, UNSEEN, np.arange(new.shape[1])) for new in (words, colours))
    episode = np.arange(len(sentences))[:, None, None]
    inputs = np.where(sentences == PAD, PAD, words[episode, sentences])
    outputs = np.where(meanings == PAD, PAD, colours[episode, meanings])
    first_empty = (meanings[..., 1:] == PAD) & (meanings[..., :-1] != PAD)
    outputs[..., 1:][first_empty] = END
    return Batch(torch.from_numpy(inputs), torch.from_numpy(outputs), examples), colours


_SPLITS = ("train", "validation", "test", "train-mixed", "train-unpaired")


def _read_split(split: str) -> tuple[str, int]:
    "Which grammars a split draws from, and how many examples it shows."
    grammars, _, ending = split.partition("-")
    if split in _SPLITS:
        return grammars, EXAMPLES
    if grammars in _SPLITS and ending in map(str, range(1, EXAMPLES + 1)):
        return grammars, int(ending)
    raise AbductionError(f"grammar has no split {split!r}; use {', '.join(_SPLITS)}, or test-1 to test-14")


def _draw(count: int, split: str, random: Random) -> Iterator[Episode]:
    "Episodes for people, each named after how many of its functions take a phrase."
    grammars, examples = _read_split(split)
    for number in range(count):
        grammar = rules.draw_grammar(grammars, random)
        recursive = sum("x1" in rule.left for rule in grammar.rules[:-1])
        yield replace(rules.draw_episode(grammar, random, examples), id=f"{recursive}-recursive#{number}")


def _sample(count: int, split: str, functions: int, rng: np.random.Generator) -> Batch:
    grammars, examples = _read_split(split)
    random = Random(int(rng.integers(1 << 62)))
    pairs = []
    for _ in range(count):
        pairs += rules.draw_pairs(rules.draw_grammar(grammars, random, functions), random)
    sentences = _rows([sentence for sentence, _ in pairs], WORDS).reshape(count, PAIRS, LONGEST)
    meanings = _rows([meaning for _, meaning in pairs], COLOURS).reshape(count, PAIRS, LONGEST)
    queries = np.tile(np.arange(EXAMPLES, PAIRS), (count, 1))
    if split == "train-mixed":
        examples = EXAMPLES if rng.random() < 0.7 else int(rng.integers(1, EXAMPLES, 2).max())
        weights = (sentences[:, EXAMPLES:] != PAD).sum(-1) ** 2
        queries = EXAMPLES + (rng.exponential(size=weights.shape) / weights).argsort()[:, :6]
    episode = np.arange(count)[:, None]
    kept = np.concatenate([np.tile(np.arange(examples), (count, 1)), queries], 1)
    return _renumber(sentences[episode, kept], meanings[episode, kept], examples, split != "train-unpaired")[0]


def _misfit(pair: Pair) -> str | None:
    sides = {"words": pair.input} if pair.output is None else {"words": pair.input, "colours": pair.output}
    for unit, side in sides.items():
        if not isinstance(side, tuple) or not all(isinstance(name, str) for name in side):
            return f"not a list of {unit}, but the grammar model solves sentences"
        if not 0 < len(side) <= LONGEST:
            return f"{len(side)} {unit} in a row, but the grammar model takes 1 to {LONGEST}"
    return None


def _vocabulary(episode: Episode) -> tuple[list[str], list[str]]:
    "An episode's words, and its examples' colours, in order of appearance. Refuses what the model cannot take."
    check_pairs(replace(episode, queries=episode.canonical().queries), _misfit)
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
    sentences = _rows([pair.input for pair in episode.examples + episode.queries], words)[None]
    outputs = [pair.output or () for pair in episode.examples + episode.queries]
    writable = [output if len(output) <= LONGEST and set(output) <= set(colours) else () for output in outputs]
    meanings = _rows(writable, colours)[None]  # an answer that the model could not give counts as unknown
    batch, numbers = _renumber(sentences, meanings, len(episode.examples))
    return batch, dict(zip(numbers[0].tolist(), colours, strict=False))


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


def _named(names: Sequence[str], symbols: list[int]) -> Item:
    "A sampled batch has lost its names, so each symbol gets the word or colour of its number."
    return tuple(names[symbol] if symbol < len(names) else "?" for symbol in symbols if symbol not in (PAD, END))


_RECIPE = {"split": "train-mixed", "targets": "queries", "batch_size": 32, "muon_rate": 0.008, "decay": 0.6}
_COMPACT = _RECIPE | {"encoder_layers": 2, "decoder_layers": 5, "dirichlet_weight": 1e-4, "gaussian_weight": 1e-5}
_PRESETS: dict[str, dict[str, Any]] = {
    "quick": _COMPACT | {"steps": 800},
    "cpu": _COMPACT | {"steps": 8000},
    "plain": {"split": "train-unpaired", "batch_size": 8, "steps": 8000, "curriculum": 0.5},
    "paper": {"split": "train-unpaired", "decoder_layers": 4},  # Table 5
}


class Grammars(Task):
    "Grammar induction. Besides `splits`, a name such as `test-5` keeps only the first 5 examples."

    name = "grammar"
    kind = "words"
    symbols = END + 1
    end_symbol = END
    input_length = output_length = LONGEST
    most_examples = EXAMPLES
    functions = 3  # of the grammars that `sample` draws
    splits = _SPLITS
    search: dict[str, Any] = {"steps": 30}
    presets = _PRESETS

    def sample(self, count: int, split: str, rng: np.random.Generator) -> Batch:
        return _sample(count, split, self.functions, rng)

    def easier(self, difficulty: float, rng: np.random.Generator) -> Self:
        return self.variant(functions=int(self.functions * difficulty))

    def draw(self, count: int, split: str = "train", seed: int = 0) -> list[Episode]:
        "Episodes in words. One seed gives the same grammars and queries for any number of examples."
        check_number("count", count)
        check_number("seed", seed, least=-math.inf)
        return list(_draw(count, split, Random(seed)))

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
        return as_episodes(batch, partial(_named, WORDS), partial(_named, COLOURS))
