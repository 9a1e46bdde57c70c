"""A hypothesis as a picture: what each step does to an input, and where in the step's mixture the decoder looks."""

from io import BytesIO
from typing import Any

import torch
from matplotlib.figure import Figure
from torch import Tensor

from abduction_tx.hypothesis import Hypothesis
from abduction_tx.models.abduction import EncoderDecoder
from abduction_tx.models.base import cross_mask
from abduction_tx.nvib.heads import attention_shares, split_heads
from abduction_tx.viz.plots import plot_rows
from abduction_tx.viz.sheets import printable


@torch.no_grad()
def decoder_attention(step: Hypothesis, item: Any) -> Tensor:
    "The share of each component in what the decoder reads for an input: [layers, heads, tokens, components]."
    network: Any = step.checkpoint.network
    mixture = step.mixture[None]
    inputs, length = step.parts[0].frame.tokens(step.checkpoint.task, item)
    inputs = inputs[None, :1].to(mixture.vectors.device)
    outputs = network.predict(mixture, inputs, length)
    queries: list[Tensor] = []
    hooks = [block.cross.query.register_forward_hook(lambda *call: queries.append(call[2])) for block in network.blocks]
    network.decode(mixture, inputs, outputs)
    shares = []
    for block, query, hook in zip(network.blocks, queries, hooks, strict=True):
        hook.remove()
        memory = block.cross.remember(mixture)
        mask = cross_mask(network.adapter.cross_bias(), None, 1, query.shape[1], memory.bias.shape[-1])
        bias = memory.bias if mask is None else memory.bias + mask
        shares.append(attention_shares(split_heads(query, block.cross.heads), memory.keys, bias))
    return torch.cat(shares).cpu()


def hypothesis_png(hypothesis: Hypothesis) -> bytes:
    "The steps, at work on the first query of the episode that the first of them came from."
    steps = hypothesis.steps
    items = [steps[0].parts[0].frame.episode.queries[0].input]
    for step in steps:
        items.append(step(items[-1]))
    names = [printable(step.name or f"step {number}") for number, step in enumerate(steps, 1)]
    attends = isinstance(hypothesis.checkpoint.network, EncoderDecoder)  # a baseline may read no mixture
    height = 2.0 if isinstance(items[0][0], tuple) else 0.4 * len(items)
    figure = Figure((9, height + 2.8 * attends), layout="constrained")
    places = figure.add_gridspec(1 + attends, len(steps), height_ratios=[height, 2.8][: 1 + attends])
    plot_rows(items, ["input", *(f"after {name}" for name in names)], figure.add_subplot(places[0, :]))
    for number, step in enumerate(steps if attends else ()):
        ax = figure.add_subplot(places[1, number])
        shares = decoder_attention(step, items[number]).mean((0, 1))
        image = ax.imshow(shares.numpy(), "Blues", vmin=0, aspect="auto", interpolation="nearest")
        ax.set(xlabel="component of the mixture", ylabel="the decoder's token")
        ax.set_title(names[number], fontsize=10, parse_math=False)
        figure.colorbar(image, label="share of attention")
    png = BytesIO()
    figure.savefig(png, format="png", dpi=90)
    return png.getvalue()
