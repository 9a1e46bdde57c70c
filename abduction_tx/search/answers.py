"""What a search finds, and the answers that it leads to, decoded a few rows at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from abduction_tx.errors import AbductionError
from abduction_tx.models.abduction import rows_right
from abduction_tx.models.base import Network
from abduction_tx.nvib.dirichlet import MASKED, Mixture
from abduction_tx.tasks.base import Batch


@dataclass(frozen=True)
class Found:
    "What a search found for one episode. Each mixture is a batch of one."

    hypothesis: Mixture
    steps: int = 0  # gradient steps spent
    path: tuple["Found", ...] = ()  # all that the search met on its way, if it was asked to keep that
    before: tuple[Mixture, ...] = ()  # in a chain, the hypotheses that are applied first
    names: tuple[str, ...] = ()  # in a chain, one for each of its steps


@dataclass(frozen=True)
class Library:
    "Hypotheses that a model is known to apply well."

    hypotheses: Mixture  # [entries, components, ...]
    names: tuple[str, ...]  # labels for people, which no search reads

    def to(self, device: torch.device | str) -> "Library":
        return Library(self.hypotheses.to(device), self.names)


@dataclass(frozen=True)
class Answer:
    "What the decoder makes of every input of an episode."

    found: Found
    outputs: Tensor  # [pairs, length]
    log_probs: Tensor  # [pairs, length, symbols]
    explains: bool  # are the examples reproduced?
    stages: tuple[Tensor, ...]  # the inputs, and in a chain the rows after each step but the last

    @property
    def between(self) -> tuple[Tensor, ...]:
        return self.stages[1:]

    @property
    def last_inputs(self) -> Tensor:
        return self.stages[-1]


def join(hypotheses: Sequence[Mixture]) -> Mixture:
    "Batches of hypotheses as one batch. Those with fewer components get more, which have no weight."
    vectors = pad_sequence([each for batch in hypotheses for each in batch.vectors], batch_first=True)
    log_weights = [each for batch in hypotheses for each in batch.log_weights]
    return Mixture(vectors, pad_sequence(log_weights, batch_first=True, padding_value=MASKED))


def rows_at_once(network: Network, length: int) -> int:
    "How many rows of this length to work on together. It bounds the memory, however many episodes there are."
    numbers_in_a_row = length * network.config.width * network.config.decoder_layers
    on_a_cpu = max(1, min(128, 2_000_000 // numbers_in_a_row))
    return 8 * on_a_cpu if next(network.parameters()).is_cuda else on_a_cpu


def apply(network: Network, hypotheses: Mixture, inputs: Tensor, length: int) -> tuple[Tensor, Tensor]:
    "H(x) for `inputs` [hypotheses, rows, cells], and its log-probabilities."
    outputs, log_probs = [], []
    size = max(1, 2 * rows_at_once(network, inputs.shape[-1]) // len(inputs))
    for rows in inputs.split(size, 1):
        if network.adapter.autoregressive:
            outputs.append(network.predict(hypotheses, rows, length))
            log_probs.append(network.decode(hypotheses, rows, outputs[-1]))
        else:
            log_probs.append(network.decode(hypotheses, rows, rows.new_zeros(*rows.shape[:2], length)))
            outputs.append(network.adapter.choose(log_probs[-1].flatten(0, 1)).unflatten(0, rows.shape[:2]))
    return torch.cat(outputs, 1), torch.cat(log_probs, 1)


def _stages(network: Network, hypotheses: Sequence[Mixture], inputs: Tensor) -> list[Tensor]:
    "One episode's `inputs` [pairs, cells], and then what each hypothesis in turn makes of them."
    stages = [inputs]
    for hypothesis in hypotheses:
        outputs, _ = apply(network, hypothesis, stages[-1][None], inputs.shape[-1])
        stages.append(outputs[0])
    return stages


@torch.no_grad()
def decode_answers(network: Network, found: Sequence[Found], batch: Batch) -> list[Answer]:
    "Apply what was `found` for each episode to all of its inputs."
    is_sound = isinstance(found, Sequence) and all(isinstance(each, Found) for each in found)
    if not is_sound or [each.hypothesis.vectors.shape[:-2] for each in found] != [(1,)] * len(batch.inputs):
        raise AbductionError("a search must return a list with a Found for each episode, each with a batch of one")
    stages = [_stages(network, each.before, inputs) for each, inputs in zip(found, batch.inputs, strict=True)]
    last_inputs = torch.stack([each[-1] for each in stages])
    hypotheses = join([each.hypothesis for each in found])
    outputs, log_probs = apply(network, hypotheses, last_inputs, batch.outputs.shape[-1])
    explains = rows_right(outputs, batch.outputs)[:, : batch.examples].all(-1).tolist()
    return list(map(Answer, found, outputs, log_probs, explains, map(tuple, stages)))
