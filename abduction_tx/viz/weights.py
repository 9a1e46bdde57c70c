"""The panel that shows each component's weight over the tokens that it came from."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgb

from abduction_tx.episodes import Item
from abduction_tx.solving import prepare
from abduction_tx.viz.colours import ARC_COLOURS, PALETTE
from abduction_tx.viz.layout import rows_of

if TYPE_CHECKING:
    from abduction_tx.viz.trace import Trace


@dataclass(frozen=True)
class _Tokens:
    "The encoder's tokens for one pair."

    unit: str  # what a token stands for
    names: list[str]
    input_start: int | None = None  # the token at which the input's cells begin, if each has one
    output_start: int | None = None


def _numbered(unit: str, count: int) -> list[str]:
    return [f"{unit} {number}" for number in range(1, count + 1)]


def _recognise_tokens(trace: "Trace") -> _Tokens:
    episode = trace.episode
    batch = prepare(trace.model.task, episode)
    inputs = batch.inputs.shape[-1]
    outputs = batch.outputs.shape[-1]
    components = trace.weights.shape[-1] - 1  # without the prior
    pool = trace.model.network.config.tokens_per_component

    plain = _Tokens("symbol", _numbered("input", inputs) + _numbered("output", outputs), 0, inputs)
    alignments = [f"features {i + 1}-{j + 1}-{k + 1}" for i, j, k in np.ndindex(4, 4, 4)]
    designed = {
        "rows": _Tokens("cell", _numbered("cell", inputs), 0),
        "raven": _Tokens("alignment", alignments),
        "words": _Tokens("unpaired word", _numbered("unpaired word", 3)),
    }
    for tokens in (plain, designed.get(episode.kind, plain)):
        if math.ceil(len(tokens.names) / pool) == components:
            return tokens
    return _Tokens("token", _numbered("token", components * pool))


def _component_names(tokens: _Tokens, pool: int) -> list[str]:
    groups = [tokens.names[first : first + pool] for first in range(0, len(tokens.names), pool)]
    return [group[0] if len(group) == 1 else f"{group[0]} to {group[-1]}" for group in groups]


_BAR = 0.84  # a bar's share of its tokens' width
_FLOOR = 0.8  # how far down its row it stands
_TALLEST = 0.72
_MOST_ROWS = 5


def _bars_in_rows(ax: Axes, rows: list[str], components: int, pool: int) -> np.ndarray:
    "A row for each example, with each bar over its tokens and the prior's apart. Returns the bars' left edges."
    tokens = components * pool
    prior = max(tokens * 1.065 - pool, tokens + 0.2)
    indent = 0.5 + pool * (1 - _BAR) / 2
    lefts = np.append(np.arange(components) * pool, prior) + indent
    ticks = list(range(1, tokens + 1)) if tokens <= 16 else [1, *range(8, tokens, 8)]
    ax.set_xticks([*ticks, lefts[-1] + pool * _BAR / 2], [*map(str, ticks), "prior"])
    ax.set_yticks(np.arange(len(rows)) + 0.6, rows, fontsize=9)
    ax.set(xlim=(0.5, lefts[-1] + pool * _BAR), ylim=(len(rows), 0))
    return lefts


def _bars_in_groups(ax: Axes, rows: list[str], components: int, pool: int) -> np.ndarray:
    "The same for many examples: a group of bars for each, side by side."
    group_starts = np.arange(len(rows))[:, None] * (components + 2)  # with room for the prior and a gap
    lefts = (group_starts + np.arange(components + 1)) * pool
    ax.set_xticks(lefts.mean(1) + pool / 2, [str(row + 1) for row in range(len(rows))])
    ax.set(xlim=(0, lefts.max() + pool), ylim=(_FLOOR + 0.02, 0), yticks=[])
    return lefts


def _strip(ax: Axes, cells: Item | None, row: int, start: int | None) -> None:
    "A row's colours in a thin strip under the bars of its tokens."
    if cells and start is not None:
        (row_cells,) = rows_of(cells)
        colours = [[to_rgb(ARC_COLOURS[cell % len(ARC_COLOURS)]) for cell in row_cells]]
        extent = (start + 0.5, start + len(row_cells) + 0.5, row + 0.97, row + _FLOOR + 0.02)
        ax.imshow(colours, extent=extent, aspect="auto", interpolation="nearest")


class WeightsPanel:
    "A bar for each component, placed by where it came from, and a line at its starting weight."

    def __init__(self, ax: Axes, trace: "Trace") -> None:
        episode = trace.episode
        pool = trace.model.network.config.tokens_per_component
        tokens = _recognise_tokens(trace)
        names = _component_names(tokens, pool)
        self.weights = trace.weights.nan_to_num().numpy()
        by_example = self.weights.shape[1] == len(episode.examples)
        self.rows = _numbered("example", len(episode.examples)) if by_example else ["all examples"]
        self.names = [*names, "the prior"]
        self.width = _BAR * pool
        if len(self.rows) <= _MOST_ROWS:
            self.lefts = _bars_in_rows(ax, self.rows, len(names), pool)
            self.floors = np.arange(len(self.rows))[:, None] + _FLOOR
            ax.set_xlabel(f"the {tokens.unit}s that the components came from")
            if by_example and episode.kind == "rows":
                for row, example in enumerate(episode.examples):
                    _strip(ax, example.input, row, tokens.input_start)
                    _strip(ax, example.output, row, tokens.output_start)
        else:
            self.lefts = _bars_in_groups(ax, self.rows, len(names), pool)
            self.floors = np.full((1, 1), _FLOOR)
            ax.set_xlabel(f"example: its {tokens.unit}s, then the prior")
        if not names:  # an LPN has a single component, which is not the prior
            self.names = ["the one vector"]
            ax.set(xlabel="a single vector, so no weight can move", xticks=[], xlim=(0, 12 * pool))
        ax.set_frame_on(False)
        ax.tick_params(length=0)
        self.bars = PolyCollection([], facecolors=PALETTE[5], linewidths=0, animated=True)
        self.start = LineCollection(list(self._corners(0)[:, 1:3]), colors="#222222", linewidths=0.7, animated=True)
        ax.add_collection(self.bars, autolim=False)
        ax.add_collection(self.start, autolim=False)
        self.title = ax.text(0, 1.04, "", transform=ax.transAxes, fontsize=9, animated=True)

    def _corners(self, step: int) -> np.ndarray:
        "[bars, 4 corners, 2], clockwise from the bottom left."
        tops = self.floors - _TALLEST * self.weights[step] / self.weights.max()
        left, right, floor, top = np.broadcast_arrays(self.lefts, self.lefts + self.width, self.floors, tops)
        return np.stack([left, floor, left, top, right, top, right, floor], -1).reshape(-1, 4, 2)

    def show(self, step: int) -> list[Artist]:
        weights = self.weights[step]
        row, place = np.unravel_index(weights.argmax(), weights.shape)
        self.bars.set_verts(list(self._corners(step)))
        self.title.set_text(f"Mixture weights. Heaviest: {weights.max():.1%}, {self.rows[row]}, {self.names[place]}")
        return [self.bars, self.start, self.title]
