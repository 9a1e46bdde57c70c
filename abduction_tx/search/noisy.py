"""Gradient search that is made to find a hypothesis which survives noise."""

import torch
from torch import Tensor

from abduction_tx.models.abduction import rows_right, token_losses
from abduction_tx.models.base import Network
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.search.base import Chain, Search
from abduction_tx.search.config import SearchConfig
from abduction_tx.search.gradient import adam_direction


def _readable(network: Network, inputs: Tensor, config: SearchConfig) -> Tensor | None:
    "Whose components each example may read: [examples, examples], or `None` for all."
    examples = inputs.shape[1]
    if not config.hold_out or examples == 1 or network.config.mean != "union":
        return None
    return ~torch.eye(examples, dtype=torch.bool, device=inputs.device)


@torch.enable_grad()
def noisy_search(network: Network, start: Mixture, inputs: Tensor, outputs: Tensor, config: SearchConfig) -> Mixture:
    "The hypotheses after `config.steps` steps on their examples [episodes, examples, length]."
    generator = torch.Generator().manual_seed(0)  # every episode gets the same noise, whatever its neighbours
    visible = _readable(network, inputs, config)
    vectors = start.vectors.detach().clone().requires_grad_()
    log_weights = start.log_weights.detach().clone().requires_grad_()
    offset = torch.zeros_like(vectors[:, :1], requires_grad=True)
    parts = (vectors, log_weights, offset)
    rates = (config.rate, config.rate, config.shared_rate)
    moments = [part.new_zeros(len(part), 2, *part.shape[1:]) for part in parts]
    for step in range(config.steps):
        noise = config.noise * torch.randn(vectors.shape[1:], generator=generator).to(vectors)
        hypothesis = Mixture(vectors + offset + noise, log_weights.log_softmax(-1))
        loss = token_losses(network.decode(hypothesis, inputs, outputs, visible), outputs).sum()
        gradients = torch.autograd.grad(loss, parts, allow_unused=True, materialize_grads=True)
        with torch.no_grad():
            for part, gradient, moment, rate in zip(parts, gradients, moments, rates, strict=True):
                part -= rate * adam_direction(gradient, moment, step)
    return Mixture(vectors + offset, log_weights.log_softmax(-1)).detach()


class NoisySearch(Search):
    "`noisy_search` from the first guess. With `keep_first_guess`, only where that does not explain the examples."

    def __call__(self, inputs: Tensor, outputs: Tensor) -> list[Chain]:
        guesses = self.network.hypothesise(inputs, outputs)
        chains = [Chain.single(guesses[index : index + 1]) for index in range(len(inputs))]
        explained = rows_right(self.network.decode(guesses, inputs, outputs).argmax(-1), outputs).all(-1)
        searched = (~(explained & self.config.keep_first_guess)).nonzero()[:, 0]
        if len(searched):
            found = noisy_search(self.network, guesses[searched], inputs[searched], outputs[searched], self.config)
            for number, index in enumerate(searched.tolist()):
                chains[index] = Chain.single(found[number : number + 1], self.config.steps)
        return chains
