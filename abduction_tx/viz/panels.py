"""The predictions, the loss and the map, as a frame of a search shows them."""

from typing import TYPE_CHECKING, Protocol

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from abduction_tx.latents import nearest_rules
from abduction_tx.viz.colours import PALETTE
from abduction_tx.viz.layout import solution_sheet
from abduction_tx.viz.maps import map_points, plot_close_up, recurring_rules, short_name
from abduction_tx.viz.outlines import outlines
from abduction_tx.viz.rulings import ruling_for

if TYPE_CHECKING:
    from abduction_tx.viz.trace import Trace


class Panel(Protocol):
    def show(self, step: int) -> list[Artist]: ...


class PredictionsPanel:
    "The examples and queries with the current predictions, which may change their size from step to step."

    def __init__(self, trace: "Trace") -> None:
        self.sheets = [solution_sheet(solution, everything=True) for solution in trace.solutions]
        self.ruling = ruling_for(self.sheets)

    def height(self, width: float) -> float:
        "The inches that it needs, if it may be `width` inches wide."
        cell = self.sheets[0].look.film_inches
        if self.sheets[0].bands:  # lines keep their height, for their labels
            return min(self.ruling.height * min(cell, width / self.ruling.width), 4.6)
        return min(self.ruling.height * cell, 12)

    def prepare(self, ax: Axes) -> None:
        self.ax = ax
        self.ruling.prepare(ax)
        ax.set_anchor("NW")

    def show(self, step: int) -> list[Artist]:
        cells = outlines(self.ruling.place(self.sheets[step]), self.ruling.pen(self.ax))
        cells.set(transform=self.ax.transData, figure=self.ax.figure)
        return [cells]


class LossPanel:
    "The loss at every step, with a star at the step that the search returns."

    def __init__(self, ax: Axes, trace: "Trace") -> None:
        self.losses = trace.losses.double().numpy().clip(min=1e-3)
        finite = self.losses[np.isfinite(self.losses)]  # a search with a huge rate can overflow
        bottom = 10 ** np.floor(np.log10(finite.min()))
        top = 10 ** np.floor(np.log10(finite.max()) + 1)
        ax.plot(self.losses, color="#CCCCCC")
        ax.set(ylabel="loss on examples", xlim=(0, max(len(self.losses) - 1, 1)), yscale="log", ylim=(bottom, top))
        ax.yaxis.set_major_formatter("{x:g}")
        ax.minorticks_off()
        ax.set_xlabel("search step", labelpad=1)
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        ax.spines[["top", "right"]].set_visible(False)
        self.cursor = ax.axvline(0, color=PALETTE[3], linewidth=0.8, animated=True)
        (self.line,) = ax.plot([], [], "o-", color=PALETTE[3], markevery=[-1], clip_on=False, animated=True)
        (self.star,) = ax.plot(trace.best, self.losses[trace.best], "*k", ms=8, mew=0, clip_on=False, animated=True)

    def show(self, step: int) -> list[Artist]:
        self.cursor.set_xdata([step, step])
        self.line.set_data(np.arange(step + 1), self.losses[: step + 1])
        return [self.cursor, self.line, self.star]


class MapPanel:
    "A close-up of the path and the landmarks around it. The path is black, since colours stand for rules."

    def __init__(self, ax: Axes, trace: "Trace") -> None:
        self.points = map_points(trace.path)
        self.titles = [""] * len(self.points)
        if recurring_rules(trace.landmarks):
            nearest = nearest_rules(trace.landmarks, trace.path.vectors)
            self.titles = [f"Nearest rule: {short_name(rule)}" for (rule,) in nearest]
        ax.plot(*self.points.T, color="#999999", linewidth=1)
        ax.scatter(self.points[0, 0], self.points[0, 1], s=25, c="white", edgecolors="black", zorder=3)
        plot_close_up(trace.landmarks, self.points, ax, landmarks=28)
        ax.set(xlabel="latent map (t-SNE), close-up", ylabel="")
        (self.line,) = ax.plot([], [], "o-", color="black", markevery=[-1], mec="white", ms=8, animated=True)
        self.title = ax.text(0, 1.03, "", transform=ax.transAxes, fontsize=9, parse_math=False, animated=True)

    def show(self, step: int) -> list[Artist]:
        self.line.set_data(*self.points[: step + 1].T)
        self.title.set_text(self.titles[step])
        return [self.line, self.title]
