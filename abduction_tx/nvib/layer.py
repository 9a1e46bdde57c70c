"""A module from an encoder's vectors to a posterior, a mixture to read, and the KL to pay."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from abduction_tx.errors import AbductionError
from abduction_tx.nvib.attention import cancel_length_penalty
from abduction_tx.nvib.checks import check_heads, check_prior_delta, check_width
from abduction_tx.nvib.dirichlet import Mixture, Posterior, at_least_float32
from abduction_tx.nvib.kl import normalised_kl


@dataclass(frozen=True)
class NVIBOutput:
    "What `NVIB` returns. The KL terms are single numbers, as `normalised_kl` gives them."

    mixture: Mixture  # a sample in training, the posterior's mean in evaluation
    posterior: Posterior
    dirichlet_kl: Tensor
    gaussian_kl: Tensor


def _capped_exp(raw_counts: Tensor) -> Tensor:
    return raw_counts.clamp(max=20).exp()  # half a billion votes leave no noise to remove


COUNT_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {"softplus": F.softplus, "relu": F.relu, "exp": _capped_exp}


class NVIB(nn.Module):
    """The bottleneck: each of an encoder's vectors becomes a pseudo-observation, and the prior is added last.

    `counts` names what keeps pseudo-counts non-negative, and `prior_delta` is that of `dirichlet_kl`. Vectors are
    [..., tokens, width], or [tokens, batch, width] without `batch_first`. Masks and results are always batch first.
    """

    def __init__(
        self, width: int, counts: str = "softplus", prior_delta: float = 0.0, batch_first: bool = True
    ) -> None:
        super().__init__()
        if width < 1:
            raise AbductionError(f"width is {width}; use at least 1")
        if counts not in COUNT_ACTIVATIONS:
            raise AbductionError(f"counts is {counts!r}; use {' or '.join(COUNT_ACTIVATIONS)}")
        check_prior_delta(prior_delta)
        self.width = width
        self.counts = counts
        self.prior_delta = prior_delta
        self.batch_first = batch_first
        self.ordinary_head_size: int | None = None  # if set, mixtures carry Eq. 8's factor for heads of this size

        linear = nn.Linear(width, 2 * width + 1)
        self.weight = linear.weight
        self.bias = linear.bias
        with torch.no_grad():  # start with little noise, so that the decoder finds the mixture worth reading
            self.bias[width:-1] = -3.0  # log-variances
            self.bias[-1] = 2.0  # the count

    def posterior(self, vectors: Tensor, padding_mask: Tensor | None = None) -> Posterior:
        "q(H | vectors) of Eq. 4. `padding_mask` [..., tokens] is True for padding."
        check_width("vectors", vectors, self.width)
        if not self.batch_first:
            vectors = vectors.movedim(0, -2)
        projected = F.linear(vectors, self.weight, self.bias).to(self.weight.dtype)  # undo autocast
        means, log_variances, raw_counts = projected.split([self.width, self.width, 1], -1)
        pseudo_counts = COUNT_ACTIVATIONS[self.counts](at_least_float32(raw_counts[..., 0]))
        return Posterior.from_observations(means, log_variances, pseudo_counts, _present(padding_mask, vectors))

    def forward(
        self, vectors: Tensor, padding_mask: Tensor | None = None, generator: torch.Generator | None = None
    ) -> NVIBOutput:
        posterior = self.posterior(vectors, padding_mask)
        mixture = posterior.sample(generator) if self.training else posterior.mean()
        if self.ordinary_head_size is not None:
            mixture = cancel_length_penalty(mixture, self.ordinary_head_size)
        dirichlet, gaussian = normalised_kl(posterior, self.prior_delta)
        return NVIBOutput(mixture, posterior, dirichlet, gaussian)


def _present(padding_mask: Tensor | None, vectors: Tensor) -> Tensor | None:
    "Which tokens are real?"
    if padding_mask is None:
        return None
    if padding_mask.dtype != torch.bool:
        raise AbductionError(f"padding_mask must be boolean, True for padding, not {padding_mask.dtype}")
    if padding_mask.shape != vectors.shape[:-1]:
        raise AbductionError(f"padding_mask must be {list(vectors.shape[:-1])}, not {list(padding_mask.shape)}")
    return ~padding_mask


def identity_nvib(width: int, heads: int, prior_delta: float = 0.0, batch_first: bool = True) -> NVIB:
    "A bottleneck that at first changes almost nothing for a trained decoder with this many `heads`."
    check_heads(width, heads)
    layer = NVIB(width, "exp", prior_delta, batch_first)
    layer.ordinary_head_size = width // heads
    with torch.no_grad():
        layer.weight.zero_()
        layer.weight[:width] = torch.eye(width)
        layer.bias[:width] = 0.0  # means
        layer.bias[width:-1] = -10.0  # log-variances
        layer.bias[-1] = 10.0  # the logarithm of the count
    return layer
