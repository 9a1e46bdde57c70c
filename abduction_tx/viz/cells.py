"""A sheet's table on Matplotlib axes. One unit is one cell, whose lettering is an outline that scales with it."""

import unicodedata
from collections import defaultdict
from functools import cache
from itertools import accumulate, zip_longest

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from abduction_tx.viz.colours import WRONG, ink
from abduction_tx.viz.sheets import Cell, Picture, Sheet

_FONT = FontProperties("DejaVu Sans Mono")
_LETTER = 0.42  # the width of a letter, which is 60.2 in the font's own outlines
_CROSS = Path([(0.25, 0.25), (0.75, 0.75), (0.25, 0.75), (0.75, 0.25)], [Path.MOVETO, Path.LINETO] * 2)


def _short_name(char: str) -> str:
    last_words = unicodedata.name(char, "?").lower().split()[-2:]
    return f":{' '.join(last_words)}:"


@cache
def _lettering(text: str) -> str:
    "What the font lacks, such as most emoji, goes by its name."
    known = get_font(findfont(_FONT)).get_charmap()
    shown = (char for char in text if ord(char) in known or unicodedata.category(char) not in ("Mn", "Cf"))
    return "".join(char if ord(char) in known else _short_name(char) for char in shown)


def _width(cell: Cell) -> float:
    return {"square": 1, "circle": 1.1}.get(cell.shape, max(1, _LETTER * len(_lettering(cell.text)) + 0.45))


def _columns(picture: Picture) -> list[float]:
    "The width of each."
    return [max(map(_width, column)) for column in zip_longest(*picture.rows, fillvalue=Cell("", "square"))]


def _shapes(cell: Cell) -> list[tuple[Path, str, str, float]]:
    "The outlines of a cell whose top left corner is the origin, each with its fill, its edge, and that edge's width."
    box = Path.unit_rectangle().transformed(Affine2D().scale(_width(cell), 1))
    cross = [(_CROSS, "none", ink(cell.colour), 1.4)] if cell.wrong else []
    if cell.shape == "square":
        return [(box, cell.colour, "#555555", 0.5), *cross]
    if cell.shape == "circle":
        return [(Path.circle((0.5, 0.5), 0.47), cell.colour, "none", 0), *cross]
    shapes = [(box, cell.colour if cell.shape == "tile" else "none", WRONG if cell.wrong else "none", 2.0)]
    if cell.text.strip():
        points, codes = text_to_path.get_text_path(_FONT, _lettering(cell.text), ismath=False)
        indent = (_width(cell) - _LETTER * len(_lettering(cell.text))) / 2
        place = Affine2D().scale(_LETTER / 60.2, -_LETTER / 60.2).translate(indent, 0.74)
        shapes.append((Path(points, codes).transformed(place), ink(cell.colour), "none", 0))
    return shapes


class Layout:
    "Where each cell and each label of a sheet goes, and the `width` and `height` of the whole."

    def __init__(self, sheet: Sheet) -> None:
        self.corners: dict[Cell, list[tuple[float, float]]] = defaultdict(list)
        self.labels: list[tuple[float, float, str, str]] = []  # x, y, the text, and which of its ends is there
        lines = sheet.lines()
        columns = zip_longest(*(line.pictures for line in lines), fillvalue=Picture())
        widths = [max([1, *(sum(_columns(each)) for each in column)]) for column in columns]
        caption = max(1, sum(widths) / 32) if sheet.kind == "grids" else 0  # the height of a label above a picture
        gap = max(caption, 0.6)
        lefts = np.cumsum([0, *(max(width, 3.6 * caption) + gap for width in widths)])
        top = 0.0
        for line in lines:
            top += caption + (0.4 if line.opens and top else 0)
            self.labels.append((-0.4, top + 0.5, line.label, "right"))
            for picture, left in zip(line.pictures, lefts, strict=False):
                self.labels.append((left, top - caption / 2, picture.label, "left"))
                for down, row in enumerate(picture.rows):
                    for cell, across in zip(row, accumulate(_columns(picture), initial=left), strict=False):
                        self.corners[cell].append((across, top + down))
            top += max(len(picture.rows) for picture in line.pictures) + 0.1
        self.width = max(lefts[-1] - gap, 1)
        self.height = max(top, 1)

    def draw(self, ax: Axes, width: float = 0, height: float = 0) -> list[Artist]:
        "Fill axes that are at least `width` by `height` cells. Returns what it added."
        width, height = max(width, self.width), max(height, self.height)
        ax.set(xlim=(0, width), ylim=(height, 0), aspect="equal", xticks=[], yticks=[], frame_on=False)
        room = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
        inches = min(room.width / width, room.height / height) / ax.figure.dpi  # of a cell
        artists: list[Artist] = []
        for cell in sorted(self.corners, key=lambda cell: cell.wrong):  # so that nothing covers a mark
            for path, fill, edge, pen in _shapes(cell):
                corners = np.array(self.corners[cell])
                copies = Path(np.vstack(corners[:, None] + path.vertices), np.tile(np.array(path.codes), len(corners)))
                patch = PathPatch(copies, fc=fill, ec=edge, lw=pen * min(1, inches / 0.11), clip_on=False)
                artists.append(ax.add_artist(patch))
        for x, y, text, end in self.labels:
            artists.append(ax.text(x, y, text, ha=end, va="center", fontsize=9, color="#333333", parse_math=False))
        return artists
