"""A puzzle of rows or grids as buttons, for the scrubber's editor."""

from collections.abc import Callable
from functools import partial

import ipywidgets as widgets

from abduction_tx.episodes import Episode, Item
from abduction_tx.viz.colours import ARC_COLOURS, ink
from abduction_tx.viz.html import episode_html
from abduction_tx.viz.painting import LONGEST_ROW, LONGEST_SIDE, Picture, Resize, Stroke, pictures_of


class _Paints:
    "What all the buttons share."

    def __init__(self) -> None:
        self.styles = [widgets.ButtonStyle(button_color=colour) for colour in ARC_COLOURS]
        self.square = widgets.Layout(min_width="0", padding="0", margin="0 1px 1px 0")
        self.set_size(22)

    def set_size(self, pixels: int) -> None:
        self.square.width = self.square.height = f"{pixels}px"


class _Line(widgets.HBox):
    "A row of square buttons. `clicked` gets the place of the one that is clicked."

    def __init__(self, name: str, paints: _Paints, clicked: Callable[[int], None]) -> None:
        super().__init__()
        self.name = name
        self.paints = paints
        self.clicked = clicked
        self.buttons: list[widgets.Button] = []

    def _new_button(self, place: int, colour: int) -> widgets.Button:
        style = self.paints.styles[colour]
        button = widgets.Button(tooltip=f"{self.name} {place + 1}", layout=self.paints.square, style=style)
        button.on_click(lambda _: self.clicked(place))
        return button

    def show(self, colours: Item) -> None:
        for place, colour in enumerate(colours):
            if place == len(self.buttons):
                self.buttons.append(self._new_button(place, colour))
            self.buttons[place].style = self.paints.styles[colour]
        self.children = self.buttons[: len(colours)]


def _size_box(name: str, most: int) -> widgets.BoundedIntText:
    box = widgets.BoundedIntText(1, min=1, max=most, layout={"width": "48px", "margin": "0 2px"})
    return box.add_class(f"abduction-{name}")


class _Board(widgets.Box):
    "One row or grid, with its label, its height and its width."

    def __init__(self, canvas: "Canvas") -> None:
        self.canvas = canvas
        self.picture = 0  # which of the episode's it shows
        self.lines: list[_Line] = []
        self.label = widgets.Label(layout={"width": "72px", "margin": "0"})
        self.height = _size_box("height", LONGEST_SIDE)
        self.width = _size_box("width", LONGEST_ROW)
        self.cells = widgets.VBox(layout={"margin": "3px 0 0 4px", "min_width": "0"})
        times = widgets.Label("×", layout={"margin": "0"})
        heading = widgets.HBox([self.label, self.height, times, self.width], layout={"flex": "none"})
        super().__init__([heading, self.cells])
        self.add_class("abduction-board")
        self._showing = False
        for box in (self.height, self.width):
            box.observe(lambda _: self._resize(), "value")

    def _resize(self) -> None:
        if not self._showing:
            self.canvas.resized(Resize(self.picture, self.height.value, self.width.value))

    def _stroke(self, row: int, cell: int) -> None:
        self.canvas.painted(Stroke(self.picture, row, cell, self.canvas.brush))

    def show(self, number: int, picture: Picture) -> None:
        self._showing = True
        self.picture = number
        self.label.value = picture.label
        self.height.value = len(picture.rows)
        self.width.value = len(picture.rows[0])
        for row, colours in enumerate(picture.rows):
            if row == len(self.lines):
                self.lines.append(_Line(f"row {row + 1}, cell", self.canvas.paints, partial(self._stroke, row)))
            self.lines[row].show(colours)
        self.cells.children = self.lines[: len(picture.rows)]
        self._showing = False


class _Pots(_Line):
    "A button for each colour. `chosen` is the brush's."

    def __init__(self) -> None:
        super().__init__("colour", _Paints(), self._dip)
        self.show(tuple(range(len(ARC_COLOURS))))
        for colour, pot in enumerate(self.buttons):
            pot.description = str(colour)
            pot.tooltip = f"colour {colour}"
            pot.add_class("abduction-dark" if ink(ARC_COLOURS[colour]) == "#FFFFFF" else "abduction-light")
        self.layout.margin = "4px 20px 4px 0"
        self.chosen = 1
        self._dip(self.chosen)

    def _dip(self, colour: int) -> None:
        self.buttons[self.chosen].remove_class("abduction-brush")
        self.buttons[colour].add_class("abduction-brush")
        self.chosen = colour


class Canvas(widgets.VBox):
    "Pots of paint above the rows of a puzzle, or above one pair of its grids and a small picture of them all."

    def __init__(self, painted: Callable[[Stroke], None], resized: Callable[[Resize], None]) -> None:
        super().__init__()
        self.painted = painted
        self.resized = resized
        self.paints = _Paints()
        self.pots = _Pots()
        self.pair = widgets.Dropdown(description="Pair", layout={"width": "auto"})
        self.boards: list[_Board] = []
        self.table = widgets.Box()
        self.overview = widgets.HTML()
        tools = widgets.HBox([widgets.Label("brush", layout={"width": "72px"}), self.pots, self.pair])
        self.children = [tools, self.table, self.overview]
        self.episode = Episode((), ())
        self.pair.observe(lambda _: self._show_boards(), "value")

    @property
    def brush(self) -> int:
        return self.pots.chosen

    def show(self, episode: Episode) -> None:
        self.episode = episode
        pairs = tuple(dict.fromkeys(picture.pair for picture in pictures_of(episode)))
        if self.pair.options != pairs:
            self.pair.options = pairs
            self.pair.value = pairs[0]
        self._show_boards()

    def _show_boards(self) -> None:
        rows = self.episode.kind == "rows"
        pictures = pictures_of(self.episode)
        numbers = [number for number, picture in enumerate(pictures) if rows or picture.pair == self.pair.value]
        widest = max(len(picture.rows[0]) for picture in pictures)
        room = 720 if rows else 430  # pixels
        self.paints.set_size(min(22, room // widest - 1))
        self.boards += [_Board(self) for _ in numbers[len(self.boards) :]]
        for board, number in zip(self.boards, numbers, strict=False):
            board.show(number, pictures[number])
            board.layout.flex_flow = "row" if rows else "column"
            board.layout.margin = "6px 16px 0 0" if pictures[number].label == pictures[number].pair or not rows else "0"
        self.table.children = self.boards[: len(numbers)]
        self.table.layout.flex_flow = "column" if rows else "row wrap"
        self.pair.layout.display = "none" if rows else None
        self.overview.value = "" if rows else episode_html(self.episode)
