"""`ModelConfig`: the sizes and choices from which a network is built."""

from dataclasses import dataclass
from typing import Literal

from abduction_tx.config import check_options, option
from abduction_tx.errors import AbductionError
from abduction_tx.models.registry import ARCHITECTURES


@dataclass(frozen=True)
class ModelConfig:
    "The shape of a network. The defaults are the compact form, with the task's own tokens."

    width: int = option(64, "the size of a token's vector", least=1, most=8192)
    heads: int = option(4, "attention heads", least=1)
    hidden: int = option(128, "the MLP's width", least=1, most=65536)
    encoder_layers: int = option(1, "blocks in the encoder", most=512)
    decoder_layers: int = option(3, "blocks in the decoder", least=1, most=512)
    gated: bool = option(True, "a gated MLP")
    plain_tokens: bool = option(False, "symbols and positions only, in place of the task's designed tokens")
    counts: Literal["softplus", "relu"] = option("softplus", "what makes pseudo-counts non-negative")
    mean: Literal["union", "elementwise"] = option("union", "how the pairs' mixtures are averaged")
    tokens_per_component: int = option(1, "neighbouring tokens averaged into one component", least=1, most=4096)
    arch: str = option("abduction", "ours, or a baseline of its size", choices=ARCHITECTURES)
    joint_examples: bool = option(False, "in the decoder-only baseline, each example also reads those before it")
    positions: Literal["absolute", "shared", "rotary", "relative"] = option(
        "absolute", "of plain tokens: each its own, shared by input and output, or also rotary; on a canvas, relative"
    )

    def __post_init__(self) -> None:
        check_options(self)
        if self.width % self.heads:
            raise AbductionError(f"{self.heads} heads do not divide a width of {self.width}")
        if self.positions == "relative" and self.plain_tokens:
            raise AbductionError("relative positions belong to the tokens of a canvas; set positions to rotary")
        if self.positions in ("shared", "rotary") and not self.plain_tokens:
            raise AbductionError(f"{self.positions} positions belong to plain tokens; set positions to absolute")
        if self.positions == "rotary" and self.head_size % 2:
            raise AbductionError(f"rotary positions need an even head size, and width / heads is {self.head_size}")

    @property
    def head_size(self) -> int:
        return self.width // self.heads
