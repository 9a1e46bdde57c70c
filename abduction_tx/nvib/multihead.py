"""`nn.MultiheadAttention` that can also read a mixture."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from abduction_tx.errors import AbductionError
from abduction_tx.nvib.attention import denoising_bias
from abduction_tx.nvib.checks import check_heads, check_mixture, check_width
from abduction_tx.nvib.dirichlet import MASKED, Mixture
from abduction_tx.nvib.heads import Memory, attend_fused, join_heads, split_heads
from abduction_tx.nvib.masks import additive_mask


class DenoisingMultiheadAttention(nn.MultiheadAttention):
    """`nn.MultiheadAttention`, with its arguments, weights and masks, whose `key` and `value` may be a `Mixture`.

    A mixture is [batch, components, width] whatever `batch_first` says, and masks may leave out its last component,
    the prior. The weights and lengths that bias the scores are those of `key`. Tensors get ordinary attention.
    """

    def __init__(self, embed_dim: int, num_heads: int, *args: Any, **kwargs: Any) -> None:
        check_heads(embed_dim, num_heads)
        super().__init__(embed_dim, num_heads, *args, **kwargs)

    @classmethod
    def from_torch(cls, layer: nn.MultiheadAttention) -> "DenoisingMultiheadAttention":
        "A layer with a copy of this one's settings and weights."
        return _copy_as(cls, layer)

    def forward(
        self,
        query: Tensor,
        key: Tensor | Mixture,
        value: Tensor | Mixture,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        if isinstance(key, Tensor) and isinstance(value, Tensor):
            return super().forward(
                query, key, value, key_padding_mask, need_weights, attn_mask, average_attn_weights, is_causal
            )
        if not isinstance(key, Mixture) or not isinstance(value, Mixture):
            raise AbductionError("key and value must both be tensors, or both be mixtures")
        if is_causal and attn_mask is None:
            raise AbductionError("is_causal is only a hint about attn_mask, so it needs one")
        _check_inputs(self, query, key, value)
        padding = _padding(key_padding_mask, key)
        mask = _attention_mask(self, attn_mask, query, key)
        bias = _centred_bias(key, self.head_dim, padding)

        has_extra_keys = self.bias_k is not None or self.add_zero_attn
        if not need_weights and not has_extra_keys:
            return _read_fused(self, query, _remember(self, key, value, bias), padding, mask), None
        key_bias = (bias if padding is None else bias + padding).to(query.dtype)
        keys = _switch_layout(self, key.vectors)
        values = keys if value is key else _switch_layout(self, value.vectors)
        return super().forward(query, keys, values, key_bias, need_weights, mask, average_attn_weights)


def _copy_as(kind: type[DenoisingMultiheadAttention], layer: nn.MultiheadAttention) -> DenoisingMultiheadAttention:
    if not isinstance(layer, nn.MultiheadAttention):
        raise AbductionError(f"from_torch copies an nn.MultiheadAttention, not a {type(layer).__name__}")
    copy = kind(
        layer.embed_dim,
        layer.num_heads,
        dropout=layer.dropout,
        bias=layer.in_proj_bias is not None,
        add_bias_kv=layer.bias_k is not None,
        add_zero_attn=layer.add_zero_attn,
        kdim=layer.kdim,
        vdim=layer.vdim,
        batch_first=layer.batch_first,
        device=layer.out_proj.weight.device,
        dtype=layer.out_proj.weight.dtype,
    )
    copy.load_state_dict(layer.state_dict())
    for name, parameter in layer.named_parameters():
        copy.get_parameter(name).requires_grad_(parameter.requires_grad)
    return copy.train(layer.training)


def _switch_layout(layer: nn.MultiheadAttention, vectors: Tensor) -> Tensor:
    "From the layer's layout to batch first, or back."
    return vectors if layer.batch_first or vectors.ndim == 2 else vectors.transpose(0, 1)


def _check_inputs(layer: nn.MultiheadAttention, query: Tensor, key: Mixture, value: Mixture) -> None:
    check_width("query", query, layer.embed_dim)
    check_mixture(key, layer.kdim)
    check_mixture(value, layer.vdim)
    batch = _switch_layout(layer, query).shape[:-2]
    expected = (*batch, key.vectors.shape[-2])
    shapes = (key.log_weights.shape, key.vectors.shape[:-1], value.vectors.shape[:-1])
    if query.ndim > 3 or any(shape != expected for shape in shapes):
        raise AbductionError(
            f"a query of {list(query.shape)} with batch_first={layer.batch_first} does not fit mixtures of "
            f"{list(key.vectors.shape)} and {list(value.vectors.shape)}, which are [batch, components, width]"
        )


def _padding(key_padding_mask: Tensor | None, mixture: Mixture) -> Tensor | None:
    "The additive form, shaped like the mixture's weights."
    if key_padding_mask is None:
        return None
    expected = mixture.log_weights.shape
    padding = additive_mask(key_padding_mask, expected[-1])
    if padding.shape != expected:
        shape = list(key_padding_mask.shape)
        raise AbductionError(f"key_padding_mask must be {list(expected)}, or lack the prior's column, not {shape}")
    return padding


def _attention_mask(
    layer: nn.MultiheadAttention, attn_mask: Tensor | None, query: Tensor, mixture: Mixture
) -> Tensor | None:
    "The additive form: [tokens, components] or [batch × heads, tokens, components]."
    if attn_mask is None:
        return None
    batch = mixture.vectors.shape[0] if query.ndim == 3 else 1
    shared = (_switch_layout(layer, query).shape[-2], mixture.vectors.shape[-2])
    per_head = (batch * layer.num_heads, *shared)
    mask = additive_mask(attn_mask, shared[-1])
    if mask.shape != (shared if mask.ndim == 2 else per_head):
        shapes = f"{list(shared)} or {list(per_head)}"
        raise AbductionError(f"attn_mask must be {shapes}, or lack the prior's column, not {list(attn_mask.shape)}")
    return mask.to(query.dtype)


def _centred_bias(mixture: Mixture, head_size: int, padding: Tensor | None) -> Tensor:
    bias = denoising_bias(mixture, head_size)
    if padding is None:
        return bias - bias.amax(-1, keepdim=True)
    bias = bias.masked_fill(padding <= MASKED, torch.finfo(bias.dtype).min)  # padding must not set the level
    return bias - bias.amax(-1, keepdim=True)


def _project(layer: nn.MultiheadAttention, part: int, vectors: Tensor) -> Tensor:
    "Queries, keys or values, for a `part` of 0, 1 or 2: [..., heads, tokens, d]."
    rows = slice(part * layer.embed_dim, (part + 1) * layer.embed_dim)
    if layer.in_proj_weight is None:  # keys or values have a width of their own
        weight = (layer.q_proj_weight, layer.k_proj_weight, layer.v_proj_weight)[part]
    else:
        weight = layer.in_proj_weight[rows]
    bias = None if layer.in_proj_bias is None else layer.in_proj_bias[rows]
    return split_heads(F.linear(vectors, weight, bias), layer.num_heads)


def _remember(layer: nn.MultiheadAttention, key: Mixture, value: Mixture, bias: Tensor) -> Memory:
    return Memory(_project(layer, 1, key.vectors), _project(layer, 2, value.vectors), bias)


def _read_fused(
    layer: nn.MultiheadAttention, query: Tensor, memory: Memory, padding: Tensor | None, mask: Tensor | None
) -> Tensor:
    query = _project(layer, 0, _switch_layout(layer, query))
    if mask is not None and mask.ndim == 3:
        mask = mask.unflatten(0, query.shape[:-2])
    if padding is not None:
        padding = padding[..., None, None, :]
        mask = padding if mask is None else mask + padding
    read = attend_fused(query, memory, mask, layer.dropout if layer.training else 0.0)
    return layer.out_proj(_switch_layout(layer, join_heads(read)))
