"""Write the pictures in docs/diagrams, which `abduction_tx.viz.diagrams` shows. Things are placed in inches."""

import pathlib
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch, Rectangle
from matplotlib.path import Path
from numpy.typing import ArrayLike

from abduction_tx.tasks.arc.rules import OPERATIONS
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


_INPUTS = np.array(
    [
        [0, 1, 1, 1, 0, 0, 0, 2, 2, 2, 0, 0],
        [0, 0, 0, 4, 4, 4, 4, 4, 0, 0, 0, 0],
        [3, 3, 3, 0, 0, 6, 6, 6, 6, 6, 0, 0],
        [0, 0, 8, 8, 8, 8, 8, 0, 7, 7, 7, 0],  # the query
    ]
)
_SHRUNK = OPERATIONS["shrink"](_INPUTS)
_OUTPUTS = OPERATIONS["translate1"](_SHRUNK)

# Four components for each of the three pairs.
_MEANS = np.array(
    [
        [(-0.40, 0.06), (-0.12, -0.10), (0.16, 0.10), (0.42, -0.06)],
        [(-0.38, -0.08), (-0.10, 0.10), (0.14, -0.08), (0.40, 0.08)],
        [(-0.42, 0.00), (-0.16, 0.08), (0.08, -0.10), (0.38, 0.02)],
    ]
)
_SAMPLES = _MEANS + np.random.default_rng(0).normal(0, 0.025, _MEANS.shape)
_RADII = np.array([(0.07, 0.04, 0.06, 0.035), (0.04, 0.07, 0.035, 0.06), (0.05, 0.035, 0.06, 0.07)])


def _hypothesis(ax: Axes, x: float, y: float) -> None:
    "The three pairs' samples in one box."
    box(ax, x, y, 1.3, 1.1, HYPOTHESIS)
    for samples, radii, up in zip(_SAMPLES, _RADII, (0.3, 0, -0.3), strict=True):
        mixture(ax, x, y + up, samples, 0.8 * radii)


def draw_architecture() -> Axes:
    "From example pairs to an answer, with the shapes for n pairs of m tokens and vectors of D numbers."
    ax = new_board(10, 4.55)
    heading(ax, 1.05, 4.35, "Examples", "[n pairs, m tokens]")
    heading(ax, 4.95, 4.35, "A posterior for each pair", "μ, σ [n, m+1, D]")
    text(ax, 4.95, 1.78, "a Gaussian and a pseudo-count α\nfor each token, and for the prior", PLAIN)
    heading(ax, 7.1, 4.35, "Mixtures", "z [n, m+1, D]")
    text(ax, 7.1, 1.78, "vectors z, and their\nmixture weights π", PLAIN)
    heading(ax, 9.15, 4.35, "Hypothesis $H$", "z [n(m+1), D]")
    step(ax, 3.0, 3.0, 1.3, 1.9, "Encoder", "a transformer;\nreads each\npair alone", LEARNED)
    for pair, y in enumerate((3.65, 3.0, 2.35)):
        for name, cells, up in (("x", _INPUTS[pair], 0.1), ("y", _OUTPUTS[pair], -0.1)):
            text(ax, 0.22, y + up, f"${name}_{pair + 1}$")
            row(ax, 1.15, y + up, cells)
        arrow(ax, (1.97, y), (2.33, y))
        arrow(ax, (3.67, y), (4.25, y))
        mixture(ax, 4.95, y, _MEANS[pair], _RADII[pair], blurred=True)
        arrow(ax, (5.65, y), (6.45, y))
        mixture(ax, 7.1, y, _SAMPLES[pair], _RADII[pair])
        arrow(ax, (7.7, y), (8.46, 3.0 + (y - 3.0) / 2))
    text(ax, 6.03, 3.79, "sample")
    text(ax, 8.15, 3.75, "average")
    _hypothesis(ax, 9.15, 3.0)

    arrow(ax, (9.15, 2.45), (9.15, 1.38), (4.95, 1.38), (4.95, 0.97), colour=HYPOTHESIS)
    text(ax, 7.1, 1.23, "read by denoising attention", HYPOTHESIS)
    heading(ax, 1.15, 0.93, "Query", "[cells]")
    row(ax, 1.15, 0.5, _INPUTS[3])
    arrow(ax, (1.97, 0.5), (3.63, 0.5))
    step(
        ax, 4.95, 0.52, 2.6, 0.86, "Decoder", "a transformer; writes cell by cell\nand never sees the examples", LEARNED
    )
    arrow(ax, (6.27, 0.5), (8.33, 0.5))
    heading(ax, 9.15, 0.93, "Answer", "[cells]")
    row(ax, 9.15, 0.5, _OUTPUTS[3])
    return ax


