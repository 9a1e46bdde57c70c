"""From the masks that people pass to the one kind that attention adds to its scores."""

import torch
import torch.nn.functional as F
from torch import Tensor

from abduction_tx.errors import AbductionError


def additive_mask(mask: Tensor, components: int) -> Tensor:
    "A boolean or float mask [..., components or components − 1] as numbers to add to the scores, the prior's included."
    if mask.dtype == torch.bool:
        mask = torch.where(mask, -torch.inf, 0.0)
    elif not mask.is_floating_point():
        raise AbductionError(f"a mask is boolean (True hides) or float (added to the scores), not {mask.dtype}")
    lacks_prior = mask.ndim > 0 and mask.shape[-1] == components - 1
    return F.pad(mask, (0, 1)) if lacks_prior else mask


def mask_for_scores(mask: Tensor, query: Tensor, keys: Tensor) -> Tensor:
    "An additive mask for the scores of `query` [..., heads, tokens, d] and `keys` [..., heads, components, d]."
    # Broadcast two views. `torch.broadcast_shapes` would import SymPy, which takes a second.
    batch_and_heads = torch.broadcast_tensors(query[..., :0, :0], keys[..., :0, :0])[0].shape[:-2]
    scores_shape = (*batch_and_heads, query.shape[-2], keys.shape[-2])
    fitted = torch.atleast_2d(additive_mask(mask, scores_shape[-1]))
    if 2 < fitted.ndim < len(scores_shape):
        fitted = fitted.unsqueeze(-3)
    sizes = zip(reversed(fitted.shape), reversed(scores_shape), strict=False)
    if fitted.ndim > len(scores_shape) or any(size != 1 and size != wanted for size, wanted in sizes):
        raise AbductionError(
            f"a mask of {list(mask.shape)} does not fit scores of {list(scores_shape)}; use [tokens, components], "
            "[batch, tokens, components] or [batch, heads, tokens, components]"
        )
    return fitted
