"""Pictures of sprites and of tensor product representations, for the chapters on TPR-Attention."""

import math
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from torch import Tensor

from abduction_tx.errors import AbductionError

_PAINTS = torch.tensor([[0.8, 0.2, 0.07], [0.0, 0.62, 0.45], [0.0, 0.45, 0.7]])  # colour-blind-safe red, green, blue


def draw_sprite(axes: Axes, image: Tensor, title: str = "") -> None:
    "Draw an image `[3, height, width]` on a white ground."
    ink = image.detach().cpu().movedim(0, -1) @ (1 - _PAINTS)
    axes.imshow((1 - ink).clamp(0, 1), interpolation="nearest")
    axes.set(xticks=[], yticks=[])
    axes.set_title(title, fontsize=10)


def plot_sprites(images: Sequence[Tensor] | Tensor, titles: Sequence[str], columns: int | None = None) -> Figure:
    "A figure of images with their titles, in one row or in rows of `columns`."
    if len(images) != len(titles) or not titles:
        raise AbductionError(f"need one title for each of at least one image, not {len(titles)} for {len(images)}")
    columns = columns or len(titles)
    rows = math.ceil(len(titles) / columns)
    figure = plt.figure(figsize=(1.5 * columns, 1.7 * rows), layout="constrained")
    for place, (image, title) in enumerate(zip(images, titles, strict=True), 1):
        draw_sprite(figure.add_subplot(rows, columns, place), image, title)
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