def _examples(ax: Axes, x: float, y: float, rows: np.ndarray) -> None:
    for cells, up in zip(rows[:3], (0.18, 0, -0.18), strict=True):
        row(ax, x, y + up, cells)


def draw_search_loop() -> Axes:
    "Gradient search: the examples' loss moves the hypothesis, and then the query is decoded."
    ax = new_board(10, 4.2)
    step(ax, 0.65, 2.45, 1.1, 0.8, "Encoder", "runs once", LEARNED)
    arrow(ax, (1.22, 2.45), (1.93, 2.45))
    text(ax, 1.55, 2.7, "first\nguess")
    heading(ax, 2.6, 3.15, "Hypothesis $H$")
    _hypothesis(ax, 2.6, 2.45)
    arrow(ax, (3.27, 2.45), (3.88, 2.45), colour=HYPOTHESIS)

    heading(ax, 4.6, 4.03, "The examples' inputs")
    _examples(ax, 4.6, 3.6, _INPUTS)
    arrow(ax, (4.6, 3.3), (4.6, 2.87))
    step(ax, 4.6, 2.45, 1.4, 0.8, "Decoder", "weights frozen", LEARNED)
    arrow(ax, (5.32, 2.45), (5.8, 2.45))
    heading(ax, 6.6, 2.88, "What $H$ predicts")
    _examples(ax, 6.6, 2.45, _SHRUNK)
    arrow(ax, (7.4, 2.45), (7.88, 2.45))
    heading(ax, 8.9, 4.03, "Their true outputs")
    _examples(ax, 8.9, 3.6, _OUTPUTS)
    arrow(ax, (8.9, 3.3), (8.9, 2.87))
    step(ax, 8.9, 2.45, 2.0, 0.8, "Loss", r"$-\Sigma_i\ \log\,p(y_i \mid x_i, H)$")

    arrow(ax, (8.9, 2.05), (8.9, 1.45), (2.9, 1.45), (2.9, 1.88), colour=HYPOTHESIS)
    text(ax, 5.9, 1.6, "move $H$'s vectors and weights down the gradient, and repeat", HYPOTHESIS)

    arrow(ax, (2.3, 1.9), (2.3, 0.85), (3.88, 0.85), colour=HYPOTHESIS)
    text(ax, 2.2, 1.2, "after the\nlast step", HYPOTHESIS, align="right")
    heading(ax, 1.75, 0.35, "Query")
    row(ax, 2.85, 0.35, _INPUTS[3])
    arrow(ax, (3.63, 0.35), (3.88, 0.35))
    step(ax, 4.6, 0.6, 1.4, 0.9, "Decoder", "the same one", LEARNED)
    arrow(ax, (5.32, 0.6), (5.8, 0.6))
    heading(ax, 6.6, 0.85, "Answer")
    row(ax, 6.6, 0.6, _OUTPUTS[3])
    return ax


def draw_readout() -> Axes:
    "The designed ARC readout on `endpoints>translate1>colorshift`: paint each cell, move the row, apply a palette."
    inputs = np.array([0, 1, 1, 1, 0, 2, 2, 2, 2, 0])
    painted = OPERATIONS["endpoints"](inputs[None])[0]
    move = np.roll(np.eye(len(inputs), dtype=int), 1, axis=0)
    palette = np.eye(10, dtype=int)[OPERATIONS["colorshift"](np.arange(10))]
    moved = move @ painted
    outputs = palette[moved].argmax(-1)

    ax = new_board(10.2, 4.0)
    step(ax, 5.1, 3.62, 6.6, 0.6, "Decoder", "reads the input's cells and the hypothesis", LEARNED)
    arrow(ax, (2.2, 3.3), (2.2, 2.22), colour=LEARNED)
    text(ax, 2.3, 2.9, "a vector for\neach cell", LEARNED, align="left")
    arrow(ax, (6.55, 3.3), (6.55, 2.65), (5.1, 2.65), (5.1, 2.22), colour=LEARNED)
    arrow(ax, (6.55, 2.65), (8.0, 2.65), (8.0, 2.22), colour=LEARNED)
    text(ax, 6.65, 2.98, "one vector for\nthe whole row", LEARNED, align="left")

    rows = {"input": inputs, "painted": painted, "moved": moved, "output": outputs}
    for x, (name, cells) in zip((0.75, 3.65, 6.55, 9.45), rows.items(), strict=True):
        text(ax, x, 1.92, name)
        row(ax, x, 1.7, cells)
    for x in (2.2, 5.1, 8.0):
        arrow(ax, (x - 0.8, 1.7), (x - 0.52, 1.7))
        arrow(ax, (x + 0.52, 1.7), (x + 0.8, 1.7))

    table(ax, 2.2, 1.7, np.eye(10)[painted], 0.1, LEARNED)
    heading(ax, 2.2, 1.0, "1. Paint", "[cells, colours]")
    text(ax, 2.2, 0.4, "each cell names a colour,\nor copies one from the input")
    table(ax, 5.1, 1.7, move, 0.1, LEARNED)
    heading(ax, 5.1, 1.0, "2. Move", "[cells, cells]")
    text(ax, 5.1, 0.4, "shift the row, or mirror it about\nan axis that the cells choose")
    table(ax, 8.0, 1.7, palette, 0.1, LEARNED)
    heading(ax, 8.0, 1.0, "3. Palette", "[colours, colours]")
    text(ax, 8.0, 0.4, "replace each colour,\nalike in every cell")
    return ax


