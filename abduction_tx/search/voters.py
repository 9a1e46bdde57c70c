"""`Voter`: a hypothesis for one view of an episode, what it predicts, and how well the network reads that view."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from abduction_tx.models.abduction import rows_right, token_losses
from abduction_tx.models.base import Network
from abduction_tx.models.every_pair import decode_from_others
from abduction_tx.search.base import Chain, join
from abduction_tx.tasks.base import PAD, Batch, Task
from abduction_tx.tasks.views import View


class HeldOut(NamedTuple):
    "How well each example is predicted from the others. The first two are means over the examples."

    loss: float = 0.0  # −log p(y | x, the others)
    right: float = 0.0  # the share that come out wholly right. A lone example cannot.
    worst: float = 0.0  # the largest loss of any one symbol: how sure the surest mistake was


def hold_out(network: Network, inputs: Tensor, outputs: Tensor) -> list[HeldOut]:
    "For each episode, from its examples [episodes, examples, length]."
    examples = inputs.shape[1]
    if examples == 1:
        return [HeldOut()] * len(inputs)
    if network.config.mean == "union":
        others = ~torch.eye(examples, dtype=torch.bool, device=inputs.device)
        log_probs = network.decode(network.hypothesise(inputs, outputs), inputs, outputs, others)
    else:
        log_probs = decode_from_others(network, network.encode(inputs, outputs).mean(), inputs, outputs)
    of_symbols = token_losses(log_probs, outputs)
    losses = of_symbols.sum(-1).mean(-1)
    right = rows_right(log_probs.argmax(-1), outputs).float().mean(-1)
    return list(map(HeldOut, losses.tolist(), right.tolist(), of_symbols.amax((1, 2)).tolist()))


@dataclass(frozen=True)
class Viewed:
    "An episode in one view. `batch` is a batch of one."

    batch: Batch
    view: View = View()

    @classmethod
    def of(cls, task: Task, batch: Batch, view: View) -> "Viewed":
        outputs = batch.outputs.clone()
        outputs[0, : batch.examples] = task.redraw(outputs[0, : batch.examples], view.apply)
        inputs = task.redraw(batch.inputs[0], view.apply)[None]
        return cls(replace(batch, inputs=inputs, outputs=outputs), view)


def examples_of(episodes: Sequence[Viewed]) -> tuple[Tensor, Tensor]:
    "The examples' inputs and outputs, each [episodes, examples, length]."
    shown = episodes[0].batch.examples
    inputs = torch.cat([episode.batch.inputs[:, :shown] for episode in episodes])
    outputs = torch.cat([episode.batch.outputs[:, :shown] for episode in episodes])
    return inputs, outputs


@dataclass(frozen=True)
class Voter:
    "Everything here is in the terms of the voter's own view."

    episode: Viewed
    chain: Chain
    stages: tuple[Tensor, ...]  # what each link makes of every input: [pairs, length]
    log_probs: Tensor  # of the last link's symbols: [pairs, length, symbols]
    held_out: HeldOut

    @property
    def explains(self) -> bool:
        batch = self.episode.batch
        return bool(rows_right(self.stages[-1], batch.outputs[0])[: batch.examples].all())


def rows_at_once(network: Network, length: int) -> int:
    "How many rows of this length to work on together. It bounds the memory, however many episodes there are."
    numbers_in_a_row = length * network.config.width * network.config.decoder_layers
    on_a_cpu = max(1, min(128, 2_000_000 // numbers_in_a_row))
    return 8 * on_a_cpu if next(network.parameters()).is_cuda else on_a_cpu


def trimmed(symbols: Tensor, task: Task) -> Tensor:
    "Outputs [..., length] with `PAD` after their end."
    if task.end_symbol is None:
        return symbols
    ends = (symbols == task.end_symbol).long()
    return symbols.masked_fill(ends.cumsum(-1) > ends, PAD)


def _apply(network: Network, links: list[Chain], place: int, rows: Tensor, length: int) -> tuple[Tensor, Tensor]:
    "What the link at a `place` in each chain makes of its `rows` [chains, rows, cells], and the log-probabilities."
    hypotheses = join([chain.links[place] for chain in links])
    symbols, log_probs = [], []
    for some in rows.split(max(1, 2 * rows_at_once(network, rows.shape[-1]) // len(rows)), 1):
        if network.adapter.autoregressive:
            symbols.append(network.predict(hypotheses, some, length))
            log_probs.append(network.decode(hypotheses, some, symbols[-1]))
        else:
            log_probs.append(network.decode(hypotheses, some, some.new_zeros(*some.shape[:2], length)))
            symbols.append(network.adapter.choose(log_probs[-1].flatten(0, 1)).unflatten(0, some.shape[:2]))
    return torch.cat(symbols, 1), torch.cat(log_probs, 1)


@torch.no_grad()
def make_voters(network: Network, episodes: list[Viewed], chains: list[Chain], checks: list[HeldOut]) -> list[Voter]:
    "Run each chain on every input of its episode. Episodes have one shape, and are decoded together if they can be."
    if len({len(chain.links) for chain in chains}) > 1:
        each = zip(episodes, chains, checks, strict=True)
        return [make_voters(network, [episode], [chain], [check])[0] for episode, chain, check in each]
    rows = torch.cat([episode.batch.inputs for episode in episodes])
    stages = []
    for place in range(len(chains[0].links)):
        rows, log_probs = _apply(network, chains, place, rows, episodes[0].batch.outputs.shape[-1])
        stages.append(rows)
    return list(map(Voter, episodes, chains, zip(*stages, strict=True), log_probs, checks))
