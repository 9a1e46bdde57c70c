"""The scrubber's box and canvas. The text is the puzzle: a click reads it, changes the episode, and prints that."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import ipywidgets as widgets
import numpy as np

from abduction_tx.episodes import Episode, Pair
from abduction_tx.errors import AbductionError
from abduction_tx.io.files import read_text
from abduction_tx.io.typed import typed_text
from abduction_tx.viz.colours import ARC_COLOURS
from abduction_tx.viz.explorer import Message
from abduction_tx.viz.sheets import rows_of

ALL = "all pictures"
_LARGEST = (30, 96)  # the highest grid, and the longest row
_MOST_BUTTONS = 900
_BLANK = typed_text(Episode.of([([0] * 12, [0] * 12)] * 3, [[0] * 12]))
_HINT = "Type or paste a puzzle, with / between a grid's rows, or paint one below.\n0 1 1 0 -> 0 0 1 1\n2 2 0 0 -> ?"


def read_puzzle(text: str) -> Episode:
    episode, *others = read_text(text, "your puzzle")
    if others:
        raise AbductionError(f"the box holds {1 + len(others)} puzzles; keep one")
    return episode


def pictures_of(episode: Episode) -> dict[str, np.ndarray]:
    "Each input and known output by name, as [rows, cells]."
    pictures = {}
    for role, pairs in (("example", episode.examples), ("query", episode.queries)):
        for number, pair in enumerate(pairs, 1):
            pictures[f"{role} {number}"] = np.array(rows_of(pair.input), object)
            if pair.output is not None:
                pictures[f"{role} {number} output"] = np.array(rows_of(pair.output), object)
    for cells in pictures.values():
        if cells.ndim != 2 or np.greater(cells.shape, _LARGEST).any() or not set(cells.flat) <= set(range(10)):
            raise AbductionError("only rows and grids of the colours 0 to 9 can be painted, up to 30 × 96")
    return pictures


class Editor(widgets.VBox):
    "The box, a canvas that shows what it holds, and the Solve button."

    def __init__(self) -> None:
        # Sent once, on leaving the box, the text arrives before any click. Key by key, a click could overtake it.
        self.text = widgets.Textarea(placeholder=_HINT, rows=5, continuous_update=False, layout={"width": "99%"})
        self.brush = widgets.ToggleButtons(options=range(10), value=1).add_class("abduction-brush")
        self.which = widgets.Dropdown(description="Edit", options=[ALL])
        self.height = widgets.BoundedIntText(1, min=1, max=_LARGEST[0], description="Height")
        self.width = widgets.BoundedIntText(12, min=1, max=_LARGEST[1], description="Width")
        self.resize = widgets.Button(description="Resize")
        self.canvas = widgets.GridBox().add_class("abduction-canvas")
        self.solve = widgets.Button(description="Solve", button_style="primary")
        self.message = Message().add_class("abduction-solve-message")
        answer = widgets.GridBox([self.solve, self.message], layout={"grid_template_columns": "8em auto"})
        tools = widgets.HBox([self.brush, self.which, self.height, self.width, self.resize])
        super().__init__([self.text, answer, tools, self.canvas])
        self._uncut: dict[str, np.ndarray] = {}
        self._paints = [widgets.ButtonStyle(button_color=colour) for colour in ARC_COLOURS]
        self._button = cache(self._new_button)  # widgets are slow to make
        self._label = cache(widgets.Label)
        self._board = cache(lambda name: widgets.GridBox())
        self.text.observe(self._show, "value")
        self.which.observe(self._show, "value")
        self.resize.on_click(self._resize)
        self._show()

    def _new_button(self, name: str, row: int, place: int) -> widgets.Button:
        tooltip = f"{name}, row {row + 1}, cell {place + 1}"
        button = widgets.Button(tooltip=tooltip, layout=self.layout, style=self._paints[0])
        button.on_click(partial(self._paint, name, row, place))
        return button

    def _episode(self) -> Episode:
        return read_puzzle(self.text.value.strip() or _BLANK)

    def _show(self, _: object = None) -> None:
        self.message.value = ""  # it spoke of an earlier text
        pictures = {}
        with suppress(AbductionError):  # words, or a puzzle that is still being typed
            pictures = pictures_of(self._episode())
            self.which.options = (ALL, *pictures)
        chosen = {name: cells for name, cells in pictures.items() if self.which.value in (ALL, name)}
        if sum(cells.size for cells in chosen.values()) > _MOST_BUTTONS:
            self.message.say("That is too much to paint at once; choose one picture under Edit.")
            chosen = {}
        for name, cells in chosen.items():
            for place, colour in np.ndenumerate(cells):
                self._button(name, *place).style = self._paints[colour]
            self._board(name).layout.grid_template_columns = f"repeat({cells.shape[1]}, 21px)"
            self._board(name).children = [self._button(name, *place) for place in np.ndindex(cells.shape)]
        across = 2 if any(len(cells) > 1 for cells in chosen.values()) else 1  # rows go one below another
        self.canvas.layout.grid_template_columns = "max-content auto " * across
        self.canvas.children = [part(name) for name in chosen for part in (self._label, self._board)]

    def _paint(self, name: str, row: int, place: int, _: object) -> None:
        "A cell that already has the brush's colour is cleared. One that has left the text since the click is ignored."
        with self.message.reporting(), suppress(KeyError, IndexError):
            pictures = pictures_of(self._episode())
            colour = 0 if pictures[name][row, place] == self.brush.value else self.brush.value
            self._paper(name, pictures[name])[row, place] = colour
            pictures[name][row, place] = colour
            self._print(pictures)

    def _resize(self, _: object) -> None:
        with self.message.reporting():
            pictures = pictures_of(self._episode())
            for name in pictures if self.which.value == ALL else [self.which.value]:
                pictures[name] = self._paper(name, pictures[name])[: self.height.value, : self.width.value]
            self._print(pictures)

    def _paper(self, name: str, cells: np.ndarray) -> np.ndarray:
        "A picture at the largest size, with what was cut off it, unless another has been typed in its place."
        corner = np.s_[: cells.shape[0], : cells.shape[1]]
        if name not in self._uncut or not np.array_equal(self._uncut[name][corner], cells):
            self._uncut[name] = np.zeros(_LARGEST, int)
            self._uncut[name][corner] = cells
        return self._uncut[name]

    def _print(self, pictures: dict[str, np.ndarray]) -> None:
        "Put the episode with these pictures in the box, below the comments that were there."
        episode = self._episode()
        are_rows = all(len(cells) == 1 for cells in pictures.values())
        items = ((cells[0] if are_rows else cells).tolist() for cells in pictures.values())
        pairs = tuple(Pair(next(items), pair.output and next(items)) for pair in episode.examples + episode.queries)
        shown = len(episode.examples)
        text = typed_text(replace(episode, examples=pairs[:shown], queries=pairs[shown:]))
        comments = re.findall(r"(?<!\S)(?:#|//)[ #]*(.*\S)", self.text.value)
        self.text.value = "".join(f"# {comment}\n" for comment in comments) + text
