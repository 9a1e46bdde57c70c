"""Average neighbouring tokens into one pseudo-observation."""

import torch.nn.functional as F
from torch import Tensor


def pool_tokens(hidden: Tensor, present: Tensor | None, size: int) -> tuple[Tensor, Tensor | None]:
    "The mean of every `size` neighbouring tokens, and whether any of them is present."
    if present is not None:
        hidden = hidden * present[..., None]
        present = F.max_pool1d(present.float(), size, ceil_mode=True) > 0
    missing = -hidden.shape[1] % size
    groups = F.pad(hidden, (0, 0, 0, missing)).unflatten(1, (-1, size))
    return groups.mean(2), present
