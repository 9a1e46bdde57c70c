"""`CanvasTokens`: one token for each cell of a canvas, which holds a row or a grid of any size."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from abduction_tx.errors import AbductionError
from abduction_tx.tasks.base import Adapter, Tokens

OUTSIDE = 10
SYMBOLS = 11
_PLACES = 16


def _extents(cells: Tensor) -> tuple[Tensor, Tensor]:
    "The height and the width of what lies on each canvas [canvases, rows, columns], as [canvases, 1, 1]."
    inside = cells != OUTSIDE
    height = inside[:, :, :1].sum(1, keepdim=True)
    width = inside[:, :1, :].sum(2, keepdim=True)
    return height, width


def _coordinates(cells: Tensor) -> list[Tensor]:
    "Each cell's distance from the top, the left, the bottom and the right of its grid."
    top = torch.arange(cells.shape[1], device=cells.device)[:, None]
    left = torch.arange(cells.shape[2], device=cells.device)
    height, width = _extents(cells)
    return [each.expand_as(cells) for each in (top, left, height - 1 - top, width - 1 - left)]


def _related(cells: Tensor) -> Tensor:
    "The symbol at each of a cell's places: [canvases, rows, columns, places]."
    framed = F.pad(cells, (1, 1, 1, 1), value=OUTSIDE)
    neighbourhood = framed.unfold(1, 3, 1).unfold(2, 3, 1).flatten(-2)
    top, left, bottom, right = _coordinates(cells)
    image_rows = torch.stack([top, bottom, bottom, left, left, right, right], -1)
    image_columns = torch.stack([right, left, right, top, bottom, top, bottom], -1)
    image_rows = (image_rows + 1).clamp(0, framed.shape[1] - 1)  # what is off the canvas reads the frame
    image_columns = (image_columns + 1).clamp(0, framed.shape[2] - 1)
    indices = image_rows * framed.shape[2] + image_columns
    images = framed.flatten(1).gather(1, indices.flatten(1)).view_as(indices)
    return torch.cat([neighbourhood, images], -1)


_COUNTS = 9


def _run_before(cells: Tensor) -> Tensor:
    "How many cells of the same colour lie directly before each, along the last dimension."
    place = torch.arange(cells.shape[-1], device=cells.device)
    starts_a_run = cells != cells.roll(1, -1)
    run_start = torch.where(starts_a_run, place, 0).cummax(-1).values
    return place - run_start


def _run_after(cells: Tensor) -> Tensor:
    return _run_before(cells.flip(-1)).flip(-1)


def _counts(cells: Tensor) -> Tensor:
    "How far it is to each edge, how far a cell's colour goes on each way, and how often that colour occurs."
    runs = [_run_before(cells), _run_after(cells), _run_before(cells.mT).mT, _run_after(cells.mT).mT]
    flat = cells.flatten(1)
    totals = flat.new_zeros(len(flat), SYMBOLS).scatter_add(1, flat, (flat != OUTSIDE).long())
    frequency = totals.gather(1, flat).view_as(cells)
    return torch.stack([*_coordinates(cells), *runs, frequency], -1)


_PERIODS = (2, 3, 4, 5, 9, 17, 40, 200)
_FEATURES = _PLACES * (SYMBOLS + 1) + _COUNTS * 2 * len(_PERIODS)


def _describe(cells: Tensor, related: Tensor, speeds: Tensor) -> Tensor:
    "The features of every cell: [canvases, rows × columns, features]."
    colours = related[..., None] == torch.arange(SYMBOLS, device=cells.device)
    alike = related == cells[..., None]
    phases = (_counts(cells)[..., None] * speeds).flatten(-2)
    return torch.cat([colours.flatten(-2), alike, phases.sin() / 2, phases.cos() / 2], -1).flatten(1, 2)


def likeliest_rectangle(log_probs: Tensor) -> Tensor:
    "The likeliest symbols that make a grid of at least one cell, from [canvases, rows, columns, symbols]."
    best, colours = log_probs[..., :OUTSIDE].max(-1)
    gains = (best - log_probs[..., OUTSIDE]).cumsum(1).cumsum(2)  # of the rectangle that ends at each cell
    corner = gains.flatten(1).argmax(-1)[:, None, None]
    top, left, *_ = _coordinates(colours)
    inside = (top <= corner // colours.shape[2]) & (left <= corner % colours.shape[2])
    return torch.where(inside, colours, OUTSIDE)


class CanvasTokens(Adapter):
    "One token per cell. Canvases come flattened, and are single rows or else `square`."

    wave_speeds: Tensor
    rotary_speeds: Tensor

    def __init__(self, width: int, heads: int, square: bool) -> None:
        super().__init__()
        if width // heads % 4:
            raise AbductionError(f"a canvas needs heads whose size is a multiple of 4, not {width // heads}")
        self.square = square
        self.input_features = nn.Linear(_FEATURES, width)
        self.output_features = nn.Linear(_FEATURES + _PLACES, width, bias=False)
        self.head = nn.Linear(width, SYMBOLS + 1)  # the last number is a vote for keeping the input's symbol
        rotary_speeds = torch.logspace(math.log10(math.pi / 2), math.log10(0.07), width // heads // 4)
        self.register_buffer("rotary_speeds", rotary_speeds, persistent=False)
        self.register_buffer("wave_speeds", 2 * math.pi / torch.tensor(_PERIODS), persistent=False)

    def unflatten(self, flat: Tensor) -> Tensor:
        "[canvases, cells, ...] to [canvases, rows, columns, ...]."
        return flat.unflatten(1, (math.isqrt(flat.shape[1]) if self.square else 1, -1))

    def angles(self, cells: Tensor) -> Tensor:
        top, left, *_ = _coordinates(cells[:1])
        return (torch.stack([top.flatten(), left.flatten()], -1)[..., None] * self.rotary_speeds).flatten(1)

    def embed_pairs(self, inputs: Tensor, outputs: Tensor) -> Tokens:
        x, y = self.unflatten(inputs), self.unflatten(outputs)
        around_x = _related(x)
        copied_from = (around_x == y[..., None]).flatten(1, 2)
        of_output = torch.cat([_describe(y, _related(y), self.wave_speeds), copied_from], -1)
        vectors = self.input_features(_describe(x, around_x, self.wave_speeds)) + self.output_features(of_output)
        present = (inputs != OUTSIDE) | (outputs != OUTSIDE)
        return Tokens(vectors.to(self.wave_speeds.dtype), present=present, angles=self.angles(x))

    def embed_queries(self, inputs: Tensor, outputs: Tensor) -> Tokens:
        x = self.unflatten(inputs)
        vectors = self.input_features(_describe(x, _related(x), self.wave_speeds))
        return Tokens(vectors.to(self.wave_speeds.dtype), context=inputs, angles=self.angles(x))

    def read_out(self, hidden: Tensor, tokens: Tokens) -> Tensor:
        assert tokens.context is not None
        logits, keep = self.head(hidden).to(self.wave_speeds.dtype).split([SYMBOLS, 1], -1)
        return logits.scatter_add(-1, tokens.context[..., None], keep).log_softmax(-1)

    def choose(self, log_probs: Tensor) -> Tensor:
        return likeliest_rectangle(self.unflatten(log_probs)).flatten(1)
