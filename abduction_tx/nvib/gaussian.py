"""Denoising attention that reads a posterior's Gaussians, with nothing sampled."""

import math

from torch import Tensor

from abduction_tx.nvib.dirichlet import Posterior, at_least_float32


def gaussian_denoising_attention(queries: Tensor, posterior: Posterior, head_size: int) -> Tensor:
    "DAttn(u; G₀) of Eq. 9 for a posterior's mixture of Gaussians, and queries u [..., queries, width]."
    means = at_least_float32(posterior.means)
    variances = at_least_float32(posterior.log_variances).exp()
    noisy = variances + math.sqrt(head_size)  # the variance of u under each component: [..., components, width]
    offsets = queries[..., :, None, :] - means[..., None, :, :]
    distances = (offsets.square() / noisy[..., None, :, :]).sum(-1)  # [..., queries, components]
    bias = posterior.mean().log_weights - noisy.log().sum(-1) / 2
    shares = (bias[..., None, :] - distances / 2).softmax(-1)  # w
    trust = variances / noisy  # τ
    guesses = (shares @ trust) * queries + shares @ ((1 - trust) * means)
    return guesses.to(queries.dtype)
