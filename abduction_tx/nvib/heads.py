"""Attention with a bias for each key, written out and in torch's fused kernel."""

import math
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from abduction_tx.nvib.checks import check_mask_fits, check_mask_type


def split_heads(vectors: Tensor, heads: int) -> Tensor:
    "[..., tokens, heads × d] to [..., heads, tokens, d]."
    return vectors.unflatten(-1, (heads, -1)).transpose(-3, -2)


def join_heads(vectors: Tensor) -> Tensor:
    "[..., heads, tokens, d] to [..., tokens, heads × d]."
    return vectors.transpose(-3, -2).flatten(-2)


def attention_shares(query: Tensor, key: Tensor, bias: Tensor | None = None) -> Tensor:
    "softmax(q kᵀ / √d + bias), for q and k of [..., tokens, d]."
    scores = (query * query.shape[-1] ** -0.5) @ key.mT
    if bias is not None:
        scores = scores + bias.to(scores.dtype)
    return scores.softmax(-1)


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None = None) -> Tensor:
    "Attention, written out."
    return attention_shares(query, key, bias).to(value.dtype) @ value


@dataclass(frozen=True)
class Memory:
    "A mixture as a layer's heads see it."

    keys: Tensor  # [..., heads, components, d]
    values: Tensor  # [..., heads, components, d]
    bias: Tensor  # [..., components]


def additive_mask(mask: Tensor, components: int | None = None) -> Tensor:
    "A boolean or float mask as numbers to add to the scores. One column short of `components`, it gains the prior's."
    check_mask_type(mask)
    if mask.dtype == torch.bool:
        mask = torch.where(mask, -torch.inf, 0.0)
    lacks_prior = mask.ndim > 0 and mask.shape[-1] + 1 == components
    return F.pad(mask, (0, 1)) if lacks_prior else mask


def fit_mask(mask: Tensor, query: Tensor, memory: Memory) -> Tensor:
    "An additive mask that broadcasts to the scores [..., heads, tokens, components]."
    fitted = torch.atleast_2d(additive_mask(mask, memory.keys.shape[-2]))
    if 2 < fitted.ndim < max(query.ndim, memory.keys.ndim):
        fitted = fitted.unsqueeze(-3)  # or broadcasting would take its batch for the heads
    check_mask_fits(mask, fitted, query, memory.keys)
    return fitted


def attend_unfused(query: Tensor, memory: Memory, mask: Tensor | None = None, may_hide_all: bool = True) -> Tensor:
    "`attend` to a memory, under an additive mask."
    bias = memory.bias[..., None, None, :]  # the same for every head and token
    if mask is None or not may_hide_all:
        return attend(query, memory.keys, memory.values, bias if mask is None else bias + mask)
    blind = mask.isneginf().all(-1, keepdim=True)  # these tokens read zeros, as in the fused kernel, and not NaN
    read = attend(query, memory.keys, memory.values, bias + mask.masked_fill(blind, 0.0))
    return read.masked_fill(blind, 0.0)


def attend_fused(query: Tensor, memory: Memory, mask: Tensor | None = None, dropout: float = 0.0) -> Tensor:
    "`attend_unfused` in torch's fused kernel, with the bias in an extra dimension of the keys."
    # On a CPU the kernel is slow if a bias b needs a gradient. But [q, 1] · [k, √d b] / √d = q · k / √d + b.
    size = query.shape[-1]
    extra = 8 - size % 8  # the bias and then zeros, since kernels like a multiple of 8
    limits = torch.finfo(memory.keys.dtype)
    column = (memory.bias * math.sqrt(size))[..., None, :, None].expand(*memory.keys.shape[:-1], 1)
    column = column.to(memory.keys.dtype).clamp(limits.min, limits.max)
    keys = torch.cat([memory.keys, F.pad(column, (0, extra - 1))], -1)
    query = F.pad(query, (0, extra), value=1.0)
    values = F.pad(memory.values, (0, extra))
    if mask is not None:
        mask = mask.to(query.dtype)
    read = F.scaled_dot_product_attention(query, keys, values, mask, dropout, scale=size**-0.5)
    return read[..., :size]
