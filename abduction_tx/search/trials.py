"""`try_out` and `guess`: the decoding and encoding that a search for chains does, a few rows at a time."""

from typing import NamedTuple

import torch
from torch import Tensor

from abduction_tx.models.abduction import token_losses
from abduction_tx.models.base import Network
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.search.base import join
from abduction_tx.search.voters import hold_out

_ROWS_AT_ONCE = 108  # few enough that a layer's activations stay in the processor's cache


class Tried(NamedTuple):
    results: Tensor  # [hypotheses, rows, cells]
    losses: Tensor  # [hypotheses, rows]


def try_out(network: Network, hypotheses: Mixture, rows: Tensor, outputs: Tensor) -> Tried:
    "Apply each hypothesis to its rows [hypotheses, rows, cells], and score the results against `outputs`."
    size = max(1, _ROWS_AT_ONCE // rows.shape[1])
    results, losses = [], []
    for first in range(0, len(rows), size):
        some = rows[first : first + size]
        log_probs = network.decode(hypotheses[first : first + size], some, some)
        results.append(network.adapter.choose(log_probs.flatten(0, 1)).view_as(some))
        losses.append(token_losses(log_probs, outputs.expand_as(some)).sum(-1))
    return Tried(torch.cat(results), torch.cat(losses))


def _in_parts(states: Tensor) -> tuple[Tensor, ...]:
    return states.split(max(1, _ROWS_AT_ONCE // states.shape[1]))


def guess(network: Network, states: Tensor, outputs: Tensor) -> Mixture:
    "The encoder's own hypothesis for getting from each state [examples, cells] to `outputs`."
    return join([network.hypothesise(some, outputs.expand_as(some)) for some in _in_parts(states)])


def held_out_losses(network: Network, states: Tensor, outputs: Tensor) -> list[float]:
    "The loss of each state's `guess` on an example, when that is predicted from the other examples."
    return [held.loss for some in _in_parts(states) for held in hold_out(network, some, outputs.expand_as(some))]
