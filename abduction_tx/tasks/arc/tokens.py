"""Tokens designed for rows of cells. Each describes what can be seen from its cell, whatever the rule."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from abduction_tx.nvib.dirichlet import MASKED
from abduction_tx.tasks.arc.readout import COLOURS, REACH, MoveReadout, window
from abduction_tx.tasks.base import Adapter, Tokens


def _latest(flags: Tensor) -> Tensor:
    "For each cell, the nearest flagged cell at or before it, or -1."
    cell = torch.arange(flags.shape[-1], device=flags.device)
    return torch.where(flags, cell, -1).cummax(-1).values


def _previous(values: Tensor) -> Tensor:
    "The value of each cell's left neighbour, or -1."
    return F.pad(values, (1, -1), value=-1)


class _Side(NamedTuple):
    "What each cell sees on one side. The last three are about the next coloured run there, and 0 if there is none."

    offset: Tensor  # how far the cell's own run goes on
    colour: Tensor
    gap: Tensor  # the distance to its nearest cell
    size: Tensor


def _look_left(rows: Tensor) -> _Side:
    cell = torch.arange(rows.shape[-1], device=rows.device)
    start = _latest(rows != _previous(rows))  # of each cell's run
    offset = cell - start
    before = _previous(_latest(rows > 0)).gather(-1, start)  # the last coloured cell before that run
    missing = before < 0
    before = before.clamp(min=0)
    colour = rows.gather(-1, before).masked_fill_(missing, 0)
    gap = (cell - before).masked_fill_(missing, 0)
    size = (offset.gather(-1, before) + 1).masked_fill_(missing, 0)
    return _Side(offset, colour, gap, size)


def _look_right(rows: Tensor) -> _Side:
    return _Side(*[part.flip(-1) for part in _look_left(rows.flip(-1))])


def _one_hots(codes: list[tuple[Tensor, int]]) -> Tensor:
    "Each (values [rows, cells], size) written one-hot, side by side. Larger values share the last place."
    places = []
    width = 0
    for values, size in codes:
        places.append(width + values.clamp(max=size - 1))
        width += size
    ones = torch.stack(places, -1)
    return torch.zeros(*ones.shape[:-1], width, device=ones.device).scatter_(-1, ones, 1.0)


def _compare_lengths(rows: Tensor, size: Tensor, left: _Side, right: _Side) -> Tensor:
    "Nine lengths, each against every other: [rows, cells, 36], from -1 for much shorter to 1 for much longer."
    background = rows == 0
    longest = size.masked_fill(background, 0).amax(-1, keepdim=True).expand_as(rows)
    shortest = torch.where(background, longest, size).amin(-1, keepdim=True).expand_as(rows)
    nine = [left.offset, right.offset, size, left.gap, right.gap, left.size, right.size, longest, shortest]
    lengths = torch.stack(nine, -1)
    first, second = torch.triu_indices(9, 9, 1, device=rows.device)
    return (lengths[..., first] - lengths[..., second]).clamp(-2, 2) / 2


def describe_cells(rows: Tensor) -> Tensor:
    "What can be seen from each cell of [rows, cells], whatever the rule: [rows, cells, features]."
    cell = torch.arange(rows.shape[-1], device=rows.device).expand_as(rows)
    left = _look_left(rows)
    right = _look_right(rows)
    size = left.offset + 1 + right.offset
    near = window(rows, 3)  # the cell itself is at place 3
    coloured = rows > 0
    rank = coloured.cumsum(-1)  # among the coloured cells
    rank_from_end = torch.where(coloured, rank[:, -1:] - rank + 1, 0)
    run_rank = (coloured & (left.offset == 0)).cumsum(-1)  # among the coloured runs
    histogram = rows.new_zeros(len(rows), COLOURS).scatter_add_(-1, rows, torch.ones_like(rows))  # cells per colour

    colours = [rows, left.colour, right.colour, near[..., 2], near[..., 4]]  # the readout copies the first three
    codes = [(colour, COLOURS) for colour in colours]
    codes += [(size - 1, 8), (size % 2, 2), (left.offset, 4), (right.offset, 4)]  # its run
    codes += [(left.gap, 8), (right.gap, 8), (cell, 3), (cell.flip(-1), 12)]  # its surroundings
    codes += [(rank, 8), (rank_from_end, 13), (run_rank, 4), (run_rank % 2, 2)]  # counting
    codes += [(histogram.gather(-1, rows) - 1, 3)]  # how many other cells have its colour

    comparisons = _compare_lengths(rows, size, left, right)
    colour_counts = histogram[:, None, 1:].expand(-1, rows.shape[-1], -1)
    counts = torch.cat([rank[..., None], colour_counts], -1).clamp(max=8) / 2
    objects_alike = torch.stack([rows == left.colour, rows == right.colour, left.colour == right.colour], -1)
    near_alike = near == rows[..., None]
    near_empty = near == 0
    return torch.cat([_one_hots(codes), comparisons, counts, objects_alike, near_alike, near_empty], -1)


def _describe_change(inputs: Tensor, outputs: Tensor) -> Tensor:
    "Each output cell's colour and neighbours, and which nearby input cells it matches."
    new_colour = torch.where(outputs != inputs, outputs, 0)
    colour_step = torch.where((inputs > 0) & (outputs > 0), (outputs - inputs) % 9 + 1, 0)
    colours = 2 * _one_hots([(part, COLOURS) for part in (outputs, new_colour, colour_step)])

    output = outputs[..., None]
    sources = window(inputs, REACH)
    same_colour = (sources == output) & (output > 0)
    only_one_empty = (sources > 0) != (output > 0)
    near = window(outputs, 2)
    return torch.cat([colours, same_colour, only_one_empty, near == output, near == 0], -1)


class CellTokens(Adapter):
    "One token per cell, shared by input and output, with all output cells predicted at once."

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        row = torch.zeros(1, 4, dtype=torch.long)  # any row will do for counting features
        cell_features = describe_cells(row).shape[-1]
        change_features = _describe_change(row, row).shape[-1]
        self.pairs = nn.Linear(cell_features + change_features, width)
        self.queries = nn.Linear(cell_features, width)
        self.offsets = nn.Parameter(torch.zeros(2, heads, 2 * REACH + 3))  # encoder's and decoder's position bias
        with torch.no_grad():  # one head starts looking left, one right and one nearby; any others see the whole row
            offset = torch.arange(-REACH - 1, REACH + 2)
            habits = torch.stack([offset == -1, offset == 1, offset.abs() <= 3])[: heads - 1]
            self.offsets[:, : len(habits)] = habits.float()
        self.row_token = nn.Parameter(0.2 * torch.randn(width))
        self.readout = MoveReadout(width)

    def _bias(self, table: Tensor, length: int) -> Tensor:
        "[heads, cells, cells], from a `table` [heads, offsets]."
        cell = torch.arange(length, device=table.device)
        offset = (cell - cell[:, None] + length // 2) % length - length // 2  # the short way round
        far = REACH + 1
        return 4 * table[:, offset.clamp(-far, far) + far]  # times 4, so that it learns fast

    def embed_pairs(self, inputs: Tensor, outputs: Tensor) -> Tokens:
        features = torch.cat([describe_cells(inputs), _describe_change(inputs, outputs)], -1)
        vectors = self.pairs(features.to(self.offsets.dtype))
        return Tokens(vectors, self._bias(self.offsets[0], inputs.shape[-1]))

    def embed_queries(self, inputs: Tensor, outputs: Tensor) -> Tokens:
        features = describe_cells(inputs).to(self.offsets.dtype)
        vectors = torch.cat([self.queries(features), self.row_token.expand(len(inputs), 1, -1)], 1)
        bias = self._bias(self.offsets[1], inputs.shape[-1])
        bias = F.pad(bias, (0, 1, 0, 1), value=MASKED)  # the row token and the cells cannot see each other
        bias[:, -1, -1].zero_()  # it sees only itself
        nearby = features[..., : 3 * COLOURS].unflatten(-1, (3, COLOURS))
        return Tokens(vectors, bias, context=nearby)

    def read_out(self, hidden: Tensor, tokens: Tokens) -> Tensor:
        device = "cpu" if hidden.is_meta else hidden.device.type
        with torch.autocast(device, enabled=False):  # probabilities need full precision
            hidden = hidden.to(self.offsets.dtype)
            return self.readout(hidden[:, :-1], hidden[:, -1], tokens.context)
