"""Greedy decoding that runs the input through the blocks once, and after that only the newest token."""

from torch import Tensor, nn

from abduction_tx.models.blocks import Cache
from abduction_tx.nvib.dirichlet import Mixture
from abduction_tx.tasks.base import SequenceTokens


def predict_with_cache(
    adapter: SequenceTokens, blocks: nn.ModuleList, norm: nn.Module, hypothesis: Mixture, inputs: Tensor, length: int
) -> Tensor:
    "The likeliest symbol at each position in turn: [episodes, rows, length]."
    rows = inputs.flatten(0, 1)
    outputs = rows.new_zeros(len(rows), length)
    caches = [Cache() for _ in blocks]
    cached = 0
    for position in range(length):
        needed = rows.shape[-1] + position + 1
        tokens = adapter.embed_queries(rows, outputs).between(cached, needed)
        hidden = tokens.vectors
        for block, cache in zip(blocks, caches, strict=True):
            hidden = block(hidden, tokens.bias, hypothesis, None, tokens.angles, cache)
        outputs[:, position] = adapter.read_out(norm(hidden), tokens)[:, -1].argmax(-1)
        cached = needed
    return outputs.unflatten(0, inputs.shape[:2])
