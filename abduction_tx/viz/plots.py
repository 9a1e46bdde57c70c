"""Episodes, solutions, their reliability and training curves with Matplotlib."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from abduction_tx.config import check_number
from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.viz.cells import Layout
from abduction_tx.viz.colours import ARC_COLOURS as ARC_COLOURS
from abduction_tx.viz.colours import PALETTE as PALETTE
from abduction_tx.viz.sheets import Sheet, episode_sheet, kind_of, layout_of, picture_of, solution_sheet

if TYPE_CHECKING:
    from abduction_tx.solutions import Solution


def _texts(sheet: Sheet, inches: float) -> tuple[list[str], list[str]]:
    "The lines above and below a sheet, none wider than `inches`."
    letters = int(13 * min(inches, 6.2))
    bold = int(0.82 * letters)
    heading = [*textwrap.wrap(sheet.title, bold)[:1], *textwrap.wrap(sheet.headline, bold)]
    return heading, [line for text in (*sheet.remarks, *sheet.warnings) for line in textwrap.wrap(text, letters)]


def _size(sheet: Sheet, room: float) -> tuple[float, float]:
    "The inches that a sheet takes with its texts, if it may be `room` inches wide."
    layout = Layout(sheet)
    heading, caption = _texts(sheet, room)
    margin = 0.075 * max((len(line.label) for line in sheet.lines()), default=0)
    smallest = 0.02 if sheet.kind == "grids" else 0.12  # a line must be as high as its label
    cell = min(0.36 if sheet.kind == "raven" else 0.21, max((room - margin) / layout.width, smallest))
    texts = [0.09 * len(line) for line in heading] + [0.07 * len(line) for line in caption]
    width = max([cell * layout.width, *texts])
    return min(margin + width + 0.2, 40), min(cell * layout.height + 0.19 * len(heading + caption) + 0.3, 80)


def _draw(sheet: Sheet, ax: Axes | None, room: float = 8.5) -> Axes:
    if ax is None:
        _, ax = plt.subplots(figsize=_size(sheet, room), layout="constrained", subplot_kw={"anchor": "W"})
    Layout(sheet).draw(ax)
    heading, caption = _texts(sheet, room)
    ax.set_title("\n".join(heading), x=0, ha="left", fontsize=10, fontweight="bold", parse_math=False)
    ax.set_xlabel("\n".join(caption), loc="left", fontsize=9, parse_math=False)
    return ax


def plot_rows(rows: Iterable[Any], labels: Sequence[str] | None = None, ax: Axes | None = None) -> Axes:
    "Rows of colours or sentences one below another, or grids side by side. They may be lists, arrays or tensors."
    pairs = tuple(map(Pair, rows))
    if labels is None:
        labels = [""] * len(pairs)
    if len(labels) != len(pairs):
        raise AbductionError(f"{len(labels)} labels for {len(pairs)} rows; give one label for each row")
    episode = Episode((), pairs)
    kind = kind_of(episode)
    pictures = [[picture_of(label, pair.input, kind)] for label, pair in zip(labels, pairs, strict=True)]
    return _draw(Sheet(layout_of(episode), pictures), ax)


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
    sheets = list(map(solution_sheet, solutions))
    room = 9.4 / columns
    widths, heights = zip(*(_size(sheet, room) for sheet in sheets), strict=True)
    heights = tuple(max(heights[first : first + columns]) for first in range(0, len(sheets), columns))
    columns = min(columns, len(sheets))
    figure = plt.figure(figsize=(columns * max(widths), sum(heights)), layout="constrained")
    places = figure.add_gridspec(len(heights), columns, height_ratios=heights)
    return [_draw(sheet, figure.add_subplot(places[index], anchor="W"), room) for index, sheet in enumerate(sheets)]


_Z = 1.96


def _wilson_interval(share: float, count: int) -> list[float]:
    "The least and the greatest chance that could well have given this `share` of `count` answers."
    middle = share + _Z**2 / (2 * count)
    reach = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    return [(middle + sign * reach) / (1 + _Z**2 / count) for sign in (-1, 1)]


def plot_reliability(confidence: Sequence[float], right: Sequence[bool], bins: int = 5, ax: Axes | None = None) -> Axes:
    "The share of answers that are `right`, for each bin of `confidence`. Both have one entry for each answer."
    check_number("bins", bins, least=1)
    claims = np.asarray(confidence, dtype=float)
    marks = np.asarray(right, dtype=float)
    if claims.ndim != 1 or claims.shape != marks.shape or not len(claims):
        raise AbductionError("give one confidence and one mark for each answer, and at least one answer")
    if not ((claims >= 0) & (claims <= 1)).all() or not np.isin(marks, (0, 1)).all():
        raise AbductionError("a confidence is from 0 to 1, and a mark is True or False")
    if ax is None:
        _, ax = plt.subplots(figsize=(4.2, 4.2), layout="constrained")

    bin_numbers = np.minimum((claims * bins).astype(int), bins - 1)
    ax.plot([0, 1], [0, 1], "--", color="#999999", linewidth=1)
    means = []
    shares = []
    for number in np.unique(bin_numbers):
        inside = bin_numbers == number
        count = int(inside.sum())
        means.append(float(claims[inside].mean()))
        shares.append(float(marks[inside].mean()))
        least, greatest = _wilson_interval(shares[-1], count)
        ax.vlines(means[-1], least, greatest, color=PALETTE[0], linewidth=1)
        ax.text((number + 0.5) / bins, 1.04, f"{count:,}", ha="center", fontsize=8)
    ax.plot(means, shares, "o-", color=PALETTE[0], clip_on=False)
    ax.text(0.5, 1.11, "answers in each bin", ha="center", fontsize=8, color="#555555")
    ax.set(xlim=(0, 1), ylim=(0, 1.17), xlabel="confidence", ylabel="share of answers that are right", aspect="equal")
    ax.set_xticks(np.linspace(0, 1, bins + 1), minor=True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines["left"].set_bounds(0, 1)
    return ax


def as_png(figure: Figure) -> bytes:
    "Closes the figure, so that a notebook does not show it too."
    png = BytesIO()
    figure.savefig(png, format="png")
    plt.close(figure)
    return png.getvalue()


_PANELS = {
    "nats": {"loss": "training loss", "cross_entropy": "cross-entropy per token"},
    "KL (normalised)": {"dirichlet_kl": "Dirichlet", "gaussian_kl": "Gaussian"},
    "share": {"accuracy": "outputs wholly right", "live": "live components"},
}


def plot_metrics(history: Sequence[dict[str, float]]) -> Any:
    "The loss, the two KL terms, and the accuracy with the share of live components. Returns the three axes."
    _, axes = plt.subplots(1, 3, figsize=(9.5, 3.1), layout="constrained")
    for ax, (label, curves) in zip(axes, _PANELS.items(), strict=True):
        for (metric, name), colour in zip(curves.items(), PALETTE, strict=False):
            entries = [entry for entry in history if metric in entry]
            if not entries:
                continue
            steps = [entry["step"] for entry in entries]
            values = [entry[metric] for entry in entries]
            ax.plot(steps, values, color=colour, label=name, marker="." if len(steps) < 10 else "")
            ax.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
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

        picture = Image(as_png(plot_metrics(history)[0].figure))
        if self._handle is None:
            self._handle = display(picture, display_id=True)
        else:
            self._handle.update(picture)
