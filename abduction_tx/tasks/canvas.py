"""`CanvasTask`: what the tasks of rows and of grids of any size have in common."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.tasks.base import PAD, Adapter, Batch, Task, as_episodes
from abduction_tx.tasks.canvas_tokens import OUTSIDE, SYMBOLS, CanvasTokens
from abduction_tx.tasks.views import View, as_item, numbered_view


def _problem(item: Item, task: "CanvasTask") -> str | None:
    "Why the task cannot take this input or output, if it cannot."
    is_grid = all(isinstance(line, tuple) for line in item)
    lines = item if is_grid and item else (item,)
    for cell in (cell for line in lines for cell in line):
        if isinstance(cell, str):
            return f"words, but the {task.name} model solves puzzles of colours"
        if not isinstance(cell, int) or not 0 <= cell <= 9:
            return f"colour {cell}, but colours are whole numbers from 0 to 9"
    if len(lines) > 1 and not task.square:
        return f"a grid of several rows, but the {task.name} model solves puzzles of one row"
    if len(set(map(len, lines))) > 1:
        return "a grid whose rows differ in length"
    height, width, most = len(lines), len(lines[0]), task.canvases[-1]
    if width == 0 or max(height, width) > most:
        size = f"a grid of {height} × {width}" if task.square else f"a row of {width}"
        return f"{size} cells, but the {task.name} model takes 1 to {most}" + (" a side" if task.square else "")
    return None


def _check_fit(episode: Episode, task: "CanvasTask") -> None:
    for kind, group in (("example", episode.examples), ("query", episode.queries)):
        for number, pair in enumerate(group, 1):
            for item in (pair.input, pair.output):
                if item is not None and (problem := _problem(item, task)):
                    raise AbductionError(f"{kind} {number}: {problem}")


def _size(item: Item | None) -> tuple[int, ...]:
    "Its height and its width."
    return np.array(item, ndmin=2).shape


def _side(item: Item) -> int:
    return max(_size(item))


def room_needed(episode: Episode) -> int:
    "The longest side in an episode. An unknown answer may outgrow its input as much as any example's does."
    pairs = episode.examples + episode.queries
    known = [(_side(pair.input), _side(pair.output)) for pair in pairs if pair.output is not None]
    sides = [side for both in known for side in both]
    for query in (_side(pair.input) for pair in pairs if pair.output is None):
        sides.append(query)
        sides += [max(query + after - before, math.ceil(query * after / before)) for before, after in known]
    return max(sides)


def _outgrows(episode: Episode, query: Item, limit: int) -> bool:
    "Do the examples all grow by one factor, or by one amount, which would take the query past the `limit`?"
    sizes = [(_size(pair.input), _size(pair.output)) for pair in episode.examples]
    for axis, side in enumerate(_size(query)):
        by_factor = {side * after[axis] / before[axis] for before, after in sizes}
        by_amount = {side + after[axis] - before[axis] for before, after in sizes}
        if any(len(sides) == 1 and max(sides) > limit for sides in (by_factor, by_amount)):
            return True
    return False


def paint(items: Sequence[Sequence[Any]], shape: tuple[int, int]) -> Tensor:
    "Rows or grids [episode][pair] on flattened canvases: [episodes, pairs, cells]. `None` leaves all `PAD`."
    canvases = np.full((len(items), len(items[0]), *shape), OUTSIDE)
    for episode, episode_items in zip(canvases, items, strict=True):
        for canvas, item in zip(episode, episode_items, strict=True):
            if item is None:
                canvas[:] = PAD
                continue
            cells = np.array(item, ndmin=2)
            canvas[: cells.shape[0], : cells.shape[1]] = cells
    return torch.from_numpy(canvases).flatten(2)


class CanvasTask(Task):
    "Rows or grids of ten colours, whose sizes may differ within an episode. A subclass writes `sample`."

    symbols = SYMBOLS
    square: bool  # are the canvases squares, for grids, or single rows?
    canvases: tuple[int, ...]  # their widths, in rising order

    def shape(self, canvas: int) -> tuple[int, int]:
        return (canvas if self.square else 1, canvas)

    def canvas_for(self, episode: Episode) -> int:
        "The smallest canvas with room for an episode. Raises `AbductionError` if the episode does not fit."
        _check_fit(episode, self)
        room = min(room_needed(episode), self.canvases[-1])
        return next(canvas for canvas in self.canvases if canvas >= room)

    def lay_out(self, episodes: Sequence[Episode]) -> Batch:
        "Episodes with equal numbers of examples and of queries, on one canvas that holds them all."
        shape = self.shape(max(map(self.canvas_for, episodes)))
        pairs = [episode.examples + episode.queries for episode in episodes]
        inputs = paint([[pair.input for pair in each] for each in pairs], shape)
        outputs = paint([[pair.output for pair in each] for each in pairs], shape)
        return Batch(inputs, outputs, len(episodes[0].examples), tuple(episode.id for episode in episodes))

    def encode(self, episode: Episode) -> Batch:
        return self.lay_out([episode])

    def lift(self, symbols: list[int]) -> Item:
        "The row or grid that lies on a flattened canvas."
        cells = np.reshape(symbols, (math.isqrt(len(symbols)) if self.square else 1, -1))
        inside = cells != OUTSIDE
        cells = cells[: inside[:, 0].sum(), : inside[0].sum()]
        return as_item(cells if self.square else cells[0])

    def redraw(self, symbols: Tensor, change: Callable[[Item], Item]) -> Tensor:
        canvas = math.isqrt(symbols.shape[-1]) if self.square else symbols.shape[-1]
        items = [change(self.lift(row)) for row in symbols.tolist()]
        return paint([items], self.shape(canvas))[0].to(symbols.device)

    def view(self, number: int) -> View:
        return numbered_view(number, self.square)

    def decode(self, symbols: list[int], episode: Episode, pair: Pair) -> Item:
        item = self.lift(symbols)
        given_as_rows = all(np.array(example.output).ndim == 1 for example in episode.examples)
        return item[0] if self.square and given_as_rows and len(item) == 1 else item

    def doubts(self, episode: Episode, query: Pair, prediction: Item) -> list[str]:
        limit = self.canvases[-1]
        at_the_edge = _side(prediction) == limit < room_needed(Episode(episode.examples, (query,)))
        if at_the_edge or _outgrows(episode, query.input, limit):
            return [f"the examples suggest an answer beyond the model's limit of {limit} cells, so this is cut short"]
        return []

    def episodes(self, batch: Batch) -> list[Episode]:
        inputs = [list(map(self.lift, episode)) for episode in batch.inputs.tolist()]
        outputs = [list(map(self.lift, episode)) for episode in batch.outputs.tolist()]
        return as_episodes(batch, inputs, outputs)

    def adapter(self, width: int, heads: int, plain: bool) -> Adapter:
        return super().adapter(width, heads, plain) if plain else CanvasTokens(width, heads, self.square)


class RowCanvas(CanvasTask):
    "Rows of 1 to 96 cells."

    kind = "rows"
    square = False
    canvases = (8, 12, 16, 20, 24, 32, 48, 64, 96)
    input_length = output_length = 96


class GridCanvas(CanvasTask):
    "Grids of up to 30 × 30 cells."

    kind = "grids"
    square = True
    canvases: tuple[int, ...] = (3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 20, 25, 30)
    input_length = output_length = 30 * 30

    def accepts(self, episode: Episode) -> bool:
        return episode.kind != "words"
