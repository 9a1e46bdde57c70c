"""A decoder-only transformer, and Lake and Baroni's encoder-decoder."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from abduction_tx.errors import AbductionError
from abduction_tx.models.abduction import average
from abduction_tx.models.base import Network, cross_mask
from abduction_tx.models.blocks import DecoderBlock, EncoderBlock, stack
from abduction_tx.models.config import ModelConfig
from abduction_tx.nvib.attention import cancel_length_penalty
from abduction_tx.nvib.dirichlet import MASKED, Mixture, Posterior
from abduction_tx.tasks.base import PAD, Task


class _PrefixBlock(EncoderBlock):
    "An encoder block whose self-attention can also reach back to its episode's `prefix` [episodes, places, width]."

    def forward(
        self, tokens: Tensor, bias: Tensor | None = None, angles: Tensor | None = None, prefix: Tensor | None = None
    ) -> Tensor:
        if prefix is None:
            return super().forward(tokens, bias, angles)
        query, key, value = self.attention.split(self.attention_norm(tokens), angles)
        if angles is not None:  # each pair of the prefix has the angles of a row, and a blank token after it
            pairs = prefix.shape[1] // (len(angles) + 1)
            angles = F.pad(angles, (0, 0, 0, 1)).repeat(pairs, 1)
        _, earlier_key, earlier_value = self.attention.split(self.attention_norm(prefix), angles)
        rows = len(tokens) // len(prefix)
        key = torch.cat([earlier_key.repeat_interleave(rows, 0), key], -2)
        value = torch.cat([earlier_value.repeat_interleave(rows, 0), value], -2)
        tokens = tokens + self.attention.read(query, key, value, bias)
        return tokens + self.mlp(self.mlp_norm(tokens))


def _as_they_are(vectors: Tensor, present: Tensor | None, shape: torch.Size) -> Posterior:
    "Tokens [episodes × pairs, tokens, width] dressed as a posterior. The weights say only which of them are there."
    vectors = vectors.unflatten(0, shape[:2])
    counts = vectors.new_ones(vectors.shape[:-1], dtype=torch.float32)
    present = None if present is None else present.unflatten(0, shape[:2])
    return Posterior.from_observations(vectors, vectors.new_zeros(*counts.shape, 1), counts, present)


class InContextNetwork(Network):
    "A network whose hypothesis is the examples' own tokens."

    stochastic = False
    searchable = False
    only_mean = "union"

    def hypothesise(self, inputs: Tensor, outputs: Tensor) -> Mixture:
        return average(self.encode(inputs, outputs).mean())


class DecoderOnlyTransformer(InContextNetwork):
    "One stack reads the examples and then the query. Its hypothesis is the examples' tokens at every layer."

    arch = "decoder-only"

    def __init__(self, task: Task, config: ModelConfig) -> None:
        super().__init__(task, config)
        self.blocks = stack(_PrefixBlock, config.decoder_layers, config)
        self.norm = nn.LayerNorm(config.width)
        self.own_pair = nn.Parameter(torch.zeros(config.heads, 1, 1))  # how much each head prefers a token's own pair

    @classmethod
    def matched(cls, preset: dict[str, Any]) -> dict[str, Any]:
        layers = round(1.3 * (preset["encoder_layers"] + preset["decoder_layers"]))
        joint = preset["targets"] == "queries"
        return super().matched(preset) | {"encoder_layers": 0, "decoder_layers": layers, "joint_examples": joint}

    def _bias(self, own: Tensor | None, there: Tensor, visible: Tensor | None, rows: int, length: int) -> Tensor:
        "[episodes × rows, heads, length, prefix + length], where `there` [episodes, prefix] is False for padding."
        prefix = there.shape[1]
        back = torch.where(there, 0.0, MASKED)[:, None, None, None]  # [episodes, rows, heads, length, prefix]
        mask = cross_mask(self.adapter.cross_bias(), visible, rows, length, prefix)
        if mask is not None:
            back = back + mask.view(rows, 1, length, prefix)
        back = back.expand(-1, rows, -1, -1, -1).flatten(0, 1)
        preference = 4 * self.own_pair.expand(-1, 1, length)  # times 4, so that it learns fast
        own = preference if own is None else preference + own
        return F.pad(back, (0, length)) + F.pad(own, (prefix, 0))

    def encode(self, inputs: Tensor, outputs: Tensor) -> Posterior:
        episodes, pairs = inputs.shape[:2]
        tokens = self.adapter.embed_pairs(inputs.flatten(0, 1), outputs.flatten(0, 1))
        bias = tokens.bias
        if self.config.joint_examples:
            there = _as_they_are(tokens.vectors, tokens.present, inputs.shape).pseudo_counts.flatten(1) > 0
            earlier = torch.ones(pairs, pairs, dtype=torch.bool, device=inputs.device).tril(-1)
            bias = self._bias(bias, there, earlier, pairs, tokens.vectors.shape[1])
        layers = [tokens.vectors]
        for block in list(self.blocks)[:-1]:
            prefix = None
            if self.config.joint_examples:
                prefix = F.pad(layers[-1], (0, 0, 0, 1)).reshape(episodes, -1, self.config.width)
            layers.append(block(layers[-1], bias, tokens.angles, prefix))
        return _as_they_are(torch.cat(layers, -1), tokens.present, inputs.shape)

    def decode(self, hypothesis: Mixture, inputs: Tensor, outputs: Tensor, visible: Tensor | None = None) -> Tensor:
        tokens = self.adapter.embed_queries(inputs.flatten(0, 1), outputs.flatten(0, 1))
        hidden = tokens.vectors
        there = hypothesis.log_weights > MASKED / 2
        bias = self._bias(tokens.bias, there, visible, inputs.shape[1], hidden.shape[1])
        for block, prefix in zip(self.blocks, hypothesis.vectors.split(self.config.width, -1), strict=True):
            hidden = block(hidden, bias, tokens.angles, prefix)
        return self.adapter.read_out(self.norm(hidden), tokens).unflatten(0, inputs.shape[:2])


class _JointEncoder(nn.Module):
    "Reads pairs that are laid end to end, all in one sequence."

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.blocks = stack(EncoderBlock, config.encoder_layers, config)
        self.norm = nn.LayerNorm(config.width)

    def forward(self, hidden: Tensor, bias: Tensor, angles: Tensor | None) -> Tensor:
        if angles is not None:
            angles = angles.repeat(hidden.shape[1] // len(angles), 1)
        for block in self.blocks:
            hidden = block(hidden, bias, angles)
        return self.norm(hidden).to(self.norm.weight.dtype)


class LakeBaroniTransformer(InContextNetwork):
    "The encoder reads each query together with all the examples, and the decoder reads the result."

    arch = "lake-baroni"

    def __init__(self, task: Task, config: ModelConfig) -> None:
        super().__init__(task, config)
        rows = (torch.zeros(1, length, dtype=torch.long) for length in (task.input_length, task.output_length))
        if self.adapter.embed_pairs(*rows).present is None or self.adapter.cross_bias() is not None:
            raise AbductionError(
                f"lake-baroni needs tokens that can leave an answer blank; for {task.name} set plain_tokens"
            )
        self.encoder = _JointEncoder(config)
        self.blocks = stack(DecoderBlock, config.decoder_layers, config)
        self.norm = nn.LayerNorm(config.width)
        self.asked = nn.Parameter(torch.randn(config.width) / 2)  # marks the query's tokens
        self.own_pair = nn.Parameter(torch.zeros(config.heads, 1, 1))

    def encode(self, inputs: Tensor, outputs: Tensor) -> Posterior:
        "Only the embedding: the encoder's blocks wait for the query."
        tokens = self.adapter.embed_pairs(inputs.flatten(0, 1), outputs.flatten(0, 1))
        return _as_they_are(tokens.vectors, tokens.present, inputs.shape)

    def _read_together(self, hypothesis: Mixture, inputs: Tensor, outputs: Tensor, visible: Tensor | None) -> Mixture:
        "The encoder's reading of each row with its episode's examples: a mixture for each row."
        episodes, rows = inputs.shape[:2]
        query = self.adapter.embed_pairs(inputs.flatten(0, 1), torch.full_like(outputs, PAD).flatten(0, 1))
        assert query.present is not None
        length = query.vectors.shape[1]
        examples = hypothesis.vectors.unflatten(1, (-1, length + 1))[:, :, :-1].flatten(1, 2)  # without the priors
        there = (hypothesis.log_weights > MASKED / 2).view(episodes, 1, -1, length + 1)[..., :-1]
        there = there.expand(-1, rows, -1, -1) if visible is None else there & visible[..., None]
        hidden = torch.cat([examples.repeat_interleave(rows, 0), query.vectors + self.asked], 1)
        absent = torch.where(torch.cat([there.flatten(2).flatten(0, 1), query.present], 1), 0.0, MASKED)
        pair = torch.arange(hidden.shape[1], device=hidden.device) // length
        preference = torch.where(pair == pair[:, None], 4 * self.own_pair, 0.0)
        hidden = self.encoder(hidden, absent[:, None, None] + preference, query.angles)
        return cancel_length_penalty(
            Mixture(hidden, absent), self.config.head_size
        )  # ordinary cross-attention, by Eq. 8

    def decode(self, hypothesis: Mixture, inputs: Tensor, outputs: Tensor, visible: Tensor | None = None) -> Tensor:
        together = self._read_together(hypothesis, inputs, outputs, visible)
        tokens = self.adapter.embed_queries(inputs.flatten(0, 1), outputs.flatten(0, 1))
        hidden = tokens.vectors
        for block in self.blocks:
            hidden = block(hidden, tokens.bias, together, None, tokens.angles)
        return self.adapter.read_out(self.norm(hidden), tokens).unflatten(0, inputs.shape[:2])
