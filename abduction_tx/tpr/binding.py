"""Binding, superposition and unbinding: the algebra of tensor product representations."""

import torch
from torch import Tensor

from abduction_tx.errors import AbductionError


def bind(role: Tensor, filler: Tensor) -> Tensor:
    "r ⊗ f: a role `[..., R]` and a filler `[..., D]` give a binding `[..., R, D]`. Leading dimensions broadcast."
    return role[..., :, None] * filler[..., None, :]


def superpose(roles: Tensor, fillers: Tensor) -> Tensor:
    "O = Σ r ⊗ f: n roles `[..., n, R]` and their fillers `[..., n, D]` give one object `[..., R, D]`."
    return torch.einsum("...nr,...nd->...rd", roles, fillers)


def unbind(objects: Tensor, role: Tensor) -> Tensor:
    "rᵀO: the filler `[..., D]` that objects `[..., R, D]` hold in a role `[..., R]`."
    return torch.einsum("...r,...rd->...d", role, objects)


def dual_roles(roles: Tensor) -> Tensor:
    "For linearly independent roles `[n, R]`, the vectors `[n, R]` that unbind each with no trace of the others."
    if roles.ndim != 2:
        raise AbductionError(f"roles must be [n, R], not {list(roles.shape)}")
    rank = int(torch.linalg.matrix_rank(roles))
    if rank < len(roles):
        raise AbductionError(f"{len(roles)} roles span only {rank} dimensions, so their fillers cannot be told apart")
    return torch.linalg.pinv(roles).mT
