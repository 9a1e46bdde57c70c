"""The tokens of the plain network: a symbol and a position each, where output and input are numbered alike.

Positions count from the nearer end of the row (0, 1, …, −2, −1), so what is learned on short rows holds on long ones.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from abduction_tx.tasks.base import SequenceTokens, Tokens

_WAVES = 8


def _speeds(count: int) -> Tensor:
    "Angles for each step of position, falling evenly on a log scale from a quarter turn."
    return torch.logspace(math.log10(math.pi / 2), math.log10(0.1), count)


class SharedPositionTokens(SequenceTokens):
    "One token per symbol, for rows of any length. With `rotary_size`, heads of that size get rotary positions."

    def __init__(self, symbols: int, width: int, rotary_size: int | None) -> None:
        super().__init__()
        self.output_offset = symbols + 1  # the input's symbols and PAD come first in a table
        self.encoder_symbols = nn.Embedding(2 * self.output_offset, width)
        self.decoder_symbols = nn.Embedding(2 * self.output_offset, width)
        self.encoder_positions = nn.Linear(2 * _WAVES, width, bias=False)
        self.decoder_positions = nn.Linear(2 * _WAVES, width, bias=False)
        for table in (self.encoder_symbols, self.decoder_symbols):
            nn.init.normal_(table.weight, std=0.5)
        self.head = nn.Linear(width, symbols)
        self.wave_speeds = nn.Buffer(_speeds(_WAVES), persistent=False)
        if rotary_size is None:
            self.rotary_speeds = None
        else:
            unturned = rotary_size // 5  # pairs of numbers, which can match two tokens however far apart
            speeds = F.pad(_speeds(rotary_size // 2 - unturned), (0, unturned))
            self.rotary_speeds = nn.Buffer(speeds, persistent=False)

    def embed(self, inputs: Tensor, outputs: Tensor, for_decoder: bool) -> Tokens:
        embed_symbols = self.decoder_symbols if for_decoder else self.encoder_symbols
        embed_positions = self.decoder_positions if for_decoder else self.encoder_positions
        symbols = torch.cat([inputs, outputs + self.output_offset], -1) + 1
        places = [torch.arange(row.shape[-1], device=row.device) for row in (inputs, outputs)]
        from_nearer_end = [torch.where(2 * place < len(place), place, place - len(place)) for place in places]
        phases = torch.cat(from_nearer_end)[:, None] * self.wave_speeds
        vectors = embed_symbols(symbols) + embed_positions(torch.cat([phases.sin(), phases.cos()], -1))
        if self.rotary_speeds is None:
            return Tokens(vectors)
        return Tokens(vectors, angles=torch.cat(places)[:, None] * self.rotary_speeds)