def _stage(ax: Axes, x: float, name: str, formula: str, setting: str, size: tuple[float, float] = (1.0, 0.8)) -> None:
    "A stage of a TPR head, with what the head sets above it."
    width, height = size
    step(ax, x, 1.55, width, height, name, formula)
    text(ax, x, 3.2, setting, LEARNED)
    arrow(ax, (x, 2.98), (x, 1.57 + height / 2), colour=LEARNED)


def _result(ax: Axes, x: float, values: np.ndarray, meaning: str) -> None:
    arrow(ax, (x - 0.55, 1.55), (x - 0.31, 1.55))
    table(ax, x, 1.55, values, 0.2)
    text(ax, x, 1.08, meaning)


def draw_tpr_head() -> Axes:
    "One head finds the heart, takes its colour, changes that, and binds it to a role again."
    colour_role = np.array([0, 1])
    heart_probe = np.outer([1, 0], [0, 0, 1])  # the role shape, bound to the filler heart
    names = ("red ellipse", "green heart", "blue square")
    objects = np.array([[[0, 1, 0], [1, 0, 0]], [[0, 0, 1], [0, 1, 0]], [[1, 0, 0], [0, 0, 1]]])
    scores = (objects * heart_probe).sum((1, 2))
    matched = np.tensordot(scores, objects, 1)
    extracted = colour_role @ matched
    transformed = extracted @ np.roll(np.eye(3), 1, axis=1)

    ax = new_board(10.45, 3.5)
    heading(ax, 1.0, 3.3, "Objects $O_s$", "[roles, filler]")
    for name, parts, score, y in zip(names, objects, scores, (2.45, 1.55, 0.65), strict=True):
        table(ax, 1.0, y, parts, 0.2)
        text(ax, 0.64, y, "shape\ncolour", PLAIN, align="right")
        text(ax, 1.0, y - 0.33, name)
        arrow(ax, (1.36, y), (1.93, y))
        text(ax, 1.62, y + 0.13, f"× {score}")

    asked = "$r_{match}$ = shape\n$f_{match}$ = heart"
    _stage(ax, 2.6, "Match", r"$\Sigma_s\,\mathrm{score}_s\,O_s$", asked, size=(1.3, 2.2))
    _result(ax, 3.8, matched, "green\nheart")
    _stage(ax, 4.85, "Extract", r"$f = r_{target}^\top O$", "$r_{target}$ = colour")
    _result(ax, 5.9, extracted, "green")
    _stage(ax, 6.95, "Transform", r"$f' = f\,W^V$", "$W^V$, a matrix")
    _result(ax, 8.0, transformed, "blue")
    _stage(ax, 9.05, "Re-bind", r"$r_{new} \otimes f'$", "$r_{new}$ = colour")
    _result(ax, 10.1, np.outer(colour_role, transformed), "a new\nobject")
    for x in (3.8, 5.9, 8.0):
        arrow(ax, (x + 0.3, 1.55), (x + 0.55, 1.55))
    text(ax, 6.95, 0.45, "The layer adds up its heads' results. There is no softmax.", PLAIN)
    return ax


if __name__ == "__main__":
    for draw in (draw_architecture, draw_search_loop, draw_readout, draw_tpr_head):
        name = draw.__name__.removeprefix("draw_")
        draw().figure.savefig(pathlib.Path(__file__).parent / "diagrams" / f"{name}.png", dpi=100)
