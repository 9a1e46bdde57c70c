"""How many of its components a trained encoder uses, and how far its posteriors are from the prior."""

import numpy as np
import torch
from torch import Tensor

from abduction_tx.nvib.kl import dirichlet_kl, gaussian_kl
from abduction_tx.solving import Model


def effective_number(log_weights: Tensor) -> Tensor:
    "The exponential of the weights' entropy: k for k equal weights, and 1 if one has all the weight."
    return torch.special.entr(log_weights.softmax(-1)).sum(-1).exp()


@torch.no_grad()
def component_use(model: Model, episodes: int, seed: int) -> dict[str, float]:
    "Means over the posteriors of single pairs of seen rules. The numbers of components leave out the prior."
    batch = model.task.sample(episodes, "train", np.random.default_rng(seed)).to(model.device)
    posterior = model.network.encode(batch.inputs, batch.outputs)
    expected = posterior.mean().log_weights  # [episodes, pairs, components]; the last is the prior
    sampled = posterior.sample(torch.Generator().manual_seed(seed)).log_weights
    effective = effective_number(expected[..., :-1])
    is_compound = torch.tensor([">" in rule for rule in batch.rules])
    by_pair = {
        "live": (posterior.pseudo_counts[..., :-1] > 0).sum(-1),
        "effective": effective,
        "effective_for_one_step": effective[~is_compound],
        "effective_for_two_steps": effective[is_compound],
        "effective_in_a_sample": effective_number(sampled[..., :-1]),
        "prior_weight": expected[..., -1].exp(),
        "dirichlet_kl": dirichlet_kl(posterior),  # Eq. 11 as it is written, with δ = 0
        "gaussian_kl": gaussian_kl(posterior),
    }
    measured = {name: values for name, values in by_pair.items() if values.numel()}  # a task may lack two-step rules
    return {name: round(float(values.float().mean()), 4) for name, values in measured.items()}
