"""Text, boxes, arrows, rows of cells, tables and mixtures, placed by their centres in inches."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch, Rectangle
from matplotlib.path import Path
from numpy.typing import ArrayLike

from abduction_tx.viz.colours import ARC_COLOURS, PALETTE

Point = tuple[float, float]

LEARNED = PALETTE[0]
HYPOTHESIS = PALETTE[3]
PLAIN = PALETTE[7]
CELL = 0.125  # the side of a cell in a row


def new_board(width: float, height: float) -> Axes:
    "Empty axes that fill a figure, on which one unit is one inch."
    ax = plt.figure(figsize=(width, height)).add_axes((0, 0, 1, 1))
    ax.set(xlim=(0, width), ylim=(0, height))
    ax.set_axis_off()
    return ax


def text(ax: Axes, x: float, y: float, words: str, colour: str = "#222222", align: str = "center") -> None:
    ax.text(x, y, words, ha=align, va="center", fontsize=9.5, color=colour)


def heading(ax: Axes, x: float, y: float, words: str, shape: str = "") -> None:
    "A name in bold, and under it the shape of a tensor."
    ax.text(x, y, words, ha="center", va="center", fontsize=10, fontweight="bold", color="#222222")
    if shape:
        ax.text(x, y - 0.2, shape, ha="center", va="center", fontsize=8.5, family="monospace", color=PLAIN)


def box(ax: Axes, x: float, y: float, width: float, height: float, colour: str = PLAIN) -> None:
    corner = (x - width / 2, y - height / 2)
    style = "round,pad=0,rounding_size=0.07"
    ax.add_patch(FancyBboxPatch(corner, width, height, style, facecolor=to_rgba(colour, 0.09), edgecolor=colour))


def step(ax: Axes, x: float, y: float, width: float, height: float, name: str, note: str, colour: str = PLAIN) -> None:
    "A box with a name, and a note of one or more lines under it."
    box(ax, x, y, width, height, colour)
    heading(ax, x, y + 0.03 + 0.085 * len(note.splitlines()), name)
    text(ax, x, y - 0.12, note)


def arrow(ax: Axes, *points: Point, colour: str = PLAIN) -> None:
    "An arrow through the points, with its head at the last."
    ax.add_patch(FancyArrowPatch(path=Path(points), arrowstyle="-|>", mutation_scale=11, color=colour, linewidth=1.2))


def row(ax: Axes, x: float, y: float, cells: Sequence[int]) -> None:
    "A row of cells in ARC's colours."
    left = x - CELL * len(cells) / 2
    for place, cell in enumerate(cells):
        corner = (left + CELL * place, y - CELL / 2)
        ax.add_patch(Rectangle(corner, CELL, CELL, facecolor=ARC_COLOURS[cell], edgecolor="#777777", linewidth=0.4))


def table(ax: Axes, x: float, y: float, values: ArrayLike, side: float, colour: str = PLAIN) -> None:
    "A vector or a matrix of numbers from 0, which is white, to 1."
    matrix = np.atleast_2d(values)
    left = x - side * matrix.shape[1] / 2
    top = y + side * matrix.shape[0] / 2
    for (line, column), value in np.ndenumerate(matrix):
        corner = (left + side * column, top - side * (line + 1))
        fill = to_rgba(colour, float(value))
        ax.add_patch(Rectangle(corner, side, side, facecolor=fill, edgecolor="#AAAAAA", linewidth=0.5))


def mixture(ax: Axes, x: float, y: float, places: ArrayLike, radii: ArrayLike, blurred: bool = False) -> None:
    "Weighted vectors as dots at `places` [dots, 2] around a centre, or Gaussians if `blurred`."
    for (right, up), radius in zip(np.asarray(places), np.asarray(radii), strict=True):
        centre = (x + right, y + up)
        if blurred:
            for scale in (1.0, 1.6, 2.2):
                ax.add_patch(Circle(centre, scale * radius, facecolor=to_rgba(HYPOTHESIS, 0.2)))
        else:
            ax.add_patch(Circle(centre, radius, facecolor=HYPOTHESIS, edgecolor="white", linewidth=0.5))
