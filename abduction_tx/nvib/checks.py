"""Refusals of sizes and pseudo-counts that would give a wrong result or an obscure error."""

import math
from typing import Any

import torch
from torch import Tensor

from abduction_tx.errors import AbductionError


def reading_would_wait(tensor: Tensor) -> bool:
    "Would reading a value stall a GPU or break a compiled graph?"
    return torch.compiler.is_compiling() or tensor.is_cuda or tensor.is_meta


def check_counts(pseudo_counts: Tensor) -> None:
    "Refuse negative pseudo-counts, without making a GPU wait."
    message = "pseudo-counts must not be negative; pass them through softplus or ReLU"
    any_negative = (pseudo_counts < 0).any()
    if reading_would_wait(pseudo_counts):
        torch._assert_async(~any_negative, message)
    elif any_negative:
        raise AbductionError(message)


def check_heads(width: int, heads: int) -> None:
    "Refuse a width that the heads cannot share equally."
    if width < 1 or heads < 1 or width % heads != 0:
        raise AbductionError(f"a width of {width} cannot be split into {heads} heads of equal size")


def check_width(name: str, vectors: Tensor, width: int) -> None:
    "Refuse `vectors` that are not [..., n, width]."
    if vectors.ndim < 2 or vectors.shape[-1] != width:
        raise AbductionError(f"{name} must be [..., n, {width}], not {list(vectors.shape)}")


def check_mixture(mixture: Any, width: int) -> None:
    "Refuse anything but a mixture of this width that has a weight for each vector."
    if not hasattr(mixture, "log_weights"):
        raise AbductionError(f"attention reads a Mixture, such as posterior.sample(), not a {type(mixture).__name__}")
    check_width("a mixture's vectors", mixture.vectors, width)
    if mixture.log_weights.shape[-1:] != mixture.vectors.shape[-2:-1]:
        shapes = f"{list(mixture.vectors.shape)} and {list(mixture.log_weights.shape)}"
        raise AbductionError(f"a mixture needs a log-weight for each vector, not {shapes}")


def check_batches(query: Tensor, keys: Tensor) -> None:
    "Refuse a `query` and `keys`, both [..., heads, n, d], whose leading dimensions do not broadcast."
    token_batch = query.shape[:-3]
    mixture_batch = keys.shape[:-3]
    for ours, theirs in zip(reversed(token_batch), reversed(mixture_batch), strict=False):
        if ours != theirs and ours != 1 and theirs != 1:
            raise AbductionError(
                f"tokens in a batch of {list(token_batch)} do not fit a mixture's {list(mixture_batch)}"
            )


def check_prior_delta(prior_delta: float) -> None:
    "Refuse a prior that would lose votes as the input grows."
    if not 0 <= prior_delta < math.inf:
        raise AbductionError(f"prior_delta is {prior_delta}; use a number of at least 0")
