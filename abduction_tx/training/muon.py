"""The optimiser of the compact recipe."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor


def _orthogonalise(matrices: Tensor) -> Tensor:
    "Push the singular values of [count, rows, columns] toward 1, by five Newton-Schulz iterations."
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = x / x.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.mT if tall else x


class Muon(torch.optim.Optimizer):
    "Nesterov momentum, orthogonalised. For matrices only."

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for rows, columns in dict.fromkeys(matrix.shape for matrix in group["params"]):
                matrices = [m for m in group["params"] if m.shape == (rows, columns) and m.grad is not None]
                updates = []
                for matrix in matrices:
                    momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                    updates.append(matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.05), 0.95))
                directions = _orthogonalise(torch.stack(updates).to(self.dtype)) if updates else updates
                for matrix, direction in zip(matrices, directions, strict=True):
                    matrix.mul_(1 - group["lr"] * group["weight_decay"])
                    matrix.add_(direction, alpha=-group["lr"] * max(1, rows / columns) ** 0.5)
