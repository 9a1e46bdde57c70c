"""`Words`: the task of sentences over a vocabulary that was gathered from somebody's files."""

# The grammar task numbers words afresh in each episode, so it takes any words, but only a few at a time. Here every
# word has a symbol of its own, so sentences can be long, and a word keeps its meaning from one episode to the next.

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.tasks.base import PAD, Batch, Task

MOST_WORDS = 10_000
LONGEST_SENTENCE = 128


@dataclass(frozen=True)
class Vocabulary:
    "The words that a model knows, and how many it takes on each side of a pair."

    words: list[str]
    longest_input: int
    longest_output: int


def gather_vocabulary(episodes: Iterable[Episode]) -> Vocabulary:
    "Of episodes of words that have all their answers."
    words: set[str] = set()
    longest_input = longest_output = 1
    for episode in episodes:
        for pair in episode.examples + episode.queries:
            output = pair.output or ()
            if max(len(pair.input), len(output)) <= LONGEST_SENTENCE:
                words.update(word for word in pair.input + output if isinstance(word, str))
                longest_input = max(longest_input, len(pair.input))
                longest_output = max(longest_output, len(output))
        if len(words) > MOST_WORDS:
            raise AbductionError(f"more than the limit of {MOST_WORDS:,} different words; use fewer")
    return Vocabulary(sorted(words), longest_input, longest_output)


_END = 0  # follows an output's last word
_TOKENS = {"plain_tokens": True, "positions": "rotary", "encoder_layers": 2}


class Words(Task):
    "Sentences over a fixed vocabulary, with one token a word."

    name = "words"
    kind = "words"
    search: dict[str, Any] = {"steps": 30}
    presets: dict[str, dict[str, Any]] = {"quick": _TOKENS, "cpu": _TOKENS}

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.numbers = {word: number for number, word in enumerate(vocabulary.words, _END + 1)}
        self.symbols = len(vocabulary.words) + 1
        self.input_length = vocabulary.longest_input
        self.output_length = vocabulary.longest_output + 1

    def sample(self, count: int, split: str, rng: np.random.Generator) -> Batch:
        raise AbductionError("this model learned its words from files, and cannot make up episodes; give it files")

    def numbered(self, sentence: Item, longest: int) -> list[int]:
        if not 0 < len(sentence) <= longest:
            raise AbductionError(f"{len(sentence)} words in a row, but this model takes 1 to {longest} there")
        for word in sentence:
            if not isinstance(word, str):
                raise AbductionError("not a list of words, but this model solves sentences")
            if word not in self.numbers:
                raise AbductionError(f"the word {word!r} is not among the {len(self.numbers)} that this model learned")
        return [self.numbers[word] for word in sentence]

    def encode(self, episode: Episode) -> Batch:
        pairs = episode.examples + episode.queries
        inputs = torch.full((1, len(pairs), self.input_length), PAD)
        outputs = torch.full((1, len(pairs), self.output_length), PAD)
        for place, pair in enumerate(pairs):
            sentence = self.numbered(pair.input, self.vocabulary.longest_input)
            inputs[0, place, : len(sentence)] = torch.tensor(sentence)
            if pair.output is not None:
                meaning = [*self.numbered(pair.output, self.vocabulary.longest_output), _END]
                outputs[0, place, : len(meaning)] = torch.tensor(meaning)
        return Batch(inputs, outputs, len(episode.examples))

    def decode(self, symbols: list[int], episode: Episode, pair: Pair) -> Item:
        length = [*symbols, _END].index(_END)
        return tuple(self.vocabulary.words[symbol - 1] for symbol in symbols[:length])

    def doubts(self, episode: Episode, query: Pair, prediction: Item) -> list[str]:
        limit = self.vocabulary.longest_output
        if len(prediction) > limit:
            return [f"the answer did not end within the model's limit of {limit} words, and is cut short"]
        return [] if prediction else ["the answer is empty"]
