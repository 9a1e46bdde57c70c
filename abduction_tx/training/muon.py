"""Muon, which evens out the singular values of each matrix's update. torch's own always needs bfloat16."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from abduction_tx.hardware import Hardware
from abduction_tx.models.base import Network
from abduction_tx.models.blocks import blocks_of
from abduction_tx.training.recipes import Recipe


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
            for shape in dict.fromkeys(matrix.shape for matrix in group["params"]):
                matrices = [m for m in group["params"] if m.shape == shape and m.grad is not None]
                if matrices:
                    self.update(matrices, group["lr"], group["weight_decay"])

    def update(self, matrices: list[Any], rate: float, weight_decay: float) -> None:
        "Of matrices that have one shape."
        updates = []
        for matrix in matrices:
            if not self.state[matrix]:
                self.state[matrix]["momentum"] = torch.zeros_like(matrix)
            momentum = self.state[matrix]["momentum"].lerp_(matrix.grad, 0.05)
            updates.append(matrix.grad.lerp(momentum, 0.95))
        rows, columns = matrices[0].shape
        for matrix, direction in zip(matrices, _orthogonalise(torch.stack(updates).to(self.dtype)), strict=True):
            matrix.mul_(1 - rate * weight_decay)
            matrix.add_(direction, alpha=-rate * max(1, rows / columns) ** 0.5)


def make_optimizers(network: Network, recipe: Recipe, hardware: Hardware) -> list[torch.optim.Optimizer]:
    "AdamW, and Muon for the blocks' matrices if the recipe asks for it."
    matrices = []
    if recipe.optimizer == "muon":
        matrices = [weight for block in blocks_of(network) for weight in block.parameters() if weight.ndim == 2]
    taken = set(matrices)
    others = [weight for weight in network.parameters() if weight not in taken]
    adamw = torch.optim.AdamW(others, recipe.rate, weight_decay=recipe.weight_decay, fused=not hardware.reference)
    if not matrices:
        return [adamw]
    dtype = torch.bfloat16 if hardware.dtype == torch.bfloat16 else torch.float32  # float16 would lose small gradients
    return [adamw, Muon(matrices, recipe.muon_rate, recipe.weight_decay, dtype)]
