"""Gradient search that is made to find a hypothesis which survives noise."""

from collections.abc import Iterator

import torch
from torch import Tensor

from abduction_tx.models.abduction import rows_right, token_losses
from abduction_tx.models.base import Network
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.search.answers import Found
from abduction_tx.search.base import Search
from abduction_tx.search.gradient import adam_direction
from abduction_tx.search.options import NoisyConfig

_NOISE = 0.3  # its standard deviation
_SHARED_RATE = 0.02  # the size of the step that all components take together


def noisy_steps(
    network: Network, start: Mixture, inputs: Tensor, outputs: Tensor, config: NoisyConfig
) -> Iterator[Mixture]:
    "The hypotheses after each step on their examples [episodes, examples, length]."
    generator = torch.Generator().manual_seed(0)  # every episode gets the same noise, whatever its neighbours
    examples = inputs.shape[1]
    visible = None  # whose components each example may read
    if config.hold_out and examples > 1 and network.config.mean == "union":
        visible = ~torch.eye(examples, dtype=torch.bool, device=inputs.device)
    vectors = start.vectors.detach().clone().requires_grad_()
    log_weights = start.log_weights.detach().clone().requires_grad_()
    offset = torch.zeros_like(vectors[:, :1], requires_grad=True)
    parts = (vectors, log_weights, offset)
    rates = (config.rate, config.rate, _SHARED_RATE)
    moments = [part.new_zeros(len(part), 2, *part.shape[1:]) for part in parts]
    for step in range(config.steps):
        noise = _NOISE * torch.randn(vectors.shape[1:], generator=generator).to(vectors)
        with torch.enable_grad():
            hypothesis = Mixture(vectors + offset + noise, log_weights.log_softmax(-1))
            loss = token_losses(network.decode_in_parts(hypothesis, inputs, outputs, visible), outputs).sum()
        gradients = torch.autograd.grad(loss, parts, materialize_grads=True)
        for part, gradient, moment, rate in zip(parts, gradients, moments, rates, strict=True):
            part.data -= rate * adam_direction(gradient, moment, step)
        yield Mixture(vectors + offset, log_weights.log_softmax(-1)).detach()


class NoisySearch(NoisyConfig, Search):
    "`noisy_steps` from the first guess. With `keep_first_guess`, only where that does not explain the examples."

    def __call__(self, network: Network, guesses: Mixture, inputs: Tensor, outputs: Tensor) -> list[Found]:
        found = super().__call__(network, guesses, inputs, outputs)
        searched = list(range(len(inputs)))
        if self.keep_first_guess:
            likeliest = network.decode_in_parts(guesses, inputs, outputs).argmax(-1)
            explained = rows_right(likeliest, outputs).all(-1)
            searched = [episode for episode in searched if not explained[episode]]
        if not searched:
            return found
        path = [guesses[searched]]
        for hypotheses in noisy_steps(network, path[0], inputs[searched], outputs[searched], self):
            path = [*path, hypotheses] if self.keep_path else [hypotheses]
        for place, episode in enumerate(searched):
            own = tuple(Found(hypotheses[[place]], step) for step, hypotheses in enumerate(path))
            found[episode] = Found(own[-1].hypothesis, self.steps, own if self.keep_path else ())
        return found
