"""One picture for each step of a search."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image

from abduction_tx.errors import AbductionError
from abduction_tx.solving import Model
from abduction_tx.viz.cells import Layout
from abduction_tx.viz.colours import PALETTE
from abduction_tx.viz.maps import map_points, plot_close_up
from abduction_tx.viz.sheets import Sheet, printable, solution_sheet
from abduction_tx.viz.trace import Trace

Panel = Callable[[int], object]


def _loss_panel(ax: Axes, trace: Trace) -> Panel:
    losses = trace.losses.double().nan_to_num(1e9).clamp(1e-3, 1e9).numpy()  # a huge rate can make a search overflow
    ax.plot(losses, color="#CCCCCC")
    (line,) = ax.plot(losses, "o-", color=PALETTE[3], markevery=[-1], clip_on=False)
    ax.plot(trace.best, losses[trace.best], "*k", markersize=9, clip_on=False)
    ax.set(xlabel="search step", ylabel="loss on the examples", yscale="log", xlim=(0, max(trace.last, 1)))
    ax.set_ylim(10 ** np.floor(np.log10(losses.min())), 10 ** np.floor(np.log10(losses.max()) + 1))
    ax.yaxis.set_major_formatter("{x:g}")
    ax.minorticks_off()
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.spines[["top", "right"]].set_visible(False)
    ax.set(box_aspect=0.9, anchor="N")
    return lambda step: line.set_data(range(step + 1), losses[: step + 1])


def _weights_panel(ax: Axes, trace: Trace) -> Panel:
    weights = trace.weights.nan_to_num().numpy()
    image = ax.imshow(weights[0], "Blues", vmin=0, vmax=weights.max(), aspect="auto", interpolation="nearest")
    rows = [f"example {row + 1}" for row in range(weights.shape[1])] if weights.shape[1] > 1 else []
    ax.set_yticks(range(len(rows)), rows, fontsize=9)
    ax.set_xlabel(f"weight of each component (darkest: {weights.max():.0%})")
    return lambda step: image.set_data(weights[step])


def _map_panel(ax: Axes, trace: Trace) -> Panel:
    assert trace.landmarks is not None
    points = map_points(trace.path)
    ax.plot(*points.T, "o-", color="#999999", markevery=[0], markerfacecolor="white")
    plot_close_up(trace.landmarks, points, ax)
    (line,) = ax.plot(*points.T, "o-", color="black", markevery=[-1])
    return lambda step: line.set_data(*points[: step + 1].T)


def step_sheet(trace: Trace, step: int, everything: bool = True) -> Sheet:
    "What to draw at a step. At the best one it is the solution itself, with its confidence."
    solution = trace.solutions[step]
    if step != trace.best:
        sheet = solution_sheet(solution, everything)
        examples = sheet.pairs[: len(trace.episode.examples)]
        wrong = sum(cell.wrong for pair in examples for row in pair[-1].rows for cell in row)
        remarks = [f"Trying: {printable(', then '.join(solution.chain))}."] if solution.chain else []
        return replace(sheet, headline=f"Step {step}. Mistakes in the examples: {wrong}", remarks=remarks)
    sheet = solution_sheet(replace(trace.solution, steps=solution.steps), everything)
    remarks = list(sheet.remarks)
    if unshown := trace.solution.steps - trace.solutions[-1].steps:
        remarks.append(f"Other searches, which are not shown, took {unshown} steps.")
    return replace(sheet, headline=f"Step {step} is the answer. {sheet.headline}", remarks=remarks)


def _beside_the_start(sheet: Sheet, trace: Trace) -> Sheet:
    "Rows have room for the last query's prediction before search, so that one picture shows what search has changed."
    if sheet.kind != "rows" or not trace.last:
        return sheet
    start = next(each for each in solution_sheet(trace.solutions[0]).pairs[-1] if each.label == "prediction")
    given, answer, *predicted = sheet.pairs[-1]
    return replace(sheet, pairs=[*sheet.pairs[:-1], [given, answer, start._replace(label="at step 0"), *predicted]])


class Film:
    "The frames of one trace."

    def __init__(self, trace: Trace, name: str = "", dpi: int = 100) -> None:
        self.trace = trace
        self.sheets = [_beside_the_start(step_sheet(trace, step), trace) for step in range(trace.last + 1)]
        self.room = np.max([(layout.width, layout.height) for layout in map(Layout, self.sheets)], axis=0)  # in cells
        cell = np.clip(5.2 / self.room[0], 0 if self.sheets[0].kind == "grids" else 0.16, 0.24)  # its height in inches
        heights = [np.clip(cell * self.room[1], 2.6, 11), *([] if trace.landmarks is None else [2.6])]
        self.figure = Figure((9, sum(heights) + 1.3), dpi, layout="constrained", facecolor="white")
        self.canvas = FigureCanvasAgg(self.figure)
        mosaic: Any = [["puzzle", "puzzle", "loss"], ["weights", "map", "map"]][: len(heights)]
        axes = self.figure.subplot_mosaic(mosaic, height_ratios=heights, width_ratios=[3, 2, 2.5])
        self.puzzle = axes["puzzle"]
        self.puzzle.set_anchor("NW")
        self.cells: list[Artist] = []
        self.panels = [_loss_panel(axes["loss"], trace)]
        if trace.landmarks is not None:
            self.panels += [_weights_panel(axes["weights"], trace), _map_panel(axes["map"], trace)]
        self.title = printable(f"{name or model_name(trace.model)} on {trace.episode.id or 'your puzzle'}")[:80]
        self.heading = self.figure.suptitle("", x=0.01, ha="left", fontsize=13, parse_math=False)
        self.caption = self.figure.supxlabel("", x=0.01, ha="left", fontsize=11, parse_math=False)
        self.frame(trace.best)  # it has the most to say
        self.figure.set_layout_engine("none")

    def frame(self, step: int) -> Image.Image:
        "Once the search is over, it shows the answer."
        step = self.trace.best if step > self.trace.last else step
        sheet = self.sheets[step]
        for artist in self.cells:
            artist.remove()
        self.cells = Layout(sheet).draw(self.puzzle, *self.room)
        if sheet.kind == "rows":  # a long one has narrow cells, and stays as high as its label
            self.puzzle.set_aspect(max(1, self.room[0] / 30))
        self.heading.set_text(f"{self.title}\n{textwrap.shorten(sheet.headline, 90)}")
        self.caption.set_text(textwrap.fill(" ".join([*sheet.remarks, *sheet.warnings]), 105, max_lines=4))
        for move in self.panels:
            move(step)
        self.canvas.draw()
        return Image.fromarray(np.asarray(self.canvas.buffer_rgba())).convert("RGB")


def model_name(model: Model) -> str:
    "What to call a model that came without a name. A shipped one gets its own."
    config = model.network.config
    if config.arch != "abduction":
        return f"{model.task.name}-{config.arch}"
    return "arc-plain" if model.task.name == "arc" and config.plain_tokens else model.task.name


def plot_search(trace: Trace, step: int | None = None) -> Image.Image:
    "One frame, by default of the answer; negative steps count from the end. It shows itself, and has `save`."
    step = trace.best if step is None else step
    count = len(trace.solutions)
    if step not in range(-count, count):
        raise AbductionError(f"there is no step {step}; this search has steps 0 to {trace.last}")
    picture = Film(trace).frame(int(step) % count)
    picture._repr_jpeg_ = lambda: None  # type: ignore[method-assign]  # or a notebook stores the picture twice
    return picture
