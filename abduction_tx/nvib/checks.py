"""Refusals of sizes, masks and pseudo-counts that would give a wrong result or an obscure error."""

import math
from typing import Any

import torch
from torch import Tensor

from abduction_tx.errors import AbductionError


def reading_would_wait(tensor: Tensor) -> bool:
    "Would reading a value stall a GPU or break a compiled graph?"
    return torch.compiler.is_compiling() or tensor.is_cuda or tensor.is_meta


def check_counts(pseudo_counts: Tensor) -> None:
    "Refuse negative pseudo-counts. Where reading them would wait, the check is queued and torch raises the error."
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
    tokens, mixture = list(query.shape[:-3]), list(keys.shape[:-3])
    sizes = zip(reversed(tokens), reversed(mixture), strict=False)
    if any(ours != theirs and ours != 1 and theirs != 1 for ours, theirs in sizes):
        raise AbductionError(f"tokens in a batch of {tokens} do not fit a mixture's {mixture}")


def check_padding(padding_mask: Tensor | None, shape: torch.Size) -> None:
    if padding_mask is not None and padding_mask.dtype != torch.bool:
        raise AbductionError(f"padding_mask must be boolean, True for padding, not {padding_mask.dtype}")
    if padding_mask is not None and padding_mask.shape != shape:
        raise AbductionError(f"padding_mask must be {list(shape)}, not {list(padding_mask.shape)}")


def check_mask_type(mask: Tensor) -> None:
    if mask.dtype != torch.bool and not mask.is_floating_point():
        raise AbductionError(f"a mask is boolean (True hides) or float (added to the scores), not {mask.dtype}")


def check_mask_fits(mask: Tensor, fitted: Tensor, query: Tensor, keys: Tensor) -> None:
    "Refuse a `mask` whose `fitted` form does not broadcast to the scores of `query` and `keys`."
    # Broadcast two views. `torch.broadcast_shapes` would import SymPy, which takes a second.
    batch_and_heads = torch.broadcast_tensors(query[..., :0, :0], keys[..., :0, :0])[0].shape[:-2]
    scores = [*batch_and_heads, query.shape[-2], keys.shape[-2]]
    sizes = zip(reversed(fitted.shape), reversed(scores), strict=False)
    if fitted.ndim > len(scores) or any(size != 1 and size != wanted for size, wanted in sizes):
        raise AbductionError(
            f"a mask of {list(mask.shape)} does not fit scores of {scores}; use [tokens, components], "
            "[batch, tokens, components] or [batch, heads, tokens, components]"
        )


def check_prior_delta(prior_delta: float) -> None:
    "Refuse a prior that would lose votes as the input grows."
    if not 0 <= prior_delta < math.inf:
        raise AbductionError(f"prior_delta is {prior_delta}; use a number of at least 0")
