"""`nn.MultiheadAttention` that can also read a mixture."""

import math
from typing import Any, Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from abduction_tx.errors import AbductionError
from abduction_tx.nvib.attention import denoising_bias
from abduction_tx.nvib.checks import check_heads, check_mixture, check_width
from abduction_tx.nvib.dirichlet import MASKED, Mixture
from abduction_tx.nvib.heads import Memory, additive_mask, attend_fused, attention_shares, join_heads, split_heads


def _stay_in_use(layer: nn.Module, arguments: tuple[Any, ...]) -> None:
    "An encoder layer's fast path takes its attention's weights and never calls it, unless there is a hook."


class DenoisingMultiheadAttention(nn.MultiheadAttention):
    """`nn.MultiheadAttention`, with its arguments, weights and masks, whose `key` and `value` may be a `Mixture`.

    A mixture is [batch, components, width] whatever `batch_first` says, and masks may leave out its last component,
    the prior. The weights and lengths that bias the scores are those of `key`. Tensors get ordinary attention,
    though not from torch's `forward`, which takes the weights of `out_proj` and so skips its hooks and adapters.
    """

    def __init__(self, embed_dim: int, num_heads: int, *args: Any, **kwargs: Any) -> None:
        check_heads(embed_dim, num_heads)
        super().__init__(embed_dim, num_heads, *args, **kwargs)
        self.register_forward_pre_hook(_stay_in_use)

    @classmethod
    def from_torch(cls, layer: nn.MultiheadAttention) -> Self:
        "A layer with a copy of this one's settings and weights."
        if not isinstance(layer, nn.MultiheadAttention):
            raise AbductionError(f"from_torch copies an nn.MultiheadAttention, not a {type(layer).__name__}")
        names = ("embed_dim", "num_heads", "dropout", "add_zero_attn", "kdim", "vdim", "batch_first")
        settings = {name: getattr(layer, name) for name in names}
        settings |= {"bias": layer.in_proj_bias is not None, "add_bias_kv": layer.bias_k is not None}
        copy = cls(**settings, device=layer.out_proj.weight.device, dtype=layer.out_proj.weight.dtype)
        copy.load_state_dict(layer.state_dict())
        for name, parameter in layer.named_parameters():
            copy.get_parameter(name).requires_grad_(parameter.requires_grad)
        return copy.train(layer.training)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        "Without gradients, `nn.TransformerEncoder` swaps its padding mask for a nested tensor. Swap them back."
        if not (args and getattr(args[0], "is_nested", False) and args[0] is args[1]):
            return super().__call__(*args, **kwargs)
        rows = args[0].unbind()
        padded = pad_sequence(list(rows), batch_first=True)
        present = pad_sequence([row.new_ones(len(row), dtype=torch.bool) for row in rows], batch_first=True)
        read, shares = super().__call__(padded, padded, padded, **kwargs | {"key_padding_mask": ~present})
        return torch.nested.as_nested_tensor([new[: len(old)] for new, old in zip(read, rows, strict=True)]), shares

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
        if is_causal and attn_mask is None:
            raise AbductionError("is_causal is only a hint about attn_mask, so it needs one")
        if isinstance(key, Tensor) != isinstance(value, Tensor):
            raise AbductionError("key and value must both be tensors, or both be mixtures")
        queries = self._project(query, 0)
        if key is value and self.in_proj_weight is not None:
            keys, values = self._project(key, 1, parts=2).chunk(2, -1)
        else:
            keys, values = self._project(key, 1), self._project(value, 2)
        if queries.ndim > 3 or queries.shape[:-2] != keys.shape[:-2] or keys.shape != values.shape:
            raise AbductionError(
                f"a query of {list(query.shape)} with batch_first={self.batch_first} does not fit keys and values "
                f"whose [batch, components] are {list(keys.shape[:-1])} and {list(values.shape[:-1])}"
            )
        batch, shared = keys.shape[:-2], (queries.shape[-2], keys.shape[-2])
        padding = _additive("key_padding_mask", key_padding_mask, key, [keys.shape[:-1]])
        mask = _additive("attn_mask", attn_mask, key, [shared, (math.prod(batch) * self.num_heads, *shared)])
        if mask is not None and mask.ndim == 3:
            mask = mask.unflatten(0, (*batch, self.num_heads))
        bias = _centred_bias(key, self.head_dim, padding) if isinstance(key, Mixture) else None

        read, shares = self._attend(queries, keys, values, bias, _add_for_each_key(mask, padding), need_weights)
        if shares is not None and average_attn_weights:
            shares = shares.mean(-3)
        return self.out_proj(read if self.batch_first else read.movedim(-2, 0).contiguous()), shares

    def _project(self, given: Tensor | Mixture, part: int, parts: int = 1) -> Tensor:
        "Queries, keys or values, for a `part` of 0, 1 or 2, or several side by side: [batch, tokens, parts × width]."
        rows = slice(part * self.embed_dim, (part + parts) * self.embed_dim)
        if self.in_proj_weight is None:  # keys or values have a width of their own
            weight = (self.q_proj_weight, self.k_proj_weight, self.v_proj_weight)[part]
        else:
            weight = self.in_proj_weight[rows]
        bias = None if self.in_proj_bias is None else self.in_proj_bias[rows]
        if not isinstance(given, Tensor):
            check_mixture(given, weight.shape[1])
            return F.linear(given.vectors, weight, bias)
        check_width(("query", "key", "value")[part], given, weight.shape[1])
        tokens_first = given.movedim(-2, 0) if self.batch_first else given  # as torch has them, so that we round alike
        return F.linear(tokens_first, weight, bias).movedim(0, -2)

    def _attend(
        self, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None, mask: Tensor | None, weights: bool
    ) -> tuple[Tensor, Tensor | None]:
        "What each token reads, and with `weights` each head's shares."
        if self.bias_k is not None and self.bias_v is not None:
            keys = torch.cat([keys, self.bias_k[0].expand(*keys.shape[:-2], 1, -1)], -2)
            values = torch.cat([values, self.bias_v[0].expand(*values.shape[:-2], 1, -1)], -2)
        if self.add_zero_attn:
            keys, values = F.pad(keys, (0, 0, 0, 1)), F.pad(values, (0, 0, 0, 1))
        if appended := (self.bias_k is not None) + self.add_zero_attn:  # they rank with the best placed component
            mask, bias = (None if part is None else F.pad(part, (0, appended)) for part in (mask, bias))
        queries, keys, values = (split_heads(part, self.num_heads) for part in (queries, keys, values))
        mask = None if mask is None else mask.to(queries.dtype)
        dropout = self.dropout if self.training else 0.0
        if weights:
            shares = F.dropout(attention_shares(queries, keys, _add_for_each_key(mask, bias)), dropout)
            return join_heads(shares.to(values.dtype) @ values), shares
        if bias is None:
            return join_heads(F.scaled_dot_product_attention(queries, keys, values, mask, dropout)), None
        return join_heads(attend_fused(queries, Memory(keys, values, bias), mask, dropout)), None


