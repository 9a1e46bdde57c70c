"""Episodes, solutions and training curves with Matplotlib."""

import textwrap
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from abduction_tx.config import check_number
from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.viz.colours import ARC_COLOURS as ARC_COLOURS
from abduction_tx.viz.colours import PALETTE as PALETTE
from abduction_tx.viz.layout import Sheet, episode_sheet, rows_sheet, solution_sheet
from abduction_tx.viz.outlines import outlines
from abduction_tx.viz.rulings import ruling_for

if TYPE_CHECKING:
    from abduction_tx.solutions import Solution

_TEXT_LINE = 0.19  # inches


class _Drawing:
    "A sheet with its text, for a space that is at most `room` inches wide."

    def __init__(self, sheet: Sheet, room: float) -> None:
        self.sheet = sheet
        self.ruling = ruling_for([sheet])
        letters = int(13 * min(room, 6.2))
        self.heading = [*textwrap.wrap(sheet.title, letters)[:1], *textwrap.wrap(sheet.headline, letters)]
        self.caption = []
        for sentence in (*sheet.remarks, *sheet.warnings):
            self.caption += textwrap.wrap(sentence, letters)
        smallest = 0.12 if sheet.lines else 0.02  # words must stay legible, and lines as high as their labels
        self.cell = min(sheet.look.inches, max((room - self.ruling.margin) / self.ruling.width, smallest))

    @property
    def width(self) -> float:
        text = 0.075 * max(map(len, self.heading + self.caption), default=0)
        return max(self.cell * self.ruling.width, text) + self.ruling.margin + 0.3

    @property
    def height(self) -> float:
        return self.cell * max(self.ruling.height, 1) + _TEXT_LINE * len(self.heading + self.caption) + 0.25

    def draw(self, ax: Axes) -> None:
        self.ruling.prepare(ax)
        ax.add_collection(outlines(self.ruling.place(self.sheet), self.ruling.pen(ax)), autolim=False)
        ax.set_title("\n".join(self.heading), x=0, ha="left", fontsize=10, fontweight="bold", parse_math=False)
        ax.set_xlabel("\n".join(self.caption), loc="left", fontsize=9, parse_math=False)


def _draw(sheet: Sheet, ax: Axes | None) -> Axes:
    drawing = _Drawing(sheet, room=8.5)
    if ax is None:
        _, ax = plt.subplots(figsize=(min(drawing.width, 40), min(drawing.height, 80)), layout="constrained")
        ax.set_anchor("W")
    drawing.draw(ax)
    return ax


def plot_rows(rows: Iterable[Any], labels: Sequence[str] | None = None, ax: Axes | None = None) -> Axes:
    "Rows of colours or sentences one below another, or grids side by side. They may be lists, arrays or tensors."
    items = [Pair(row).input for row in rows]
    if labels is None:
        labels = [""] * len(items)
    if len(labels) != len(items):
        raise AbductionError(f"{len(labels)} labels for {len(items)} rows; give one label for each row")
    return _draw(rows_sheet(items, labels), ax)


def plot_episode(episode: Episode, ax: Axes | None = None) -> Axes:
    "The examples and the queries."
    return _draw(episode_sheet(episode), ax)


def plot_solution(solution: "Solution", ax: Axes | None = None) -> Axes:
    "The confidence, the episode with its predictions and wrong cells marked, and the remarks and warnings."
    return _draw(solution_sheet(solution), ax)


def plot_solutions(solutions: Sequence["Solution"], columns: int = 2) -> list[Axes]:
    "Several solutions side by side, `columns` to a row, in a new figure. Returns the axes of each."
    check_number("columns", columns, least=1)
    if not solutions:
        raise AbductionError("there are no solutions to draw")
    drawings = [_Drawing(solution_sheet(solution), room=9.4 / columns) for solution in solutions]
    rows = [drawings[first : first + columns] for first in range(0, len(drawings), columns)]
    column_width = max(drawing.width for drawing in drawings) + 0.1
    width = column_width * len(rows[0])
    height = sum(max(drawing.height for drawing in row) for row in rows)
    figure = plt.figure(figsize=(width, height))
    top = height
    for row in rows:
        for column, drawing in enumerate(row):
            cells_width = drawing.cell * drawing.ruling.width
            cells_height = drawing.cell * drawing.ruling.height
            left = column * column_width + drawing.ruling.margin + 0.1
            bottom = top - _TEXT_LINE * len(drawing.heading) - 0.1 - cells_height
            drawing.draw(figure.add_axes((left / width, bottom / height, cells_width / width, cells_height / height)))
        top -= max(drawing.height for drawing in row)
    return figure.axes


_PANELS = {
    "nats": {"loss": "training loss", "cross_entropy": "cross-entropy per token"},
    "KL (normalised)": {"dirichlet_kl": "Dirichlet", "gaussian_kl": "Gaussian"},
    "share": {"accuracy": "outputs wholly right", "live": "live components"},
}


def plot_metrics(history: Sequence[dict[str, float]]) -> Any:
    "The loss, the two KL terms, and the accuracy with the share of live components. Returns the three axes."
    _, axes = plt.subplots(1, 3, figsize=(10, 2.7), layout="constrained")
    for ax, (label, curves) in zip(axes, _PANELS.items(), strict=True):
        for (metric, name), colour in zip(curves.items(), PALETTE, strict=False):
            entries = [entry for entry in history if metric in entry]
            if not entries:
                continue
            steps = [entry["step"] for entry in entries]
            values = [entry[metric] for entry in entries]
            ax.plot(steps, values, color=colour, label=name, marker="." if len(steps) < 10 else "")
            ax.legend(frameon=False)
        ax.set(xlabel="step", ylabel=label, ylim=(0, None))
        ax.spines[["top", "right"]].set_visible(False)
    axes[-1].set_ylim(0, 1.02)
    return axes


class LivePlot:
    "Pass one as `train`'s `watch` to see the curves grow in a notebook."

    def __init__(self) -> None:
        self._handle: Any = None

    def __call__(self, history: Sequence[dict[str, float]]) -> None:
        from IPython.display import Image, display

        figure = plot_metrics(history)[0].figure
        buffer = BytesIO()
        figure.savefig(buffer, format="png")
        plt.close(figure)
        picture = Image(buffer.getvalue())
        if self._handle is None:
            self._handle = display(picture, display_id=True)
        else:
            self._handle.update(picture)
