"""`Ruling`, which gives each cell of a sheet its place, for lines and for bands of grids."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import zip_longest

from matplotlib.axes import Axes

from abduction_tx.viz.layout import Band, Block, Cell, Grid, Sheet
from abduction_tx.viz.outlines import PlacedCell, cell_width

_FULL_PEN = 0.11  # lines get thinner in cells of fewer inches than this


class Ruling(ABC):
    width: float
    height: float
    margin: float = 0  # the inches that labels need on the left

    @abstractmethod
    def place(self, sheet: Sheet) -> list[PlacedCell]:
        "The cells of one of the sheets that this ruling was made from."

    def prepare(self, ax: Axes) -> None:
        "Draw everything but the cells."
        ax.set(xlim=(0, max(self.width, 1)), ylim=(max(self.height, 1), 0), aspect="equal")
        ax.set(xticks=[], yticks=[], frame_on=False)
        ax.grid(False)

    def pen(self, ax: Axes) -> float:
        "How thick lines should be in these axes, as a share of their usual thickness."
        room = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
        pixels = min(room.width / max(self.width, 1), room.height / max(self.height, 1))
        return min(1, pixels / ax.figure.dpi / _FULL_PEN)


def _place_block(block: Block, left: float, middle: float) -> list[PlacedCell]:
    placed = []
    for cell in block:
        placed.append(PlacedCell(cell, left, middle))
        left += cell_width(cell)
    return placed


def _block_width(block: Block) -> float:
    return sum(map(cell_width, block))


class _LineRuling(Ruling):
    "Lines one below another, with their blocks in columns."

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        self.lines = sheets[0].lines
        self.margin = 0.075 * max((len(line.label) for line in self.lines), default=0)
        self.lefts = []  # of the columns
        left = 0.0
        all_lines = [line.blocks for sheet in sheets for line in sheet.lines]
        for column in zip_longest(*all_lines, fillvalue=()):
            self.lefts.append(left)
            left += max(map(_block_width, column)) + 0.6
        self.width = max(left - 0.6, 1)
        self.middles: list[float] = []  # of the lines
        self.height = 0.05
        for line in self.lines:
            if line.opens and self.middles:
                self.height += sheets[0].look.gap
            self.middles.append(self.height + 0.55)
            self.height += 1.1

    def place(self, sheet: Sheet) -> list[PlacedCell]:
        placed = []
        for line, middle in zip(sheet.lines, self.middles, strict=True):
            for block, left in zip(line.blocks, self.lefts, strict=False):
                placed += _place_block(block, left, middle)
        return placed

    def prepare(self, ax: Axes) -> None:
        super().prepare(ax)
        ax.set_yticks(self.middles, [line.label for line in self.lines], fontsize=9, parse_math=False)
        ax.tick_params(length=0)
        for label, line in zip(ax.get_yticklabels(), self.lines, strict=True):
            label.set_color("#222222" if line.opens else "#777777")


_NOTHING = Grid("", ((),))


def _columns(sheet: Sheet) -> list[Band]:
    "The last query's attempts and answer go beside its prediction, if they would hang below everything else."
    *others, last = sheet.bands
    depth = max([2, *map(len, others)])
    return [*others, last[:depth], *((_NOTHING, grid) for grid in last[depth:])]


_MOST_ACROSS = 7  # further pairs start a new shelf


class _BandRuling(Ruling):
    def __init__(self, sheets: Sequence[Sheet]) -> None:
        pairs = list(zip(*map(_columns, sheets), strict=True))  # [pair][sheet][grid]
        shelves = [pairs[first : first + _MOST_ACROSS] for first in range(0, len(pairs), _MOST_ACROSS)]
        across = sum(max(grid.width for band in pair for grid in band) for pair in shelves[0])
        down = sum(len(grid.rows) for shelf in shelves for grid in shelf[0][0])
        self.lettering = max(1, across / 30, down / 22)
        self.lefts: list[float] = []  # [pair]
        self.tops: list[list[float]] = []  # of the labels: [pair][grid]
        self.width = self.height = 0.0
        for shelf in shelves:
            tops = []
            for level in zip_longest(*(band for pair in shelf for band in pair)):
                tops.append(self.height)
                self.height += max(len(grid.rows) for grid in level if grid) + 1.5 * self.lettering
            left = 0.0
            for pair in shelf:
                self.lefts.append(left)
                self.tops.append(tops)
                cells = max(grid.width for band in pair for grid in band)
                label = max(cell_width(Cell(grid.label)) for grid in pair[0]) * self.lettering
                self.width = max(self.width, left + max(cells, label))
                left += max(cells, label) + self.lettering

    def place(self, sheet: Sheet) -> list[PlacedCell]:
        placed = []
        for band, left, tops in zip(_columns(sheet), self.lefts, self.tops, strict=True):
            for grid, top in zip(band, tops, strict=False):
                label = Cell(grid.label, "word" if grid is band[0] else "note")
                placed.append(
                    PlacedCell(label, left - 0.2 * self.lettering, top + 0.7 * self.lettering, self.lettering)
                )
                for row, block in enumerate(grid.rows):
                    placed += _place_block(block, left, top + 1.3 * self.lettering + row + 0.5)
        return placed


def ruling_for(sheets: Sequence[Sheet]) -> Ruling:
    "A ruling with room for each of several sheets that differ only in their cells."
    return _BandRuling(sheets) if sheets[0].bands else _LineRuling(sheets)