def _add_for_each_key(mask: Tensor | None, numbers: Tensor | None) -> Tensor | None:
    "The sum of a mask and `numbers` [batch, components], either of which may be missing."
    if numbers is None:
        return mask
    return numbers[..., None, None, :] if mask is None else numbers[..., None, None, :] + mask


def _additive(name: str, mask: Tensor | None, key: Tensor | Mixture, shapes: list[tuple[int, ...]]) -> Tensor | None:
    "A mask as numbers to add to the scores, in one of these `shapes`."
    if mask is None:
        return None
    added = additive_mask(mask, shapes[0][-1] if isinstance(key, Mixture) else None)
    if all(added.shape != shape for shape in shapes):
        allowed = " or ".join(str(list(shape)) for shape in shapes)
        raise AbductionError(f"{name} must be {allowed}, or lack a mixture's prior, not {list(mask.shape)}")
    return added


def _centred_bias(mixture: Mixture, head_size: int, padding: Tensor | None) -> Tensor:
    "The denoising bias, with its largest at zero: a softmax ignores a shift, but half precision does not."
    bias = denoising_bias(mixture, head_size)
    if padding is not None:
        bias = bias.masked_fill(padding <= MASKED, torch.finfo(bias.dtype).min)  # padding must not set the level
    return bias - bias.amax(-1, keepdim=True)
