"""Gradient search from the posterior's mean, and then from samples of it."""

import zlib

import torch
from torch import Tensor

from abduction_tx.models.abduction import average
from abduction_tx.models.base import Network
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.search.base import Chain, Search, join
from abduction_tx.search.gradient import SearchResult, gradient_search


def sampled_start(network: Network, inputs: Tensor, outputs: Tensor, number: int) -> Mixture:
    "A draw of H̄ for each episode, seeded by that episode's own examples and the `number` of the start."
    draws = []
    for x, y in zip(inputs, outputs, strict=True):
        seed = zlib.crc32(repr((x.tolist(), y.tolist(), number)).encode())
        mixtures = network.encode(x[None], y[None]).sample(torch.Generator().manual_seed(seed))
        draws.append(average(mixtures, network.config.mean))
    return join(draws)


def _keep_better(best: SearchResult, found: SearchResult, tried: Tensor) -> None:
    "Update `best` in place with what another start `found` for the episodes `tried`."
    best.steps[tried] += found.steps
    better = found.explained | (found.loss < best.loss[tried])
    improved = tried[better]
    best.hypothesis.vectors[improved] = found.hypothesis.vectors[better]
    best.hypothesis.log_weights[improved] = found.hypothesis.log_weights[better]
    best.loss[improved] = found.loss[better]
    best.explained[improved] = found.explained[better]


class GradientSearch(Search):
    "One hypothesis per episode: from the posterior's mean, then from samples while the examples are unexplained."

    def __call__(self, inputs: Tensor, outputs: Tensor) -> list[Chain]:
        network = self.network
        best = gradient_search(network, network.hypothesise(inputs, outputs), inputs, outputs, self.config)
        starts = self.config.starts if network.stochastic else 1
        for number in range(1, starts):
            unexplained = (~best.explained).nonzero()[:, 0]
            if not len(unexplained):
                break
            x, y = inputs[unexplained], outputs[unexplained]
            found = gradient_search(network, sampled_start(network, x, y, number), x, y, self.config)
            _keep_better(best, found, unexplained)
        return [Chain.single(best.hypothesis[i : i + 1], int(best.steps[i])) for i in range(len(inputs))]
