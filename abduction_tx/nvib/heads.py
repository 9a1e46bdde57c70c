"""Attention with a bias for each key, written out and in torch's fused kernel."""

import math
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from abduction_tx.nvib.checks import check_batches
from abduction_tx.nvib.masks import mask_for_scores


def split_heads(vectors: Tensor, heads: int) -> Tensor:
    "[..., tokens, heads × d] to [..., heads, tokens, d]."
    return vectors.unflatten(-1, (heads, -1)).transpose(-3, -2)


def join_heads(vectors: Tensor) -> Tensor:
    "[..., heads, tokens, d] to [..., tokens, heads × d]."
    return vectors.transpose(-3, -2).flatten(-2)


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None = None) -> Tensor:
    "softmax(q kᵀ / √d + bias) v, written out. q, k and v are [..., tokens, d]."
    scores = (query * query.shape[-1] ** -0.5) @ key.mT
    if bias is not None:
        scores = scores + bias.to(scores.dtype)
    return scores.softmax(-1).to(value.dtype) @ value


@dataclass(frozen=True)
class Memory:
    "A mixture as a layer's heads see it."

    keys: Tensor  # [..., heads, components, d]
    values: Tensor  # [..., heads, components, d]
    bias: Tensor  # [..., components]


def attend_plain(query: Tensor, memory: Memory, mask: Tensor | None, may_hide_all: bool) -> Tensor:
    "`attend` to a memory, under an additive mask."
    bias = memory.bias[..., None, None, :]  # the same for every head and token
    if mask is None or not may_hide_all:
        return attend(query, memory.keys, memory.values, bias if mask is None else bias + mask)
    blind = mask.isneginf().all(-1, keepdim=True)  # these tokens read zeros, as in the fused kernel, and not NaN
    read = attend(query, memory.keys, memory.values, bias + mask.masked_fill(blind, 0.0))
    return read.masked_fill(blind, 0.0)


def attend_fused(query: Tensor, memory: Memory, mask: Tensor | None = None, dropout: float = 0.0) -> Tensor:
    "`attend` in torch's fused kernel, which gives no gradient to a bias: ours rides in an extra key dimension."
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


def attend_to_memory(query: Tensor, memory: Memory, mask: Tensor | None, fused: bool) -> Tensor:
    "Either form, under a boolean or float mask. The query and the result are [..., heads, tokens, d]."
    check_batches(query, memory.keys)
    added = None if mask is None else mask_for_scores(mask, query, memory.keys)
    if fused:
        return attend_fused(query, memory, added)
    return attend_plain(query, memory, added, may_hide_all=mask is not None and mask.dtype == torch.bool)
