"""`Task`, which draws episodes as tensors, and `Adapter`, which turns their symbols into vectors and back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from abduction_tx.config import check_number
from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.nvib.dirichlet import MASKED
from abduction_tx.tasks.views import View

PAD = -1  # a position that holds nothing, or an answer that is not known


@dataclass(frozen=True)
class Batch:
    "Episodes of one shape. The first `examples` pairs of each are its examples, and the rest its queries."

    inputs: Tensor  # [episodes, pairs, input length], int64
    outputs: Tensor  # [episodes, pairs, output length], int64
    examples: int
    rules: tuple[str, ...] = ()  # each episode's rule, for reports; never shown to a network

    @classmethod
    def join(cls, batches: Sequence["Batch"]) -> "Batch":
        "Batches of one shape, as one."
        inputs = torch.cat([batch.inputs for batch in batches])
        outputs = torch.cat([batch.outputs for batch in batches])
        return cls(inputs, outputs, batches[0].examples)

    def shown(self) -> tuple[Tensor, Tensor]:
        "The examples' inputs and outputs, each [episodes, examples, length]."
        return self.inputs[:, : self.examples], self.outputs[:, : self.examples]

    def to(self, device: torch.device | str) -> "Batch":
        to_gpu = torch.device(device).type == "cuda"
        inputs = self.inputs.to(device, non_blocking=to_gpu)
        outputs = self.outputs.to(device, non_blocking=to_gpu)
        return replace(self, inputs=inputs, outputs=outputs)

    def pin_memory(self) -> "Batch":
        return replace(self, inputs=self.inputs.pin_memory(), outputs=self.outputs.pin_memory())


@dataclass(frozen=True)
class Tokens:
    "Embedded rows, ready for transformer blocks."

    vectors: Tensor  # [rows, tokens, width]
    bias: Tensor | None = None  # added to self-attention scores; broadcasts to [rows, heads, tokens, tokens]
    present: Tensor | None = None  # [rows, tokens], False for padding, which gets no component in the posterior
    context: Tensor | None = None  # whatever the adapter's own `read_out` needs
    angles: Tensor | None = None  # [tokens, head size / 2], for rotary positions

    def between(self, start: int, stop: int) -> "Tokens":
        "Some of the tokens, with their bias toward all tokens before `stop`."
        bias = None if self.bias is None else self.bias[..., start:stop, :stop]
        angles = None if self.angles is None else self.angles[start:stop]
        return Tokens(self.vectors[:, start:stop], bias, context=self.context, angles=angles)


class Adapter(nn.Module):
    "The part of a network that belongs to a task: embeddings, position bias and readout."

    autoregressive = False  # does `embed_queries` look at earlier output symbols?
    search: dict[str, Any] = {}  # the fields of the search configuration that these tokens change

    def embed_pairs(self, inputs: Tensor, outputs: Tensor) -> Tokens:
        "The encoder's tokens, from [rows, input length] and [rows, output length]."
        raise NotImplementedError

    def embed_queries(self, inputs: Tensor, outputs: Tensor) -> Tokens:
        "The decoder's tokens. The prediction at a position may depend only on the `outputs` before it."
        raise NotImplementedError

    def read_out(self, hidden: Tensor, tokens: Tokens) -> Tensor:
        "Log-probabilities [rows, output length, symbols] from the decoder's last layer."
        raise NotImplementedError

    def choose(self, log_probs: Tensor) -> Tensor:
        "The answer [rows, output length] that these log-probabilities stand for."
        return log_probs.argmax(-1)

    def cross_bias(self) -> Tensor | None:
        "A constant [decoder tokens, components of one pair, the prior last] for cross-attention, if any."
        return None


class SequenceTokens(Adapter):
    "One token per symbol, the input's and then the output's, decoded left to right with a linear readout."

    autoregressive = True
    search = {"keep_first_guess": True}
    head: nn.Linear

    def embed(self, inputs: Tensor, outputs: Tensor, for_decoder: bool) -> Tokens:
        "A vector for each symbol in its position."
        raise NotImplementedError

    def embed_pairs(self, inputs: Tensor, outputs: Tensor) -> Tokens:
        present = torch.cat([inputs, outputs], -1) != PAD
        bias = torch.where(present, 0.0, MASKED)[:, None, None]
        return replace(self.embed(inputs, outputs, for_decoder=False), bias=bias, present=present)

    def embed_queries(self, inputs: Tensor, outputs: Tensor) -> Tokens:
        earlier = F.pad(outputs, (1, -1), value=PAD)  # outputs move one place right
        place = torch.arange(inputs.shape[-1] + outputs.shape[-1], device=inputs.device)
        future = (place >= inputs.shape[-1]) & (place > place[:, None])  # [query, key]
        padding = F.pad(inputs == PAD, (0, outputs.shape[-1]))  # [rows, key]
        bias = torch.where(future | padding[:, None, None], MASKED, 0.0)
        return replace(self.embed(inputs, earlier, for_decoder=True), bias=bias, context=outputs)

    def read_out(self, hidden: Tensor, tokens: Tokens) -> Tensor:
        assert tokens.context is not None
        output_length = tokens.context.shape[-1]
        logits = self.head(hidden[:, -output_length:])
        return logits.to(self.head.weight.dtype).log_softmax(-1)


class PlainTokens(SequenceTokens):
    "The paper's tokens: every place in a pair has a learned position of its own."

    def __init__(self, symbols: int, length: int, width: int) -> None:
        super().__init__()
        self.encoder_symbols = nn.Embedding(symbols + 1, width)
        self.decoder_symbols = nn.Embedding(symbols + 1, width)
        self.encoder_positions = nn.Parameter(torch.randn(length, width))
        self.decoder_positions = nn.Parameter(torch.randn(length, width))
        self.head = nn.Linear(width, symbols)

    def embed(self, inputs: Tensor, outputs: Tensor, for_decoder: bool) -> Tokens:
        symbol_table = self.decoder_symbols if for_decoder else self.encoder_symbols
        position_table = self.decoder_positions if for_decoder else self.encoder_positions
        symbols = symbol_table(torch.cat([inputs, outputs], -1) + 1)
        positions = torch.cat([position_table[: inputs.shape[-1]], position_table.flip(0)[: outputs.shape[-1]]])
        return Tokens(symbols + positions)


class Task:
    "A family of puzzles. A subclass sets the four sizes and names below and writes `sample`; the rest has defaults."

    name: str
    symbols: int  # inputs and outputs hold 0 to symbols - 1
    input_length: int  # the longest input, in tokens
    output_length: int
    kind: str | None = None  # the kind of episode that it takes; None leaves the decision to `encode`
    end_symbol: int | None = None  # if there is one, nothing after it in an output counts
    most_examples: int = 32  # an episode with more is refused
    splits: tuple[str, ...] = ("train", "validation", "test")
    presets: dict[str, dict[str, Any]] = {}  # by preset: the fields of the recipe that this task changes
    search: dict[str, Any] = {}  # the fields of the search configuration that this task changes
    pads_when_easier = False  # does `easier` leave places empty, which only plain tokens can show?
    library_rules: tuple[str, ...] = ()  # rules that can be chained; `sample` takes each as a split

    def sample(self, count: int, split: str, rng: np.random.Generator) -> Batch:
        "Draw `count` episodes from a split."
        raise NotImplementedError

    def training_batch(self, most: int, split: str, rng: np.random.Generator) -> Batch:
        "The episodes of a training step. A task may draw fewer when they are large."
        return self.sample(most, split, rng)

    def view(self, number: int) -> View:
        "One of the ways to show an episode that leave its rule a rule of this task. View 0 changes nothing."
        return View()

    def redraw(self, symbols: Tensor, change: Callable[[Item], Item]) -> Tensor:
        "Encoded inputs or outputs [rows, length] after a view's `change`. Only a task that offers views needs this."
        return symbols

    def seeded(self, seed: int) -> "Task":
        "The task as a run with this seed sees it. Only tasks whose splits vary with the seed need this."
        return self

    def easier(self, difficulty: float, rng: np.random.Generator) -> "Task":
        "The task as a curriculum shows it, for a `difficulty` that rises from 0 to 1."
        return self

    def accepts(self, episode: Episode) -> bool:
        "Is the episode of this task's kind? It may still be too large, which `encode` reports."
        return self.kind in (None, episode.kind)

    def doubts(self, episode: Episode, query: Pair, prediction: Item) -> list[str]:
        "Reasons why this is no real answer, such as a cut at a limit. With any, its confidence is next to nothing."
        return []

    def follows(self, rule: str, before: Item, after: Item) -> bool:
        "Does this one of `library_rules` take `before` to `after`? It only decides whether a step is shown by name."
        return False

    def adapter(self, width: int, heads: int, plain: bool) -> Adapter:
        "The task's tokens, or the paper's if `plain`."
        return PlainTokens(self.symbols, self.input_length + self.output_length, width)

    def encode(self, episode: Episode) -> Batch:
        "A batch of one, with `PAD` for unknown answers. Raises `AbductionError` if the episode does not fit."
        pairs = episode.examples + episode.queries
        inputs = [_checked(pair.input, self.input_length, self) for pair in pairs]
        outputs = [_checked(pair.output, self.output_length, self) for pair in pairs]
        return Batch(torch.tensor([inputs]), torch.tensor([outputs]), len(episode.examples))

    def decode(self, symbols: list[int], episode: Episode, pair: Pair) -> Item:
        "Turn the symbols predicted for one `pair` of an encoded `episode` back into an output."
        return tuple(symbols)

    def episodes(self, batch: Batch) -> list[Episode]:
        "A sampled batch as episodes, with answers, each named after its rule."
        return as_episodes(batch, batch.inputs.tolist(), batch.outputs.tolist())

    def draw(self, count: int, split: str = "train", seed: int = 0) -> list[Episode]:
        "`count` episodes from a split, ready to show or solve."
        check_number("count", count)
        check_number("seed", seed)
        rng = np.random.default_rng(seed)
        batches = (self.sample(1, split, rng) for _ in range(count))
        return [episode for batch in batches for episode in self.episodes(batch)]


def as_episodes(batch: Batch, inputs: Sequence[Sequence[Any]], outputs: Sequence[Sequence[Any]]) -> list[Episode]:
    "Pair up `inputs` and `outputs` [episode][pair], which are the batch's rows in the form that people read."
    rules = batch.rules or ("",) * len(inputs)
    episodes = []
    for xs, ys, rule in zip(inputs, outputs, rules, strict=True):
        pairs = tuple(map(Pair, xs, ys))
        episodes.append(Episode(pairs[: batch.examples], pairs[batch.examples :], rule))
    return episodes


def _checked(item: Item | None, length: int, task: Task) -> list[int]:
    if item is None:
        return [PAD] * length
    if len(item) != length or not all(isinstance(symbol, int) and 0 <= symbol < task.symbols for symbol in item):
        raise AbductionError(f"the {task.name} model needs {length} whole numbers from 0 to {task.symbols - 1} here")
    return list(item)
