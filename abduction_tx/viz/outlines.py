"""The cells of a sheet as Matplotlib paths, for figures and for the frames of a search."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from abduction_tx.viz.colours import WRONG, ink
from abduction_tx.viz.layout import Cell

_LETTER = 0.42  # a letter's width
_FONT_LETTER = 60.2  # and its width in the font's own outlines
_CROSS = Path([(0.25, -0.25), (0.75, 0.25), (0.25, 0.25), (0.75, -0.25)], [Path.MOVETO, Path.LINETO] * 2)


@dataclass(frozen=True)
class _Shape:
    path: Path
    fill: str = "none"
    edge: str = "none"
    edge_width: float = 0


def cell_width(cell: Cell) -> float:
    return 1.1 if cell.shape == "circle" else max(1, _LETTER * len(cell.text) + 0.45)


def _lettering(cell: Cell) -> _Shape:
    points, codes = text_to_path.get_text_path(FontProperties("DejaVu Sans Mono"), cell.text, ismath=False)
    scale = _LETTER / _FONT_LETTER
    indent = (cell_width(cell) - _LETTER * len(cell.text)) / 2
    place = Affine2D().scale(scale, -scale).translate(indent, 0.24)
    colour = {"number": ink(cell.colour), "note": "#777777", "word": "#222222"}[cell.shape]
    return _Shape(Path(points, codes).transformed(place), colour)


@lru_cache(4096)
def _shapes(cell: Cell) -> list[_Shape]:
    "A cell whose left edge is at x = 0 and whose middle is at y = 0."
    box = Path.unit_rectangle().transformed(Affine2D().scale(cell_width(cell), 1).translate(0, -0.5))
    cross = [_Shape(_CROSS, edge=ink(cell.colour), edge_width=1.4)] if cell.wrong else []
    if cell.shape == "circle":
        return [_Shape(Path.circle((0.5, 0), 0.47), cell.colour), *cross]
    if cell.shape == "square":
        return [_Shape(box, cell.colour, "#555555", 0.5), *cross]
    shapes = []
    if cell.shape == "number":
        shapes.append(_Shape(box, cell.colour, "white", 0.5))
    if cell.text.strip():
        shapes.append(_lettering(cell))
    if cell.wrong:
        shapes.append(_Shape(box, edge=WRONG, edge_width=2))
    return shapes


class PlacedCell(NamedTuple):
    cell: Cell
    left: float
    middle: float
    scale: float = 1.0  # a label is enlarged beside large grids


def _copies(path: Path, places: list[PlacedCell]) -> Path:
    "One path that repeats `path` at each place."
    offsets = np.array([(placed.left, placed.middle) for placed in places])
    scales = np.array([placed.scale for placed in places])
    vertices = np.asarray(path.vertices) * scales[:, None, None] + offsets[:, None]  # [places, vertices, 2]
    return Path(vertices.reshape(-1, 2), np.tile(np.asarray(path.codes), len(places)))


def outlines(cells: Iterable[PlacedCell], pen: float = 1.0) -> PathCollection:
    "The cells as one artist, with lines `pen` times as thick. Wrong ones come last, so that nothing covers a mark."
    places = defaultdict(list)
    for placed in cells:
        places[placed.cell].append(placed)
    shapes = []
    paths = []
    for cell in sorted(places, key=lambda cell: (cell.wrong, cell.text, cell.shape)):
        for shape in _shapes(cell):
            shapes.append(shape)
            paths.append(_copies(shape.path, places[cell]))
    return PathCollection(
        paths,
        facecolors=[shape.fill for shape in shapes],
        edgecolors=[shape.edge for shape in shapes],
        linewidths=[pen * shape.edge_width for shape in shapes] or 0,
        clip_on=False,
    )
