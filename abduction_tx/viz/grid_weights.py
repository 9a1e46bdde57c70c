"""The panel that shades each cell of each example by its component's weight."""

import math
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from abduction_tx.solving import prepare
from abduction_tx.tasks.canvas import GridCanvas

if TYPE_CHECKING:
    from abduction_tx.viz.trace import Trace


def has_grid_of_weights(trace: "Trace") -> bool:
    "Does each component come from cells of a square canvas? A model with a single vector has no such components."
    model = trace.model
    return isinstance(model.task, GridCanvas) and not model.network.config.plain_tokens and trace.weights.shape[-1] > 1


def _side_by_side(weights: np.ndarray, side: int, pool: int) -> np.ndarray:
    "[steps, examples, components] as squares in a row, each followed by a gap: [steps, side, examples × (side + 1)]."
    steps, examples, _ = weights.shape
    squares = weights.repeat(pool, -1)[..., : side * side].reshape(steps, examples, side, side)
    spaced = np.pad(squares, [(0, 0), (0, 0), (0, 0), (0, 1)], constant_values=np.nan)
    return spaced.transpose(0, 2, 1, 3).reshape(steps, side, -1)


class GridWeightsPanel:
    "A square for each example, in which darker is heavier. The prior has no cell, so the caption gives its weight."

    def __init__(self, ax: Axes, trace: "Trace") -> None:
        side = math.isqrt(prepare(trace.model.task, trace.episode).inputs.shape[-1])
        weights = trace.weights.nan_to_num().numpy()
        squares = weights.shape[1]
        self.priors = weights[..., -1].sum(-1)
        self.shades = _side_by_side(weights[..., :-1], side, trace.model.network.config.tokens_per_component)
        heaviest = max(float(np.nanmax(self.shades)), 1e-9)
        self.image = ax.imshow(self.shades[0], "Blues", vmin=0, vmax=heaviest, interpolation="nearest", animated=True)
        lefts = np.arange(squares) * (side + 1) - 0.5
        self.borders = [Rectangle((left, -0.5), side, side, fill=False, color="#999999", lw=0.8) for left in lefts]
        for border in self.borders:
            ax.add_patch(border).set(animated=True, clip_on=False)
        if squares == len(trace.episode.examples):
            word = "example " if squares <= 6 else ""
            ax.set_xticks(lefts + side / 2, [f"{word}{number}" for number in range(1, squares + 1)])
        else:
            ax.set_xticks([side / 2], ["all examples"])
        ax.set(yticks=[], frame_on=False, anchor="NW")
        ax.tick_params(length=0)
        self.title = ax.text(0, 1.06, "", transform=ax.transAxes, fontsize=9, animated=True)

    def show(self, step: int) -> list[Artist]:
        self.image.set_data(self.shades[step])
        heaviest = np.nanmax(self.shades[step])
        self.title.set_text(f"Mixture weights by cell. Heaviest: {heaviest:.1%}. The prior: {self.priors[step]:.1%}")
        return [self.image, *self.borders, self.title]
