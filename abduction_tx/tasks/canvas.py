"""`CanvasTask`: what the tasks of rows and of grids of any size have in common."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from torch import Tensor

from abduction_tx.episodes import Episode, Item, Pair
from abduction_tx.tasks.base import Adapter, Batch, Task, as_batch, as_episodes, check_pairs, paint
from abduction_tx.tasks.canvas_tokens import OUTSIDE, SYMBOLS, CanvasTokens
from abduction_tx.tasks.views import View, as_item, numbered_view


def _size(item: Item | None) -> tuple[int, ...]:
    "Its height and its width."
    return np.array(item, ndmin=2).shape


def _side(item: Item) -> int:
    return max(_size(item))


def _laws(before: int, after: int) -> list[Callable[[int], float]]:
    "How a side may grow, given one case of it: by a factor, by an amount, by itself, or by a factor and an amount."
    simple = [lambda side: side * after / before, lambda side: side + after - before, lambda side: side * side]
    return simple + [partial(lambda times, side: times * (side - before) + after, times) for times in (2, 3, 4)]


def _suggested(episode: Episode, query: Item, axis: int, source: int) -> int:
    "An answer's side along `axis`, by the first law that makes it from each input's side along `source`, or else 0."
    sizes = [(_size(pair.input), _size(pair.output)) for pair in episode.examples]
    if all(before[axis] == after[axis] for before, after in sizes):
        return _size(query)[axis]
    cases = [(before[source], after[axis]) for before, after in sizes]
    for law in _laws(*cases[0]):
        if all(law(before) == after for before, after in cases):
            return math.ceil(law(_size(query)[source]))
    return 0


def room_needed(episode: Episode) -> int:
    "The longest side in an episode. An unknown answer may also outgrow its input as much as any example's does."
    pairs = episode.examples + episode.queries
    known = [(_side(pair.input), _side(pair.output)) for pair in pairs if pair.output is not None]
    sides = [side for both in known for side in both]
    growths = list(known)
    factors = {after / before for before, after in known}
    if len(factors) > 1 and all(factor.is_integer() for factor in factors):
        growths.append((1, int(max(factors)) + 1))  # the content decides the factor, so allow for the next one up
    for query in (pair.input for pair in pairs if pair.output is None):
        side = _side(query)
        sides += [side] + [_suggested(episode, query, axis, source) for axis in (0, 1) for source in (0, 1)]
        sides += [max(side + after - before, math.ceil(side * after / before)) for before, after in growths]
    return max(sides)


def colours_misfit(pair: Pair, model: str, most: int, square: bool) -> str | None:
    "Why a pair is not of rows, or if `square` of grids, with ten colours and at `most` so many cells a side."
    is_empty_row = pair.output == () and not square
    for item in (pair.input,) if pair.output is None or is_empty_row else (pair.input, pair.output):
        lines = item if item and all(isinstance(line, tuple) for line in item) else (item,)
        for cell in (cell for line in lines for cell in line):
            if isinstance(cell, str):
                return f"words, but the {model} model solves puzzles of colours"
            if not isinstance(cell, int) or not 0 <= cell <= 9:
                return f"colour {cell}, but colours are whole numbers from 0 to 9"
        if len(lines) > 1 and not square:
            return f"a grid of several rows, but the {model} model solves puzzles of one row"
        if len(set(map(len, lines))) > 1:
            return "a grid whose rows differ in length"
        height, width = len(lines), len(lines[0])
        if width == 0 or max(height, width) > most:
            size = f"a grid of {height} × {width}" if square else f"a row of {width}"
            return f"{size} cells, but the {model} model takes 1 to {most}" + (" a side" if square else "")
    return None


class CanvasTask(Task):
    "Rows or grids of ten colours, whose sizes may differ within an episode."

    symbols = SYMBOLS
    square: bool  # are the canvases squares, for grids, or single rows?
    canvases: tuple[int, ...]  # their widths, in rising order

    def shape(self, canvas: int) -> tuple[int, int]:
        return (canvas if self.square else 1, canvas)

    def encode(self, episode: Episode) -> Batch:
        check_pairs(episode, lambda pair: colours_misfit(pair, self.name, self.canvases[-1], self.square))
        room = min(room_needed(episode), self.canvases[-1])
        shape = self.shape(next(canvas for canvas in self.canvases if canvas >= room))
        return as_batch(episode, shape, shape, fill=OUTSIDE)

    def lift(self, symbols: list[int]) -> Item:
        "The row or grid that lies on a flattened canvas."
        cells = np.reshape(symbols, (math.isqrt(len(symbols)) if self.square else 1, -1))
        inside = cells != OUTSIDE
        cells = cells[: max(1, inside[:, 0].sum()), : inside[0].sum()]
        return as_item(cells if self.square else cells[0])

    def redraw(self, symbols: Tensor, change: Callable[[Item], Item]) -> Tensor:
        canvas = math.isqrt(symbols.shape[-1]) if self.square else symbols.shape[-1]
        items = [change(self.lift(row)) for row in symbols.tolist()]
        return paint([items], self.shape(canvas), OUTSIDE)[0].to(symbols.device)

    def view(self, number: int) -> View:
        return numbered_view(number, self.square)

    def decode(self, symbols: list[int], episode: Episode, pair: Pair) -> Item:
        item = self.lift(symbols)
        given_as_rows = all(np.array(example.output).ndim == 1 for example in episode.examples)
        return item[0] if self.square and given_as_rows and len(item) == 1 else item

    def doubts(self, episode: Episode, query: Pair, prediction: Item) -> list[str]:
        limit = self.canvases[-1]
        at_the_edge = _side(prediction) == limit < room_needed(Episode(episode.examples, (query,)))
        if at_the_edge or max(_suggested(episode, query.input, axis, axis) for axis in (0, 1)) > limit:
            return [f"the examples suggest an answer beyond the model's limit of {limit} cells, so this is cut short"]
        return []

    def episodes(self, batch: Batch) -> list[Episode]:
        return as_episodes(batch, self.lift, self.lift)

    def adapter(self, width: int, heads: int, plain: bool) -> Adapter:
        return super().adapter(width, heads, plain) if plain else CanvasTokens(width, heads, self.square)


class GridCanvas(CanvasTask):
    "Grids of up to 30 × 30 cells."

    kind = "grids"
    square = True
    canvases: tuple[int, ...] = (3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 20, 25, 30)
    input_length = output_length = 30 * 30

    def accepts(self, episode: Episode) -> bool:
        return episode.kind != "words"
