"""Decode each pair of an episode from the mean of the other pairs' mixtures."""

import torch
from torch import Tensor

from abduction_tx.models.abduction import average
from abduction_tx.models.base import Network
from abduction_tx.nvib.dirichlet import Mixture


def decode_from_others(network: Network, mixtures: Mixture, inputs: Tensor, outputs: Tensor) -> Tensor:
    "Make every pair a target: decode each from the mean of the other pairs' `mixtures`."
    episodes, pairs = inputs.shape[:2]
    index = torch.arange(pairs, device=inputs.device)
    if network.config.mean == "union":
        return network.decode(average(mixtures), inputs, outputs, visible=index != index[:, None])
    # Each target becomes an episode of one row, with a hypothesis of its own.
    other_pairs = (index[:, None] + index[1:]) % pairs  # [target, pairs - 1]
    others = mixtures[:, other_pairs]
    others = Mixture(others.vectors.flatten(0, 1), others.log_weights.flatten(0, 1))
    hypotheses = average(others, "elementwise")
    log_probs = network.decode(hypotheses, inputs.flatten(0, 1)[:, None], outputs.flatten(0, 1)[:, None])
    return log_probs[:, 0].unflatten(0, (episodes, pairs))
