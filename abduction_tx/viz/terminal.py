"""A solution as text, in colour or without, no wider than the terminal."""

import shutil
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import TYPE_CHECKING

from abduction_tx.viz.colours import ink
from abduction_tx.viz.layout import Band, Block, Cell, Grid, Line, Sheet, solution_sheet

if TYPE_CHECKING:
    from abduction_tx.solutions import Solution


def _rgb(code: str) -> str:
    "A colour such as #FF4136 in the form of an escape code, 255;65;54."
    return ";".join(map(str, bytes.fromhex(code[1:])))


def _paint(text: str, cell: Cell) -> str:
    if cell.shape in ("word", "note"):
        return text
    return f"\x1b[38;2;{_rgb(ink(cell.colour))};48;2;{_rgb(cell.colour)}m{text}\x1b[0m"


@dataclass(frozen=True)
class _Text:
    "A block as it is printed."

    shown: str = ""
    marks: str = ""  # points at the wrong cells, and is as long as `shown` looks


def _block_text(block: Block, stacked: bool, colour: bool) -> _Text:
    texts = ["->" if cell == Cell("→", "note") else cell.text for cell in block]
    space = "" if stacked and all(len(text) == 1 for text in texts) else " "
    marks = [("^" if cell.wrong else " ") * len(text) for cell, text in zip(block, texts, strict=True)]
    if colour:
        texts = list(map(_paint, texts, block))
    return _Text(space.join(texts), space.join(marks))


_GIVEN_BLOCKS = 2  # a Raven's two panels, or a sentence and its arrow


def _with_predictions_below(query_lines: list[Line]) -> list[Line]:
    question_mark = (Cell("?", "note"),)
    lines = []
    for line in query_lines:
        if not line.opens:  # a further attempt
            lines.append(line)
            continue
        given = line.blocks[:_GIVEN_BLOCKS]
        blanks = tuple(() for _ in given)
        lines.append(replace(line, blocks=(*given, question_mark)))
        lines.append(Line("prediction", blanks + line.blocks[_GIVEN_BLOCKS:]))
    return lines


def _folded(lines: list[Line], room: int) -> list[Line]:
    "Stacked rows, with at most `room` cells on a line."
    pairs: list[list[Line]] = []
    for line in lines:
        if line.opens:
            pairs.append([])
        pairs[-1].append(line)
    folded = []
    for pair in pairs:
        longest = max(len(line.blocks[0]) for line in pair)
        for first in range(0, max(longest, 1), room):
            for line in pair:
                label = "..." if first and line.opens else line.label
                folded.append(Line(label, (line.blocks[0][first : first + room],)))
    return folded


_GAP = "   "


def _lines_text(sheet: Sheet, examples: int, colour: bool, columns: int) -> list[str]:
    lines = list(sheet.lines)
    if not sheet.look.stacked:
        lines[examples:] = _with_predictions_below(lines[examples:])
    margin = max(len(line.label) for line in lines)
    if sheet.look.stacked:
        lines = _folded(lines, room=max(columns - margin - len(_GAP), 8))
    table = [[_block_text(block, sheet.look.stacked, colour) for block in line.blocks] for line in lines]
    widths = [max(len(text.marks) for text in column) for column in zip_longest(*table, fillvalue=_Text())]

    printed = []
    for line, texts in zip(lines, table, strict=True):
        row = line.label.rjust(margin)
        marks = " " * margin
        for text, width in zip(texts, widths, strict=False):
            padding = " " * (width - len(text.marks))
            row += _GAP + text.shown + padding
            marks += _GAP + text.marks + padding
        printed.append(row.rstrip())
        if "^" in marks:
            printed.append(marks.rstrip())
    return printed


@dataclass(frozen=True)
class _Tile:
    "Lines of text that all look equally wide."

    width: int
    lines: list[str]


def _grid_tile(grid: Grid, cell_width: int, colour: bool) -> _Tile:
    longest = max((len(cell.text) for row in grid.rows for cell in row), default=1)
    if longest > 1:  # numbers that are no colours
        cell_width = longest + 1
    width = max(grid.width * cell_width, len(grid.label))
    lines = [grid.label.ljust(width)]
    for row in grid.rows:
        if colour:
            cells = [_paint(cell.text.ljust(cell_width), cell) for cell in row]
        else:
            cells = [("." if cell.text == "0" else cell.text).ljust(cell_width) for cell in row]
        lines.append("".join(cells) + " " * (width - len(row) * cell_width))
    return _Tile(width, lines)


def _band_tiles(band: Band, cell_width: int, colour: bool) -> list[_Tile]:
    tiles = []
    for grid in band:
        tiles.append(_grid_tile(grid, cell_width, colour))
        if any(cell.wrong for row in grid.rows for cell in row):
            marks = tuple(tuple(Cell("^" if cell.wrong else ".") for cell in row) for row in grid.rows)
            tiles.append(_grid_tile(Grid("mistakes", marks), cell_width, colour))
    return tiles


def _width(tiles: list[_Tile]) -> int:
    return sum(tile.width for tile in tiles) + len(_GAP) * (len(tiles) - 1)


def _side_by_side(tiles: list[_Tile]) -> list[str]:
    height = max(len(tile.lines) for tile in tiles)
    padded = [tile.lines + [" " * tile.width] * (height - len(tile.lines)) for tile in tiles]
    return [_GAP.join(parts).rstrip() for parts in zip(*padded, strict=True)]


def _bands_text(bands: tuple[Band, ...], colour: bool, columns: int) -> list[str]:
    tiles_by_band = [_band_tiles(band, 2, colour) for band in bands]
    if any(_width(tiles) > columns for tiles in tiles_by_band):
        tiles_by_band = [_band_tiles(band, 1, colour) for band in bands]
    printed = [""]
    for first, *others in tiles_by_band:
        shelves = [[first]]
        for tile in others:
            if _width([*shelves[-1], tile]) > columns:
                shelves.append([])
            shelves[-1].append(tile)
        for shelf in shelves:
            printed += [*_side_by_side(shelf), ""]
    return printed


_NO_TERMINAL = (200, 10_000)  # the columns and lines of a file or a pipe


def solution_text(solution: "Solution", colour: bool = False, columns: int | None = None) -> str:
    "The confidence, the puzzle with its predictions, and the remarks. ANSI colours if `colour`."
    terminal = shutil.get_terminal_size(_NO_TERMINAL)
    columns = columns or terminal.columns
    sheet = solution_sheet(solution)
    if sheet.bands:
        drawing = _bands_text(sheet.bands, colour, columns)
    else:
        drawing = _lines_text(sheet, len(solution.episode.examples), colour, columns)
    above = [line for line in (sheet.title, sheet.headline) if line]
    below = [*sheet.remarks, *sheet.warnings]
    if sheet.headline and len(above + drawing + below) >= terminal.lines:  # it has scrolled out of sight
        below.insert(0, sheet.headline)
    return "\n".join(above + drawing + below)
