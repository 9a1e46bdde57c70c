"""`Network`, the interface through which the trainer and the solver use any architecture."""

from abc import ABC, abstractmethod
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from abduction_tx.errors import AbductionError
from abduction_tx.models.config import ModelConfig
from abduction_tx.nvib.dirichlet import MASKED, Mixture, Posterior
from abduction_tx.tasks.base import Adapter, Task
from abduction_tx.tasks.shared_positions import SharedPositionTokens

_MOST_SCORES = 2**24  # of one head's attention to one hypothesis


def build_adapter(task: Task, config: ModelConfig) -> Adapter:
    "The tokens that a configuration asks for."
    if config.positions in ("absolute", "relative"):
        adapter = task.adapter(config.width, config.heads, config.plain_tokens)
    else:
        rotary_size = config.head_size if config.positions == "rotary" else None
        adapter = SharedPositionTokens(task.symbols, config.width, rotary_size)
    if config.tokens_per_component > 1 and adapter.cross_bias() is not None:
        raise AbductionError(f"each token of {task.name} has a component of its own; set tokens_per_component to 1")
    return adapter


class Network(nn.Module, ABC):
    "Infers a hypothesis from examples (`encode`, `hypothesise`) and applies it to inputs (`decode`, `predict`)."

    arch: str  # its name, which is by default that of its class
    stochastic = False  # is the hypothesis sampled in training?
    searchable = True  # can it be searched?
    only_mean: str | None = None  # the one reading of the mean that makes sense for it, if only one does

    def __init_subclass__(cls) -> None:
        cls.arch = vars(cls).get("arch", cls.__name__)  # never its parent's, whose files would then pass for its own

    def __init__(self, task: Task, config: ModelConfig = ModelConfig()) -> None:
        super().__init__()
        if config.arch != self.arch:
            raise AbductionError(f"{type(self).__name__} is not the {config.arch} network; use build_network")
        if self.only_mean not in (None, config.mean):
            raise AbductionError(f"the {self.arch} network needs mean set to {self.only_mean}")
        self.config = config
        self.adapter = build_adapter(task, config)
        unbiased = config.plain_tokens or config.positions == "relative"
        long = task.input_length + task.output_length > 64
        self.fuses_well = unbiased and long  # is the fused kernel the quicker one even on a CPU, in float32?

    def parameter_count(self) -> int:
        return sum(weight.numel() for weight in self.parameters())

    @classmethod
    def matched(cls, preset: dict[str, Any]) -> dict[str, Any]:
        "What this architecture changes in the Abduction Transformer's `preset`, to be a fair rival."
        changes: dict[str, Any] = {"mean": cls.only_mean or preset["mean"]}
        if not cls.stochastic:
            changes |= {"dirichlet_weight": 0.0, "gaussian_weight": 0.0}
        if not cls.searchable:
            changes["search_steps"] = 0
        return changes

    @abstractmethod
    def encode(self, inputs: Tensor, outputs: Tensor) -> Posterior:
        "What is kept of each pair, from [episodes, pairs, length]."

    @abstractmethod
    def hypothesise(self, inputs: Tensor, outputs: Tensor) -> Mixture:
        "The first guess at each episode's rule, with no noise in it."

    @abstractmethod
    def decode(self, hypothesis: Mixture, inputs: Tensor, outputs: Tensor, visible: Tensor | None = None) -> Tensor:
        """log p(y | x, H): [episodes, rows, output length, symbols].

        An autoregressive adapter is shown the `outputs` before each position. For a union, `visible` [rows, pairs]
        says which pairs' components each row may read.
        """

    def decode_in_parts(
        self, hypothesis: Mixture, inputs: Tensor, outputs: Tensor, visible: Tensor | None = None
    ) -> Tensor:
        """`decode` for all the pairs of an episode, in memory that is linear in their number.

        Each pair reads every other's components. So with many large pairs we take a few at a time, and work them
        out again for the backward pass.
        """
        size = max(1, _MOST_SCORES // (inputs.shape[-1] * hypothesis.log_weights.shape[-1]))
        if size >= inputs.shape[1]:
            return self.decode(hypothesis, inputs, outputs, visible)
        parts = []
        for first in range(0, inputs.shape[1], size):
            rows = slice(first, first + size)
            part = (hypothesis, inputs[:, rows], outputs[:, rows], None if visible is None else visible[rows])
            parts.append(checkpoint(self.decode, *part, use_reentrant=False))
        return torch.cat(parts, 1)

    @torch.no_grad()
    def predict(self, hypothesis: Mixture, inputs: Tensor, length: int) -> Tensor:
        """H(x) by greedy decoding: [episodes, rows, length].

        Each pass predicts every position from the pass before, and so settles at least one more.
        """
        outputs = inputs.new_zeros(*inputs.shape[:2], length)
        for _ in range(length if self.adapter.autoregressive else 1):
            previous = outputs
            outputs = self.adapter.choose(self.decode(hypothesis, inputs, previous).flatten(0, 1)).view_as(previous)
            if torch.equal(previous, outputs):
                break
        return outputs


def cross_mask(bias: Tensor | None, visible: Tensor | None, rows: int, tokens: int, components: int) -> Tensor | None:
    "The adapter's bias for every row and pair, plus the mask of unreadable pairs: [rows × tokens, components]."
    if bias is not None:
        pairs = components // bias.shape[-1]
        bias = bias.repeat(rows, pairs)
    if visible is None:
        return bias
    mask = torch.where(visible, 0.0, MASKED)  # [rows, pairs]
    if rows > 1:  # a single row's mask broadcasts
        mask = mask.repeat_interleave(tokens, 0)
    mask = mask.repeat_interleave(components // visible.shape[-1], 1)
    return mask if bias is None else bias + mask
