"""Gradient steps on a hypothesis, in training and at test time, which leave the weights alone."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from abduction_tx.models.abduction import rows_right, token_losses
from abduction_tx.models.base import Network
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.search.config import SearchConfig


def _pack(hypothesis: Mixture) -> Tensor:
    "Vectors and log-weights as one tensor [episodes, components, width + 1], so that one rule moves both."
    return torch.cat([hypothesis.vectors, hypothesis.log_weights[..., None]], -1)


def _unpack(point: Tensor) -> Mixture:
    return Mixture(point[..., :-1], point[..., -1].log_softmax(-1))


class _Probe(NamedTuple):
    point: Tensor  # a leaf of the graph
    losses: Tensor  # −Σᵢ log p(yᵢ | xᵢ, H): [episodes]
    fits: Tensor  # do all the examples come out right? [episodes]

    def gradient(self, clip: float) -> Tensor:
        "Each episode's own gradient, shortened to the norm `clip` unless that is 0."
        (gradient,) = torch.autograd.grad(self.losses.sum(), self.point)  # a sum, so episodes cannot affect each other
        if not clip:
            return gradient
        norms = gradient.norm(dim=(1, 2), keepdim=True)
        return gradient * clip / norms.clamp(min=clip)


def _probe(network: Network, point: Tensor, inputs: Tensor, outputs: Tensor) -> _Probe:
    point = point.detach().requires_grad_()
    log_probs = network.decode(_unpack(point), inputs, outputs)
    losses = token_losses(log_probs, outputs).sum((1, 2))
    fits = rows_right(log_probs.argmax(-1), outputs).all(-1)
    return _Probe(point, losses, fits)


def search_in_training(
    network: Network, hypothesis: Mixture, inputs: Tensor, outputs: Tensor, steps: int, rate: float, clip: float = 0.0
) -> Mixture:
    "Lines 6 to 8 of Algorithm 1. Each step is a constant, so the loss reaches the encoder but no second order arises."
    point = _pack(hypothesis)
    for _ in range(steps):
        with torch.enable_grad():
            point = point - rate * _probe(network, point, inputs, outputs).gradient(clip)
    return _unpack(point)


@dataclass(frozen=True)
class SearchResult:
    "The best hypothesis that a search met, for each episode."

    hypothesis: Mixture
    loss: Tensor  # −Σᵢ log p(yᵢ | xᵢ, H): [episodes]
    explained: Tensor  # does it reproduce every example? [episodes]
    steps: Tensor  # gradient steps taken: [episodes]
    trajectory: Mixture | None = None  # [episodes, iterates, ...]; an episode that has stopped repeats its last
    losses: Tensor | None = None  # the loss at each iterate: [episodes, iterates]


_BETA = 0.9


def adam_direction(gradient: Tensor, moments: Tensor, step: int) -> Tensor:
    "Adam's update for `gradient`, with both betas at 0.9. Updates `moments` [episodes, 2, ...] in place."
    moments.lerp_(torch.stack([gradient, gradient.square()], 1), 1 - _BETA)
    first, second = (moments / (1 - _BETA ** (step + 1))).unbind(1)
    return first / (second.sqrt() + 1e-8)


def _finished(probe: _Probe, step: int, config: SearchConfig) -> Tensor:
    "Which episodes need no further step?"
    if step == config.steps:
        return torch.ones_like(probe.fits)
    if not config.stop_early:
        return torch.zeros_like(probe.fits)
    if step == 0 and config.keep_first_guess:
        return probe.fits
    return probe.fits & (probe.losses < config.tolerance)


@torch.enable_grad()
def gradient_search(
    network: Network,
    start: Mixture,
    inputs: Tensor,
    outputs: Tensor,
    config: SearchConfig = SearchConfig(),
    keep_trajectory: bool = False,
) -> SearchResult:
    "Move each hypothesis to make its examples [episodes, examples, length] more likely."
    points = _pack(start.detach())
    active = torch.arange(len(points), device=points.device)  # the episodes that are still being searched
    moments = points.new_zeros(len(points), 2, *points.shape[1:])
    losses = points.new_full((len(points),), torch.inf)
    best_points, best_losses = points.clone(), losses.clone()
    explained = torch.zeros_like(active, dtype=torch.bool)
    steps = torch.zeros_like(active)
    iterates, curve = [], []
    for step in range(config.steps + 1):
        probe = _probe(network, points[active], inputs[active], outputs[active])
        losses[active] = probe.losses.detach()
        steps[active] = step
        # An iterate that explains the examples beats one that does not; otherwise the lower loss wins.
        better = active[torch.where(probe.fits == explained[active], probe.losses < best_losses[active], probe.fits)]
        best_points[better] = points[better]
        best_losses[better] = losses[better]
        explained[active] |= probe.fits
        if keep_trajectory:
            iterates.append(points.clone())
            curve.append(losses.clone())
        going = ~_finished(probe, step, config)
        if not going.any():
            break
        gradient = probe.gradient(config.clip)[going]
        active = active[going]
        moments = moments[going]
        direction = adam_direction(gradient, moments, step) if config.optimizer == "adam" else gradient
        points[active] -= config.rate * direction
    trajectory = _unpack(torch.stack(iterates, 1)) if keep_trajectory else None
    history = torch.stack(curve, 1) if keep_trajectory else None
    return SearchResult(_unpack(best_points), best_losses, explained, steps, trajectory, history)
