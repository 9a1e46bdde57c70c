"""One picture per step, for the scrubber, its still pictures and its GIFs."""

import textwrap
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.text import Text
from PIL import Image, ImageDraw, ImageFont

from abduction_tx.errors import AbductionError
from abduction_tx.solutions import Solution
from abduction_tx.solving import Model
from abduction_tx.viz.colours import WRONG
from abduction_tx.viz.grid_weights import GridWeightsPanel, has_grid_of_weights
from abduction_tx.viz.layout import printable, warning_sentences
from abduction_tx.viz.maps import rule_colours
from abduction_tx.viz.panels import LossPanel, MapPanel, Panel, PredictionsPanel
from abduction_tx.viz.verdicts import headline
from abduction_tx.viz.weights import WeightsPanel

if TYPE_CHECKING:
    from abduction_tx.viz.trace import Trace


def _draw_over(canvas: FigureCanvasAgg, artists: list[Artist]) -> Image.Image:
    "The canvas with `artists` added. Pillow writes the captions, on which Matplotlib would spend most of a frame."
    captions = []
    for artist in artists:
        if isinstance(artist, Text):
            captions.append(artist)
        else:
            canvas.figure.draw_artist(artist)
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    pen = ImageDraw.Draw(picture)
    for caption in captions:
        x, y = caption.get_transform().transform(caption.get_position())
        pixels = float(caption.get_fontsize()) * canvas.figure.dpi / 72
        font = ImageFont.truetype(str(findfont("DejaVu Sans")), pixels)
        pen.text((x, picture.height - y), caption.get_text(), to_hex(caption.get_color()), font, anchor="ls")
    return picture


def model_name(model: Model) -> str:
    "What to call a model that came without a name."
    config = model.network.config
    name = model.task.name
    if config.arch != "abduction":
        name += f"-{config.arch}"
    if config.plain_tokens:
        name += ", plain tokens"
    return name


def _warning_lines(trace: "Trace") -> list[list[str]]:
    "For each step, its warnings broken into lines as wide as a frame."
    warnings_by_step = map(warning_sentences, trace.solutions)
    return [[line for warning in warnings for line in textwrap.wrap(warning, 130)] for warnings in warnings_by_step]


def _title(trace: "Trace", name: str) -> str:
    name = printable(name or model_name(trace.model))
    if len(name) > 30:
        name = "…" + name[-29:]
    puzzle = printable(trace.episode.id) or "your puzzle"
    if len(puzzle) > 44:
        puzzle = puzzle[:43] + "…"
    return f"{name} on {puzzle}"


_CONFIDENT = 0.8


def _write_verdict(confidence: Text, verdict: Text, solution: Solution, step: int) -> None:
    "Only the confidence earns a green, since a wrong rule may explain the examples too."
    confident = all(chance >= _CONFIDENT for chance in solution.confidence)
    confidence.set_text(textwrap.shorten(headline(solution), 80, placeholder=" …"))
    confidence.set_color("#007A58" if confident else "#B34700")
    explains = "explains every example" if solution.explains_examples else "does not explain the examples"
    verdict.set_text(f"Step {step} {explains}.")


_HEADER = 0.78  # the inches above the predictions


class _Page:
    def __init__(self, height: float, dpi: int) -> None:
        self.height = height
        self.figure = Figure((10, height), dpi, facecolor="white")

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        bottom = self.height - top - height
        ax = self.figure.add_axes((left / 10, bottom / self.height, width / 10, height / self.height))
        ax.tick_params(labelsize=8)
        for axis in (ax.xaxis, ax.yaxis):
            axis.label.set(fontsize=9, color="#555555")
        return ax

    def caption(self, baseline: float, size: float) -> Text:
        "An empty line of text, for each frame to fill in."
        return self.figure.text(0.012, 1 - baseline / self.height, "", fontsize=size, parse_math=False, animated=True)


class Film:
    "The four panels under a heading. A film `beside` another gives each rule the colour that it has there."

    def __init__(self, trace: "Trace", name: str = "", dpi: int = 100, beside: "Film | None" = None) -> None:
        self.trace = trace
        self.warnings = _warning_lines(trace)
        warning_lines = max(map(len, self.warnings))
        predictions = PredictionsPanel(trace)
        left = 0.95 if predictions.ruling.margin else 0.15  # lines have their labels on the left
        upper = predictions.height(width=6.35 - left)
        lower = max(1.2, 3 - upper)  # the height of the weights
        bottom = _HEADER + upper + lower + 0.78
        page = _Page(bottom + 0.18 * warning_lines, dpi)

        predictions.prepare(page.axes(left, _HEADER, 6.35 - left, upper))
        self.map_axes = page.axes(6.95, 1.88, 2.95, min(bottom - 2.15, 3.6))
        if beside is not None:
            rule_colours(self.map_axes).update(rule_colours(beside.map_axes))
        weights = GridWeightsPanel if has_grid_of_weights(trace) else WeightsPanel
        self.panels: list[Panel] = [
            predictions,
            weights(page.axes(left, _HEADER + upper + 0.36, 6.7 - left, lower), trace),
            LossPanel(page.axes(7.45, 0.15, 2.4, 1.05), trace),
            MapPanel(self.map_axes, trace),
        ]
        self.title = _title(trace, name)
        page.caption(0.24, 11).set(text=self.title, fontweight="bold", animated=False)
        self.confidence = page.caption(0.46, 11)
        self.verdict = page.caption(0.66, 10)
        self.footnotes = [page.caption(bottom + 0.12 + 0.18 * line, 9) for line in range(warning_lines)]
        self.canvas = FigureCanvasAgg(page.figure)
        self.canvas.draw()
        self.background = self.canvas.copy_from_bbox(page.figure.bbox)

    def frame(self, step: int) -> Image.Image:
        "A step beyond the search's end shows its last."
        step = min(step, self.trace.last)
        _write_verdict(self.confidence, self.verdict, self.trace.solutions[step], step)
        artists: list[Artist] = [self.confidence, self.verdict]
        for footnote, line in zip(self.footnotes, self.warnings[step], strict=False):
            footnote.set(text=line, color=WRONG)
            artists.append(footnote)
        for panel in self.panels:
            artists += panel.show(step)
        self.canvas.restore_region(self.background)
        return _draw_over(self.canvas, artists)


def as_png(frame: Image.Image) -> bytes:
    "Compressed only a little, so that a slider keeps up."
    buffer = BytesIO()
    frame.save(buffer, "png", compress_level=1)
    return buffer.getvalue()


def plot_search(trace: "Trace", step: int | None = None) -> Image.Image:
    "One frame, by default of the best step; negative steps count from the end. It shows itself, and has `save`."
    if step is None:
        step = trace.best
    count = len(trace.solutions)
    if step not in range(-count, count):
        raise AbductionError(f"there is no step {step}; this search has steps 0 to {trace.last}")
    picture = Film(trace).frame(int(step) % count)
    picture._repr_jpeg_ = lambda: None  # type: ignore[method-assign]  # or a notebook stores the picture twice
    return picture
