"""Matching as the paper defines it, through a memory of objects bound to themselves."""

import torch
from torch import Tensor

from abduction_tx.tpr.attention import Query
from abduction_tx.tpr.binding import bind, unbind


def match_by_memory(objects: Tensor, query: Query) -> Tensor:
    "The same result as `match`, read from the literal TPR-SAM memory: C + 1 factors of O, so (R·D)^(C+1) numbers."
    probes = bind(query.match_roles, query.match_fillers).flatten(-2)  # [..., T, heads, C, R·D]
    conditions, size = probes.shape[-2:]
    memory = objects.new_zeros(())
    matched = []
    for t, current in enumerate(objects.flatten(-2).unbind(-2)):
        product = current
        for _ in range(conditions):
            product = bind(product, current).flatten(-2)
        memory = memory + product  # M_t = M_(t-1) + O_t ⊗ O_t
        remaining = memory[..., None, :]  # one memory for all heads
        for probe in probes[..., t, :, :, :].unbind(-2):  # each condition uses up one factor of O
            remaining = unbind(remaining.unflatten(-1, (size, -1)), probe)
        matched.append(remaining)
    return torch.stack(matched, -3).unflatten(-1, objects.shape[-2:])
