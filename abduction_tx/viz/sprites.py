"""Pictures of tensor product representations, for the chapters on TPR-Attention."""

import math
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Wedge
from torch import Tensor

from abduction_tx.errors import AbductionError
from abduction_tx.tpr.substitution import encode

SHAPES = ("square", "circle", "heart")
COLOURS = ("red", "green", "blue")

_PAINTS = ("#CC3311", "#009E73", "#0072B2")
_FAINT = 0.05  # weights below this are not drawn
_TURN = np.linspace(0, 2 * math.pi, 120)
_SQUARE = 0.85 * np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
_CIRCLE = np.exp(1j * _TURN)
_HEART_HEIGHTS = 13 * np.cos(_TURN) - 5 * np.cos(2 * _TURN) - 2 * np.cos(3 * _TURN) - np.cos(4 * _TURN)
_HEART = np.sin(_TURN) ** 3 + 1j * (0.15 + _HEART_HEIGHTS / 16)
_OUTLINES = (_SQUARE, _CIRCLE, _HEART)
_BLOT = _CIRCLE * (0.7 + 0.08 * np.cos(7 * _TURN))


def _paint(axes: Axes, outline: np.ndarray, centre: complex, colour: Tensor, edge: str) -> None:
    "Fill an outline around `centre` with a wedge for each colour."
    placed = centre + outline
    corners = np.stack([placed.real, placed.imag], -1)
    border = axes.add_patch(Polygon(corners, facecolor="none", edgecolor=edge, zorder=2))
    shares = torch.where(colour > _FAINT, colour, 0)
    start = 90.0  # degrees
    for share, paint in zip(shares.tolist(), _PAINTS, strict=True):
        if share:
            end = start + 360 * share / float(shares.sum())
            wedge = axes.add_patch(Wedge((centre.real, centre.imag), 4, start, end, color=paint))
            wedge.set_clip_path(border)
            start = end


def _size(scale_filler: Tensor) -> float:
    "The size on the page of the known scale that is nearest to this filler."
    known = encode(torch.tensor([[0, 0, scale, 0, 0] for scale in range(6)]))[:, 2]
    nearest = int((known @ scale_filler).argmax())
    return 0.3 + 0.06 * nearest


def draw_sprite(axes: Axes, tpr: Tensor, title: str = "") -> None:
    "Draw an object `[roles, 3]` whose rows are shape, colour and, if present, scale, orientation and position."
    if tpr.ndim != 2 or len(tpr) < 2 or tpr.shape[1] != 3:
        raise AbductionError(f"a sprite needs a tensor [roles, 3] with at least two roles, not {list(tpr.shape)}")
    roles = ("shape", "colour", "scale", "orientation", "position")
    fillers = dict(zip(roles, tpr.detach().cpu().float(), strict=False))
    size = _size(fillers["scale"]) if "scale" in fillers else 1.0
    centre = 0j
    if "position" in fillers:
        centre = 0.8 * complex(*fillers["position"][:2].tolist())
        axes.axvline(0, color="0.7", linestyle=":", zorder=0)
    turn = 1 + 0j
    if "orientation" in fillers:
        cosine, sine = fillers["orientation"][:2].tolist()
        turn = np.exp(1j * math.atan2(sine, cosine))
        tick = centre + np.array([0, 0.6j * size * turn])
        axes.plot(tick.real, tick.imag, color="white", linewidth=1.5, zorder=3)

    outlines = [outline for outline, weight in zip(_OUTLINES, fillers["shape"], strict=True) if weight > _FAINT]
    for place, outline in enumerate(outlines):
        shrunk = size / len(outlines)  # so that they fit side by side
        offset = 1.4 * (shrunk * (2 * place + 1) - size)
        _paint(axes, outline * turn * shrunk, centre + offset, fillers["colour"], "black")
    if not outlines:
        _paint(axes, _BLOT * size, centre, fillers["colour"], "none")

    weight = max(float(fillers["shape"].sum()), float(fillers["colour"].sum()))
    if abs(weight - 1) > _FAINT:
        axes.text(1.45, -1.45, f"×{weight:.2g}" if weight > _FAINT else "nothing", ha="right", color="0.3")
    axes.set(xlim=(-1.6, 1.6), ylim=(-1.6, 1.6), xticks=[], yticks=[], aspect="equal")
    axes.set_title(title, fontsize=10)


def plot_sprites(tprs: Sequence[Tensor] | Tensor, titles: Sequence[str], columns: int | None = None) -> Figure:
    "A figure of objects with their titles, in one row or in rows of `columns`."
    if len(tprs) != len(titles) or not titles:
        raise AbductionError(f"need one title for each of at least one object, not {len(titles)} for {len(tprs)}")
    columns = columns or len(titles)
    rows = math.ceil(len(titles) / columns)
    figure = plt.figure(figsize=(1.5 * columns, 1.8 * rows), layout="constrained")
    for place, (tpr, title) in enumerate(zip(tprs, titles, strict=True), 1):
        draw_sprite(figure.add_subplot(rows, columns, place), tpr, title)
    return figure


def draw_tensor(axes: Axes, matrix: Tensor, rows: Sequence[str], columns: Sequence[str], title: str = "") -> None:
    "Draw a matrix with named rows and columns."
    values = matrix.detach().cpu().numpy()
    limit = max(1.0, float(np.abs(values).max()))
    axes.imshow(values, cmap="PuOr", vmin=-1.3 * limit, vmax=1.3 * limit)
    for (row, column), value in np.ndenumerate(values):
        if abs(value) >= 0.005:
            ink = "white" if abs(value) > 0.7 * limit else "black"
            axes.text(column, row, f"{round(float(value), 2):g}", ha="center", va="center", color=ink, fontsize=9)
    axes.set_xticks(range(len(columns)), columns, fontsize=9)
    axes.set_yticks(range(len(rows)), rows, fontsize=9)
    axes.set_title(title, fontsize=10)
