"""`View`: the same puzzle mirrored, turned or with its colours renamed, and the way back."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from abduction_tx.episodes import Episode, Item, Pair


def as_item(cells: np.ndarray) -> Item:
    "A row or a grid as the tuples that an episode holds."
    return tuple(cells.tolist()) if cells.ndim == 1 else tuple(map(tuple, cells.tolist()))


@dataclass(frozen=True)
class View:
    "A change to every row or grid of an episode that can be undone. The default changes nothing, of any kind of item."

    mirrored: bool = False  # left to right
    upside_down: bool = False
    transposed: bool = False
    colours: tuple[int, ...] = tuple(range(10))  # the new name of each

    def flipped(self, cells: np.ndarray) -> np.ndarray:
        cells = cells[..., ::-1] if self.mirrored else cells
        return cells[::-1] if self.upside_down else cells

    def apply(self, item: Item) -> Item:
        if self == View():
            return item
        cells = self.flipped(np.take(self.colours, item))
        return as_item(cells.T if self.transposed else cells)

    def undo(self, item: Item) -> Item:
        if self == View():
            return item
        cells = np.take(np.argsort(self.colours), item)
        return as_item(self.flipped(cells.T if self.transposed else cells))

    def of(self, episode: Episode) -> Episode:
        "The episode as this view shows it."
        return changed(episode, self.apply)


def changed(episode: Episode, change: Callable[[Item], Item]) -> Episode:
    "An episode with a `change` made to each input and each known output."

    def each(pairs: tuple[Pair, ...]) -> tuple[Pair, ...]:
        return tuple(Pair(change(pair.input), None if pair.output is None else change(pair.output)) for pair in pairs)

    return replace(episode, examples=each(episode.examples), queries=each(episode.queries))


_ROW_SYMMETRIES = (View(), View(mirrored=True))
_GRID_SYMMETRIES = (
    View(),
    View(mirrored=True, transposed=True),
    View(mirrored=True, upside_down=True),
    View(upside_down=True, transposed=True),
    View(mirrored=True),
    View(transposed=True),
    View(upside_down=True),
    View(mirrored=True, upside_down=True, transposed=True),
)


def numbered_view(number: int, square: bool) -> View:
    "View 0 is the episode itself. Only grids, on `square` canvases, are turned."
    symmetries = _GRID_SYMMETRIES if square else _ROW_SYMMETRIES
    symmetry = symmetries[number % len(symmetries)]
    if number < 2:
        return symmetry
    return replace(symmetry, colours=(0, *random.Random(number).sample(range(1, 10), 9)))
